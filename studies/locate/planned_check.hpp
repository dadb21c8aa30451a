// From a user's options to a CheckPlan, for the command, Python and C++ alike.
#pragma once

#include "decoders/check.hpp"

namespace fewread {

/// What a check's plan depends on besides the options.
struct TileToCheck {
  const Reference& reference;
  bool forward_only = false;
  OutputRange range;
  bool noisy_outputs = false;  ///< for a reason other than `range`
  /// Names the probes where they are given and not the method's to choose, such as "recorded reads".
  const char* given_probes = nullptr;
  /// A simulated tile's own number of faults. Its --noise is the truth too, and no hint.
  std::optional<int> simulated_faults;
};

struct PlannedCheck {
  /// Takes those of method, reads, design, max-reads, noise, max-faults, visible, stuck-high-share and out that the
  /// settings declare. `offered` must outlive the plan.
  PlannedCheck(const Settings& settings, const std::vector<Method>& offered, const TileToCheck& tile);

  CheckPlan plan;
  bool forward_only = false;  ///< the tile or the method has no transposed reads
  std::string design;
  std::vector<std::string> remarks;  ///< on hints that the method does not take
};

}  // namespace fewread
