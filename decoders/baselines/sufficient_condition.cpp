#include "decoders/baselines/sufficient_condition.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <set>

namespace fewread::decoders {
namespace {

constexpr int kDraws = 20;
constexpr int kMostReads = 1 << 17;
/// Of signs in one draw: faults x lines x reads.
constexpr double kMostProducts = 4e9;

/// The inverse variance of one output under a dense probe. A floor far below any real noise keeps it finite.
double precision(const RecoveryProblem& problem, Direction direction) {
  const double variance =
      std::pow(problem.cell_noise, 2) * problem.shape.inputs(direction) + std::pow(problem.output_noise, 2);
  return 1 / std::max(variance, 1e-30);
}

double atom_energy(const RecoveryProblem& problem, Both<int> reads) {
  return reads.forward * precision(problem, Direction::Forward) +
         reads.transposed * precision(problem, Direction::Transposed);
}

Both<int> shared_out(const RecoveryProblem& problem, int reads) {
  const int transposed = problem.forward_only ? 0 : reads / 2;
  return {reads - transposed, transposed};
}

bool holds_in_most_draws(const RecoveryProblem& problem, Both<int> reads, Stream stream) {
  if (!guarantees_recovery(problem, reads, {})) return false;
  const Shape shape = problem.shape;
  int failures = 0;
  for (int draw = 0; draw < kDraws && failures <= 1; ++draw) {
    const Stream own = stream.child(draw);
    std::vector<Cell> faults;
    for (const std::int64_t index : Draws(own.child("faults")).distinct(problem.faults, shape.cells()))
      faults.push_back({static_cast<int>(index / shape.cols), static_cast<int>(index % shape.cols)});
    const Both<SignProbes> probes{{reads.forward, shape.cols, own.child("forward")},
                                  {reads.transposed, shape.rows, own.child("transposed")}};
    if (!guarantees_recovery(problem, reads, coherence(problem, probes, faults))) ++failures;
  }
  return failures <= 1;
}

}  // namespace

SignProbes::SignProbes(int count, int lines, Stream stream)
    : count_(count), words_((count + 63) / 64), bits_(words_ * lines) {
  for (int line = 0; line < lines; ++line) {
    Draws draws(stream.child(line));
    for (size_t w = 0; w < words_; ++w) {
      const std::uint64_t high = draws();
      const int unused = w + 1 == words_ ? static_cast<int>(64 * words_) - count : 0;
      bits_[line * words_ + w] = (high << 32 | draws()) & ~std::uint64_t{0} >> unused;
    }
  }
}

int SignProbes::sign(int probe, int line) const {
  return (bits_[line * words_ + probe / 64] >> probe % 64 & 1) == 0 ? 1 : -1;
}

int SignProbes::product(int first, int second) const {
  int unlike = 0;
  for (size_t w = 0; w < words_; ++w) unlike += std::popcount(bits_[first * words_ + w] ^ bits_[second * words_ + w]);
  return count_ - 2 * unlike;
}

Coherence coherence(const RecoveryProblem& problem, const Both<SignProbes>& probes, const std::vector<Cell>& faults) {
  // Two atoms overlap only on an output line that they share: a row under forward probes, a column under transposed.
  const double energy = atom_energy(problem, {probes.forward.count(), probes.transposed.count()});
  Both<std::map<int, std::vector<double>>> sums;  // by output line with a fault, then by input line
  for (const Direction direction : kDirections) {
    const int inputs = problem.shape.inputs(direction);
    const double scale = precision(problem, direction) / energy;
    for (const Cell fault : faults) {
      std::vector<double>& line = sums[direction].try_emplace(fault.output(direction), inputs).first->second;
      for (int input = 0; input < inputs; ++input) {
        if (input != fault.input(direction))
          line[input] += scale * std::abs(probes[direction].product(input, fault.input(direction)));
      }
    }
  }

  const std::set<Cell> stuck(faults.begin(), faults.end());
  Coherence most;
  for (const Direction direction : kDirections) {
    const auto& across = sums[opposite(direction)];
    for (const auto& [output, line] : sums[direction]) {
      for (int input = 0; input < std::ssize(line); ++input) {
        const auto crossing = across.find(input);
        double& worst = stuck.contains(Cell::at(direction, output, input)) ? most.faulty : most.healthy;
        worst = std::max(worst, line[input] + (crossing == across.end() ? 0 : crossing->second[output]));
      }
    }
  }
  return most;
}

bool guarantees_recovery(const RecoveryProblem& problem, Both<int> reads, Coherence coherence) {
  const double room = 1 - coherence.healthy - coherence.faulty;
  if (room <= 0) return false;
  const double b = std::sqrt(2 * std::log(2 * static_cast<double>(problem.shape.cells()) / problem.failure));
  const double k = 1 + std::max(coherence.healthy, coherence.faulty) / (1 - coherence.faulty);
  return problem.least_deviation * std::sqrt(atom_energy(problem, reads)) > 2 * k * b / room;
}

std::optional<Both<int>> sufficient_reads(const RecoveryProblem& problem, Stream stream) {
  const auto holds = [&](int reads) { return holds_in_most_draws(problem, shared_out(problem, reads), stream); };
  const double products_a_read = 1.0 * problem.faults * std::max(problem.shape.rows, problem.shape.cols);
  int failed = 0;
  int passed = 1;
  for (;; failed = passed, passed *= 2) {
    if (passed > kMostReads || passed * products_a_read > kMostProducts) return std::nullopt;
    if (holds(passed)) break;
  }
  while (passed - failed > std::max(1, passed / 50)) {
    const int middle = (failed + passed) / 2;
    (holds(middle) ? passed : failed) = middle;
  }
  return shared_out(problem, passed);
}

}  // namespace fewread::decoders
