#include "decoders/baselines/sufficient_condition.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests/testing.hpp"

namespace fewread {
namespace {

/// The unit atom of a cell, written out over every output of every probe.
std::vector<double> plain_atom(const decoders::RecoveryProblem& problem, const Both<decoders::SignProbes>& probes,
                               Cell cell) {
  std::vector<double> atom;
  double energy = 0;
  for (const Direction direction : kDirections) {
    const double noise =
        std::hypot(problem.cell_noise * std::sqrt(problem.shape.inputs(direction)), problem.output_noise);
    for (int p = 0; p < probes[direction].count(); ++p) {
      for (int output = 0; output < problem.shape.outputs(direction); ++output) {
        atom.push_back(output == cell.output(direction) ? probes[direction].sign(p, cell.input(direction)) / noise : 0);
        energy += atom.back() * atom.back();
      }
    }
  }
  for (double& value : atom) value /= std::sqrt(energy);
  return atom;
}

double plain_sum(const decoders::RecoveryProblem& problem, const Both<decoders::SignProbes>& probes, Cell cell,
                 const std::vector<Cell>& faults) {
  const std::vector<double> own = plain_atom(problem, probes, cell);
  double sum = 0;
  for (const Cell fault : faults) {
    const std::vector<double> other = plain_atom(problem, probes, fault);
    if (fault != cell) sum += std::abs(std::inner_product(own.begin(), own.end(), other.begin(), 0.0));
  }
  return sum;
}

TEST_CASE("coherence equals the sums over written-out atoms") {
  const int seed = GENERATE(range(0, 6));
  const decoders::RecoveryProblem problem{.shape = {5, 7}, .cell_noise = 0.02, .output_noise = 0.01 * seed};
  const Both<decoders::SignProbes> probes{{62 + seed, 7, Stream(seed).child(0)}, {3 * seed, 5, Stream(seed).child(1)}};
  std::vector<Cell> faults;
  for (const auto index : Draws(Stream(seed)).distinct(2 + seed, 35))
    faults.push_back({static_cast<int>(index / 7), static_cast<int>(index % 7)});

  decoders::Coherence plain;
  for (int index = 0; index < 35; ++index) {
    const Cell cell{index / 7, index % 7};
    double& worst = std::ranges::count(faults, cell) > 0 ? plain.faulty : plain.healthy;
    worst = std::max(worst, plain_sum(problem, probes, cell, faults));
  }
  const decoders::Coherence fast = decoders::coherence(problem, probes, faults);
  CHECK(fast.healthy == Approx(plain.healthy));
  CHECK(fast.faulty == Approx(plain.faulty).margin(1e-12));
}

TEST_CASE("the sufficient condition turns where its inequality does") {
  const decoders::RecoveryProblem problem{
      .shape = {256, 256}, .faults = 16, .least_deviation = 0.1, .cell_noise = 0.02};
  // 5 sqrt(P / 256) > 2 K b / (1 - a - a'), with b^2 = 29.558: P > 1210.7 K^2 / (1 - a - a')^2.
  CHECK_FALSE(decoders::guarantees_recovery(problem, {605, 605}, {}));
  CHECK(decoders::guarantees_recovery(problem, {606, 605}, {}));
  CHECK_FALSE(decoders::guarantees_recovery(problem, {3680, 0}, {.healthy = 0.2, .faulty = 0.1}));
  CHECK(decoders::guarantees_recovery(problem, {3700, 0}, {.healthy = 0.2, .faulty = 0.1}));
  CHECK_FALSE(decoders::guarantees_recovery(problem, {100000, 0}, {.healthy = 0.6, .faulty = 0.4}));
}

TEST_CASE("the sufficient condition asks for more than a full readout unless faults are large") {
  decoders::RecoveryProblem problem{.shape = {256, 256}, .faults = 4, .least_deviation = 0.1, .cell_noise = 0.02};
  const auto reads = [&] { return decoders::sufficient_reads(problem, Stream(1)).value_or(Both<int>{-1, -1}); };
  CHECK(reads().transposed > 605);
  problem.least_deviation = 1;
  CHECK(reads().forward > 6);
  CHECK(reads().forward < 128);
  problem.forward_only = true;
  CHECK(reads().transposed == 0);
  problem.least_deviation = 0;
  CHECK(reads().forward == -1);
}

}  // namespace
}  // namespace fewread
