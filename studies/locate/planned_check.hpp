// From what a user asks for to a CheckPlan, for the command, Python and C++ alike.
#pragma once

#include "decoders/check.hpp"
#include "studies/trials/grid.hpp"

namespace fewread::studies {

struct CheckRequest {
  std::string method = "bayes";
  DesignChoice design;
  std::optional<int> max_reads;
  std::optional<double> noise;    ///< a hint, as a share of the largest weight
  std::optional<int> max_faults;  ///< another
  double visible = 0.1;
  double high_share = 0.5;
  bool serves_later_check = false;
  std::uint64_t seed = 1;
};

/// What a check's plan depends on besides that.
struct TileToCheck {
  const Reference& reference;
  bool forward_only = false;
  OutputRange range;
  bool noisy_outputs = false;  ///< for a reason other than `range`
  InputLimits inputs;
  /// Names the probes where they are given and not the method's to choose, such as "recorded reads".
  const char* given_probes = nullptr;
  /// A simulated tile's own number of faults. Its --noise is the truth too, and no hint.
  std::optional<int> simulated_faults;
};

struct PlannedCheck {
  /// `offered` must outlive the plan.
  PlannedCheck(const CheckRequest& asked, const std::vector<Method>& offered, const TileToCheck& tile);

  decoders::CheckPlan plan;
  bool forward_only = false;  ///< the tile or the method has no transposed reads
  std::string design;
  std::vector<std::string> remarks;  ///< on hints that the method does not take
};

}  // namespace fewread::studies
