#include "chip/devices/table.hpp"

#include <fmt/ranges.h>
#include <cmath>

#include "chip/device_file.hpp"
#include "core/lists.hpp"

namespace fewread::chip {
namespace {

constexpr size_t kMostTableTimes = 256;

/// The interval of the nodes that is nearest to a value, and how far along it that lies.
std::pair<int, float> place_among(const std::vector<float>& nodes, float value) {
  if (nodes.size() < 2) return {0, 0};
  const auto next = std::upper_bound(nodes.begin() + 1, nodes.end() - 1, value);
  return {static_cast<int>(next - nodes.begin()) - 1, (value - next[-1]) / (next[0] - next[-1])};
}

std::vector<float> numbers_in(const io::YamlNode& list, const std::string& name, double factor, size_t count = 0) {
  std::vector<float> values(list.items().size());
  for (size_t n = 0; n < values.size(); ++n) {
    read_constant(list.items()[n], name, {&values[n], -1e9, 1e9});
    values[n] = static_cast<float>(values[n] * factor);
  }
  if (values.empty()) refuse("{}: {} is empty. Give a list of numbers.", list.where, name);
  if (count > 0 && values.size() != count)
    refuse("{}: {} has {} entries. Give {}.", list.where, name, values.size(), count);
  return values;
}

std::vector<float> rising_in(const io::YamlNode& list, double factor) {
  std::vector<float> values = numbers_in(list, list.key, factor);
  if (std::ranges::adjacent_find(values, std::greater_equal{}) != values.end())
    refuse("{}: {} must rise from each entry to the next. Sort them.", list.where, list.key);
  return values;
}

DeviceTable table_in(const io::YamlNode& entry, double unit) {
  const bool by_quantiles = entry.find("quantiles") != nullptr;
  io::refuse_unknown_keys(entry, {"time", "targets", "correlation", by_quantiles ? "scores" : "shift",
                                  by_quantiles ? "quantiles" : "spread"});
  DeviceTable table{.targets = rising_in(entry.at("targets"), unit), .scores = {0, 1}};
  const size_t count = table.targets.size();
  read_constant(entry.at("time"), "time", {&table.time, 0, 1e12, kTimeUnits});
  if (const io::YamlNode* given = entry.find("correlation"))
    read_constant(*given, "correlation", {&table.correlation.emplace(), -1, 1});
  if (!by_quantiles) {
    const std::vector<float> spreads = numbers_in(entry.at("spread"), "spread", unit, count);
    if (std::ranges::min(spreads) < 0)
      refuse("{}: a spread cannot be negative. Give standard deviations.", entry.at("spread").where);
    const std::vector<float> shifts = entry.find("shift") != nullptr
                                          ? numbers_in(entry.at("shift"), "shift", unit, count)
                                          : std::vector<float>(count);
    for (size_t n = 0; n < count; ++n) table.shifts.append({{1, 2}, {shifts[n], shifts[n] + spreads[n]}});
    return table;
  }
  table.scores = rising_in(entry.at("scores"), 1);
  const io::YamlNode& rows = entry.at("quantiles");
  if (rows.items().size() != count || table.scores.size() < 2)
    refuse("{}: quantiles needs a row for each of the {} targets, and at least two scores.", rows.where, count);
  for (const io::YamlNode& row : rows.items()) {
    const std::vector<float> shifts = numbers_in(row, "a row of quantiles", unit, table.scores.size());
    if (!std::ranges::is_sorted(shifts)) refuse("{}: quantiles cannot fall along a row. Sort them.", row.where);
    table.shifts.append({{1, static_cast<int>(shifts.size())}, shifts});
  }
  return table;
}

std::shared_ptr<DeviceLaw> read_tables(const std::string& /*builtin*/, const std::string& file) {
  if (file.empty()) refuse_option("cell", "a table comes from a file. Give it as --device; fit-device makes one.");
  const io::YamlNode document = io::read_yaml(file);
  io::refuse_other_format(document);
  io::refuse_unknown_keys(document, {"format", "law", "conductance", "unit", "tables"});
  const io::YamlNode& range = document.at("conductance");
  io::refuse_unknown_keys(range, {"g_min", "g_max"});
  float low = 0;
  float high = 0;
  read_constant(range.at("g_min"), "conductance.g_min", {&low, 0, 1e6, kMicrosiemens});
  read_constant(range.at("g_max"), "conductance.g_max", {&high, 1e-6, 1e6, kMicrosiemens});
  if (low >= high) refuse("{}: conductance.g_min must be below g_max. Change one.", range.where);
  const io::YamlNode& unit = document.at("unit");
  const auto* known = std::ranges::find(kMicrosiemens, unit.scalar(), &PhysicalUnit::name);
  if (known == kMicrosiemens.end())
    refuse("{}: unit: {} is unknown. Give nS, uS, mS or S.", unit.where, excerpt(unit.text));
  const std::vector<io::YamlNode>& entries = document.at("tables").items();
  if (entries.empty() || entries.size() > kMostTableTimes)
    refuse("{}: give 1 to {} tables, one for each time.", document.at("tables").where, kMostTableTimes);
  std::vector<DeviceTable> tables;
  for (const io::YamlNode& entry : entries) {
    tables.push_back(table_in(entry, known->factor));
    if (tables.size() > 1 && tables.back().time <= tables[tables.size() - 2].time)
      refuse("{}: the times must rise from each table to the next. Sort them.", entry.where);
  }
  return std::make_shared<TableLaw>(std::move(tables), low, high);
}

}  // namespace

float DeviceTable::shift(float target, float score) const {
  const auto [row, across] = place_among(targets, std::clamp(target, targets.front(), targets.back()));
  const auto [col, along] = place_among(scores, score);
  const auto at = [&, c = col, t = along](int r) { return shifts(r, c) + t * (shifts(r, c + 1) - shifts(r, c)); };
  return across == 0 ? at(row) : at(row) + across * (at(row + 1) - at(row));
}

TableLaw::TableLaw(std::vector<DeviceTable> tables, float low, float high) : tables_(std::move(tables)) {
  name = "tabulated devices";
  std::tie(g_min, g_max) = std::pair(low, high);
  first_read = std::max(tables_.front().time, 1.0);
  measured_until = tables_.back().time;
  oldest = std::expm1(2 * std::log1p(measured_until));  // as far again in the logarithm of time
}

void TableLaw::program(In targets, In z, Out programmed) const {
  for (size_t j = 0; j < targets.size(); ++j) programmed[j] = targets[j] + tables_[0].shift(targets[j], z[j]);
}

void TableLaw::drift(const Written& devices, double age, Out held) const {
  const auto log_times = each<float>(tables_, [](const DeviceTable& table) { return std::log1p(table.time); });
  const auto [index, share] = place_among(log_times, std::max(log_times[0], static_cast<float>(std::log1p(age))));
  const DeviceTable& first = tables_[0];
  const DeviceTable& before = tables_[index];
  const DeviceTable& after = tables_[std::min<size_t>(index + 1, tables_.size() - 1)];
  const float earlier = index == 0 ? 1 : before.correlation.value_or(1);
  for (size_t j = 0; j < held.size(); ++j) {
    const float target = devices.targets[j];
    const auto now = [&, t = share](float z) { return std::lerp(before.shift(target, z), after.shift(target, z), t); };
    const float kept = std::clamp(
        after.correlation ? std::lerp(earlier, *after.correlation, std::min(share, 1.0F))
                          : (first.shift(target, 1) - first.shift(target, -1)) / std::max(now(1) - now(-1), 1e-20F),
        -1.0F, 1.0F);
    const float z = kept * devices.z_programming[j] + std::sqrt(1 - kept * kept) * devices.z_drift[j];
    held[j] = devices.programmed[j] + now(z) - first.shift(target, devices.z_programming[j]);
  }
}

std::string TableLaw::yaml() const {
  std::string text = fmt::format(
      "# Each row of quantiles is for one target: the conductance less the target, at each normal score.\n"
      "format: 1\nlaw: table\nconductance: {{g_min: {:.6g} uS, g_max: {:.6g} uS}}\nunit: uS\ntables:\n",
      g_min, g_max);
  for (const DeviceTable& table : tables_) {
    text += fmt::format("  - time: {} s\n", table.time);
    if (table.correlation) text += fmt::format("    correlation: {:.3f}\n", *table.correlation);
    text += fmt::format("    targets: [{}]\n    scores: [{:.4g}]\n    quantiles:\n", fmt::join(table.targets, ", "),
                        fmt::join(table.scores, ", "));
    for (int row = 0; row < table.shifts.rows(); ++row)
      text += fmt::format("      - [{:.4g}]\n", fmt::join(table.shifts.row(row), ", "));
  }
  return text;
}

DeviceKind table_kind() { return {"table", "", read_tables}; }

}  // namespace fewread::chip
