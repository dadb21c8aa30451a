#include <cmath>

#include "core/random.hpp"
#include "health/wear/conformal.hpp"
#include "health/wear/fleet_file.hpp"
#include "health/wear/laws.hpp"
#include "health/wear/outcomes.hpp"
#include "health/wear/prediction_scores.hpp"
#include "health/wear/projection.hpp"
#include "tests/testing.hpp"

namespace fewread {
namespace {

TEST_CASE("the synthetic check covers 0.908 with true weights and 0.836 with equal ones") {
  constexpr int kRepeats = 2000;
  constexpr int kUnits = 300;
  constexpr double kHorizon = 2;
  Draws draws(Stream(1));
  const auto draw = [&](double& life) {
    const double x = draws.uniform();
    life = std::exp(1.5 - 2 * x) * std::sqrt(-std::log(draws.uniform()));
    const double censoring = -std::log(draws.uniform()) / (0.1 + x);
    return health::SurvivalCase{2, std::exp((0.1 + x) * kHorizon), std::min(life, censoring), censoring};
  };
  double weighted = 0;
  double equal = 0;
  double life = 0;
  for (int repeat = 0; repeat < kRepeats; ++repeat) {
    std::vector<health::SurvivalCase> cases(kUnits);
    for (health::SurvivalCase& unit : cases) unit = draw(life);
    const health::SurvivalBound with_weights(cases, kHorizon, 0.9);
    for (health::SurvivalCase& unit : cases) unit.weight = 1;
    const double without_weights = health::SurvivalBound(cases, kHorizon, 0.9).lower(2);
    for (int test = 0; test < kUnits; ++test) {
      const double bound = with_weights.lower(2, draw(life).weight);
      weighted += life >= bound ? 1 : 0;
      equal += life >= without_weights ? 1 : 0;
    }
  }
  CHECK(weighted / (kRepeats * kUnits) == Approx(0.908).margin(0.01));
  CHECK(equal / (kRepeats * kUnits) == Approx(0.836).margin(0.01));
}

TEST_CASE("the conformal rank is that of whole-number arithmetic") {
  std::vector<health::WeightedScore> scores;
  int wrong = 0;
  for (int n = 1; n < 200; ++n) {
    scores.push_back({1.0 * n});
    const health::ConformalScores ranked(scores);
    for (int percent = 50; percent < 100; ++percent) {
      const int rank = (percent * (n + 1) + 99) / 100;
      wrong += ranked.quantile(percent / 100.0) == (rank > n ? HUGE_VAL : rank) ? 0 : 1;
      wrong += (health::conformal_units_needed(percent / 100.0) <= n) == (rank <= n) ? 0 : 1;
    }
  }
  CHECK(wrong == 0);
  CHECK(health::conformal_units_needed(0.9) == 9);
}

TEST_CASE("a failed unit's censoring time is never taken from its failure") {
  const health::Fleet fleet = health::parse_fleet(
      "a,0,0\na,1,1\na,2,5\n"                 // ends at its crossing
      "b,0,0\nb,1,5\nb,2,6\n"                 // is retired soon after it
      "c,0,0\nc,1,5\nc,6,6\n"                 // runs on
      "d,0,0\nd,4,1\ne,0,0\ne,9,1\nf,3,7\n",  // two survivors, and one seen once
      "fleet");
  std::vector<double> censoring;
  std::vector<double> survived;
  for (const health::WearOutcome& outcome : health::wear_outcomes(fleet, 5, 0)) {
    censoring.push_back(outcome.censoring);
    survived.push_back(outcome.survived);
  }
  CHECK(censoring == std::vector<double>{9, 4, 6, 4, 9, 0});
  CHECK(survived == std::vector<double>{1, 0, 0, 4, 9, 0});
  const std::vector<health::WearOutcome> later = health::wear_outcomes(fleet, 5, 1.5);
  CHECK(later[0].state == health::WearState{1, 1});
  CHECK(later[0].crossed == 1);
  CHECK_FALSE(later[1].counts());
}

TEST_CASE("the shortcuts for long counts agree with the sums") {
  const double summed = health::kLongestCountSum;
  const double folded = health::kLongestCountSum + 1e-6;
  for (const double scale : {0.5, 0.97, 1.0, 1.03, 2.0}) {
    for (const double dispersion : {1e-3, 1.0, 300.0}) {
      CHECK(health::poisson_inverse_gaussian_tail(scale * summed, dispersion, folded) ==
            Approx(health::poisson_inverse_gaussian_tail(scale * summed, dispersion, summed)).margin(0.003));
    }
    for (const double r : {2.0, 50.0, 1e5}) {
      for (const double s : {0.5, 90.0, 1e4}) {
        CHECK(health::beta_negative_binomial_tail(scale * summed * r / s, r, s, folded) ==
              Approx(health::beta_negative_binomial_tail(scale * summed * r / s, r, s, summed)).margin(0.003));
      }
    }
  }
  for (const double dispersion : {1e-4, 0.7, 50.0}) {
    double below = 0;
    for (int count = 0; count < 70; ++count)
      below += std::exp(health::poisson_inverse_gaussian_log_mass(60, dispersion, count));
    CHECK(1 - below == Approx(health::poisson_inverse_gaussian_tail(60, dispersion, 70)).margin(1e-6));
  }
}

TEST_CASE("the limits for huge shapes join the exact tails") {
  for (const double z : {-2.0, 0.0, 1.0}) {
    const auto near = [&](double shape) { return health::gamma_tail(shape, shape + z * std::sqrt(shape)); };
    CHECK(near(1e6 + 1) == Approx(near(1e6 - 1)).margin(1e-6));
    const auto ratio = [&](double shape) {
      return health::gamma_ratio_tail(shape, 3 * shape, (1 + z / std::sqrt(shape)) / 3);
    };
    CHECK(ratio(1e6 + 1) == Approx(ratio(1e6 - 1)).margin(1e-6));
    CHECK(health::gamma_ratio_tail(4, 1e9, (5 + z) / 1e9) ==
          Approx(health::gamma_ratio_tail(4, 1e8, (5 + z) / 1e8)).margin(1e-6));
    CHECK(health::gamma_ratio_tail(1e9, 4, 1e9 / (5 + z)) ==
          Approx(health::gamma_ratio_tail(1e8, 4, 1e8 / (5 + z))).margin(1e-6));
  }
  CHECK(health::inverse_gaussian_tail(224.999, 1, 224.999) ==
        Approx(health::inverse_gaussian_tail(225.001, 1, 225.001)).margin(1e-6));
}

TEST_CASE("quantiles rise and invert the chance, for any model") {
  Draws draws(Stream(2));
  const auto about = [&](double decades) { return std::pow(10, decades * (2 * draws.uniform() - 1)); };
  for (int trial = 0; trial < 600; ++trial) {
    const health::WearModel model{.process = static_cast<health::WearProcess>(trial % 3),
                                  .curved = true,
                                  .step = 1.0 * (trial % 2),
                                  .a = about(5),
                                  .b = about(4),
                                  .theta = about(5),
                                  .eta = about(4),
                                  .r = 1e3 * about(4),
                                  .s = about(5),
                                  .q = about(0.5)};
    const health::WearState state =
        trial % 4 < 2 ? health::WearState{} : health::WearState{about(2), std::round(about(3))};
    const double more = std::ceil(100 * about(3));
    double before = 0;
    for (const double probability : {0.01, 0.5, 0.99}) {
      INFO("trial " << trial << " at " << probability);
      const double time = health::passage_quantile(model, state.wear + more, probability, state);
      REQUIRE(time >= before);
      if (std::isnormal(time)) REQUIRE(model.chance_of_gaining(more, time, state) == Approx(probability).margin(1e-4));
      before = time;
    }
  }
}

TEST_CASE("concordance and the Brier score of four lives are those worked out on paper") {
  const std::vector<health::WearOutcome> lives{{.survived = 0.5, .crossed = 1.5, .censoring = 4},
                                               {.survived = 2, .censoring = 2},
                                               {.survived = 2.5, .crossed = 3.5, .censoring = 4},
                                               {.survived = 4, .censoring = 4}};
  // The first is before the three others, and the third before the last.
  CHECK(health::concordance(lives, {1, 2, 3, 4}) == 1);
  CHECK(health::concordance(lives, {2, 2, 5, 4}) == 2.5 / 4);
  CHECK(std::isnan(health::concordance({lives[1], lives[3]}, {1, 2})));
  // A model in which nothing fails errs by the share that has failed: 1/4 from time 1, and 1/4 + 3/8 from time 3.
  const health::WearModel never{.process = health::WearProcess::Gamma, .a = 1, .b = 1};
  CHECK(health::integrated_brier_score(lives, never, 1e3, 4) == Approx((2 * 0.25 + 0.625) / 4));
}

TEST_CASE("dates are read as people write them") {
  const double day = 19753;
  for (const char* text : {"2024-01-31", "2024/1/31", "31 Jan 2024", "31-Jan-24", "January 31, 2024",
                           "2024-01-31T02:00:00+02:00", "2024-01-31 00:00:00.000 UTC", "Wed Jan 31 00:00:00 2024"}) {
    INFO(text);
    CHECK(io::parse_date(text, io::DateOrder::Unknown) == day);
  }
  CHECK(io::parse_date("1/31/24 6:00 PM", io::DateOrder::MonthFirst) == day + 0.75);
  CHECK(io::parse_date("31.01.2024 12:00", io::DateOrder::DayFirst) == day + 0.5);
  for (const char* text : {"01/02/2024", "2023-02-29", "2024-01-31 25:00", "2024-01-31 10:00 EST", "250", ""})
    CHECK_FALSE(io::parse_date(text, io::DateOrder::Unknown));
}

}  // namespace
}  // namespace fewread
