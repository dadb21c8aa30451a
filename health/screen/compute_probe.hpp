// Multiplies fixed matrices again and again, and holds every element against an error bound and against run 0.
#pragma once

#include "health/screen/device.hpp"
#include "health/screen/screen.hpp"

namespace fewread::health {

struct ProductShape {
  int rows = 0;   ///< M
  int depth = 0;  ///< K
  int cols = 0;   ///< N
};

struct ComputePlan {
  std::vector<ProductShape> shapes;
  std::vector<NumberType> types;
  int repeats = 50;     ///< runs in a step, at least
  int inject = 0;       ///< below `repeats`
  double duration = 0;  ///< seconds, shared evenly among the steps
  std::uint64_t seed = 1;
  int threads = 1;  ///< of the host's work
};

/// Of a step that had no injection.
ScreenVerdict compute_verdict(std::int64_t runs, std::int64_t differing_runs, std::int64_t runs_outside_bound);

/// One step for each shape and type.
void screen_compute(DigitalDevice& device, const ComputePlan& plan, OcpWriter& stream);

ScreenProbe compute_probe();

}  // namespace fewread::health
