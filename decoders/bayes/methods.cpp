#include <algorithm>
#include <cmath>

#include "decoders/bayes/inference.hpp"
#include "decoders/bayes/probe_choice.hpp"
#include "decoders/builtin.hpp"
#include "decoders/probes.hpp"

namespace fewread::decoders {
namespace {

constexpr int kMostAdaptiveReads = 128;
/// The posterior is settled only once its first sweeps come this near to the stopping threshold.
constexpr double kSlackOfRoughDoubt = 1.2;
constexpr double kChanceOfCancelling = 0.3;
/// Weighing costs more with each read, and a late read moves the posterior little. So after this many reads, probes
/// are chosen several at a time.
constexpr int kSingleReads = 32;
constexpr int kReadsPerBatchedRead = 12;
/// Where healthy cells have wandered from the reference, their tails hold the doubt and draw the chosen probes away
/// from plain faults elsewhere. Dense and chosen probes then take turns, in runs of this many.
constexpr int kDenseRun = 4;
/// A line that seems dead is driven for this many dense reads, which tell it from the line of one shorted cell.
constexpr int kReadsOfDeadLine = 4;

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

class Adaptive final : public Decoder {
 public:
  Adaptive(const Settings& design, Sides sides, InputLimits limits)
      : most_reads_(design.count("reads")), doubt_(design.number("doubt")), sides_(sides), limits_(limits) {}

  FaultMap locate(Reader& reader, const Reference& reference, const Request& request, Stream stream) const override {
    const Shape shape = reader.shape();
    const double unit = std::pow(reference.top(), 2);
    Inference inference(reference, request);
    if (request.earlier != nullptr) inference.add(*request.earlier);
    int dense_reads = 0;
    bool go_dense = request.earlier == nullptr;
    for (int read = 0; read < most_reads_;) {
      const int next_look = std::min(most_reads_, read + (read < kSingleReads ? 1 : read / kReadsPerBatchedRead));
      const Noise& noise = inference.noise();
      const bool wandering = noise.fixed > noise.cell + std::pow(reference.spread(), 2);
      Probes probes;
      for (; read < next_look; ++read, go_dense = false) {
        const bool transposed = sides_ == Sides::Both && read % 2 == (request.earlier == nullptr ? 1 : 0);
        const Direction direction = transposed ? Direction::Transposed : Direction::Forward;
        const bool may_be_short = !inference.dead_lines().empty() && dense_reads < kReadsOfDeadLine;
        go_dense = go_dense || may_be_short || (wandering && read % (2 * kDenseRun) < kDenseRun);
        Matrix probe = go_dense ? random_signs(1, shape.inputs(direction), read == 0 ? stream : stream.child(read))
                                : choose_probe(inference.posterior(), direction,
                                               {noise.cell / unit, noise.output / unit, noise.fixed / unit}, limits_,
                                               stream.child(read));
        dense_reads += std::ranges::count(probe.values(), 0) == 0 ? 1 : 0;
        for (const Line dead : inference.dead_lines()) {
          if (dead.sensed != direction && !may_be_short) probe(0, dead.index) = 0;
        }
        probes[direction].append(probe);
      }
      inference.add(read_all(reader, std::move(probes)));
      const auto done = [&](double slack) {
        if (!inference.dead_lines().empty() && dense_reads < kReadsOfDeadLine) return false;
        return read > 1 && (inference.proved_dense() || inference.doubt() <= slack * doubt_);
      };
      if (done(kSlackOfRoughDoubt) || read == most_reads_) inference.settle();
      // Two faults on one line can cancel, and the posterior does not look for them on a quiet line. Only another read
      // of every line shows them.
      const double sharing = inference.posterior().visible_faults / std::sqrt(static_cast<double>(shape.cells()));
      go_dense = done(1);
      if (go_dense && (inference.proved_dense() || sharing * std::pow(kChanceOfCancelling, dense_reads) <= doubt_))
        break;
    }
    return inference.map();
  }

 private:
  int most_reads_;
  double doubt_;
  Sides sides_;
  InputLimits limits_;
};

/// From loose to strict: in small steps while a step is a fraction of a read, then in large ones.
std::vector<Ladder> doubt_ladder(const DesignContext& context) {
  Ladder ladder;
  for (double doubt = 0.7; doubt > 1e-5; doubt *= doubt > 0.03 ? 0.85 : 0.55) {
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
                std::vector<Ladder> ladders{every_read_count(context.shape.cols)};
                if (context.noisy_outputs && !context.inputs.one_level)
                  ladders.push_back(every_read_count(context.shape.cols, "coded"));
                return with_phased(ladders, context, !both);
              },
          .make =
              [sides](const Settings& design, const DesignContext& context) {
                return std::make_shared<Bayes>(ProbePlan(design, sides, context.inputs));
              },
          .weighs_rails = true,
          .for_any_probes = std::make_shared<Bayes>(ProbePlan({}, "dense"))};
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
               option::fraction("doubt", "stop when the expected F1 is within this of 1", 0, 1).by_default("0.01")},
          .ladders = doubt_ladder,
          .make =
              [sides](const Settings& design, const DesignContext& context) {
                return std::make_shared<Adaptive>(design, sides, context.inputs);
              },
          .weighs_rails = true,
          .for_any_probes = std::make_shared<Bayes>(ProbePlan({}, "dense"))};
}

}  // namespace fewread::decoders
