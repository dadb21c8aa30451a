#include "studies/loop/arrivals.hpp"

#include <cmath>

#include "core/quantities.hpp"
#include "core/statistics.hpp"

namespace fewread::studies {

double own_fault_rate(double spread, Stream stream) {
  if (spread < 1e-4) return 1;
  const double freedom = 2 / (spread * spread);
  return chi_square_threshold(freedom, Draws(stream).uniform()) / freedom;
}

std::vector<Arrival> draw_arrivals(const LoopPlan& plan, Shape shape, double rate, double interval, Stream stream) {
  const std::optional<Direction> lines = plan.setup.built.faults.lines();
  const int cells_each = lines ? shape.inputs(*lines) : 1;
  const double items = static_cast<double>(shape.cells()) / cells_each;
  Draws draws(stream.child("arrivals"));
  // Rounding at random keeps the mean count right where it is below one.
  const auto about = [&](double share) { return static_cast<size_t>(share * items + draws.uniform()); };

  std::vector<int> checks(about(plan.arrivals.initial), 0);
  std::vector<double> times(checks.size());
  if (plan.lifetime()) {
    // The times are a Poisson process that does not depend on the policy.
    const double per_second = *plan.arrivals.rate * rate * items / kSecondsPerYear;
    const double end = plan.arrivals.lifetime_seconds;
    for (double time = 0; (time -= std::log(draws.uniform()) / per_second) < end;) {
      checks.push_back(1 + static_cast<int>(time / interval));
      times.push_back(time);
    }
  } else {
    int wave = 0;
    for (const double share : plan.arrivals.waves) checks.insert(checks.end(), about(share), ++wave);
  }
  checks.resize(std::min(checks.size(), static_cast<size_t>(items)));
  const std::vector<sim::Fault> faults = sim::draw_faults(
      shape, plan.setup.built.layout, static_cast<int>(checks.size()), stream.child("faults"), plan.setup.built.faults);
  times.resize(checks.size());
  std::vector<Arrival> arrivals;
  for (size_t f = 0; f < faults.size(); ++f)
    arrivals.push_back({faults[f], checks[f / cells_each], times[f / cells_each]});
  return arrivals;
}

}  // namespace fewread::studies
