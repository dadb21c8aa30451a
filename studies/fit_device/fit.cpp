#include "studies/fit_device/fit.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "chip/devices.hpp"
#include "core/error.hpp"
#include "core/quantities.hpp"
#include "core/random.hpp"
#include "core/statistics.hpp"

namespace fewread::studies {
namespace {

using Group = std::vector<MeasuredDevice>;

constexpr size_t kLeastInBin = 30;
constexpr size_t kMostBins = 16;
constexpr size_t kMostTimes = 24;
constexpr double kScoreStep = 0.25;
/// A departure counts as far beyond this share of half the range, which is the largest weight in offset encoding.
constexpr double kFarDeparture = 0.25;

double departure(const MeasuredDevice& one) { return one.value - one.target; }

/// The normal score of the kth smallest of n, counted from 0.
double score_of(size_t k, size_t n) {
  const double below = (static_cast<double>(k) + 0.5) / static_cast<double>(n);
  return below == 0.5 ? 0 : std::copysign(two_sided_threshold(2 * std::min(below, 1 - below)), below - 0.5);
}

/// By time. Where each measurement has a time of its own, those within half a decade of each other go together.
std::vector<Group> by_time(const std::vector<MeasuredDevice>& all) {
  std::map<double, Group> groups;
  for (const MeasuredDevice& one : all) groups[one.time].push_back(one);
  const auto small = [](const auto& entry) { return entry.second.size() < kLeastInBin; };
  if (groups.size() > kMostTimes || std::ranges::any_of(groups, small)) {
    groups.clear();
    for (const MeasuredDevice& one : all) groups[std::round(2 * std::log10(one.time))].push_back(one);
  }
  if (const auto few = std::ranges::find_if(groups, small); few != groups.end()) {
    refuse("there are {} measurements at about {:g} s, and a fit needs {} at each time. Add more, or remove those.",
           few->second.size(), few->second[0].time, kLeastInBin);
  }
  return each<Group>(groups, [](const auto& entry) { return entry.second; });
}

/// Runs of about equal size, in order of target, each sorted by departure. Equal targets stay together.
std::vector<Group> by_target(Group group, size_t most_bins) {
  std::ranges::stable_sort(group, {}, &MeasuredDevice::target);
  const size_t size = std::max(kLeastInBin, group.size() / most_bins);
  std::vector<Group> bins;
  for (size_t n = 0; n < group.size(); ++n) {
    if (bins.empty() || (bins.back().size() >= size && group.size() - n >= std::max(kLeastInBin, size / 2) &&
                         group[n].target > group[n - 1].target * (1 + 1e-5)))
      bins.emplace_back();
    bins.back().push_back(group[n]);
  }
  for (Group& bin : bins) std::ranges::stable_sort(bin, {}, departure);
  return bins;
}

double quantile(const Group& sorted, double score) {
  const auto count = static_cast<double>(sorted.size());
  const double place = std::clamp(normal_below(score) * count - 0.5, 0.0, count - 1);
  const size_t below = std::min(static_cast<size_t>(place), sorted.size() - 2);
  return std::lerp(departure(sorted[below]), departure(sorted[below + 1]), place - static_cast<double>(below));
}

/// Also gives each known device its score.
chip::DeviceTable table_of(const Group& group, std::map<std::int64_t, double>& scores) {
  const std::vector<Group> bins = by_target(group, kMostBins);
  const size_t largest = std::ranges::max(bins, {}, &Group::size).size();
  const double furthest = -score_of(0, largest);
  const int steps = static_cast<int>(std::ceil(furthest / kScoreStep));
  chip::DeviceTable table{.time = median(each<double>(group, &MeasuredDevice::time))};
  for (int step = -steps - 1; step <= steps + 1; ++step)
    table.scores.push_back(static_cast<float>(furthest * step / steps));
  for (const Group& bin : bins) {
    table.targets.push_back(static_cast<float>(mean(each<double>(bin, &MeasuredDevice::target))));
    // Beyond a bin's own extremes, the tails go on with the slope of its middle. That of the last two is mostly chance.
    const double own = -score_of(0, bin.size());
    const double slope = (quantile(bin, 1) - quantile(bin, -1)) / 2;
    const auto shifts = each<float>(table.scores, [&](double score) {
      return quantile(bin, score) + slope * (score - std::clamp(score, -own, own));
    });
    table.shifts.append({{1, static_cast<int>(shifts.size())}, shifts});
    for (size_t k = 0; k < bin.size(); ++k) {
      if (bin[k].device >= 0 && slope > 0) scores[bin[k].device] = score_of(k, bin.size());
    }
  }
  return table;
}

std::optional<float> correlation_of(const std::map<std::int64_t, double>& first,
                                    const std::map<std::int64_t, double>& later) {
  std::vector<double> products;
  for (const auto& [device, score] : later) {
    if (first.contains(device)) products.push_back(score * first.at(device));
  }
  return products.size() < kLeastInBin ? std::nullopt
                                       : std::optional(static_cast<float>(std::clamp(mean(products), -1.0, 1.0)));
}

/// What the simulator makes of the same targets, many times over.
Group simulated(const chip::Devices& devices, const Group& group, double time) {
  constexpr size_t kDraws = 200'000;
  std::vector<float> targets;
  for (size_t n = 0; n < std::max(kDraws, group.size()); ++n)
    targets.push_back(static_cast<float>(group[n % group.size()].target));
  std::array<std::vector<float>, 4> work;
  work.fill(targets);
  auto& [z_programming, z_drift, programmed, held] = work;
  Stream(0).child("programming").fill_normal(z_programming);
  Stream(0).child("drift").fill_normal(z_drift);
  devices.hold(targets, z_programming, z_drift, time, programmed, held);
  Group drawn;
  for (size_t n = 0; n < targets.size(); ++n) drawn.push_back({targets[n], time, held[n]});
  return drawn;
}

double spread_of(const Group& group) {
  return standard_error(each<double>(group, departure)) * std::sqrt(static_cast<double>(group.size()));
}

double share_beyond(const Group& group, double size) {
  return mean(each<double>(group, [&](const MeasuredDevice& one) { return std::abs(departure(one)) > size; }));
}

void draw(const Group& group, const std::string& label, bool modeled, double widest,
          std::vector<report::Panel>& panels) {
  std::array<report::Curve, 3> curves;
  curves.fill({.label = label, .modeled = modeled});
  auto& [spreads, shifts, tail] = curves;
  for (const Group& bin : by_target(group, modeled ? 2 * kMostBins : 3 * kMostBins / 4)) {
    spreads.x.push_back(mean(each<double>(bin, &MeasuredDevice::target)));
    spreads.y.push_back(spread_of(bin));
    shifts.y.push_back(mean(each<double>(bin, departure)));
  }
  shifts.x = spreads.x;
  constexpr int kSizes = 12;
  for (int step = 1; step <= kSizes; ++step) {
    const double share = share_beyond(group, widest * step / kSizes);
    tail.x.push_back(widest * step / kSizes);
    tail.y.push_back(share > 5e-5 ? share : NAN);
  }
  for (size_t p = 0; p < curves.size(); ++p) panels[p].curves.push_back(curves.at(p));
}

}  // namespace

DeviceFit fit_device(const std::vector<MeasuredDevice>& measurements) {
  const auto [lowest, highest] = std::ranges::minmax(each<float>(measurements, &MeasuredDevice::target));
  if (highest - lowest < 1e-4 * highest || highest == 0)
    refuse(
        "every target is {:g} uS, so there is no range for weights. Measure at least the lowest and the highest level.",
        highest);
  const std::vector<Group> groups = by_time(measurements);
  std::vector<chip::DeviceTable> tables;
  std::map<std::int64_t, double> first;
  for (const Group& group : groups) {
    std::map<std::int64_t, double> scores;
    tables.push_back(table_of(group, tables.empty() ? first : scores));
    tables.back().correlation = correlation_of(first, scores);
  }
  DeviceFit fit{
      std::make_shared<chip::TableLaw>(tables, lowest, highest),
      Table({{"time_seconds", ColumnType::Real, "since programming"},
             {"devices", ColumnType::Integer, "measured at that time"},
             {"spread_us", ColumnType::Real, "the standard deviation of their departures from their targets"},
             {"fitted_spread_us", ColumnType::Real, "the same of the law, at those targets"},
             {"far_share", ColumnType::Real, "of devices that depart by more than a quarter of half the range"},
             {"fitted_far_share", ColumnType::Real, "the same of the law"}}),
      {"fit",
       "Measured devices (marks) and the fitted law (dashes)",
       {{"Spread", {"target (uS)"}, {.label = "standard deviation (uS)", .min = 0}},
        {"Shift", {"target (uS)"}, {"mean departure (uS)"}},
        {"Tails", {"departure (uS)"}, {"share of devices beyond it", true}}},
       3}};
  const double far = kFarDeparture * (highest - lowest) / 2;
  double widest = 1e-6;
  for (const Group& group : groups) widest = std::max(widest, 5 * spread_of(group));
  for (size_t t = 0; t < groups.size(); ++t) {
    const Group drawn = simulated({.law = fit.law}, groups[t], tables[t].time);
    fit.comparison.add_row({tables[t].time, groups[t].size(), spread_of(groups[t]), spread_of(drawn),
                            share_beyond(groups[t], far), share_beyond(drawn, far)});
    // The first time, the last and a few between are enough to look at.
    if (t % (groups.size() / 5 + 1) != 0 && t + 1 < groups.size()) continue;
    draw(groups[t], format_duration(tables[t].time), false, widest, fit.chart.panels);
    draw(drawn, format_duration(tables[t].time), true, widest, fit.chart.panels);
  }
  return fit;
}

}  // namespace fewread::studies
