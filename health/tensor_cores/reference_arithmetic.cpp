#include "health/tensor_cores/reference_arithmetic.hpp"

#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "core/text.hpp"
#include "health/tensor_cores/tensor_core.hpp"

namespace fewread::health {
namespace {

/// The power of two that brings values up to `top` near the end of a narrow format's range, with one binade to spare
/// for cells that drift past it. Small values then stay clear of the subnormals.
float format_scale(const FloatFormat& format, float top) {
  const double end = std::min(format.largest(), kFp16.largest());
  return std::ldexp(1.0F, std::ilogb(end / top) - 1);
}

/// Conversion saturates, as it does in fp8 libraries.
Matrix stored_in(const FloatFormat& format, Matrix values, float top) {
  const double scale = format_scale(format, top);
  const double largest = format.largest();
  for (float& value : values.values())
    value = static_cast<float>(format.round(std::clamp(value * scale, -largest, largest)) / scale);
  return values;
}

Matrix rounding_variances(const TensorCore& core, Matrix stored, float top) {
  const FloatFormat& format = core.input;
  const double scale = format_scale(format, top);
  // The error is uniform over one spacing, which lies about the value or, under truncation, to one side of it.
  const bool truncates = format.conversion == RoundingRule::TowardZero;
  // Each term is cut at F bits below the running sum, which is taken as a few times the largest weight.
  const double cut = 4 * top * power_of_two(-core.aligned_bits);
  for (float& value : stored.values()) {
    const int exponent = value == 0 ? format.min_exponent() : format.exponent_of(value * scale);
    // Below a power of two the spacing is half as wide, so rounding to one has the variance s^2 / 16.
    const bool at_step = exponent > format.min_exponent() && std::abs(value * scale) == power_of_two(exponent);
    const double spacing = power_of_two(exponent - format.fraction_bits) / scale;
    const double nearest = at_step ? 1 / 16.0 : 1 / 12.0;
    value = static_cast<float>((truncates ? 1 / 3.0 : nearest) * spacing * spacing + cut * cut / 3);
  }
  return stored;
}

class RoundedReference final : public Reference {
 public:
  RoundedReference(const TensorCore& core, const Reference& exact, std::shared_ptr<const chip::Blueprint> blueprint)
      : core_(core), blueprint_(std::move(blueprint)), cells_{.modes = exact.cells().modes} {
    const Matrix stored = stored_in(core.input, chip::cell_values(exact.cells()), top());
    for (const Both<Matrix>& plane : exact.cells().planes) {
      const Matrix rounded = stored_in(core.input, plane.forward, top());
      cells_.planes.push_back({rounded, rounded.transposed()});
    }
    operands_ = {stored.transposed(), stored};
    for (const Direction d : kDirections) operands_[d] *= format_scale(core.input, top());
    if (blueprint_->chip().wires.ir_drop > 0) wires_ = blueprint_->wired(stored);

    const Matrix variances = rounding_variances(core, stored, top());
    const double sum = std::accumulate(variances.values().begin(), variances.values().end(), 0.0);
    spread_ = static_cast<float>(std::sqrt(std::pow(exact.spread(), 2) + sum / static_cast<double>(shape().cells())));
  }

  Shape shape() const override { return blueprint_->shape(); }
  float top() const override { return blueprint_->top(); }
  const CellModel& cells() const override { return cells_; }
  float spread() const override { return spread_; }

  Matrix expected(Direction direction, const Matrix& probes) const override {
    if (probes.rows() == 0) return {0, shape().outputs(direction)};
    const Matrix applied = blueprint_->driven(direction, probes);
    const float probe_scale = format_scale(core_.input, 1);
    Matrix outputs = multiply_add(core_, applied, operands_[direction], {}, {.alpha = probe_scale});
    outputs *= 1 / (probe_scale * format_scale(core_.input, top()));
    if (wires_) {
      // The loss in the wires is a small correction, which is worked out in fp32 from the same copy.
      outputs += wires_->multiply(direction, applied);
      outputs -= wires_->weights().multiply(direction, applied);
    }
    return outputs;
  }

 private:
  TensorCore core_;
  std::shared_ptr<const chip::Blueprint> blueprint_;
  CellModel cells_;
  Both<Matrix> operands_;  ///< scaled, with a row for each driven line
  std::optional<chip::Crossbar> wires_;
  float spread_ = 0;
};

class TensorCoreArithmetic final : public chip::Arithmetic {
 public:
  TensorCoreArithmetic(std::string gpu, const TensorCore& core) : gpu_(std::move(gpu)), core_(core) {}
  std::string name() const override { return fmt::format("{} ({})", core_.input.name, gpu_); }
  std::shared_ptr<const Reference> rounded(const Reference& exact,
                                           std::shared_ptr<const chip::Blueprint> blueprint) const override {
    return std::make_shared<RoundedReference>(core_, exact, std::move(blueprint));
  }
  Matrix variances(Matrix stored, float top) const override {
    return rounding_variances(core_, std::move(stored), top);
  }

 private:
  std::string gpu_;
  TensorCore core_;  ///< with fp32 sums
};

}  // namespace

std::shared_ptr<const chip::Arithmetic> tensor_core_arithmetic(const std::string& text) {
  if (text.empty() || text == kFp32.name) return nullptr;
  try {
    const std::vector<std::string> parts = split(text, ':');
    if (parts.size() != 2) refuse("{} is not GPU:FORMAT. Write it like H100:bf16, or give fp32.", excerpt(text));
    if (parts[1] == "fp8") refuse("there are two fp8 formats. Give e4m3 or e5m2.");
    const FloatFormat format = float_format(parts[1]);
    // Every GPU has fp16, so that checks the name.
    const TensorCore core = tensor_core(parts[0], format == kFp32 ? kFp16 : format);
    if (format == kFp32) return nullptr;
    return std::make_shared<TensorCoreArithmetic>(parts[0], core);
  } catch (const InputError& error) {
    refuse_option("reference-arithmetic", "{}", error.what());
  }
}

}  // namespace fewread::health
