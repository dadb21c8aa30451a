// What a budget must achieve, how a design is chosen for it, and how that is then shown on fresh instances.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "studies/trials/outcome_tables.hpp"
#include "studies/trials/selection.hpp"

namespace fewread::studies {

/// One choice on the calibration split, followed by one test on fresh evaluation instances.
struct Attempt {
  double alpha;         ///< the chance that the test passes a design that misses the target
  double escape_share;  ///< of the limit, which calibration may use
  double f1_share;      ///< of 1 - F1
  double false_alarm_share;
  double undecided_share;
};

/// The second is made only if the first fails its test. Their alphas add up to 5%.
inline constexpr std::array<Attempt, 2> kAttempts{{{0.04, 0.65, 0.8, 0.8, 0.65}, {0.01, 0.35, 0.5, 0.6, 0.35}}};

/// No design is recommended that is undecided on more of the tiles than this.
inline constexpr double kMostUndecided = 0.05;

/// One-sided bounds on the means over the evaluation tiles.
struct Bounds {
  Bounds(const Evaluation& evaluation, double alpha);

  double f1_low;
  double escape_rate;  ///< the estimate, and no bound
  double escape_high;
  double false_alarms_high;
  double undecided;  ///< the share of tiles, and no bound
};

struct Target {
  enum class Kind : std::uint8_t { F1, Escape };

  /// The name of the option that sets it.
  const char* name() const { return kind == Kind::F1 ? "target-f1" : "max-escape"; }
  /// The instances in each split with which a design that just passes calibration is likely to pass its test.
  double instances_needed(int faults) const;
  double instances_for_false_alarms() const;
  /// The fewest instances with which the test can be passed at all.
  double instances_to_prove() const;
  /// Sets the requirements and side limits.
  void require(Search& search, const Attempt& attempt) const;
  /// Gives `next` the second attempt's margin on each allowance that these bounds exceed. A wider margin on the others
  /// would only cost reads.
  void widen_margins(Attempt& next, const Bounds& bounds) const;
  bool reached(const Bounds& bounds) const;
  bool quiet_enough(const Bounds& bounds) const;
  /// A test of this many instances that began with these must fail, however well the others do.
  bool already_missed(const Evaluation& first, int instances) const;
  bool met(const Bounds& bounds) const {
    return reached(bounds) && quiet_enough(bounds) && bounds.undecided <= kMostUndecided;
  }

  Kind kind = Kind::F1;
  double value = 0;
  std::optional<double> max_false_alarms;
};

}  // namespace fewread::studies
