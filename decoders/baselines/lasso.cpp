#include <algorithm>
#include <cmath>
#include <set>

#include "decoders/baselines/sparse_solver.hpp"
#include "decoders/builtin.hpp"
#include "decoders/line_kernels.hpp"

namespace fewread::decoders {
namespace {

constexpr size_t kMostActive = 4096;

/// Adds each row's cell that most breaks the condition of optimality. Returns the largest score of any, in standard
/// errors.
double add_violators(std::vector<Suspect>& active, const Evidence& evidence, double penalty) {
  std::set<Cell> held;
  for (const Suspect& own : active) held.insert(own.cell);
  double largest = 0;
  for (int row = 0; row < evidence.shape.rows && active.size() < kMostActive; ++row) {
    const BestInput best = best_input(evidence, {Direction::Forward, row});
    largest = std::max(largest, std::sqrt(1.0 * best.score));
    if (best.score > penalty * penalty && !held.contains({row, best.input})) active.push_back({{row, best.input}});
  }
  return largest;
}

FaultMap solve_by_lasso(Evidence evidence, double penalty) {
  // The penalty falls in steps, and each solution starts the next.
  constexpr int kMostPathSteps = 40;
  std::vector<Suspect> active;
  double current = add_violators(active, evidence, INFINITY);
  for (int step = 0; step < kMostPathSteps; ++step) {
    current = std::max(penalty, current / 2);
    if (add_violators(active, evidence, current) < 1.02 * penalty) break;
    descend(active, evidence, current);
  }
  // The penalty shrinks every deviation, so the chosen cells are refitted without it.
  refit(active, evidence, listing_threshold(evidence.shape));
  return {.cells = std::move(active)};
}

}  // namespace

Method lasso_method(Sides sides) {
  return tuned_method("lasso", "least squares with a penalty on the deviations' sizes, and then a refit", sides,
                      {option::number("penalty", "in standard errors of a cell", 0.5, 100).by_default("3.5")},
                      {"penalty=2.5", "penalty=3.5", "penalty=4.5"}, [](const Settings& design) -> SparseSolver {
                        return
                            [penalty = design.number("penalty")](Evidence evidence, const Reference&, const Request&) {
                              return solve_by_lasso(std::move(evidence), penalty);
                            };
                      });
}

}  // namespace fewread::decoders
