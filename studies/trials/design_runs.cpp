#include "studies/trials/design_runs.hpp"

#include <algorithm>
#include <cmath>

#include "core/text.hpp"

namespace fewread::studies {
namespace {

/// The standard error of a mean over `seen` values against the mean over `all`, of which they are the first.
double error_within(std::span<const double> values, double unseen, double seen, double all) {
  const auto count = static_cast<double>(values.size());
  const double variance = (std::pow(standard_error(values), 2) + std::pow(unseen / count, 2)) * count;
  return seen >= all ? 0 : std::sqrt(variance * (1 / seen - 1 / all));
}

double error_within(std::span<const double> values, double unseen, double all) {
  return error_within(values, unseen, static_cast<double>(values.size()), all);
}

}  // namespace

std::vector<DesignRuns::Run>& DesignRuns::of(const std::string& design) {
  known_.clear();
  return runs_.try_emplace(design, search_.conditions.size()).first->second;
}

double DesignRuns::phases(const std::string& design) const {
  double sum = 0;
  for (const Run& run : runs_.at(design)) sum += mean(each<double>(run.plain, &Outcome::all_phases));
  return sum;
}

const Requirement& DesignRuns::requirement(size_t index) const {
  const size_t own = search_.requirements.size();
  return index < own ? search_.requirements[index] : search_.side_limits[index - own];
}

/// Designs meet the same instances, and near ones differ on few. So one that has run further can stand in for the
/// instances that this one has not met, with their mean difference so far.
DesignRuns::Mean DesignRuns::plain_mean(const Run& run, size_t condition, const Requirement& asked) const {
  const std::vector<double> merits = each<double>(run.plain, asked.merit);
  const double total = search_.instances[condition];
  Mean best{mean(merits), error_within(merits, asked.unseen, total)};
  for (const auto& [design, runs] : runs_) {
    if (runs[condition].plain.size() <= merits.size()) continue;
    const std::vector<double> others = each<double>(runs[condition].plain, asked.merit);
    std::vector<double> differences = merits;
    for (size_t n = 0; n < merits.size(); ++n) differences[n] -= others[n];
    const auto further = static_cast<double>(others.size());
    // A difference that has not shown yet may be as large as a whole merit.
    const double error = std::hypot(error_within(differences, std::max(asked.unseen, 1.0), further),
                                    error_within(merits, asked.unseen, further, total));
    if (error < best.error) best = {mean(others) + mean(differences), error};
  }
  return best;
}

DesignRuns::Mean DesignRuns::stratified_mean(const Run& run, size_t condition) const {
  const FaintInstances& stratum = *faint(condition);
  const Requirement& asked = requirement(0);
  const auto with = each<double>(run.faint, asked.merit);
  const auto without =
      each<double>(run.plain, [&](const Outcome& own) { return stratum.holds(own) ? 0 : asked.merit(own); });
  const double needed = search_.instances[condition] * plain_share(mean(without) / asked.least);
  return {stratum.share() * mean(with) + mean(without),
          std::hypot(stratum.share() * error_within(with, asked.unseen, static_cast<double>(stratum.numbers.size())),
                     error_within(without, asked.unseen, needed))};
}

Estimate DesignRuns::surplus(const std::string& design, size_t requirements) const {
  const auto [place, fresh] = known_.try_emplace({design, requirements}, Estimate{INFINITY, INFINITY, INFINITY});
  Estimate& least = place->second;
  const std::vector<Run>& runs = runs_.at(design);
  for (size_t c = 0; fresh && c < runs.size(); ++c) {
    for (size_t r = 0; r < requirements; ++r) {
      const Mean own =
          r == 0 && faint(c) != nullptr ? stratified_mean(runs[c], c) : plain_mean(runs[c], c, requirement(r));
      const double value = own.value - requirement(r).least;
      const double open = kStandardErrors * own.error;
      least = {std::min(least.value, value), std::min(least.low, value - open), std::min(least.high, value + open)};
    }
  }
  return least;
}

size_t DesignRuns::instances(const std::string& design) const {
  size_t count = 0;
  for (const Run& run : runs_.at(design)) count += run.plain.size();
  return count;
}

bool DesignRuns::may_beat(const std::string& rival, const std::string& leader) const {
  const Requirement& target = requirement(0);
  const double allowed = target.least > 0 ? 1 - target.least : -target.least;
  if (surplus(rival, 1).high < surplus(leader, 1).low) return false;
  for (size_t c = 0; c < search_.conditions.size(); ++c) {
    const std::vector<Outcome>& own = runs_.at(rival)[c].plain;
    const std::vector<Outcome>& other = runs_.at(leader)[c].plain;
    std::vector<double> leads(std::min(own.size(), other.size()));
    for (size_t n = 0; n < leads.size(); ++n) leads[n] = target.merit(own[n]) - target.merit(other[n]);
    const double error = error_within(leads, target.unseen, search_.instances[c]);
    if (error > 0 && mean(leads) + 2 * error > 0.1 * allowed) return true;
  }
  return false;
}

double DesignRuns::escape_rate(const Run& run, size_t condition) const {
  if (faint(condition) != nullptr) return std::abs(stratified_mean(run, condition).value);
  return mean(each<double>(run.plain, [](const Outcome& outcome) { return outcome.score.escaped(); }));
}

double DesignRuns::used_without_faint(const std::string& design) const {
  double most = 0;
  const std::vector<Run>& runs = runs_.at(design);
  for (size_t c = 0; c < runs.size(); ++c) {
    if (faint(c) == nullptr) return 1;
    const EscapeRate rate(runs[c].plain, *faint(c), {});
    most = std::max(most, rate.value() / -requirement(0).least);
  }
  return most;
}

}  // namespace fewread::studies
