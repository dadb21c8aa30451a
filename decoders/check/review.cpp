#include "decoders/check/review.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "core/statistics.hpp"
#include "decoders/baselines/sparse_solver.hpp"
#include "decoders/check/causes.hpp"
#include "decoders/constants.hpp"
#include "decoders/line_kernels.hpp"

namespace fewread::decoders {
namespace {

/// The chance that noise alone makes the reads seem to hold an unlisted fault.
constexpr double kChanceOfFalseHint = 0.005;
/// In standard errors. A threshold is at most 6.5, on the largest tile.
constexpr double kUnmissable = 10;
/// A line with this many times the noise's variance holds something, even if no one cell explains it.
constexpr double kFarTooLoud = 6;
/// Of the faults of a method that weighs the rails, the share that is taken to stick elsewhere.
constexpr double kStuckElsewhere = 0.05;
/// `located` needs a list that is expected to be this right.
constexpr double kLeastPrecision = 0.85;
constexpr double kLeastPrecisionUnderUnknownLaw = 0.94;
/// A fixed error that the reference does not predict follows none of Wander's laws exactly, and mended reads are not
/// quite as the model has them. Odds are then cut by this.
constexpr double kTrustInUnknownLaw = 0.8;
/// The coverage that the noise allows counts as this many faults, beside those that the reads show.
constexpr double kWeightOfForecast = 8;
/// With fewer reads than this, cells whose deviations are free can be traded between lines and fit as well.
constexpr int kReadsForFreeDeviations = 8;

Measurement measure_listed(const Leftover& left, const Candidate& fault) {
  Measurement measured = left.measure(fault.cell);
  measured.deviation += fault.deviation;
  return measured;
}

/// The density of a measurement if the cell is stuck in this mode, times the mode's share.
double on_rail_density(const Leftover& left, const StuckMode& mode, Cell cell, Measurement measured) {
  const double rail = left.deviation(mode, cell);
  const double variance = measured.variance + std::pow(kErrorOfRail * rail, 2);
  return mode.share * normal_density(measured.deviation - rail, variance);
}

/// Sets the device and the rail that 95% of the probability agrees on. Returns whether the cell is on any rail.
bool name_device(const Leftover& left, Measurement measured, Suspect& suspect) {
  const CellModel& model = left.reference->cells();
  std::array<double, 2> by_rail{};
  std::vector<double> by_plane(model.planes.size());
  const double elsewhere = kStuckElsewhere / kOffRailRange / 10;
  for (const StuckMode& mode : model.modes) {
    const double density = on_rail_density(left, mode, suspect.cell, measured);
    by_rail[is_high(model, mode) ? 1 : 0] += density;
    by_plane[mode.plane] += density;
  }
  const double sure = 0.95 * (by_rail[0] + by_rail[1] + elsewhere);
  if (std::ranges::max(by_rail) > sure) suspect.stuck_high = by_rail[1] > by_rail[0];
  for (int plane = 0; plane < std::ssize(by_plane); ++plane) {
    if (by_plane[plane] > sure || by_plane.size() == 1) suspect.device = plane;
  }
  return by_rail[0] + by_rail[1] > elsewhere;
}

std::vector<std::pair<Cell, Measurement>> off_rail_cells(const Leftover& left) {
  std::vector<std::pair<Cell, Measurement>> cells;
  if (left.fixed == 0) return cells;
  for (const Candidate& fault : left.level.sure) {
    Suspect suspect{fault.cell};
    const Measurement measured = measure_listed(left, fault);
    if (!name_device(left, measured, suspect)) cells.emplace_back(fault.cell, measured);
  }
  return cells;
}

}  // namespace

Review::Review(CheckPlan plan, FaultMap map, Leftover left, Defects defects, std::shared_ptr<const Reference> reference)
    : plan_(std::move(plan)),
      reference_(std::move(reference)),
      left_(std::move(left)),
      defects_(std::move(defects)),
      possible_(left_, plan_.request.visible, plan_.high_share),
      wander_(left_, off_rail_cells(left_)),
      answer_{.map = std::move(map)},
      threshold_(listing_threshold(left_.shape())),
      listed_(static_cast<double>(answer_.map.cells.size())),
      faults_(listed_) {
  const Noise& noise = left_.fit.noise;
  const int driven =
      left_.shape().inputs(left_.reads(Direction::Forward) > 0 ? Direction::Forward : Direction::Transposed);
  if (left_.reads(Direction::Forward) + left_.reads(Direction::Transposed) > 0)
    answer_.noise =
        std::sqrt(left_.repeats * (noise.cell + noise.output / driven) + noise.fixed) / left_.reference->top();
  // A posterior gives no map where it cannot rule out a crowd of faults. If the reads show that their error is
  // fresh at each read, they are just weak.
  const double fresh = noise.cell + noise.output / driven;
  const double dense = kDenseSpread * left_.reference->top();
  if (plan_.method->weighs_rails && !answer_.map.sparse && left_.fit.fixed_low <= 0 && fresh > dense * dense &&
      left_.fit.fixed_high < 0.8 * fresh) {
    answer_.map.sparse = true;
    unmapped_ = true;
  }
  weigh_listed_cells();
  conclude();
}

Answer Review::last_answer() const {
  if (obstacle_ != Obstacle::Doubt || !corrects() || trust() == 1) return answer_;
  Review shorter = *this;
  shorter.withhold_weakest_cells();
  shorter.conclude();
  return shorter.obstacle_ == Obstacle::None ? shorter.answer_ : answer_;
}

void Review::conclude() {
  unlisted_ = {};
  count_unlisted_faults();
  find_coverage();

  obstacle_ = find_obstacle();
  answer_.map.decided = obstacle_ == Obstacle::None;
  answer_.causes = defects_.causes(defects_.mendable() && plan_.method->for_any_probes != nullptr);
  if (obstacle_ != Obstacle::None && obstacle_ != Obstacle::Defect)
    answer_.causes.insert(answer_.causes.begin(), describe_obstacle());
  std::ranges::copy(causes_of(answer_.map.chip, *reference_), std::back_inserter(answer_.causes));
}

double Review::density() const {
  const double faults = (faults_ + 0.6) / std::max(0.25, possible_.visible_share());
  return std::min(0.25, faults / static_cast<double>(left_.shape().cells()));
}

double Review::trust() const {
  return left_.fit.noise.fixed > 2 * std::pow(left_.reference->spread(), 2) || defects_.any() ? kTrustInUnknownLaw : 1;
}

double Review::least_precision() const { return trust() < 1 ? kLeastPrecisionUnderUnknownLaw : kLeastPrecision; }

double Review::odds_of_fault(Cell cell, Measurement measured) const {
  // A method that ignores the rails is right about a cell wherever it sticks.
  double stuck = (plan_.method->weighs_rails ? kStuckElsewhere : 1) / kOffRailRange;
  for (const StuckMode& mode : left_.reference->cells().modes) stuck += on_rail_density(left_, mode, cell, measured);
  return trust() * density() * stuck / wander_.density(cell, measured).value;
}

void Review::count_faults_among_listed() {
  std::vector<double> ratios;  // of likelihoods
  for (const Candidate& fault : left_.level.sure)
    ratios.push_back(odds_of_fault(fault.cell, measure_listed(left_, fault)) / density());
  constexpr int kRounds = 12;  // of expectation maximisation
  for (int round = 0; round < kRounds; ++round) {
    const double prior = density();
    faults_ = 0;
    for (const double ratio : ratios) faults_ += 1 - 1 / (1 + prior * ratio);
  }
}

void Review::weigh_listed_cells() {
  FaultMap& map = answer_.map;
  const bool few_reads = left_.reads(Direction::Forward) + left_.reads(Direction::Transposed) < kReadsForFreeDeviations;
  // A full readout measures each cell, so the healthy ones in its list are the predicted spread's tail, and no
  // surprise.
  const bool resolves_wander = wander_.present() && trust() == 1 && left_.share_of_readout() >= 1;
  if (corrects()) {
    count_faults_among_listed();
    std::erase_if(map.doubtful, [](const Suspect& suspect) { return suspect.probability < kRankedProbability; });
  }
  for (Suspect& suspect : corrects() ? std::span(map.doubtful) : std::span<Suspect>()) {
    const double odds = odds_of_fault(suspect.cell, left_.measure(suspect.cell));
    suspect.probability = std::min(suspect.probability, static_cast<float>(1 - 1 / (1 + odds)));
  }
  std::vector<double> unswapped(map.cells.size(), 1);
  if (!plan_.method->weighs_rails && !map.cells.empty()) {
    unswapped = chances_against_swaps(left_);
    told_apart_ = mean(unswapped);
  }
  const std::vector<Suspect> claimed = std::exchange(map.cells, {});
  for (size_t c = 0; c < claimed.size(); ++c) {
    Suspect suspect = claimed[c];
    const Measurement measured = measure_listed(left_, left_.level.sure[c]);
    const bool on_rail = name_device(left_, measured, suspect);
    const double own = std::isnan(suspect.probability) ? 1 : suspect.probability;
    const double probability = std::min({own, unswapped[c], 1 - 1 / (1 + odds_of_fault(suspect.cell, measured))});
    if (!std::isnan(suspect.probability) && (corrects() || probability <= 0.5))
      suspect.probability = static_cast<float>(probability);
    if (probability <= 0.5) {
      map.doubtful.push_back(suspect);
      answer_.withheld.push_back(suspect);
      if (!corrects() && !resolves_wander && own > 0.5) ++unsupported_;
      continue;
    }
    map.cells.push_back(suspect);
    found_ += !plan_.method->weighs_rails && few_reads && !on_rail ? 0 : probability;
    all_false_ *= 1 - probability;
  }
}

void Review::withhold_weakest_cells() {
  FaultMap& map = answer_.map;
  std::ranges::stable_sort(map.cells, std::greater<>(), &Suspect::probability);
  double found = found_;
  for (size_t kept = map.cells.size(); kept > 0 && 4 * kept >= 3 * map.cells.size();
       found -= map.cells[--kept].probability) {
    if (found < least_precision() * static_cast<double>(kept)) continue;
    for (auto* list : {&map.doubtful, &answer_.withheld})
      list->insert(list->end(), map.cells.begin() + static_cast<std::ptrdiff_t>(kept), map.cells.end());
    map.cells.resize(kept);
    found_ = found;
    return;
  }
}

void Review::count_unlisted_faults() {
  const auto add = [&](Unlisted& counts, double size, double probability) {
    if (std::abs(size) >= plan_.request.visible) counts.all += probability;
    if (std::abs(size) >= std::max(kLargeFault, plan_.request.visible)) counts.large += probability;
  };
  for (const Suspect& suspect : answer_.map.doubtful) {
    if (!std::isnan(suspect.probability))
      add(unlisted_, suspect.deviation / left_.reference->top(), suspect.probability);
  }
  // A fault shows on its row and on its column, so the directions are not added.
  const Evidence& evidence = left_.evidence;
  const double plain_score =
      std::pow(two_sided_threshold(kChanceOfFalseHint / static_cast<double>(left_.shape().cells())), 2);
  for (const Direction d : kDirections) {
    if (left_.reads(d) == 0) continue;
    const int lines = left_.shape().outputs(d);
    const double raised = chi_square_threshold(left_.reads(d), std::min(0.02, 1.0 / left_.reads(d) / 8));
    const double loud = chi_square_threshold(left_.reads(d), kChanceOfFalseHint / lines / 2);
    Unlisted seen;
    for (int line = 0; line < lines; ++line) {
      const double energy = left_.energies[d][line];
      if (energy < raised) continue;
      const BestInput best = best_input(evidence, {d, line});
      if (best.score < plain_score && energy < loud) continue;
      const Cell cell = Cell::at(d, line, best.input);
      const double strength = evidence.strength(cell) + 1e-6;
      const Measurement measured{evidence.correlation(cell) / strength,
                                 std::max(1 / strength - left_.fixed, 0.02 / strength)};
      const double size = std::sqrt(std::max(0.0, energy - left_.reads(d)) / (evidence.drive[d][best.input] + 1e-6));
      // A line that is merely noisier than the others has no cell that stands out from the rest of it.
      const double rest = std::max(
          1.0, (energy - best.score * evidence.drive[d][best.input] / strength) / std::max(1, left_.reads(d) - 1));
      if (left_.loudness[d][line] > kFarTooLoud && best.score < plain_score * rest) {
        add(seen, size, 1);
      } else if (best.score > plain_score * rest && (!wander_.present() || odds_of_fault(cell, measured) > 1)) {
        add(seen, measured.deviation, 1);
      }
    }
    unlisted_ = {std::max(unlisted_.all, seen.all), std::max(unlisted_.large, seen.large)};
  }
}

double Review::chance_at(const PossibleFault& fault, double precision, const Wander& wander, double fixed) const {
  const double size = std::abs(fault.deviation);
  // Most faults are far beyond any threshold.
  if (fixed == 0 && size * size * precision > kUnmissable * kUnmissable) return 1;
  const double variance = 1 / (precision + 1e-9);
  const double error = std::sqrt(variance);
  const double prior = density() * fault.mode_share;
  // The least measurement that is listed: a fixed number of standard errors, or where the odds of this rail reach 1.
  const double least = plan_.method->weighs_rails ? size / 2 - std::log(prior) * (variance + fixed) / size
                                                  : threshold_ * std::sqrt(variance + fixed);
  const double chance = rough_normal_below((size - least) / error);
  if (fixed == 0 || chance < 1e-3) return chance;
  // It must also stand out from the healthy cells. With z standard errors, its log odds are margin + slope z - z^2 / 2.
  const Wander::Density healthy = wander.density(fault.cell, {fault.deviation, variance});
  if (density() * kStuckElsewhere / kOffRailRange > healthy.value * 10) return chance;
  const double width = std::sqrt(variance + std::pow(kErrorOfRail * size, 2));
  const double margin = std::log(trust() * prior / std::sqrt(2 * std::numbers::pi) / width / healthy.value);
  const double slope = healthy.decay * width;
  if (slope * slope + 2 * margin <= 0) return 0;
  const double reach = std::sqrt(slope * slope + 2 * margin);
  return std::min(chance, rough_normal_below(slope + reach) - rough_normal_below(slope - reach));
}

void Review::find_coverage() {
  if (possible_.empty()) return;
  const double top = left_.reference->top();
  const double fixed = left_.fixed;
  Request request = plan_.request;
  if (!request.noise)
    request.noise =
        Noise{left_.fit.noise.cell * left_.repeats, left_.fit.noise.output * left_.repeats, left_.fit.noise.fixed};
  const ListingChance own_rule = plan_.decoder->listing_chance(*left_.reference, request);
  // A fit of the channels takes this share from the signal, and as much from the noise that is then seen.
  Both<double> kept;
  for (const Direction d : kDirections) {
    const LearnedChip& chip = answer_.map.chip;
    const double terms = (chip.gains[d].empty() ? 0 : 1) + (chip.offsets[d].empty() ? 0 : 1);
    kept[d] = std::pow(left_.unclipped[d] * std::max(0.0, 1 - terms / std::max(1, left_.reads(d))), 2);
  }
  double boost = 1;
  const FindingChance chance = [&](const PossibleFault& fault) {
    double precision = 0;
    for (const Direction d : kDirections) {
      const int input = fault.cell.input(d);
      precision +=
          left_.precision(d, input) / left_.loudness[d][fault.cell.output(d)] * defects_.kept(d, input) * kept[d];
    }
    if (!own_rule) return told_apart_ * chance_at(fault, boost * precision, wander_, fixed);
    const double by_rule = own_rule(fault.cell, fault.deviation * top);
    // A method that would have read on is not bound by these reads.
    return plan_.method->adaptive || by_rule < 1e-3 ? by_rule
                                                    : std::min(by_rule, chance_at(fault, precision, wander_, fixed));
  };
  const bool follows_up = plan_.method->adaptive && !own_rule;
  if (!own_rule && !follows_up) told_apart_ *= possible_.told_apart(left_, plan_.method->weighs_rails);
  Coverage coverage = possible_.found(chance);
  if (follows_up) {
    const Coverage open = possible_.ruled_out(left_, density());
    boost = 1e6;
    const Coverage ceiling = wander_.present() ? possible_.found(chance) : Coverage{1, 1, 1, 1};
    for (const auto kind : {&Coverage::all, &Coverage::on, &Coverage::off, &Coverage::large})
      coverage.*kind = std::clamp(std::min(open.*kind, ceiling.*kind), 0.0, 1.0);
    // The sizes are those of fixed probes that would have found as much.
    double low = 0.1;
    for (double high = boost; plan_.depth == CheckPlan::Depth::Whole && high > 1.02 * low;) {
      boost = std::sqrt(low * high);
      (possible_.found(chance).all < coverage.all ? low : high) = boost;
    }
  }
  by_noise_ = coverage;

  // Faults that the reads show and the list lacks outweigh that forecast.
  const double wrong = std::ssize(answer_.map.cells) - found_;
  const auto seen = [&](double forecast, double unlisted) {
    const double lacking = std::max(unlisted, wrong);
    return std::min(forecast, (found_ + kWeightOfForecast * forecast) / (found_ + lacking + kWeightOfForecast));
  };
  const double share =
      !answer_.map.sparse || unmapped_ || coverage.all == 0 ? 0 : seen(coverage.all, unlisted_.all) / coverage.all;
  answer_.coverage = share * coverage.all;
  answer_.coverage_on = share * coverage.on;
  answer_.coverage_off = share * coverage.off;
  answer_.coverage_large = (answer_.map.sparse && !unmapped_ ? 1 : 0) * seen(coverage.large, unlisted_.large);

  // Half a fault is Jeffreys' prior on the count. On a crowded tile the unlisted faults are the fixed error.
  const auto cells = static_cast<double>(left_.shape().cells());
  const double unseen = (found_ + 0.5) * (1 - answer_.coverage) / std::max(answer_.coverage, 0.05);
  const double excess = std::max(0.0, fixed - std::pow(left_.reference->spread() / top, 2));
  const double crowd = answer_.map.sparse ? 0 : excess * cells / possible_.mean_square();
  answer_.expected_missed = std::min(cells, std::max({unlisted_.all, unseen, crowd}));
  if (plan_.depth != CheckPlan::Depth::Whole) return;
  const FindingChance in_effect = [&](const PossibleFault& fault) {
    return (share < kLeastCoverage ? share : 1) * chance(fault);
  };
  answer_.smallest_deviation = possible_.size_found(0.95, in_effect);
  answer_.half_deviation = possible_.size_found(0.5, in_effect);
}

Coverage Review::forecast(Both<double> reads, const Noise& noise) const {
  const double unit = std::pow(left_.reference->top(), 2);
  double precision = 0;
  for (const Direction d : kDirections) {
    // Orthogonal probes part a cell from the others' fixed errors, wholly so once they are as many as the lines.
    const double lines = left_.shape().inputs(d);
    precision += reads[d] * unit / (noise.cell * lines + noise.output + noise.fixed * std::max(0.0, lines - reads[d]));
  }
  // In few reads the faults that are not yet found pass for a heavy tail of the spread that the reference predicts.
  const bool early = trust() == 1 && left_.share_of_readout() < kEarlyShareOfReadout;
  const Wander wander = wander_.at_best(noise.fixed / unit, early);
  return possible_.found(
      [&](const PossibleFault& fault) { return chance_at(fault, precision, wander, noise.fixed / unit); });
}

}  // namespace fewread::decoders
