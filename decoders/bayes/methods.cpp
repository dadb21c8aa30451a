#include <algorithm>

#include "decoders/bayes/adaptive.hpp"
#include "decoders/bayes/inference.hpp"
#include "decoders/builtin.hpp"

namespace fewread::decoders {
namespace {

constexpr int kMostAdaptiveReads = 128;

class Bayes final : public FixedDecoder {
 public:
  explicit Bayes(ProbePlan plan) : plan_(std::move(plan)) {}

  Probes design(Shape shape, Stream stream) const override { return plan_.draw(shape, stream); }

  FaultMap decode(const Readings& readings, const Reference& reference, const Request& request) const override {
    Inference inference(reference, request);
    if (request.earlier != nullptr) inference.add(*request.earlier);
    inference.add(readings);
    inference.settle();
    return inference.map();
  }

 private:
  ProbePlan plan_;
};

/// From loose to strict: in small steps while a step is a fraction of a read, then in large ones.
std::vector<Ladder> doubt_ladder(const DesignContext& context) {
  Ladder ladder;
  for (double doubt = 0.7; doubt > 1e-5; doubt *= doubt > 0.03 ? 0.9 : 0.55) {
    ladder.push_back(fmt::format("reads={} doubt={:.2g}", std::min(kMostAdaptiveReads, context.shape.cols), doubt));
  }
  return {ladder};
}

}  // namespace

Method bayes_method(Sides sides) {
  const bool both = sides == Sides::Both;
  return {.name = both ? "bayes" : "bayes-forward",
          .summary = both ? "the posterior over stuck cells, from fixed probes" : "the same on forward reads",
          .forward_form = both ? "bayes-forward" : "",
          .calibration_f1 = kOwnCalibrationF1,
          .design_options = {reads_option("16"), probe_family_option("graded")},
          .ladders =
              [both](const DesignContext& context) {
                std::vector<Ladder> ladders{ladder_of_family(context.shape.cols, "graded")};
                if (context.noisy_outputs && !context.inputs.one_level)
                  ladders.push_back(ladder_of_family(context.shape.cols, "coded"));
                return with_phased(ladders, context, !both);
              },
          .make =
              [sides](const Settings& design, const DesignContext& context) {
                return std::make_shared<Bayes>(ProbePlan(design, sides, context.inputs));
              },
          .weighs_rails = true,
          .for_any_probes = std::make_shared<Bayes>(ProbePlan({}, "dense")),
          .revision = 2};
}

Method adaptive_method(Sides sides) {
  const bool both = sides == Sides::Both;
  return {.name = both ? "adaptive" : "adaptive-forward",
          .summary = both ? "the same posterior, with each probe chosen from it" : "the same on forward reads",
          .forward_form = both ? "adaptive-forward" : "",
          .adaptive = true,
          .calibration_f1 = kOwnCalibrationF1,
          .design_options =
              {reads_option("64"),
               option::fraction("doubt", "stop when the expected F1 is within this of 1", 0, 1).by_default("0.03")},
          .ladders = doubt_ladder,
          .make =
              [sides](const Settings& design, const DesignContext& context) {
                return adaptive_decoder({design.count("reads"), design.number("doubt"), sides, context.inputs});
              },
          .weighs_rails = true,
          .for_any_probes = std::make_shared<Bayes>(ProbePlan({}, "dense")),
          .revision = 2};
}

}  // namespace fewread::decoders
