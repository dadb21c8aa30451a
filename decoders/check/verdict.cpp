// Whether a Review's reads decide, and if not, why.
#include <cmath>

#include "decoders/bayes/crowd.hpp"
#include "decoders/check/review.hpp"

namespace fewread::decoders {
namespace {

/// `located` needs a chance below this that the tile is in fact clean.
constexpr double kMostChanceOfClean = 0.03;

}  // namespace

Obstacle Review::find_obstacle() const {
  const FaultMap& map = answer_.map;
  if (defects_.any() && (!defects_.mendable() || plan_.method->for_any_probes == nullptr)) return Obstacle::Defect;
  if (!map.sparse) return Obstacle::NotSparse;
  if (possible_.empty()) return Obstacle::NothingVisible;
  if (defects_.lines_shifted()) return Obstacle::FixedError;
  const double outputs = 1.0 * left_.reads(Direction::Forward) * left_.shape().rows +
                         1.0 * left_.reads(Direction::Transposed) * left_.shape().cols;
  // Outputs that are as many as the cells determine any map.
  if (too_crowded(listed_, outputs, left_.shape()) && outputs < static_cast<double>(left_.shape().cells()) &&
      !beyond_chance(left_.level.sure, left_.evidence, false))
    return Obstacle::FewProbes;
  if (unmapped_) return Obstacle::Noise;
  if (!by_noise_.enough()) {
    if (told_apart_ < kLeastLargeCoverage && Coverage{.all = by_noise_.all / (told_apart_ + 1e-9)}.enough())
      return Obstacle::FewProbes;
    const Noise& noise = left_.fit.noise;
    return noise.fixed > noise.cell + noise.output / left_.shape().cols ? Obstacle::FixedError : Obstacle::Noise;
  }
  const bool empty = map.cells.empty() && map.lines.empty();
  if (!Coverage{.all = answer_.coverage, .large = answer_.coverage_large}.enough() || (empty && unlisted_.all >= 0.5))
    return Obstacle::Unexplained;
  if (unsupported_ > 1 + listed_ / 5) return Obstacle::Doubt;
  if (map.cells.empty()) return Obstacle::None;
  const bool sure =
      (all_false_ <= kMostChanceOfClean || !map.lines.empty()) && found_ >= least_precision() * std::ssize(map.cells);
  return sure ? Obstacle::None : Obstacle::Doubt;
}

Cause Review::fixed_error() const {
  const double share = std::sqrt(left_.fixed);
  if (trust() == 1 && wander_.present() && !smooth_field()) {
    return {
        "fixed-error",
        fmt::format(
            "Healthy cells spread by {:.2g}% of the largest weight, as the reference predicts, and that hides too "
            "many faults. {}",
            100 * share,
            left_.reference->measured()
                ? "That spread is new since the earlier check, so check more often, or raise --visible."
                : "Subtract an earlier check's reads, which cancels the part of it that lasts, or raise --visible.")};
  }
  return {
      "fixed-error",
      fmt::format(
          "The cells differ from the reference by a fixed error of about {:.2g}% of the largest weight{}. More reads "
          "do not mend a wrong reference: use a full readout of the healthy tile as the reference, or "
          "subtract an earlier check with --previous.",
          100 * (wander_.present() ? share : answer_.noise),
          smooth_field() ? ", which varies smoothly over the tile, as under wire resistance or uneven drift" : "")};
}

Cause Review::describe_obstacle() const {
  const double fixed = std::sqrt(left_.fixed);
  switch (obstacle_) {
    case Obstacle::NothingVisible:
      return {"nothing-visible", fmt::format("No stuck device can move a cell by {:g} of the largest weight, so no "
                                             "fault would count. Lower --visible.",
                                             plan_.request.visible)};
    case Obstacle::NotSparse:
      if (smooth_field()) return fixed_error();
      return {"not-sparse",
              "Too many cells differ from the reference for these reads to tell them apart, so no map is given. If the "
              "tile "
              "is crowded with faults, allow more reads or use --method full-readout. If its healthy cells have moved, "
              "measure the reference again."};
    case Obstacle::Unexplained:
      return {"unexplained", "The reads show faults that they cannot place. Allow more reads."};
    case Obstacle::FewProbes:
      return {"few-probes",
              "These probes are too few to tell the cells apart. Allow more reads, in both directions if the tile has "
              "them."};
    case Obstacle::FixedError:
      if (smooth_field()) return fixed_error();
      return {"fixed-error",
              fmt::format("A fixed error of about {:.2g}% of the largest weight hides too many faults from these "
                          "reads. If faults are "
                          "crowded, allow more reads. Otherwise measure the reference again, or use --previous.",
                          100 * fixed)};
    case Obstacle::Noise:
      return {"noise", std::isnan(answer_.noise) ? "There are no reads to go by."
                                                 : fmt::format("At a noise of {:.2g}% of the largest weight, these "
                                                               "reads would miss too many faults. Allow more reads.",
                                                               100 * answer_.noise)};
    default:
      return {"doubt", "The reads do not bear out the cells that stand out in them. Allow more reads."};
  }
}

}  // namespace fewread::decoders
