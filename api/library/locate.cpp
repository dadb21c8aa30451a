#include "api/library/locate.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "api/own_tile_options.hpp"
#include "studies/locate/localization.hpp"

namespace fewread {
namespace {

/// Decoders sum squares in single precision, so they see a tile scaled by a power of two to a largest weight near 1.
class ScaledReference final : public Reference {
 public:
  ScaledReference(const Reference& inner, float scale) : inner_(inner), scale_(scale) {}

  Shape shape() const override { return inner_.shape(); }
  float top() const override { return inner_.top() * scale_; }
  float spread() const override { return inner_.spread() * scale_; }
  bool measured() const override { return inner_.measured(); }
  Matrix expected(Direction direction, const Matrix& probes) const override {
    Matrix outputs = inner_.expected(direction, probes);
    outputs *= scale_;
    return outputs;
  }
  const CellModel& cells() const override {
    std::call_once(scaled_, [&] {
      cells_ = inner_.cells();
      for (Both<Matrix>& plane : cells_.planes) {
        for (const Direction d : kDirections) plane[d] *= scale_;
      }
      cells_.bias *= scale_;
      for (StuckMode& mode : cells_.modes) mode.rail *= scale_;
    });
    return cells_;
  }

 private:
  const Reference& inner_;
  float scale_;
  mutable std::once_flag scaled_;
  mutable CellModel cells_;
};

/// The same for the reads, which it also checks, since the caller wrote the Reader.
class ScaledReader final : public Reader {
 public:
  ScaledReader(Reader& inner, float scale)
      : Reader(inner.shape(), inner.forward_only()), inner_(inner), scale_(scale) {}

  OutputRange range(Direction direction) const override {
    const OutputRange range = inner_.range(direction);
    return {range.limit * scale_, range.step * scale_, range.input_step};
  }

 private:
  Matrix measure(Direction direction, const Matrix& probes, int repeats) override {
    Matrix outputs = inner_.read(direction, probes, repeats);
    if (outputs.shape() != Shape{probes.rows(), shape().outputs(direction)}) {
      refuse("the Reader gave {} x {} {} outputs. Return a row for each probe: {} x {}.", outputs.rows(),
             outputs.cols(), name_of(direction), probes.rows(), shape().outputs(direction));
    }
    outputs *= scale_;
    constexpr float kLargestOutput = 1e12F;
    if (!std::ranges::all_of(outputs.values(), [](float output) { return std::abs(output) < kLargestOutput; })) {
      refuse(
          "the Reader gave a {} output that is not a number, or over {:g} times the largest weight. Return "
          "outputs in the units of the reference.",
          name_of(direction), kLargestOutput);
    }
    return outputs;
  }

  Reader& inner_;
  float scale_;
};

}  // namespace

CheckResult v1::locate(Reader& reader, const Reference& reference, const Flags& flags, const std::vector<Method>& own) {
  api::Caller caller;
  for (const Method& method : own) caller.offer(method);
  const studies::CheckRequest asked =
      api::read_check(api::invocation_of({.options = api::check_options(caller.methods)}, {}, flags).settings);
  if (!std::isnormal(reference.top()))
    refuse("the reference's top() is {}. Return its largest |weight|.", reference.top());
  const float scale = std::ldexp(1.0F, -std::ilogb(reference.top()));
  const ScaledReference expected(reference, scale);
  ScaledReader tile(reader, scale);
  studies::Localization found = studies::locate_with_reader(tile, expected, false, asked, caller.methods);
  CheckResult result{std::move(found.answer), found.method, found.design, found.remarks};
  for (auto* suspects : {&result.map.cells, &result.map.doubtful, &result.withheld}) {
    for (Suspect& suspect : *suspects) suspect.deviation /= scale;
  }
  result.noise_hint.reset();  // it is in the scaled units
  for (const Direction d : kDirections) {
    result.readings.outputs[d] *= 1 / scale;
    result.readings.range[d] = reader.range(d);
  }
  return result;
}

}  // namespace fewread
