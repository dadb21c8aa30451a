// What a search has measured of its designs, and what that says of their requirements.
#pragma once

#include <map>

#include "core/statistics.hpp"
#include "studies/trials/selection.hpp"

namespace fewread::studies {

/// A design's verdict is taken as known once its mean is this many standard errors from where it would change.
inline constexpr double kStandardErrors = 2.5;

class DesignRuns {
 public:
  /// Of one design under one condition.
  struct Run {
    std::vector<Outcome> plain;
    std::vector<Outcome> faint;
  };

  /// The search must outlive it.
  explicit DesignRuns(const Search& search) : search_(search) {}

  const std::map<std::string, std::vector<Run>>& all() const { return runs_; }
  /// For adding outcomes to.
  std::vector<Run>& of(const std::string& design);
  const FaintInstances* faint(size_t condition) const {
    return search_.faint.empty() ? nullptr : search_.faint[condition];
  }

  double phases(const std::string& design) const;
  /// By how much a design beats the tightest of the first `requirements` of the search, its side limits after them. The
  /// range is that in which this figure will end, once all the instances have run.
  Estimate surplus(const std::string& design, size_t requirements) const;
  size_t instances(const std::string& design) const;
  /// Whether more instances may show `rival` ahead on the target, by more than a tenth of the loss that it allows.
  bool may_beat(const std::string& rival, const std::string& leader) const;
  double escape_rate(const Run& run, size_t condition) const;
  /// The share of the allowance that escapes without a faint fault use, in the worst condition.
  double used_without_faint(const std::string& design) const;

 private:
  struct Mean {
    double value = 0;
    double error = 0;  ///< against its value on all the instances
  };

  const Requirement& requirement(size_t index) const;
  Mean plain_mean(const Run& run, size_t condition, const Requirement& asked) const;
  Mean stratified_mean(const Run& run, size_t condition) const;

  const Search& search_;
  std::map<std::string, std::vector<Run>> runs_;  ///< by design, then by condition
  mutable std::map<std::pair<std::string, size_t>, Estimate> known_;
};

}  // namespace fewread::studies
