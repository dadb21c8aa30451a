#include "decoders/check.hpp"

#include <algorithm>
#include <cstring>

#include "core/recording_reader.hpp"
#include "decoders/builtin.hpp"
#include "decoders/check/causes.hpp"
#include "decoders/check/more_reads.hpp"
#include "decoders/check/review.hpp"
#include "decoders/learning/learned_reference.hpp"
#include "decoders/learning/learner.hpp"
#include "decoders/probes.hpp"

namespace fewread::decoders {
namespace {

/// Each kind of defect takes a round to find.
constexpr int kMostMendings = 5;

/// Keeps the outputs that a decoder asked for, since the review needs the same ones.
class RememberingReference final : public Reference {
 public:
  /// `taken` grows with the decoder's reads.
  RememberingReference(const Reference& inner, const Readings& taken) : inner_(inner), taken_(taken) {}

  Shape shape() const override { return inner_.shape(); }
  float top() const override { return inner_.top(); }
  const CellModel& cells() const override { return inner_.cells(); }
  float spread() const override { return inner_.spread(); }
  bool measured() const override { return inner_.measured(); }
  Matrix expected(Direction direction, const Matrix& probes) const override {
    Matrix outputs = inner_.expected(direction, probes);
    const std::span<const float> next =
        taken_.probes[direction].values().subspan(size_t{1} * kept_[direction].rows() * probes.cols());
    if (!probes.empty() && probes.values().size() <= next.size() &&
        std::memcmp(probes.values().data(), next.data(), probes.values().size_bytes()) == 0)
      kept_[direction].append(outputs);
    return outputs;
  }

  /// For all the reads that were taken.
  Both<Matrix> take_expected() {
    const bool whole =
        std::ranges::all_of(kDirections, [&](Direction d) { return kept_[d].rows() == taken_.probes[d].rows(); });
    return whole ? std::move(kept_) : expected_of(taken_.probes, inner_);
  }

