#pragma once

#include "health/screen/checks.hpp"

namespace fewread::health::cuda {

/// Where a kernel reports, in device memory.
struct Tally {
  struct Counts {
    unsigned long long reported;
    unsigned long long differing;
    unsigned long long outside_bound;
  } counts;
  BadValue listed[kMaxListed];
};

/// Starts one of the bodies of checks.hpp on the default stream.
template <typename Body>
void launch_check(const Body& body, Tally* tally);

}  // namespace fewread::health::cuda
