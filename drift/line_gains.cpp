#include "drift/line_gains.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/lists.hpp"
#include "core/vector_math.hpp"
#include "drift/stored_reads.hpp"

namespace fewread::drift {
namespace {

constexpr int kReadsEachWay = 8;

/// One over the slope of `now` on `then`, which restores the signal's size without bias from the noise in `now`.
float restoring_gain(std::span<const float> then, std::span<const float> now) {
  constexpr float kLeastSlope = 0.1F;
  const float size = energy(then);
  return size > 0 ? 1 / std::max(dot(then, now) / size, kLeastSlope) : 1;
}

/// The g with the least |g now - then|^2. Noise in `now` shrinks it, and with it every layer's signal.
float least_squares_gain(std::span<const float> then, std::span<const float> now) {
  const float size = energy(now);
  return size > 0 ? dot(then, now) / size : 1;
}

using GainFit = float (*)(std::span<const float> then, std::span<const float> now);

std::vector<float> line_gains(GainFit fit, const Matrix& then, const Matrix& now) {
  const Matrix before = then.transposed();
  const Matrix after = now.transposed();
  std::vector<float> gains(before.rows());
  for (int line = 0; line < before.rows(); ++line) gains[line] = fit(before.row(line), after.row(line));
  return gains;
}

class GlobalGain final : public Corrector {
 public:
  explicit GlobalGain(const Programming& programming) : probes_(programming, {.forward = programming.reads}) {}

  Correction correct(Reader& reader, const OracleError& /*oracle*/) const override {
    const float gain = restoring_gain(probes_.then().outputs.forward.values(), probes_.now(reader).forward.values());
    return {.passes = {{.rows = std::vector(reader.shape().rows, gain)}}};
  }

 private:
  StoredProbes probes_;
};

class BestGainsOracle final : public Corrector {
 public:
  BestGainsOracle(const Programming& programming, GainFit fit)
      : fit_(fit), probes_(programming, {kReadsEachWay, kReadsEachWay}), mean_(programming) {}

  Correction correct(Reader& reader, const OracleError& oracle) const override {
    if (!oracle) throw std::logic_error("b8 needs the true output error");
    const Both<Matrix>& then = probes_.then().outputs;
    const Both<Matrix> now = probes_.now(reader);
    const float gain = fit_(then.forward.values(), now.forward.values());
    const std::vector<float> rows = line_gains(fit_, then.forward, now.forward);
    const std::vector<float> cols = line_gains(fit_, then.transposed, now.transposed);
    std::vector<float> relative_cols = cols;
    for (float& value : relative_cols) value /= gain;

    const std::vector<GainPass> forms{
        {.rows = std::vector(rows.size(), gain)}, {.rows = rows}, {.cols = cols}, {rows, relative_cols}};
    auto errors = each<double>(forms, [&](const GainPass& form) { return oracle({.passes = {form}}); });
    Correction correction{.passes = {forms[std::ranges::min_element(errors) - errors.begin()]}};
    mean_.restore(reader, correction);
    return correction;
  }

 private:
  GainFit fit_;
  StoredProbes probes_;
  MeanResponse mean_;
};

}  // namespace

std::unique_ptr<Corrector> prepare_global_gain(const Programming& programming) {
  return std::make_unique<GlobalGain>(programming);
}
std::unique_ptr<Corrector> prepare_best_gains(const Programming& programming) {
  return std::make_unique<BestGainsOracle>(programming, restoring_gain);
}
std::unique_ptr<Corrector> prepare_least_squares_gains(const Programming& programming) {
  return std::make_unique<BestGainsOracle>(programming, least_squares_gain);
}

}  // namespace fewread::drift
