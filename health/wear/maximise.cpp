#include "health/wear/maximise.hpp"

#include <algorithm>
#include <cmath>

#include "core/interrupt.hpp"
#include "core/lists.hpp"

namespace fewread::health {
namespace {

constexpr int kScanPoints = 16;
constexpr int kMostSimplexMoves = 1000;
constexpr int kMostClimbs = 6;

using Evaluate = std::function<Maximum(std::vector<double>)>;

/// from + share (to - from).
std::vector<double> towards(std::vector<double> from, const std::vector<double>& to, double share) {
  for (size_t i = 0; i < from.size(); ++i) from[i] += share * (to[i] - from[i]);
  return from;
}

Maximum climb_simplex(const Evaluate& evaluate, const Maximum& start, const std::vector<SearchRange>& box) {
  std::vector<Maximum> simplex{start};
  for (size_t i = 0; i < box.size(); ++i) {
    std::vector<double> at = start.at;
    at[i] += at[i] < (box[i].low + box[i].high) / 2 ? 0.3 : -0.3;
    simplex.push_back(evaluate(at));
  }
  for (int move = 0;; ++move) {
    std::ranges::stable_sort(simplex, std::greater(), &Maximum::value);
    const Maximum& best = simplex.front();
    Maximum& worst = simplex.back();
    if (move == kMostSimplexMoves || !(best.value - worst.value > 1e-10 + 1e-12 * std::abs(best.value))) return best;
    std::vector<double> centre = best.at;
    for (size_t i = 1; i < box.size(); ++i) centre = towards(centre, simplex[i].at, 1.0 / static_cast<double>(i + 1));
    const auto along = [&](double share) { return evaluate(towards(centre, worst.at, share)); };
    const Maximum reflected = along(-1);
    if (reflected.value > best.value) {
      const Maximum further = along(-2);
      worst = further.value > reflected.value ? further : reflected;
    } else if (reflected.value > simplex[box.size() - 1].value) {
      worst = reflected;
    } else if (const Maximum nearer = along(reflected.value > worst.value ? -0.5 : 0.5);
               nearer.value > std::max(reflected.value, worst.value)) {
      worst = nearer;
    } else {
      for (size_t i = 1; i < simplex.size(); ++i) simplex[i] = evaluate(towards(best.at, simplex[i].at, 0.5));
    }
  }
}

}  // namespace

Maximum maximise_in_box(const std::function<double(const std::vector<double>&)>& function,
                        const std::vector<SearchRange>& box) {
  const Evaluate evaluate = [&](std::vector<double> at) {
    check_interrupt();
    for (size_t i = 0; i < box.size(); ++i) at[i] = std::clamp(at[i], box[i].low, box[i].high);
    const double value = function(at);
    return Maximum{std::move(at), std::isfinite(value) ? value : -HUGE_VAL};
  };
  auto start = each<double>(box, &SearchRange::start);
  Maximum best = evaluate(start);
  // A simplex can collapse, or stall on a plateau, so the search repeats until it gains nothing.
  for (int climb = 0; climb < kMostClimbs; ++climb) {
    const double before = best.value;
    for (size_t i = 0; i < box.size(); ++i) {
      std::vector<double> at = best.at;
      for (int point = 0; point <= kScanPoints; ++point) {
        at[i] = std::lerp(box[i].low, box[i].high, 1.0 * point / kScanPoints);
        if (Maximum tried = evaluate(at); tried.value > best.value) best = std::move(tried);
      }
    }
    best = climb_simplex(evaluate, best, box);
    if (!(best.value - before > 1e-4)) break;
  }
  return best;
}

}  // namespace fewread::health
