#include "core/statistics.hpp"

#include <cmath>

#include "core/random.hpp"
#include "tests/testing.hpp"

namespace fewread {

TEST_CASE("quantiles match tables and closed forms") {
  CHECK(two_sided_threshold(0.05) == Approx(1.959964));
  CHECK(chi_square_threshold(2, 0.01) == Approx(-2 * std::log(0.01)));
  CHECK(student_quantile(1, 0.5) == Approx(1));
  CHECK(student_quantile(11, 0.95) == Approx(2.200985));
  CHECK(binomial_upper_bound(0, 300, 0.95) == Approx(1 - std::pow(0.05, 1.0 / 300)));
  CHECK(binomial_upper_bound(5, 5, 0.95) == 1);
  CHECK(median({4, 1, 3}) == 3);
  CHECK(median({4, 1, 3, 2}) == 2.5);
}

TEST_CASE("with equal clusters the jackknife is Student's interval on their means") {
  const Estimate estimate = clustered_mean({{0, 2, 1, 3, 5, 7}, {9, 9, -4, -4, 2, 2}});
  const double margin = 4.302653 * std::sqrt(7.0 / 3);  // the means are 1, 2 and 6
  CHECK(estimate.value == Approx(3));
  CHECK(estimate.low == Approx(3 - margin));
  CHECK(estimate.high == Approx(3 + margin));
}

TEST_CASE("one cluster gives a value and no interval") {
  const Estimate estimate = clustered_mean({{1, 2}, {0, 0}});
  CHECK(estimate.value == 1.5);
  CHECK(std::isnan(estimate.low));
  CHECK(std::isnan(estimate.high));
}

TEST_CASE("pairing removes what two samples share") {
  const Sample base{{1, 5, 20}, {0, 1, 2}};
  const Estimate ratio = paired_ratio({{40, 2, 10}, {2, 0, 1}}, base);
  CHECK(ratio.low == Approx(2));
  CHECK(ratio.high == Approx(2));
  const Estimate difference = paired_difference({{4, 8, 23}, {0, 1, 2}}, base);
  CHECK(difference.low == Approx(3));
  CHECK(difference.high == Approx(3));
}

TEST_CASE("the tabulated normal law is within 1e-5 of the exact one") {
  double worst = 0;
  for (int step = -7000; step <= 7000; ++step)
    worst = std::max(worst, std::abs(rough_normal_below(step / 1000.0) - normal_below(step / 1000.0)));
  CHECK(worst < 1e-5);
  CHECK(rough_normal_below(-INFINITY) == 0);
  CHECK(std::isnan(rough_normal_below(NAN)));
}

TEST_CASE("the interval covers 95% of the time when trials depend on their cluster") {
  constexpr int kRuns = 2000;
  int covered = 0;
  Draws draws{Stream(11)};
  for (int run = 0; run < kRuns; ++run) {
    Sample sample;
    for (int cluster = 0; cluster < 8; ++cluster) {
      const double shared = draws.normal();
      for (int i = 0; i < 3 + cluster % 3; ++i) {
        sample.values.push_back(shared + 0.5 * draws.normal());
        sample.clusters.push_back(cluster);
      }
    }
    const Estimate estimate = clustered_mean(sample);
    if (estimate.low < 0 && estimate.high > 0) ++covered;
  }
  CHECK(covered == Approx(0.95 * kRuns).margin(4 * std::sqrt(0.95 * 0.05 * kRuns)));
}

}  // namespace fewread
