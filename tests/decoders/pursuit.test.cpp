#include "decoders/baselines/pursuit.hpp"

#include "core/vector_level.hpp"
#include "decoders/line_kernels.hpp"
#include "tests/decoders/bench_tile.hpp"
#include "tests/testing.hpp"
#include "tests/vector_levels.hpp"

namespace fewread {
namespace {

/// Scores every cell at every step, and refits by coordinate descent.
std::map<Cell, double> plain_pursuit(decoders::Evidence evidence, double threshold) {
  std::map<Cell, double> picks;
  while (true) {
    std::pair<double, Cell> best;
    for (int i = 0; i < evidence.shape.rows; ++i) {
      for (int j = 0; j < evidence.shape.cols; ++j) {
        best = std::max(best, {std::abs(evidence.correlation({i, j})) / std::sqrt(evidence.strength({i, j})), {i, j}});
      }
    }
    if (best.first < threshold) return picks;
    picks[best.second] = 0;
    for (int sweep = 0; sweep < 200; ++sweep) {
      for (auto& [cell, deviation] : picks) {
        const double step = evidence.correlation(cell) / evidence.strength(cell);
        deviation += step;
        evidence.subtract(cell, static_cast<float>(step));
      }
    }
  }
}

}  // namespace

TEST_CASE("the lazy pursuit picks and fits what a plain one does") {
  for (const std::string& level : vector_levels()) {
    use_vector_level(level);
    for (int seed = 0; seed < 12; ++seed) {
      BenchTile tile({21, 75}, 0.01, seed);
      tile.stick_at_random(2 * seed);
      Probes probes{Matrix(14, 75), Matrix(seed % 3 * 6, 21)};
      Draws draws{Stream(seed)};
      for (const Direction d : kDirections) {
        for (float& entry : probes[d].values()) entry = static_cast<float>(2 * draws.uniform() - 1);  // no ties
      }
      decoders::Evidence evidence =
          decoders::weigh(probes, residuals_of(read_all(tile, probes), tile), {.cell = 1e-4}, tile);
      const std::map<Cell, double> plain = plain_pursuit(evidence, 4.5);
      const std::vector<decoders::Pick> picks = decoders::pursue(evidence, 4.5, 1000);
      REQUIRE(picks.size() == plain.size());
      for (const decoders::Pick& pick : picks) CHECK(pick.deviation == Approx(plain.at(pick.cell)).margin(1e-3));
    }
  }
  use_vector_level(vector_levels().front());
}

TEST_CASE("a line's best cell is the first of those that a plain search scores highest") {
  at_every_vector_level([] {
    for (const int inputs : {3, 16, 75, 128, 300}) {
      BenchTile tile({5, inputs}, 0.01, inputs);
      tile.stick_at_random(4);
      Probes probes{Matrix(3, inputs), Matrix(0, 5)};  // eight words, so many cells tie
      Stream(inputs).fill_signs(probes.forward.values());
      const decoders::Evidence evidence =
          decoders::weigh(probes, residuals_of(read_all(tile, probes), tile), {.cell = 1e-4}, tile);
      for (int row = 0; row < 5; ++row) {
        std::vector<double> scores(inputs);
        for (int j = 0; j < inputs; ++j)
          scores[j] = std::pow(evidence.correlation({row, j}), 2) / evidence.strength({row, j});
        const decoders::BestInput best = decoders::best_input(evidence, {Direction::Forward, row});
        CHECK(best.input == std::ranges::max_element(scores) - scores.begin());
        CHECK(best.score == Approx(std::ranges::max(scores)).epsilon(1e-4));
      }
    }
  });
}

TEST_CASE("the noise calibration takes 8 reads and finds the noise") {
  for (const bool sense_output : {false, true}) {
    BenchTile tile({512, 64}, 0.03, 1);
    tile.stick_at_random(20);
    const Noise noise = measure_noise(tile, tile, sense_output, Stream(2));
    CHECK(std::sqrt(noise.variance(64)) == Approx(0.03 * 8).epsilon(0.07));
    CHECK(tile.reads() == 8);
  }
}

}  // namespace fewread
