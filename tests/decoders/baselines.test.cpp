// Positive controls: each baseline is exact inside its own regime, so its failures elsewhere are not our bugs.
#include "decoders/baselines/disjunct_matrix.hpp"
#include "tests/decoders/bench_tile.hpp"
#include "tests/testing.hpp"

namespace fewread {

TEST_CASE("X-ABFT is exact with two faults a block and negligible noise") {
  for (int seed = 0; seed < 20; ++seed) {
    BenchTile tile({70, 42}, 1e-5, seed);
    Draws draws{Stream(seed)};
    for (int row = 0; row < 70; row += 16) {
      for (int col = 0; col < 42; col += 4) {
        for (const auto input : draws.distinct(draws.below(3), std::min(4, 42 - col))) {
          tile.move({row + static_cast<int>(draws.below(std::min(16, 70 - row))), col + static_cast<int>(input)},
                    draws() % 2 == 0 ? 0.8F : -1.0F);
        }
      }
    }
    const std::set<Cell> found = cells_of(tile.locate("x-abft", "r=4 M=4 R=1 centred"));
    CHECK(std::ranges::includes(found, tile.moved));
    CHECK(found.size() <= tile.moved.size() + 1);  // its threshold allows 0.1 false alarms a tile
    CHECK(tile.reads() == 44);
  }
}

TEST_CASE("the Wei-Roth line code is exact for up to d outliers above its guarantee") {
  for (int seed = 0; seed < 20; ++seed) {
    // Checks have weight at most 37 and delta is 3.6 * 16 * noise, so the guarantee starts at 0.43.
    BenchTile tile({256, 256}, 1e-4, seed);
    std::vector<Line> rows;
    float size = 0.5;  // growing so fast that no sum of outliers cancels
    for (const auto row : Draws(Stream(seed)).distinct(3, 256)) {
      tile.move({static_cast<int>(row), seed}, std::exchange(size, 3 * size));
      rows.push_back({Direction::Forward, static_cast<int>(row)});
    }
    std::ranges::sort(rows);
    CHECK(tile.locate("wei-roth-line", "d=3").lines == rows);
    CHECK(tile.reads() == 1);
  }
}

TEST_CASE("disjunct matrices have the published sizes and separate any d items") {
  CHECK(decoders::DisjunctMatrix(256, 1).tests() == 25);
  CHECK(decoders::DisjunctMatrix(256, 3).tests() == 49);
  CHECK(decoders::DisjunctMatrix(256, 5).tests() == 121);
  for (int seed = 0; seed < 100; ++seed) {
    Draws draws{Stream(seed)};
    const int items = 6 + static_cast<int>(draws.below(600));
    const decoders::DisjunctMatrix code(items, 1 + seed % 5);
    std::set<int> chosen;
    std::vector<bool> positive(code.tests());
    for (const auto item : draws.distinct(1 + seed % 5, items)) {
      chosen.insert(static_cast<int>(item));
      for (const int test : code.tests_of(static_cast<int>(item))) positive[test] = true;
    }
    CHECK(code.definite(positive) == std::vector(chosen.begin(), chosen.end()));
  }
}

TEST_CASE("the hybrid is exact at low noise") {
  BenchTile tile({100, 256}, 0.001, 1);
  tile.stick_at_random(12);
  CHECK(cells_of(tile.locate("wei-roth", "r=4 d=2")) == tile.moved);
  CHECK(tile.reads() == 4 + 49);
}

TEST_CASE("every form of full readout finds any number of faults") {
  const auto [design, reads] = GENERATE(table<std::string, int>(
      {{"one-hot", 48}, {"hadamard", 64}, {"rails repeats=3", 144}, {"hadamard rails transposed", 32}}));
  BenchTile tile({20, 48}, 0.01, 2);
  tile.stick_at_random(300);
  CHECK(cells_of(tile.locate("full-readout", design)) == tile.moved);
  CHECK(tile.reads() == reads);
}

}  // namespace fewread
