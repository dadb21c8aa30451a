#include "decoders/baselines/sparse_solver.hpp"

#include <algorithm>
#include <cmath>
#include "core/statistics.hpp"
#include "decoders/bayes/read_log.hpp"
#include "decoders/learning/learned_reference.hpp"
#include "decoders/learning/learner.hpp"

namespace fewread::decoders {
namespace {

/// Where the whole tile has a gain or a shift, as after drift, `residuals` become those that are left beside it.
void take_out_level(const Readings& readings, const Both<Matrix>& expected, const Reference& reference,
                    const Noise& noise, Both<Matrix>& residuals) {
  ReadLog log(reference);
  log.add(readings, expected);
  Prior level{.reference = &reference};
  LineWeights weights;
  for (const Direction d : kDirections) weights[d].assign(reference.shape().outputs(d), 1);
  Both<Matrix> left = log.refit_level(level, weights, noise);
  if (level.gain != 1 || level.shift != 0) residuals = std::move(left);
}

class Solving final : public FixedDecoder {
 public:
  Solving(ProbePlan plan, SparseSolver solver, bool learns_chip)
      : plan_(std::move(plan)), solver_(std::move(solver)), learns_chip_(learns_chip) {}

  Probes design(Shape shape, Stream stream) const override { return plan_.draw(shape, stream); }

  FaultMap decode(const Readings& readings, const Reference& reference, const Request& request) const override {
    Both<Matrix> expected = expected_of(readings.probes, reference);
    Learner learner(reference);
    if (learns_chip_ && !request.chip_known) learner.add(readings, expected);
    if (!learner.chip().any()) return solve(readings, expected, reference, request);
    const LearnedReference learned(reference, learner.chip());
    const Readings corrected = calibrated(readings, reference, learner.chip());
    FaultMap map = solve(corrected, expected_of(corrected.probes, learned), learned, request);
    map.chip = learner.chip();
    return map;
  }

 private:
  FaultMap solve(const Readings& readings, const Both<Matrix>& expected, const Reference& reference,
                 const Request& request) const {
    Both<Matrix> residuals = residuals_of(readings, expected);
    const auto noise_now = [&] {
      return request.noise ? *request.noise : noise_of_residuals(readings.probes, residuals, reference);
    };
    if (learns_chip_) take_out_level(readings, expected, reference, noise_now(), residuals);
    const Noise noise = noise_now();
    FaultMap map = solver_(weigh(readings.probes, std::move(residuals), noise, reference), reference, request);
    for (auto* suspects : {&map.cells, &map.doubtful}) {
      for (Suspect& suspect : *suspects) suspect.deviation *= reference.top();
    }
    return map;
  }

  ProbePlan plan_;
  SparseSolver solver_;
  bool learns_chip_;
};

}  // namespace

std::shared_ptr<const FixedDecoder> solving_decoder(ProbePlan plan, SparseSolver solver, bool learns_chip) {
  return std::make_shared<Solving>(std::move(plan), std::move(solver), learns_chip);
}

Method tuned_method(std::string name, std::string summary, Sides sides, const Options& options,
                    const std::vector<std::string>& settings,
                    const std::function<SparseSolver(const Settings& design)>& solver_of) {
  const bool both = sides == Sides::Both;
  Method method{.name = both ? name : name + "-forward",
                .summary = both ? std::move(summary) : "the same on forward reads",
                .forward_form = both ? std::move(name) + "-forward" : "",
                .needs_noise = true,
                .needs_bound = true,
                .calibration_f1 = kOwnCalibrationF1,
                .design_options = Options{reads_option("16"), probe_family_option("dense")} + options};
  method.ladders = [both, settings](const DesignContext& context) {
    std::vector<Ladder> ladders;
    for (const std::string& setting : settings) {
      for (const std::string family : {"dense", "coded", "graded"}) {
        if (family != "graded" || !context.inputs.one_level)
          ladders.push_back(ladder_of_family(context.shape.cols, family, setting));
      }
    }
    return with_phased(ladders, context, !both);
  };
  method.make = [sides, solver_of](const Settings& design, const DesignContext& context) {
    return solving_decoder(ProbePlan(design, sides, context.inputs), solver_of(design), true);
  };
  method.for_any_probes = solving_decoder(ProbePlan({}, "dense"), solver_of(method.parse_design("")), true);
  return method;
}

double listing_threshold(Shape shape) {
  constexpr double kFalseAlarmsPerTile = 0.05;
  return two_sided_threshold(kFalseAlarmsPerTile / static_cast<double>(shape.cells()));
}

void descend(std::vector<Suspect>& active, Evidence& evidence, double penalty) {
  constexpr int kMostDescents = 60;
  double largest_step = 1;  // in standard errors
  for (int sweep = 0; sweep < kMostDescents && largest_step > 0.02; ++sweep) {
    largest_step = 0;
    for (Suspect& own : active) {
      const double length = std::sqrt(evidence.strength(own.cell));
      const double free = own.deviation * length + evidence.correlation(own.cell) / length;
      const auto step =
          static_cast<float>(std::copysign(std::max(0.0, std::abs(free) - penalty), free) / length) - own.deviation;
      own.deviation += step;
      evidence.subtract(own.cell, step);
      largest_step = std::max(largest_step, std::abs(step) * length);
    }
  }
  std::erase_if(active, [](const Suspect& own) { return own.deviation == 0; });
}

void refit(std::vector<Suspect>& active, Evidence& evidence, double z) {
  for (const double share : {0.25, 0.5, 0.75, 1.0, 1.0}) {
    descend(active, evidence, 0);
    std::erase_if(active, [&](const Suspect& own) {
      const bool weak = std::abs(own.deviation) * std::sqrt(evidence.strength(own.cell)) < share * z;
      if (weak) evidence.subtract(own.cell, -own.deviation);
      return weak;
    });
  }
}

}  // namespace fewread::decoders
