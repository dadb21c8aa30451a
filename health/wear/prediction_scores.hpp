// How well a model predicts censored lives. Both are NaN where the outcomes cannot say.
#pragma once

#include "health/wear/model.hpp"
#include "health/wear/outcomes.hpp"

namespace fewread::health {

/// Among pairs in which one unit certainly crossed first, the share where its predicted life was the shorter. A tie
/// counts a half.
double concordance(const std::vector<WearOutcome>& outcomes, const std::vector<double>& predicted_lives);

/// The mean over 0 .. horizon of the squared error of the chance of having crossed. A unit whose fate at a time is
/// known is weighted by 1 over the Kaplan-Meier chance of being watched so long (Graf et al., Statistics in Medicine,
/// 1999). A crossing is put midway between its two readings.
double integrated_brier_score(const std::vector<WearOutcome>& outcomes, const WearModel& model, double threshold,
                              double horizon);

}  // namespace fewread::health
