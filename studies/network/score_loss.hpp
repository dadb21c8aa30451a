#pragma once

#include <span>

#include "core/statistics.hpp"
#include "core/table.hpp"
#include "studies/network/network.hpp"

namespace fewread::studies {

/// The same samples on each of several chips.
using ChipScores = std::vector<Scores>;

/// Over all the chips; NaN for none.
double score_of(const ScoreKind& scoring, std::span<const Scores> chips);

/// How much worse a score is than a reference's, with a paired interval.
struct ScoreLoss {
  /// The reference has the same chips, or one for all of them.
  ScoreLoss(const ScoreKind& scoring, std::span<const Scores> reference, std::span<const Scores> own,
            double confidence = 0.95);

  /// Its interval covers the samples if there are several, and the chips if there are several.
  Estimate points{NAN, NAN, NAN};
  Estimate share{NAN, NAN, NAN};  ///< of the reference's score
};

/// The mean of values by chip and sample, where both chips and samples are drawn at random.
Estimate mean_over_chips_and_samples(const ChipScores& values, double confidence = 0.95);

/// How far a score may fall.
struct Margin {
  const Estimate& of(const ScoreLoss& loss) const { return relative ? loss.share : loss.points; }
  /// "2 points" or "5%".
  std::string words(double value) const;

  double size = 0;
  bool relative = false;  ///< a share of the fault-free chip's score
};

}  // namespace fewread::studies
