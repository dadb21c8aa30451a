#pragma once

#include <functional>
#include <vector>

namespace fewread::health {

struct SearchRange {
  double start = 0;
  double low = 0;
  double high = 0;
};

struct Maximum {
  std::vector<double> at;
  double value = 0;
};

/// The greatest value of a smooth function of a few variables of order one, within a box. A scan along each variable
/// finds the hill, and Nelder and Mead's simplex climbs it. A value that is not finite counts as the lowest.
/// A stored certificate replays only if a fit gives the same six digits, which the simplex of NLopt does not.
Maximum maximise_in_box(const std::function<double(const std::vector<double>&)>& function,
                        const std::vector<SearchRange>& box);

}  // namespace fewread::health
