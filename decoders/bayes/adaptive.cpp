#include "decoders/bayes/adaptive.hpp"

#include <algorithm>
#include <cmath>

#include "decoders/bayes/inference.hpp"
#include "decoders/bayes/probe_choice.hpp"
#include "decoders/probes.hpp"

namespace fewread::decoders {
namespace {

/// Weighing costs more with each read, and a late read moves the posterior little. So after this many reads, probes
/// are chosen several at a time.
constexpr int kSingleReads = 32;
constexpr int kReadsPerBatchedRead = 12;

/// One search of one tile.
class Search {
 public:
  Search(const AdaptiveDesign& design, const Reference& reference, const Request& request, Stream stream)
      : design_(design),
        reference_(reference),
        stream_(stream),
        inference_(reference, request),
        forward_turn_(request.earlier == nullptr ? 0 : 1),
        go_dense_(request.earlier == nullptr) {
    if (request.earlier != nullptr) inference_.add(*request.earlier);
  }

  FaultMap run(Reader& reader) {
    while (reads_ < design_.most_reads) {
      const int next_look =
          std::min(design_.most_reads, reads_ + (reads_ < kSingleReads ? 1 : reads_ / kReadsPerBatchedRead));
      Probes probes;
      for (; reads_ < next_look; ++reads_, go_dense_ = false) {
        const bool transposed = design_.sides == Sides::Both && reads_ % 2 != forward_turn_;
        const Direction d = transposed ? Direction::Transposed : Direction::Forward;
        probes[d].append(next_probe(d));
      }
      inference_.add(read_all(reader, std::move(probes)));
      if (done(kSlackOfRoughDoubt) || reads_ == design_.most_reads) inference_.settle();
      // Two faults on one line can cancel, and the posterior does not look for them on a quiet line. Only another read
      // of every line shows them.
      const double sharing =
          inference_.posterior().visible_faults / std::sqrt(static_cast<double>(reference_.shape().cells()));
      go_dense_ = done(1);
      if (go_dense_ &&
          (inference_.proved_dense() || sharing * std::pow(kChanceOfCancelling, dense_reads()) <= design_.doubt))
        break;
    }
    return inference_.map();
  }

 private:
  int dense_reads() const { return dense_.forward + dense_.transposed; }
  bool may_be_short() const { return !inference_.dead_lines().empty() && dense_reads() < kLeastReadsOfLine; }

  /// A read of few lines cannot tell a fault on them from a channel's error, so the channels are learned from others.
  /// An offset is measured outright, by a probe of zeros, unless the chip would skip that or scale its outputs.
  bool lacks_offsets(Direction d) const {
    const InputLimits& limits = design_.limits;
    return !inference_.chip().offsets[d].empty() && !zeroed_[d] && !limits.one_sign && !limits.one_level &&
           limits.at_once == 0;
  }
  bool lacks_dense_read(Direction d) const {
    const LearnedChip& chip = inference_.chip();
    if (d == Direction::Transposed && design_.sides != Sides::Both) return false;
    return ((chip.has_channels(d) || chip.has_channels(opposite(d))) && dense_[d] < kReadsOfChannels) ||
           (backs_off() && !backed_off_[d]);
  }

  /// A clipped output hides its line's faults, so where outputs were seen to clip, every line is read again more
  /// weakly.
  bool backs_off() const {
    const Both<float>& pinned = inference_.chip().pinned_share;
    return pinned.forward + pinned.transposed > 0 && !design_.limits.one_level;
  }

  bool done(double slack) const {
    if (reads_ < 2 || may_be_short()) return false;
    if (std::ranges::any_of(kDirections, [&](Direction d) { return lacks_offsets(d) || lacks_dense_read(d); }))
      return false;
    if (!inference_.proved_dense()) return inference_.doubt() <= slack * design_.doubt;
    // If all that error is a crowd of faults, this many reads surely part them, and a third as many do not.
    const double needed = kReadsPerFaultOnLine * inference_.crowd_on_line();
    return needed > 3 * design_.most_reads || reads_ >= needed;
  }

