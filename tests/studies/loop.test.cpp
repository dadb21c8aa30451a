#include <cmath>

#include "studies/loop/spare_sizing.hpp"
#include "studies/loop/spares.hpp"
#include "studies/network/score_loss.hpp"
#include "tests/testing.hpp"

namespace fewread {

TEST_CASE("spare cells go to the worst faults, and the rest wait") {
  studies::Spares spares(studies::SpareKind::Cells, {.amount = 2}, {8, 8});
  const FaultMap remapped = spares.allot({.cells = {{{0, 0}, 0.2F}, {{1, 1}, -1.5F}, {{2, 2}, 0.9F}}});
  REQUIRE(remapped.cells.size() == 2);
  CHECK(remapped.cells[0].cell == Cell{1, 1});
  CHECK(remapped.cells[1].cell == Cell{2, 2});
  CHECK(spares.left() == 0);
  CHECK(spares.ran_out());
  CHECK(spares.allot({.cells = {{{0, 0}, 0.1F}}}).cells.empty());
  CHECK(spares.waiting().cells.at(0).deviation == Approx(0.3));
}

TEST_CASE("spare lines cover the most damage") {
  studies::Spares spares(studies::SpareKind::Lines, {.amount = 1}, {8, 8});
  const FaultMap remapped =
      spares.allot({.cells = {{{1, 5}, 1}, {{2, 5}, 1}, {{3, 5}, 1}, {{6, 0}, 1}, {{6, 1}, 1}, {{7, 7}, 1.2F}}});
  CHECK(remapped.lines == std::vector<Line>{{Direction::Transposed, 5}, {Direction::Forward, 6}});
  CHECK(spares.waiting().cells.size() == 1);
}

TEST_CASE("spares are sized by the tail of their use") {
  // For a Poisson count of mean 10, P(more than 24) = 4.7e-5 and P(more than 23) = 1.2e-4.
  const studies::SpareSizing even =
      studies::size_spares(std::vector<studies::SpareUse>(100000, {.by_rate = 10}), 0, 100, 0.01);
  CHECK(even.spares == 24);
  CHECK_FALSE(even.extrapolated);
  // The sum of two Poisson counts is one.
  CHECK(
      studies::size_spares(std::vector<studies::SpareUse>(100000, {.steady = 4, .by_rate = 6}), 0, 100, 0.01).spares ==
      24);
  // At a spread of 1 the count is geometric: (10 / 11)^97 = 9.7e-5. The tiles that were seen need not show that.
  CHECK(
      studies::size_spares(std::vector<studies::SpareUse>(100000, {.by_rate = 5, .rate = 0.5}), 1, 100, 0.01).spares ==
      Approx(96).margin(1));

  std::vector<studies::SpareUse> uneven(48, {.by_rate = 2});
  std::fill_n(uneven.begin(), 24, studies::SpareUse{.by_rate = 18});
  CHECK(studies::size_spares(uneven, 0, 100, 0.01).spares > 50);
  CHECK(studies::size_spares(uneven, 0, 100, 0.01).extrapolated);
  CHECK(studies::size_spares(std::vector<studies::SpareUse>(48), 0, 4000, 0.01).spares > 0);
}

TEST_CASE("an interval over chips and samples covers as often as it claims") {
  Draws draws{Stream(1)};
  for (const double chip_spread : {0.0, 0.1, 0.3, 3.0}) {
    int covered = 0;
    for (int trial = 0; trial < 1000; ++trial) {
      std::vector<double> of_sample(30);
      for (double& effect : of_sample) effect = draws.normal() / 2;
      studies::ChipScores values(3, of_sample);
      for (studies::Scores& chip : values) {
        const double effect = chip_spread * draws.normal();
        for (double& value : chip) value += effect + draws.normal();
      }
      const Estimate estimate = studies::mean_over_chips_and_samples(values);
      covered += estimate.low < 0 && estimate.high > 0 ? 1 : 0;
    }
    CHECK(covered >= 925);
  }
}

}  // namespace fewread
