#include "decoders/bayes/line_factor.hpp"
#include "decoders/bayes/noise_fit.hpp"
#include "decoders/codewords.hpp"
#include "decoders/probes.hpp"
#include "tests/decoders/bench_tile.hpp"
#include "tests/testing.hpp"
#include "tests/vector_levels.hpp"

namespace fewread {

TEST_CASE("a line's truncated sum agrees with the sum over every configuration") {
  constexpr int kInputs = 7;
  constexpr float kLogDensity = -5;
  at_every_vector_level([] {
    for (int seed = 0; seed < 20; ++seed) {
      BenchTile tile({2, kInputs}, 0.25, seed);
      for (int fault = 0; fault < seed % 3; ++fault) tile.move({0, fault}, 1);
      const Probes probes{.forward = random_signs(10, kInputs, Stream(seed))};
      const decoders::Evidence evidence =
          decoders::weigh(probes, residuals_of(read_all(tile, probes), tile), {.cell = 0.0625}, tile);
      decoders::LineFactor factor(evidence, {Direction::Forward, 0}, 2);
      std::ranges::fill(factor.deviations.row(0), -1);
      std::ranges::fill(factor.deviations.row(1), 1);
      factor.update(kLogDensity, -100);

      std::array<double, kInputs> stuck{};
      double total = 0;
      for (int code = 0; code < 2187; ++code) {
        std::array<int, kInputs> deviations{};
        double log_weight = 0;
        for (int j = 0, rest = code; j < kInputs; ++j, rest /= 3)
          log_weight += kLogDensity * std::abs(deviations[j] = rest % 3 - 1);
        for (int p = 0; p < 10; ++p) {
          double left = evidence.residuals.forward(p, 0);
          for (int j = 0; j < kInputs; ++j) left -= deviations[j] * static_cast<double>(evidence.probes.forward(p, j));
          log_weight -= left * left / 2;
        }
        total += std::exp(log_weight);
        for (int j = 0; j < kInputs; ++j) stuck[j] += std::abs(deviations[j]) * std::exp(log_weight);
      }
      for (int j = 0; j < kInputs; ++j) {
        const double odds = factor.odds(0, j) + factor.odds(1, j);
        CHECK(odds / (1 + odds) == Approx(stuck[j] / total).margin(0.03));
      }
    }
  });
}

TEST_CASE("our methods need no hints") {
  const auto [method, design] = GENERATE(table<std::string, std::string>({{"bayes", "reads=24"},
                                                                          {"bayes-forward", "reads=32"},
                                                                          {"adaptive", "doubt=0.001"},
                                                                          {"adaptive-forward", "doubt=0.001"}}));
  CAPTURE(method);
  BenchTile tile({96, 160}, 0.01, 3);
  SECTION("a clean tile") {}
  SECTION("faults on the rails") { tile.stick_at_random(20); }
  SECTION("faults short of the rails") {
    for (int n = 0; n < 10; ++n) tile.move({7 * n, 11 * n}, n % 2 == 0 ? 0.4F : -0.45F);
  }
  SECTION("faults that share lines") {
    for (const Cell cell : {Cell{5, 5}, {5, 90}, {5, 140}, {40, 5}, {40, 90}, {77, 5}}) tile.stick(cell, 1);
  }
  const FaultMap map = tile.locate(method, design);
  CHECK(cells_of(map) == tile.moved);
  CHECK(map.status() == (tile.moved.empty() ? Status::Clean : Status::Located));
}

TEST_CASE("a tile with too many faults gets no map") {
  const std::string method = GENERATE("bayes", "bayes-forward", "adaptive", "adaptive-forward");
  const int faults = GENERATE(400, 1600);
  const int seed = GENERATE(range(0, 8));
  CAPTURE(method, faults, seed);
  BenchTile tile({128, 128}, 0.02, seed);
  tile.stick_at_random(faults);
  const FaultMap map = tile.locate(method, "reads=12");
  CHECK(map.status() == Status::NotSparse);
  CHECK(map.cells.empty());
}

TEST_CASE("quiet lines give the noise, and tell its fixed part from its fresh part") {
  BenchTile tile({256, 256}, 0.03, 5);
  Draws draws{Stream(6)};
  for (int cell = 0; cell < 65536; ++cell)
    tile.move({cell / 256, cell % 256}, static_cast<float>(0.04 * draws.normal()));
  const Probes probes{random_signs(24, 256, Stream(7)), random_signs(24, 256, Stream(8))};
  const decoders::LineWeights weights{std::vector<float>(256, 1), std::vector<float>(256, 1)};
  const decoders::NoiseFit fit =
      decoders::fit_noise(probes, residuals_of(read_all(tile, probes), tile), weights, tile, 0);
  CHECK(std::sqrt(fit.noise.fixed) == Approx(0.04).epsilon(0.08));
  CHECK(std::sqrt(fit.noise.fixed + fit.noise.cell) == Approx(0.05).epsilon(0.02));
}

TEST_CASE("cells that wandered far do not draw adaptive away from plain faults") {
  std::ptrdiff_t missed = 0;
  std::ptrdiff_t healthy = 0;
  for (int seed = 0; seed < 160; ++seed) {
    BenchTile tile({128, 128}, 0.01, seed);
    Matrix wander(128, 128);
    Stream(seed).child("wander").fill_normal(wander.values());
    for (Cell cell; cell.row < 128; ++cell.row) {
      for (cell.col = 0; cell.col < 128; ++cell.col)
        tile.move(cell, wander[cell] * ((cell.row * 5 + cell.col) % 31 == 0 ? 0.15F : 0.04F));
    }
    tile.moved.clear();
    tile.stick_at_random(16);
    const std::set<Cell> found = cells_of(tile.locate("adaptive", "reads=32 doubt=0.01"));
    missed += std::ranges::count_if(tile.moved, [&](Cell cell) { return !found.contains(cell); });
    healthy += std::ranges::count_if(found, [&](Cell cell) { return !tile.moved.contains(cell); });
  }
  CHECK(missed + healthy <= 160 * 16 / 50);  // 2% of the faults
}

TEST_CASE("repeating a probe does not average out the fixed part") {
  const BenchTile tile({4, 4}, 0, 1);
  const decoders::Evidence evidence =
      decoders::whiten({.forward = Matrix(10, 4, 1)}, {.forward = Matrix(10, 4)}, {.cell = 0.01, .fixed = 0.02}, tile);
  CHECK(evidence.drive.forward[0] == Approx(1 / (4 * (0.02 + 0.01 / 10))).epsilon(1e-3));
}

TEST_CASE("coded probes give every line a word of its own, up to sign") {
  const auto [count, levels] = GENERATE(std::pair(9, decoders::Levels::Signs), std::pair(14, decoders::Levels::Signs),
                                        std::pair(4, decoders::Levels::Graded));
  const Matrix words = decoders::coded_probes(count, 256, levels, Stream(1)).transposed();
  CHECK(words.max_abs() == 1);
  float nearest = 0;
  for (int j = 0; j < 256; ++j) {
    for (int k = 0; k < j; ++k) {
      nearest = std::max(
          nearest, std::abs(dot(words.row(j), words.row(k))) / std::sqrt(energy(words.row(j)) * energy(words.row(k))));
    }
  }
  CHECK(nearest < (levels == decoders::Levels::Signs ? 0.8 : 0.99));
}

}  // namespace fewread
