#include "decoders/check/coverage.hpp"

#include <algorithm>
#include <cmath>

#include "core/statistics.hpp"
#include "core/vector_math.hpp"
#include "decoders/answer.hpp"
#include "decoders/line_kernels.hpp"

namespace fewread::decoders {
namespace {

/// Pairs of a cell and a mode. A share from this many has a standard error under 0.025.
constexpr int kSampledFaults = 512;
constexpr int kLeastSampledCells = 64;
/// Rivals are summed over a whole line, so fewer faults stand for all.
constexpr size_t kFaultsWithRivals = 16;
/// The rivals whose signatures are further off than this cosine weigh less, together, than the line being healthy.
constexpr double kNearRival = 0.6;

/// Weighted sums over each kind of fault.
struct KindSums {
  std::array<double, 4> sums{};

  void add(bool high, bool large, double value) {
    sums[0] += value;
    sums[high ? 1 : 2] += value;
    if (large) sums[3] += value;
  }
  Coverage over(const KindSums& all) const {
    const auto share = [&](size_t kind) { return all.sums[kind] > 0 ? sums[kind] / all.sums[kind] : NAN; };
    return {share(0), share(1), share(2), share(3)};
  }
};

bool is_large(const PossibleFault& fault) { return std::abs(fault.deviation) >= kLargeFault; }

double believed_share(const CellModel& cells, const StuckMode& mode, double high_share) {
  return mode.share * 2 * (is_high(cells, mode) ? high_share : 1 - high_share);
}

/// The sum over a fault's near rivals of the chance that noise favours the rival.
double confusion(const Leftover& left, const PossibleFault& fault, bool by_rails) {
  const Evidence& evidence = left.evidence;
  const double strength = evidence.strength(fault.cell);
  double sum = 0;
  for (const Direction d : kDirections) {
    const int input = fault.cell.input(d);
    const int line = fault.cell.output(d);
    if (evidence.drive[d][input] <= kNearRival * strength) continue;
    std::vector<float> overlaps(evidence.shape.inputs(d));
    add_combination(overlaps, evidence.probes[d], evidence.probes[d], input);
    const float crossing = evidence.drive[opposite(d)][line];
    const auto near = static_cast<float>(kNearRival * kNearRival * strength);
    for (int other = 0; other < std::ssize(overlaps); ++other) {
      const float rival = evidence.drive[d][other] + crossing;
      if (overlaps[other] * overlaps[other] <= near * rival || other == input) continue;
      const auto add = [&](double deviation) {
        const double distance = fault.deviation * (fault.deviation * strength - 2 * deviation * overlaps[other]) +
                                deviation * deviation * rival;
        if (distance < 64) sum += normal_below(-std::sqrt(std::max(0.0, distance)) / 2);
      };
      if (!by_rails) {
        add(fault.deviation * overlaps[other] / rival);
        continue;
      }
      for (const StuckMode& mode : left.reference->cells().modes) add(left.deviation(mode, Cell::at(d, line, other)));
    }
  }
  return sum;
}

}  // namespace

bool is_high(const CellModel& cells, const StuckMode& mode) {
  return std::ranges::any_of(cells.modes, [&](const StuckMode& other) { return other.rail < mode.rail; });
}

std::vector<double> chances_against_swaps(const Leftover& left) {
  constexpr size_t kMostPartners = 256;
  const Evidence& evidence = left.evidence;
  const std::vector<Candidate>& faults = left.level.sure;
  std::vector<double> swaps(faults.size());
  const bool possible = left.reads(Direction::Forward) > 0 && left.reads(Direction::Transposed) > 0;
  for (size_t a = 0; a < faults.size() && possible; ++a) {
    for (size_t b = a - std::min(a, kMostPartners); b < a; ++b) {
      const Candidate& first = faults[a];
      const Candidate& second = faults[b];
      if (first.cell.row == second.cell.row || first.cell.col == second.cell.col) continue;
      double lost = 0;  // the energy that the swapped cells cannot explain
      for (const auto& [own, other] : {std::pair(&first, &second), {&second, &first}}) {
        const Cell swapped{own->cell.row, other->cell.col};
        const double correlation = own->deviation * evidence.overlap(own->cell, swapped) +
                                   other->deviation * evidence.overlap(other->cell, swapped);
        lost += own->deviation * own->deviation * evidence.strength(own->cell) -
                correlation * correlation / (evidence.strength(swapped) + 1e-6);
      }
      if (lost > 64) continue;
      const double chance = normal_below(-std::sqrt(std::max(0.0, lost)) / 2);
      swaps[a] += chance;
      swaps[b] += chance;
    }
  }
  for (double& sum : swaps) sum = 1 / (1 + sum);
  return swaps;
}

bool Coverage::enough(double margin) const {
  return all >= kLeastCoverage + 2 * margin && !(large < kLeastLargeCoverage + margin);
}

PossibleFaults::PossibleFaults(const Leftover& left, double visible, double high_share)
    : visible_(visible), high_share_(high_share) {
  const CellModel& model = left.reference->cells();
  const int modes = std::max(1, static_cast<int>(model.modes.size()));
  // Where few faults are visible, a denser sample is needed to meet any.
  for (int count = std::max(kLeastSampledCells, kSampledFaults / modes);; count *= 8) {
    const std::vector<Cell> cells = sample_cells(left.shape(), count);
    sampled_cells_ = static_cast<double>(cells.size());
    faults_.clear();
    faults_.reserve(cells.size() * modes);
    visible_share_ = 0;
    for (const StuckMode& mode : model.modes) {
      const double weight = believed_share(model, mode, high_share);
      const bool high = is_high(model, mode);
      for (const Cell cell : cells) {
        const double deviation = left.deviation(mode, cell);
        if (std::abs(deviation) < visible * model.reach_at(mode.plane, cell) || deviation == 0 || weight == 0) continue;
        faults_.push_back({cell, deviation, weight, mode.share, high});
        visible_share_ += weight / sampled_cells_;
      }
    }
    if (std::ssize(faults_) >= kLeastSampledCells || count >= std::min<std::int64_t>(left.shape().cells(), 1 << 16))
      break;
  }
}

double PossibleFaults::mean_square() const {
  return found([](const PossibleFault& fault) { return fault.deviation * fault.deviation; }).all;
}

Coverage PossibleFaults::found(const FindingChance& chance) const {
  KindSums all;
  KindSums hits;
  for (const PossibleFault& fault : faults_) {
    all.add(fault.high, is_large(fault), fault.weight);
    hits.add(fault.high, is_large(fault), fault.weight * chance(fault));
  }
  return hits.over(all);
}

double PossibleFaults::size_found(double share, const FindingChance& chance) const {
  const auto reaches = [&](double size) {
    return found([&](PossibleFault fault) {
             fault.deviation = std::copysign(size, fault.deviation);
             return chance(fault);
           }).all >= share;
  };
  double low = visible_;
  double high = 0;
  for (const PossibleFault& fault : faults_) high = std::max(high, std::abs(fault.deviation));
  if (!reaches(high)) return NAN;
  if (reaches(low)) return low;
  while (high - low > 0.002 * high) (reaches((low + high) / 2) ? high : low) = (low + high) / 2;
  return high;
}

double PossibleFaults::told_apart(const Leftover& left, bool by_rails) const {
  double all = 0;
  double apart = 0;
  for (size_t f = 0; f < faults_.size(); f += faults_.size() / kFaultsWithRivals | 1) {
    // A fault that noise hides anyway is not lost to a rival.
    const PossibleFault& fault = faults_[f];
    const double weight =
        fault.weight *
        (1e-6 + normal_below(std::abs(fault.deviation) * std::sqrt(left.evidence.strength(fault.cell)) - 5));
    all += weight;
    apart += weight * std::exp(-confusion(left, fault, by_rails));
  }
  return all > 0 ? apart / all : 1;
}

Coverage PossibleFaults::ruled_out(const Leftover& left, double density) const {
  const Evidence& evidence = left.evidence;
  const CellModel& model = left.reference->cells();
  KindSums prior;
  for (const PossibleFault& fault : faults_)
    prior.add(fault.high, is_large(fault),
              fault.weight * density * static_cast<double>(left.shape().cells()) / sampled_cells_);

  // Mass below this is put down to large faults without a second look, which costs their coverage 1% at most.
  const double negligible = 0.01 * prior.sums[3] / evidence.shape.rows / static_cast<double>(model.modes.size());
  KindSums posterior;
  CellOdds cells;
  LineCorrelations of_rows(evidence, Direction::Forward);
  std::vector<float> strengths;
  std::vector<float> scratch;
  // A fault that is plain on its column and not placed would count once for every row.
  std::vector<float> quiet(evidence.shape.cols);
  std::ranges::transform(left.loudness.transposed, quiet.begin(), [](float loudness) { return loudness > 1 ? 0 : 1; });
  for (int row = 0; row < evidence.shape.rows; ++row) {
    const std::span<const float> correlations = of_rows.of(row);
    strengths.assign(evidence.shape.cols, evidence.drive.transposed[row]);
    add_scaled(strengths, 1, evidence.drive.forward);
    KindSums odds;
    for (const StuckMode& mode : model.modes) {
      const double share = believed_share(model, mode, high_share_);
      if (share == 0) continue;
      const RailDeviations rail = left.level.deviations(mode, {Direction::Forward, row}, scratch);
      const auto mass_from = [&](double size) {
        cells.reset(correlations.size());
        add_lone_odds(cells, static_cast<float>(std::log(density * share)), rail.offset, rail.slope, rail.values,
                      {correlations, strengths}, static_cast<float>(size));
        return dot(cells.visible, quiet);
      };
      const double visible = mass_from(visible_ * model.reach_at(mode.plane, {row, evidence.shape.cols - 1}));
      const double large = visible_ < kLargeFault && visible > negligible ? mass_from(kLargeFault) : visible;
      odds.add(is_high(model, mode), true, large);
      odds.add(is_high(model, mode), false, visible - large);
    }
    // The cells of a row that all fit its reads are rivals for one fault.
    for (size_t kind = 0; kind < odds.sums.size(); ++kind)
      posterior.sums[kind] += odds.sums[kind] / std::max(1.0, odds.sums[0]);
  }
  const Coverage open = posterior.over(prior);
  return {1 - open.all, 1 - open.on, 1 - open.off, 1 - open.large};
}

}  // namespace fewread::decoders
