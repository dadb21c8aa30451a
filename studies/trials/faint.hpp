// Rare escapes come mostly from rare faint faults. Drawing an instance costs far less than checking it, so many are
// drawn, and only those with such a fault are checked. A smaller plain sample covers the other escapes.
#pragma once

#include <optional>
#include <span>

#include "studies/trials/batch.hpp"

namespace fewread::studies {

/// Of some draws, the instances whose faintest visible fault is below a size.
struct FaintInstances {
  float size = 0;  ///< as a share of the largest weight
  int draws = 0;
  std::vector<int> numbers;

  bool holds(const Outcome& outcome) const { return outcome.faintest < size; }
  double share() const { return static_cast<double>(numbers.size()) / draws; }
};

/// The draws of each `series` are apart from every other's, and from the instances of plain batches.
FaintInstances find_faint(const TileBank& bank, Condition condition, float size, int series, int draws,
                          Executor& executor);

/// The same for series 0, at the size that holds most escapes if they come at about `rate`. Nothing where escapes are
/// not rare, or faint faults are not.
std::optional<FaintInstances> find_faint(const TileBank& bank, Condition condition, double rate, int draws,
                                         Executor& executor);

/// The share of a plain run's instances that is still needed, if the escapes without a faint fault use this share of
/// the allowance.
double plain_share(double used);

/// The rate of escapes, from a plain sample and the outcomes of all the faint instances.
struct EscapeRate {
  EscapeRate(std::span<const Outcome> plain, const FaintInstances& faint, std::span<const Outcome> of_faint);

  double value() const { return with_faint / draws + without / instances; }
  double upper_bound(double confidence) const;

  double with_faint;
  double draws;
  double without;
  double instances;
};

}  // namespace fewread::studies
