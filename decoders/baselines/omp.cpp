#include <algorithm>
#include <cmath>

#include "core/statistics.hpp"
#include "decoders/baselines/pursuit.hpp"
#include "decoders/builtin.hpp"

namespace fewread::decoders {
namespace {

constexpr double kFalseAlarmsPerTile = 0.05;
/// Past this many picks the refit, which is quadratic in their number, takes seconds.
constexpr int kMostPicks = 1024;

class Omp final : public FixedDecoder {
 public:
  explicit Omp(ProbePlan plan) : plan_(std::move(plan)) {}

  Probes design(Shape shape, Stream stream) const override { return plan_.draw(shape, stream); }

  FaultMap decode(const Readings& readings, const Reference& reference, const Request& request) const override {
    Both<Matrix> residuals = residuals_of(readings, reference);
    const Noise noise = request.noise ? *request.noise : noise_of_residuals(readings.probes, residuals, reference);
    Evidence evidence = weigh(readings.probes, std::move(residuals), noise, reference);
    const double z = two_sided_threshold(kFalseAlarmsPerTile / static_cast<double>(evidence.shape.cells()));
    const int cap = std::min(2 * request.max_faults.value_or(kMostPicks) + 4, kMostPicks);

    FaultMap map;
    for (const Pick& pick : pursue(evidence, z, cap)) {
      const bool significant = std::abs(pick.deviation) > z * std::sqrt(pick.variance);
      (significant ? map.cells : map.doubtful)
          .push_back({pick.cell, static_cast<float>(pick.deviation * reference.top())});
    }
    return map;
  }

 private:
  ProbePlan plan_;
};

std::vector<Ladder> published_ladders(const DesignContext& /*context*/) {
  std::vector<Ladder> ladders;
  for (const char* family : {"dense", "sparse"}) {
    Ladder& ladder = ladders.emplace_back();
    for (const int reads : {4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192}) {
      ladder.push_back(fmt::format("reads={} probes={}", reads, family));
    }
  }
  return ladders;
}

}  // namespace

Method omp_method(Sides sides) {
  const bool both = sides == Sides::Both;
  return {.name = both ? "omp" : "omp-forward",
          .summary = both ? "the published pursuit, on forward and transposed reads" : "the same on forward reads",
          .forward_form = both ? "omp-forward" : "",
          .needs_noise = true,
          .needs_bound = true,
          .design_options = {reads_option("16"), probe_family_option("dense")},
          .ladders = published_ladders,
          .make =
              [sides](const Settings& design, const DesignContext& context) {
                return std::make_shared<Omp>(ProbePlan(design, sides, context.inputs));
              },
          .for_any_probes = std::make_shared<Omp>(ProbePlan({}, "dense"))};
}

Method tuned_omp_method(Sides sides) {
  Method method = omp_method(sides);
  method.name += "-tuned";
  if (sides == Sides::Both) method.forward_form += "-tuned";
  method.summary = "the published pursuit, at any read count and with coded probes";
  method.calibration_f1 = kOwnCalibrationF1;
  method.ladders = [sides](const DesignContext& context) {
    std::vector<Ladder> ladders;
    for (const char* family : {"dense", "coded", "graded"})
      ladders.push_back(every_read_count(context.shape.cols, family));
    if (context.inputs.one_level) ladders.pop_back();
    return with_phased(ladders, context, sides == Sides::Forward);
  };
  return method;
}

}  // namespace fewread::decoders
