// Checks on units that neither the fit nor the calibration saw. Each is a mean over seeded random splits, and is NaN
// where no split can give it.
#pragma once

#include <limits>

#include "health/wear/bound.hpp"

namespace fewread::health {

inline constexpr int kWearSplits = 20;

struct CoverageCheck {
  double nominal = 0;
  double empirical =
      std::numeric_limits<double>::quiet_NaN();  ///< share seen below the threshold at or after the bound
  double spread = empirical;                     ///< its standard deviation between splits
  double mean_bound = empirical;
};

struct WearValidation {
  double age = 0;                       ///< of the histories that the predictions were made from
  size_t units = 0;                     ///< below the threshold at that age, and read again
  std::vector<CoverageCheck> coverage;  ///< at 0.5, 0.8, 0.9, 0.95 and the coverage asked for, rising
  double concordance = 0;               ///< Harrell's; new units all look alike, so it is 0.5 at age 0
  double integrated_brier_score = 0;    ///< of the model, up to `horizon`, with Graf's censoring weights
  double horizon = 0;

  /// The check at one of those coverages.
  const CoverageCheck& at(double nominal) const;
};

/// Each split holds out a fifth of the units.
WearValidation validate_wear(const Fleet& fleet, const BoundOptions& options, double age, int splits = kWearSplits);

/// An age at which histories say something and most units still run: a third of the median time to a crossing or to a
/// record's end.
double usual_history(const Fleet& fleet, double threshold);

struct WearTransfer {
  /// The share by which the source's bounds must be shortened to cover the target: 0 where they do already. Absent with
  /// too few units in either fleet, and then `shortfall` says so.
  std::optional<double> error;
  double horizon = 0;            ///< the longest bound, or less where half of the target was not watched so long
  size_t units = 0;              ///< of the target, watched to the horizon
  bool watched_briefly = false;  ///< the target's records end before the bounds do, so there is no figure
  CoverageCheck before;
  CoverageCheck after;  ///< on one half of the target, with the error measured on the other
  std::string shortfall;
};

/// Refuses fleets of which only one has dates.
WearTransfer transfer_wear(const Fleet& source, const Fleet& target, const BoundOptions& options, double age,
                           int splits = kWearSplits);

}  // namespace fewread::health
