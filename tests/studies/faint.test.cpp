#include "studies/trials/faint.hpp"

#include <random>

#include "core/statistics.hpp"
#include "tests/testing.hpp"

namespace fewread::studies {
namespace {

TEST_CASE("the bound on a sum of two rates covers it as often as it claims") {
  const auto [first, second] = GENERATE(std::pair(0.003, 0.0), std::pair(0.002, 0.001), std::pair(0.0, 0.003));
  std::mt19937 draws(1);
  std::map<std::pair<int, int>, double> bounds;
  int misses = 0;
  for (int seed = 0; seed < 200; ++seed) {
    const std::pair events(std::binomial_distribution(6000, first)(draws),
                           std::binomial_distribution(800, second)(draws));
    const auto [bound, fresh] = bounds.try_emplace(events);
    if (fresh) bound->second = binomial_sum_upper_bound({1.0 * events.first, 6000}, {1.0 * events.second, 800}, 0.9);
    misses += bound->second < first + second ? 1 : 0;
  }
  CHECK(misses <= 20);
}

TEST_CASE("beside a rate that is known to be zero, that bound is Clopper and Pearson's") {
  const double exact = binomial_upper_bound(12, 3000, 0.96);
  const double bound = binomial_sum_upper_bound({12, 3000}, {0, 1e9}, 0.96);
  CHECK(bound >= exact);
  CHECK(bound < 1.005 * exact);
}

TEST_CASE("an escape with a faint fault is counted in its own stratum alone") {
  const auto outcome = [](double faintest, bool escaped) {
    return Outcome{.score = {.visible = 1, .hits = escaped ? 0 : 1}, .faintest = faintest};
  };
  const std::vector plain{outcome(0.2, true), outcome(0.6, true), outcome(0.7, false), outcome(0.3, false)};
  const std::vector faint{outcome(0.2, true), outcome(0.3, false)};
  CHECK(EscapeRate(plain, {.size = 0.4F, .draws = 10}, faint).value() == Approx(0.25 + 0.1));
}

}  // namespace
}  // namespace fewread::studies
