#pragma once

#include <map>

#include "health/wear/model.hpp"

namespace fewread::health {

/// The increments of some units, grouped so that a likelihood costs little more than their distinct time steps.
class WearIncrements {
 public:
  WearIncrements(const Fleet& fleet, const std::vector<size_t>& units, bool curved);

  /// Of a model whose `step` and `curved` are those of these increments.
  double log_likelihood(const WearModel& model) const;

  size_t count() const { return count_; }
  size_t zeros() const { return zeros_; }
  /// Those with an increment.
  size_t units() const { return units_; }
  size_t distinct_spans() const { return spans_.size(); }
  WearState total() const { return total_; }

 private:
  /// The increments x over one stretch of time.
  struct Span {
    double count = 0;
    double sum = 0;
    double sum_of_logs = 0;  ///< ln x, or for a counter ln x!
    double sum_of_inverses = 0;
    std::map<double, double> moves;  ///< how often a counter moved by each number of steps
  };

  static double of_densities(const WearModel& model, const Span& span, double clock);
  static double of_counts(const WearModel& model, const Span& span, double clock);

  std::map<std::pair<double, double>, Span> spans_;  ///< by first and last age; in linear time all start at 0
  std::map<WearState, double> ends_;                 ///< how many units end in each state; a counter's wear is in steps
  size_t count_ = 0;
  size_t zeros_ = 0;
  size_t units_ = 0;
  WearState total_;
};

}  // namespace fewread::health
