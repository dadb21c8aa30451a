#include "decoders/baselines/pursuit.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "core/vector_math.hpp"
#include "decoders/fault_map.hpp"
#include "decoders/line_kernels.hpp"

namespace fewread::decoders {
namespace {

/// Finds the cell of highest score, correlation^2 / strength, without visiting the quiet lines.
/// Invariant: a cell's score is at most the larger of its row's key and its column's key.
class BestCellSearch {
 public:
  explicit BestCellSearch(const Evidence& evidence) : evidence_(evidence), rows_(evidence.shape.rows) {
    // By Cauchy-Schwarz a score is at most the sum of the residual energies of the cell's row and column.
    keys_ = column_energies(evidence.residuals.forward, rows_);
    const std::vector<float> columns = column_energies(evidence.residuals.transposed, evidence.shape.cols);
    // With many reads no line is quiet enough to skip, and visiting the rows alone is half the work.
    constexpr int kFewReads = 10;
    const int transposed = evidence.probes.transposed.rows();
    if (transposed > 0 && transposed <= kFewReads) {
      keys_.insert(keys_.end(), columns.begin(), columns.end());
      for (float& key : keys_) key *= 2;
    } else {
      const float loudest = std::ranges::max(columns);
      for (float& key : keys_) key += loudest;
      keys_.resize(keys_.size() + columns.size());
    }
    visits_.resize(keys_.size());
  }

  std::optional<Cell> best(double least_score) {
    for (int line = arg_max(keys_); keys_[line] >= least_score; line = arg_max(keys_)) {
      if (visits_[line].round == round_) return visits_[line].best;
      visit(line < rows_ ? Line{Direction::Forward, line} : Line{Direction::Transposed, line - rows_});
    }
    return std::nullopt;
  }

  /// Call when residuals have changed, and then `visit` every line on which they did.
  void start_round() { ++round_; }

  void visit(Line line) {
    const Direction d = line.sensed;
    const int slot = d == Direction::Forward ? line.index : rows_ + line.index;
    if (visits_[slot].round == round_) return;
    const BestInput found = best_input(evidence_, line);
    keys_[slot] = found.score;
    visits_[slot] = {round_, Cell::at(d, line.index, found.input)};
  }

 private:
  struct Visit {
    int round = -1;
    Cell best;
  };

  const Evidence& evidence_;
  int rows_;
  int round_ = 0;
  std::vector<float> keys_;  ///< the rows', then the columns'
  std::vector<Visit> visits_;
};

/// Picks that are linked by shared lines. Signatures in different groups are orthogonal, so each is fitted alone.
struct Group {
  std::vector<Pick> picks;
  std::vector<double> inverse;  ///< of the Gram matrix, row-major

  /// Appends `other` as a diagonal block.
  void absorb(Group other) {
    const size_t own = picks.size();
    const size_t added = other.picks.size();
    if (own == 0) {
      *this = std::move(other);
      return;
    }
    std::vector<double> joined((own + added) * (own + added));
    for (size_t a = 0; a < own; ++a) std::copy_n(&inverse[a * own], own, &joined[a * (own + added)]);
    for (size_t a = 0; a < added; ++a)
      std::copy_n(&other.inverse[a * added], added, &joined[(own + a) * (own + added) + own]);
    inverse = std::move(joined);
    picks.insert(picks.end(), other.picks.begin(), other.picks.end());
  }

  /// Adds a cell and refits by the bordered inverse: with g its overlaps, u = inverse g and s = strength - g . u,
  /// the deviations move by (-u, 1) correlation / s and the inverse by (-u, 1)(-u, 1)^T / s.
  void add(Cell cell, Evidence& evidence) {
    constexpr double kRidge = 1e-9;
    const size_t size = picks.size();
    std::vector<double> step(size + 1);
    std::vector<std::pair<size_t, double>> overlaps;
    for (size_t a = 0; a < size; ++a) {
      const double overlap = evidence.overlap(cell, picks[a].cell);
      if (overlap == 0) continue;
      overlaps.emplace_back(a, overlap);
      for (size_t b = 0; b < size; ++b) step[b] -= overlap * inverse[a * size + b];
    }
    step[size] = 1;
    const double strength = evidence.overlap(cell, cell);
    double remainder = strength;
    for (const auto& [a, overlap] : overlaps) remainder += overlap * step[a];
    remainder = std::max(remainder, kRidge * strength);

    const double size_of_step = evidence.correlation(cell) / remainder;
    absorb({{{cell}}, {0}});
    for (size_t a = 0; a <= size; ++a) {
      const double factor = step[a] / remainder;
      for (size_t b = 0; b <= size; ++b) inverse[a * (size + 1) + b] += factor * step[b];
      picks[a].deviation += size_of_step * step[a];
      picks[a].variance = inverse[a * (size + 2)];
      evidence.subtract(picks[a].cell, static_cast<float>(size_of_step * step[a]));
    }
  }
};

}  // namespace

std::vector<Pick> pursue(Evidence& evidence, double threshold, int cap) {
  BestCellSearch search(evidence);
  std::vector<Group> groups;
  Both<std::vector<int>> group_of_line{std::vector(evidence.shape.rows, -1), std::vector(evidence.shape.cols, -1)};
  while (std::ssize(groups) < cap) {
    const std::optional<Cell> cell = search.best(threshold * threshold);
    if (!cell) break;
    Group group;
    for (const Direction d : kDirections) {
      const int linked = group_of_line[d][cell->output(d)];
      if (linked >= 0 && !groups[linked].picks.empty()) group.absorb(std::exchange(groups[linked], {}));
    }
    group.add(*cell, evidence);
    search.start_round();
    for (const Pick& pick : group.picks) {
      for (const Direction d : kDirections) {
        if (evidence.probes[d].rows() == 0) continue;
        group_of_line[d][pick.cell.output(d)] = static_cast<int>(groups.size());
        search.visit({d, pick.cell.output(d)});
      }
    }
    groups.push_back(std::move(group));
  }
  std::vector<Pick> picks;
  picks.reserve(groups.size());
  for (const Group& group : groups) picks.insert(picks.end(), group.picks.begin(), group.picks.end());
  return picks;
}

}  // namespace fewread::decoders
