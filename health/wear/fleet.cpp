#include "health/wear/fleet.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/error.hpp"

namespace fewread::health {
namespace {

/// Wear that a free counter would have gained, in events, before standing still at the top counts as being full.
constexpr double kTellingEvents = 10;

double last_level(const WearRecord& record) { return record.first_wear + record.readings.back().wear; }

std::vector<double> fitted_increments(const Fleet& fleet) {
  std::vector<double> increments;
  for (const WearRecord& record : fleet.units) {
    for (size_t i = 1; i + record.pinned < record.readings.size(); ++i)
      increments.push_back(record.readings[i].wear - record.readings[i - 1].wear);
  }
  return increments;
}

/// The greatest step that divides every increment. Fractions that are finer than a hundredth of a usual move, or on no
/// grid at all, are rounded to about that.
double counter_step(std::vector<double> moves) {
  std::erase(moves, 0);
  if (moves.empty()) return 1;
  const double usual = std::reduce(moves.begin(), moves.end()) / static_cast<double>(moves.size());
  if (std::ranges::all_of(moves, [](double x) { return x == std::round(x); })) {
    std::int64_t step = 0;
    for (const double x : moves) step = std::gcd(step, static_cast<std::int64_t>(x));
    return static_cast<double>(step);
  }
  const double least = std::ranges::min(moves);
  for (int parts = 1; least / parts >= usual / 100; ++parts) {
    const double step = least / parts;
    const auto on_grid = [&](double x) { return std::abs(std::remainder(x, step)) < 1e-6 * x; };
    if (std::ranges::all_of(moves, on_grid)) return std::stod(fmt::format("{:.12g}", step));
  }
  return std::pow(10, std::floor(std::log10(usual / 100)));
}

/// A count of spares stops when they run out. That shows as several units that stand still at the fleet's highest level
/// for longer than chance allows.
void pin_full_counters(Fleet& fleet) {
  double top = -HUGE_VAL;
  for (const WearRecord& record : fleet.units) top = std::max(top, last_level(record));
  double time = 0;
  double events = 0;
  double time_at_top = 0;
  std::vector<std::pair<WearRecord*, size_t>> arrivals;
  for (WearRecord& record : fleet.units) {
    const std::vector<WearState>& readings = record.readings;
    time += readings.back().age;
    for (size_t i = 1; i < readings.size(); ++i) events += readings[i].wear > readings[i - 1].wear ? 1 : 0;
    if (last_level(record) < top || readings.back().wear == 0) continue;
    const auto arrival = std::ranges::find(readings, readings.back().wear, &WearState::wear);
    time_at_top += readings.back().age - arrival->age;
    arrivals.emplace_back(&record, arrival - readings.begin());
  }
  if (arrivals.size() < 2 || time_at_top * events / time < kTellingEvents) return;
  for (auto& [record, i] : arrivals) {
    // The move that reached the top was cut short if it is slower than the unit's record before it.
    const WearState before = record->readings[i - 1];
    const WearState after = record->readings[i];
    const bool cut = (after.wear - before.wear) * before.age < before.wear * (after.age - before.age);
    record->pinned = record->readings.size() - (cut ? i : i + 1);
  }
  fleet.notes.push_back(
      fmt::format("{} units stop at {:.6g}, the highest reading, so the counter is taken to be full there and the fit "
                  "leaves out their later readings.",
                  arrivals.size(), top));
}

}  // namespace

WearState WearRecord::at(double age) const {
  return *std::prev(std::ranges::upper_bound(readings, age * (1 + 1e-9), {}, &WearState::age));
}

WearRecord WearRecord::until(double age) const {
  WearRecord record = *this;
  std::erase_if(record.readings, [last = at(age)](WearState reading) { return reading.age > last.age; });
  record.pinned -= std::min(pinned, readings.size() - record.readings.size());
  return record;
}

const WearRecord& Fleet::unit(std::string_view unit_name) const {
  const auto found = std::ranges::find(units, unit_name, &WearRecord::unit);
  if (found != units.end()) return *found;
  std::string some;
  for (size_t i = 0; i < std::min<size_t>(units.size(), 5); ++i) some += (i > 0 ? ", " : "") + excerpt(units[i].unit);
  refuse("{}: has no unit {}. Name one of its {}, such as {}.", name, excerpt(unit_name), units.size(), some);
}

Fleet Fleet::without(std::string_view unit_name) const {
  Fleet others = *this;
  std::erase_if(others.units, [&](const WearRecord& record) { return record.unit == unit_name; });
  return others;
}

Fleet make_fleet(std::string name, std::vector<WearRecord> units) {
  std::ranges::sort(
      units, {}, [](const WearRecord& record) { return std::pair(record.unit.size(), std::string_view(record.unit)); });
  Fleet fleet{.name = std::move(name), .units = std::move(units)};
  pin_full_counters(fleet);
  const std::vector<double> increments = fitted_increments(fleet);
  if (const auto zeros = std::ranges::count(increments, 0); zeros > 0) {
    fleet.step = counter_step(increments);
    fleet.notes.push_back(fmt::format("{} of {} increments are zero, so wear is fitted as a count of steps of {:.6g}.",
                                      zeros, increments.size(), fleet.step));
  }
  return fleet;
}

}  // namespace fewread::health