  /// A cell that has plainly moved may be stuck or may have wandered. A stuck one lies on a rail to within the read
  /// noise, which shows only where its line is driven alone.
  const Candidate* worth_confirming() const {
    const Candidate* best = nullptr;
    for (const Candidate& own : inference_.posterior().candidates) {
      const bool seen = std::ranges::any_of(alone_, [&](Line line) { return line.holds(own.cell); });
      const float doubt = own.probability * own.wandering;
      if (!seen && doubt > (best == nullptr ? kDoubtWorthARead : best->probability * best->wandering)) best = &own;
    }
    return best;
  }

  Matrix next_probe(Direction d) {
    const int lines = reference_.shape().inputs(d);
    if (lacks_offsets(d)) {
      zeroed_[d] = true;
      return {1, lines};
    }
    // Where healthy cells have wandered from the reference, their tails hold the doubt and draw the chosen probes away
    // from plain faults elsewhere. Dense and chosen probes then take turns.
    const Noise& noise = inference_.noise();
    const bool wandering = noise.fixed > noise.cell + std::pow(reference_.spread(), 2);
    const bool dense = go_dense_ || may_be_short() || lacks_dense_read(d) || inference_.proved_dense() ||
                       (wandering && reads_ % (2 * kDenseRun) < kDenseRun);
    if (const Candidate* suspect = reads_ >= kReadsBeforeConfirming && !dense ? worth_confirming() : nullptr) {
      Matrix probe(1, lines);
      probe(0, alone_.emplace_back(opposite(d), suspect->cell.input(d)).index) = 1;
      return probe;
    }
    const double unit = std::pow(reference_.top(), 2);
    Matrix probe =
        dense ? random_signs(1, lines, reads_ == 0 ? stream_ : stream_.child(reads_))
              : choose_probe(inference_.posterior(), d, {noise.cell / unit, noise.output / unit, noise.fixed / unit},
                             design_.limits, stream_.child(reads_));
    const bool drives_dead_lines = may_be_short();
    dense_[d] += std::ranges::count(probe.values(), 0) == 0 ? 1 : 0;
    for (const Line dead : inference_.dead_lines()) {
      if (dead.sensed != d && !drives_dead_lines) probe(0, dead.index) = 0;
    }
    if (backs_off()) {
      // Until a healthy tile's outputs would not clip, by at most half. One direction's limit stands in for the
      // other's.
      const LearnedChip& chip = inference_.chip();
      const float limit = chip.pin[chip.pinned_share[d] > 0 ? d : opposite(d)].limit;
      probe *= std::clamp(limit / reference_.expected(d, probe).max_abs(), 0.5F, 1.0F);
      backed_off_[d] = backed_off_[d] || dense;
    }
    return probe;
  }

  const AdaptiveDesign& design_;
  const Reference& reference_;
  Stream stream_;
  Inference inference_;
  int forward_turn_;  ///< the parity of the reads that go forward
  bool go_dense_;
  int reads_ = 0;
  Both<int> dense_;          ///< reads that drove every line
  std::vector<Line> alone_;  ///< lines that have been driven alone
  Both<bool> backed_off_;    ///< a weakened dense probe has been read
  Both<bool> zeroed_;        ///< a probe of zeros has been read
};

class Adaptive final : public Decoder {
 public:
  explicit Adaptive(const AdaptiveDesign& design) : design_(design) {}

  FaultMap locate(Reader& reader, const Reference& reference, const Request& request, Stream stream) const override {
    return Search(design_, reference, request, stream).run(reader);
  }

 private:
  AdaptiveDesign design_;
};

}  // namespace

std::shared_ptr<const Decoder> adaptive_decoder(const AdaptiveDesign& design) {
  return std::make_shared<Adaptive>(design);
}

}  // namespace fewread::decoders