 private:
  const Reference& inner_;
  const Readings& taken_;
  mutable Both<Matrix> kept_;  ///< for the first of those reads
};

CheckPlan with_declared_hints(CheckPlan plan) {
  if (!plan.method->needs_bound) plan.request.max_faults.reset();
  if (!plan.method->needs_noise) plan.request.noise.reset();
  return plan;
}

const FixedDecoder& fixed_decoder(const CheckPlan& plan) { return dynamic_cast<const FixedDecoder&>(*plan.decoder); }

/// Holds a map against its reads, on the chip that its method learned. Where the reads have defects beyond that which
/// can be mended, it decodes the mended reads in its place.
Review mend_and_review(const CheckPlan& plan, const Readings& taken, Both<Matrix> expected, const Reference& given,
                       FaultMap map) {
  const LearnedChip chip = map.chip;
  auto learned = std::make_shared<const LearnedReference>(given, chip);
  const Reference& reference = *learned;
  const Readings corrected = chip.any() ? calibrated(taken, given, chip) : Readings{};
  const Readings& readings = chip.any() ? corrected : taken;
  if (chip.any()) expected = expected_of(readings.probes, reference);

  const FixedDecoder* again = plan.method->for_any_probes.get();
  Request request = plan.request;
  request.chip_known = true;
  Leftover left(readings, std::move(expected), reference, map, request.noise);
  Defects defects;
  Readings mended;
  for (int round = 0; round < kMostMendings && defects.find(round == 0 ? readings : mended, left); ++round) {
    if (again == nullptr || !defects.mendable()) break;
    mended = defects.mend(readings, reference);
    map = again->decode(mended, reference, request);
    map.chip = chip;
    left = Leftover(mended, expected_of(mended.probes, reference), reference, map, request.noise);
  }
  return {plan, std::move(map), std::move(left), std::move(defects), std::move(learned)};
}

Review decode_and_review(const CheckPlan& plan, const FixedDecoder& decoder, const Readings& readings,
                         const Reference& reference) {
  return mend_and_review(plan, readings, expected_of(readings.probes, reference), reference,
                         decoder.decode(readings, reference, plan.request));
}

/// Maps a crowded tile cell by cell, in `direction`.
Review read_in_full(CheckPlan plan, Reader& reader, const Reference& reference, Direction direction, Noise noise) {
  static const Method method = full_readout_method();
  const bool loud_outputs = noise.output > noise.cell;
  plan.method = &method;
  plan.decoder = method.make(
      method.parse_design(fmt::format("{} rails {}", loud_outputs ? "hadamard" : "one-hot", name_of(direction))), {});
  plan.request.noise.reset();
  const Readings readings = read_all(reader, fixed_decoder(plan).design(reader.shape(), Stream(0)));
  return decode_and_review(plan, fixed_decoder(plan), readings, reference);
}

/// `reader` adds its reads to `readings`.
Answer read_on(const CheckPlan& plan, Review review, Reader& reader, const Readings& readings,
               const Reference& reference, MoreReads more) {
  while (true) {
    const MoreReads::Step step = more.next(review, readings);
    if (step.full_readout) {
      Answer answer = read_in_full(plan, reader, reference, *step.full_readout, review.left().fit.noise).last_answer();
      answer.causes.push_back(
          {"full-readout", "The faults were too crowded for probes, so the check ended with a full readout."});
      return answer;
    }
    if (step.probes.forward.rows() + step.probes.transposed.rows() == 0) return more.explain(review.last_answer());
    read_all(reader, step.probes);
    review = decode_and_review(plan, *plan.method->for_any_probes, readings, reference);
  }
}

}  // namespace

Answer check(const CheckPlan& given, Reader& reader, const Reference& reference, CheckStreams streams,
             Reader* calibration_reader) {
  CheckPlan plan = with_declared_hints(given);
  RecordingReader calibration(calibration_reader != nullptr ? *calibration_reader : reader, nullptr);
  if (plan.method->needs_noise && !plan.request.noise)
    plan.request.noise = measure_noise(calibration, reference, plan.noisy_outputs, streams.calibration);

  const bool reviewed = plan.depth != CheckPlan::Depth::ListOnly;
  Readings readings;
  // Only the methods that weigh rails use another job's reads.
  if (plan.request.earlier != nullptr && plan.method->weighs_rails) readings = *plan.request.earlier;
  RecordingReader recorder(reader, reviewed ? &readings : nullptr, plan.most_reads);
  RememberingReference remembering(reference, readings);
  const Reference& asked = reviewed ? remembering : reference;
  Answer answer{.map = plan.probes
                           ? fixed_decoder(plan).decode(read_all(recorder, *plan.probes, fixed_decoder(plan).repeats()),
                                                        asked, plan.request)
                           : plan.decoder->locate(recorder, asked, plan.request, streams.probes)};
  const double decoder_seconds = recorder.seconds_between_reads();

  if (reviewed) {
    plan.request.earlier = nullptr;  // they are among the readings
    Review review = mend_and_review(plan, readings, remembering.take_expected(), reference, std::move(answer.map));
    if (plan.reads_on && plan.method->for_any_probes != nullptr) {
      const bool forward_only = reader.forward_only() || plan.method->forward_form.empty();
      answer = read_on(plan, std::move(review), recorder, readings, reference,
                       MoreReads(plan, reader.shape(), forward_only, static_cast<int>(calibration.reads()),
                                 streams.probes.child("more")));
    } else {
      answer = review.last_answer();
    }
  }
  answer.reads = static_cast<int>(recorder.reads());
  answer.calibration_reads = static_cast<int>(calibration.reads());
  answer.readings = std::move(readings);
  answer.noise_hint = plan.request.noise;
  answer.decoder_seconds = decoder_seconds;
  return answer;
}

Answer check(const CheckPlan& given, const Readings& readings, const Reference& reference) {
  const CheckPlan plan = with_declared_hints(given);
  Answer answer = decode_and_review(plan, fixed_decoder(plan), readings, reference).last_answer();
  answer.reads = readings.count();
  answer.readings = readings;
  return answer;
}

Answer check_measured_weights(const CheckPlan& given, const Both<Matrix>& weights, const Reference& reference) {
  // The learner takes dense reads, and orthogonal ones lose nothing.
  Readings dense;
  for (const Direction d : kDirections) {
    if (weights[d].empty()) continue;
    Matrix probes = hadamard(reference.shape().inputs(d)).transposed();
    const Matrix signs = random_signs(1, probes.rows(), Stream(0));
    probes.scale_rows(signs.values());
    dense.probes[d] = probes.transposed();
    dense.outputs[d] = PackedMatrix(weights[d]).multiply(d, dense.probes[d]);
  }
  Learner learner(reference);
  learner.add(dense, expected_of(dense.probes, reference));
  const LearnedChip& chip = learner.chip();
  const int cols = reference.shape().cols;
  const Readings columns{.probes = {.forward = one_hot(cols, cols)},
                         .outputs = {.forward = weights.forward.transposed()}};
  Answer answer = check(given, calibrated(columns, reference, chip), LearnedReference(reference, chip));
  answer.map.chip = chip;
  std::ranges::copy(causes_of(chip, reference), std::back_inserter(answer.causes));
  return answer;
}

}  // namespace fewread::decoders
