// The conformal bound, with a wear model as its predictor and a unit's state as its covariate.
#pragma once

#include <map>

#include "core/random.hpp"
#include "health/wear/bound.hpp"
#include "health/wear/conformal.hpp"
#include "health/wear/outcomes.hpp"

namespace fewread::health {

/// 0 .. count - 1 in random order.
std::vector<size_t> shuffled_units(size_t count, Stream stream);

/// The units that a bound is made from.
struct WearSplit {
  /// The first of `shuffled` go to the fit. New units have no covariate and nothing to fit, so then all calibrate.
  WearSplit(const Fleet& fleet, const std::vector<WearOutcome>& outcomes, const std::vector<size_t>& shuffled,
            const BoundOptions& options, double age);

  std::vector<size_t> fitting;
  std::vector<size_t> calibrating;
  std::optional<WearModel> model;  ///< without one the prediction is the horizon, which costs sharpness alone
};

class WearCalibration {
 public:
  WearCalibration(const std::vector<WearOutcome>& outcomes, const WearSplit& split, const BoundOptions& options);
  /// Of a whole fleet, split by the options' seed.
  static WearCalibration of(const Fleet& fleet, const BoundOptions& options, double age);

  double horizon() const { return summary_.horizon; }
  /// 1 over the chance that a unit in this state is watched to the horizon, up to a constant.
  double weight(WearState state) const;
  /// Nothing with too few units.
  std::optional<double> lower(WearState state) const;
  WearBound bound(WearState state) const;

 private:
  void fit_watching(const std::vector<WearOutcome>& outcomes, const std::vector<size_t>& units);
  double predicted(WearState state) const;

  double threshold_;
  std::optional<WearModel> model_;
  WearBound summary_;
  double usual_wear_ = 0;
  std::vector<double> watching_;  ///< a logistic regression on ln(1 + wear / usual wear); empty for a constant
  std::optional<SurvivalBound> survival_;
  mutable std::map<WearState, double> predictions_;
};

}  // namespace fewread::health
