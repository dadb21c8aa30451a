#include "health/wear/fleet_file.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <span>
#include <tuple>

#include "health/wear/fleet_rows.hpp"
#include "io/files.hpp"
#include "io/source.hpp"

namespace fewread::health {
namespace {

/// Rows of one awkward kind, for a note that names the first.
struct AwkwardRows {
  void add(const FleetRow& row) {
    if (count++ == 0) first = fmt::format("unit {}, line {}", excerpt(row.unit), row.line);
  }
  void note(std::vector<std::string>& notes, std::string_view what) const {
    if (count > 0)
      notes.push_back(fmt::format("{}: {}{}.", what, first, count > 1 ? fmt::format(", and {} more", count - 1) : ""));
  }

  size_t count = 0;
  std::string first;
};

struct FleetOddities {
  AwkwardRows empty, repeated, fallen, single;
};

/// `rows` are one unit's, in the order of time.
WearRecord record_of_rows(std::span<const FleetRow> rows, const std::string& name, FallingWear falls,
                          FleetOddities& odd) {
  WearRecord record{.unit = rows[0].unit, .readings = {{}}, .first_time = rows[0].time, .first_wear = rows[0].wear};
  double carried = 0;  // what a counter had reached before its resets
  for (size_t i = 1; i < rows.size(); ++i) {
    const FleetRow& row = rows[i];
    const FleetRow& before = rows[i - 1];
    const double age = row.time - record.first_time;
    if (age == record.readings.back().age) {
      if (row.wear != before.wear) {
        refuse(
            "{}:{}: unit {} reads {} here and {} at the same time on line {}. Remove one, or give them their own "
            "times.",
            name, row.line, excerpt(row.unit), row.wear, before.wear, before.line);
      }
      odd.repeated.add(row);
      continue;
    }
    if (row.wear < before.wear) {
      if (falls == FallingWear::Refuse) {
        refuse(
            "{}:{}: the wear of unit {} falls to {} from {} on line {}. Correct it, or give --falls hold for noise or "
            "--falls reset for a counter that restarts.",
            name, row.line, excerpt(row.unit), row.wear, before.wear, before.line);
      }
      if (falls == FallingWear::Reset) carried += before.wear;
      odd.fallen.add(row);
    }
    record.readings.push_back({age, std::max(record.readings.back().wear, carried + row.wear - record.first_wear)});
  }
  if (record.readings.size() == 1) odd.single.add(rows[0]);
  return record;
}

/// A name without its case, its Unicode form and a closing full stop.
std::string folded_name(const std::string& name) {
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> bytes(
      utf8proc_NFKC_Casefold(reinterpret_cast<const utf8proc_uint8_t*>(name.c_str())), std::free);
  std::string folded = bytes ? reinterpret_cast<const char*>(bytes.get()) : name;
  if (folded.ends_with('.')) folded.pop_back();
  return folded;
}

/// Two units that are spelled alike may be one, unless both were read at the same time. `rows` are one unit's.
void refuse_second_spelling(std::span<const FleetRow> rows, const std::string& name,
                            std::map<std::string, std::span<const FleetRow>>& earlier) {
  const auto [found, is_new] = earlier.try_emplace(folded_name(rows[0].unit), rows);
  const std::span<const FleetRow> others = found->second;
  const auto shares_time = [&](const FleetRow& row) {
    return std::ranges::binary_search(others, row.time, {}, &FleetRow::time);
  };
  if (is_new || std::ranges::any_of(rows, shares_time)) return;
  refuse("{}:{}: unit {} may be {} of line {}. Spell one unit in one way, and give two units names that differ more.",
         name, rows[0].line, excerpt(rows[0].unit), excerpt(others[0].unit), others[0].line);
}

}  // namespace

Options fleet_format_options() {
  return {
      option::text("time-unit", "WORD", "what times that are plain numbers count, such as years; it converts nothing"),
      option::choice("date-order", "of dates such as 01/02/2024, where the file itself does not show it",
                     {"dmy", "mdy"}),
      option::choice("falls",
                     "wear that falls is refused, held at its highest reading, or taken as a counter's reset to zero",
                     {"refuse", "hold", "reset"})
          .by_default("refuse")};
}

FleetFormat fleet_format(const Settings& settings) {
  FleetFormat format{.time_unit = settings.text("time-unit")};
  if (settings.has("date-order"))
    format.date_order = settings.text("date-order") == "dmy" ? io::DateOrder::DayFirst : io::DateOrder::MonthFirst;
  if (settings.changed("falls"))
    format.falls = settings.text("falls") == "hold" ? FallingWear::Hold : FallingWear::Reset;
  return format;
}

Fleet parse_fleet(std::string_view text, const std::string& name, const FleetFormat& format) {
  FleetRows file = parse_fleet_rows(text, name, format.date_order);
  if (file.time_unit.empty()) file.time_unit = format.time_unit;
  if (!format.time_unit.empty() && file.time_unit != format.time_unit)
    refuse("{}: its dates or durations count in {}. Leave --time-unit out.", name, file.time_unit);
  FleetOddities odd;
  std::erase_if(file.rows, [&](const FleetRow& row) {
    if (std::isnan(row.wear)) odd.empty.add(row);
    return std::isnan(row.wear);
  });
  if (file.rows.empty()) refuse("{}: no row has a value for the wear. Give it in the third column.", name);
  std::ranges::sort(file.rows, {}, [](const FleetRow& row) { return std::tie(row.unit, row.time, row.line); });

  std::vector<WearRecord> records;
  std::map<std::string, std::span<const FleetRow>> spellings;
  for (auto first = file.rows.begin(); first != file.rows.end();) {
    const auto last =
        std::find_if(first, file.rows.end(), [&](const FleetRow& row) { return row.unit != first->unit; });
    refuse_second_spelling({first, last}, name, spellings);
    records.push_back(record_of_rows({first, last}, name, format.falls, odd));
    first = last;
  }
  odd.empty.note(file.notes, "A row without wear is left out");
  odd.repeated.note(file.notes, "A repeated reading counts once");
  odd.fallen.note(file.notes, format.falls == FallingWear::Hold ? "Wear that falls is held at its highest reading"
                                                                : "Wear that falls is counted on from zero");
  odd.single.note(file.notes, "A unit with a single reading adds nothing to the fit");
  Fleet fleet = make_fleet(name, std::move(records));
  fleet.time_unit = file.time_unit;
  fleet.notes.insert(fleet.notes.begin(), file.notes.begin(), file.notes.end());
  return fleet;
}

Fleet read_fleet(const std::filesystem::path& path, const FleetFormat& format) {
  return parse_fleet(io::read_delimited_text(path, 256 * io::kMebibyte), path.string(), format);
}

}  // namespace fewread::health
