#pragma once

#include "sim/faults.hpp"
#include "studies/loop/plan.hpp"

namespace fewread::studies {

struct Arrival {
  sim::Fault fault;
  int check = 0;    ///< the first that could find it; 0 on day one
  double time = 0;  ///< from the start of the loop, in seconds
};

/// A tile's rate of faults over the mean. A gamma rate makes the tiles' counts negative binomial.
double own_fault_rate(double spread, Stream stream);

/// Every fault of a tile's life, in order. They depend on the stream alone, and `interval` only gives their checks.
std::vector<Arrival> draw_arrivals(const LoopPlan& plan, Shape shape, double rate, double interval, Stream stream);

}  // namespace fewread::studies
