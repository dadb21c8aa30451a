#include "studies/locate/view.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "io/table_text.hpp"
#include "studies/locate/figure.hpp"
#include "studies/locate/learned_view.hpp"
#include "studies/own_tile/known.hpp"

namespace fewread::studies {
namespace {

using Json = nlohmann::ordered_json;

constexpr float kLeastShown = 0.01F;

const char* kind_of(Line line) { return line.sensed == Direction::Forward ? "row" : "col"; }

/// To a whole percent, and never rounded up to all.
std::string whole_percent(double share) {
  return fmt::format("{:.0f}%", std::min(100 * share, share < 0.9995 ? 99 : 100.0));
}

/// What the reads could have seen, and a kind of fault that they would mostly miss.
std::string sight_of(const Localization& result) {
  const Answer& answer = result.answer;
  if (!answer.map.sparse || std::isnan(answer.coverage)) return "";
  std::string text =
      fmt::format("These reads would have found {} of the possible visible faults", whole_percent(answer.coverage));
  if (!std::isnan(answer.smallest_deviation))
    text +=
        fmt::format(", and 95% of those that move a cell by {:.2f} of the largest weight", answer.smallest_deviation);
  std::string missed =
      fmt::format("faults that move it by less than {:.2f}", std::max(result.visible, answer.half_deviation));
  if (std::isnan(answer.smallest_deviation))
    missed = fmt::format("faults under {:.2f} of the largest weight", std::max(result.visible, answer.half_deviation));
  if (answer.coverage_on < 0.5)
    missed = fmt::format("devices that are stuck on ({} found)", whole_percent(answer.coverage_on));
  if (answer.coverage_off < 0.5)
    missed = fmt::format("devices that are stuck off ({} found)", whole_percent(answer.coverage_off));
  if (std::isnan(answer.half_deviation)) missed = "faults of any size";
  return fmt::format("{}; {} would mostly be missed.", text, missed);
}

std::string advice_of(const Localization& result) { return result.decided() ? "" : result.answer.causes.front().text; }

/// The causes other than the advice.
std::vector<std::string> findings_of(const Localization& result) {
  std::vector<std::string> texts;
  for (size_t c = result.decided() ? 0 : 1; c < result.answer.causes.size(); ++c)
    texts.push_back(result.answer.causes[c].text);
  return texts;
}

std::string as_json(const Localization& result) {
  const Answer& answer = result.answer;
  Json json{{"format", 1},
            {"status", name_of(answer.map.status())},
            {"method", result.method},
            {"design", result.design},
            {"reads", answer.reads},
            {"calibration_reads", answer.calibration_reads},
            {"phases", std::llround(result.phases)},
            {"commissioning_reads", result.commissioning_reads},
            {"coverage", answer.coverage},
            {"coverage_on", answer.coverage_on},
            {"coverage_off", answer.coverage_off},
            {"coverage_large", answer.coverage_large},
            {"smallest_deviation", answer.smallest_deviation},
            {"expected_missed", answer.expected_missed},
            {"noise", answer.noise},
            {"cells", Json::parse(format_table(result.cell_table(), "json"))},
            {"lines", Json::array()}};
  for (Json& cell : json["cells"]) {
    if (cell["rail"] == "") cell["rail"] = nullptr;
  }
  for (const Line line : result.answer.map.lines)
    json["lines"].push_back({{"kind", kind_of(line)}, {"index", line.index}});
  Json& doubtful = json["doubtful"] = Json::array();
  for (const Suspect& suspect : result.answer.map.doubtful) {
    const bool withheld = std::ranges::count(answer.withheld, suspect.cell, &Suspect::cell) > 0;
    if (suspect.probability < kLeastShown && !withheld) continue;
    doubtful.push_back({{"row", suspect.cell.row},
                        {"col", suspect.cell.col},
                        {"deviation", suspect.deviation},
                        {"probability", suspect.probability},
                        {"withheld", withheld}});
  }
  const FaultMap all = with_known(result.answer.map, result.known);
  json["known_cells"] = all.cells.size() - result.answer.map.cells.size();
  json["known_lines"] = all.lines.size() - result.answer.map.lines.size();
  json["whole_tile"] = result.whole_tile;
  const LearnedChip& chip = answer.map.chip;
  json["learned"] = {{"field", Json::parse(format_table(field_table(chip, result.shape), "json"))},
                     {"field_scales_stuck_cells", chip.rails_follow},
                     {"channels", Json::parse(format_table(channel_table(chip), "json"))},
                     {"iv_curvature", chip.curvature / (1 - std::min(0.99, 1.0 * chip.curvature))}};
  json["causes"] = Json::array();
  for (const Cause& cause : answer.causes) json["causes"].push_back(cause.name);
  json["notes"] = result.remarks;
  for (const std::string& finding : findings_of(result)) json["notes"].push_back(finding);
  if (!result.decided()) json["advice"] = advice_of(result);
  if (result.truth) {
    json["truth"] = Json::parse(format_table(result.truth_table(), "json"));
    json["f1"] = result.truth->score.f1();
  }
  return json.dump(2) + "\n";
}

Table outcome_of(const Localization& result) {
  constexpr ColumnType kCount = ColumnType::Integer;
  Table table(
      {{"status", ColumnType::Text, "clean, located, not-sparse or undecided"},
       {"method", ColumnType::Text},
       {"design", ColumnType::Text},
       {"reads", kCount},
       {"calibration_reads", kCount},
       {"rows", kCount, "of the tile"},
       {"cols", kCount, "of the tile"},
       {"visible", kCount, "faults; this column and the next three need a simulated tile"},
       {"hits", kCount, "visible faults that were found"},
       {"false_alarms", kCount},
       {"f1", ColumnType::Real, "", 3},
       {"advice", ColumnType::Text, "why a tile is not sparse or not decided, and what to do"},
       {"coverage", ColumnType::Real, "share of the possible visible faults that the reads would have found", 3},
       {"coverage_on", ColumnType::Real, "the same of devices that are stuck on", 3},
       {"coverage_off", ColumnType::Real, "the same of devices that are stuck off", 3},
       {"smallest_deviation", ColumnType::Real, "from this share of the largest weight up, 95% are found", 2},
       {"expected_missed", ColumnType::Real, "visible faults that are expected to be there and not listed", 2},
       {"noise", ColumnType::Real, "of a cell, as a share of the largest weight"},
       {"withheld", kCount, "doubtful cells that the method itself listed, which the score counts"},
       {"sight", ColumnType::Text, "what the reads could have seen"},
       {"findings", ColumnType::Text, "what else was wrong with the reads"},
       {"phases", kCount, "operations of the array that the reads take"}});
  const Answer& answer = result.answer;
  const Score score = result.truth ? result.truth->score : Score{};
  const auto known = [&](double value) { return result.truth ? value : NAN; };
  table.add_row({name_of(result.answer.map.status()),
                 result.method,
                 result.design,
                 answer.reads,
                 answer.calibration_reads,
                 result.shape.rows,
                 result.shape.cols,
                 known(score.visible),
                 known(score.hits),
                 known(score.false_alarms()),
                 known(score.f1()),
                 advice_of(result),
                 answer.coverage,
                 answer.coverage_on,
                 answer.coverage_off,
                 answer.smallest_deviation,
                 answer.expected_missed,
                 answer.noise,
                 answer.withheld.size(),
                 sight_of(result),
                 join(findings_of(result), " "),
                 result.phases});
  return table;
}

std::string counted(const std::string& count, const char* noun) {
  return fmt::format("{} {}{}", count, noun, count == "1" ? "" : "s");
}

/// The stored map, taken apart again.
struct Findings {
  explicit Findings(const StudyResult& stored)
      : outcome(stored.extras.at("outcome")),
        cells(stored.summary.columns()),
        lines({{"whole line", ColumnType::Text}, {"index", ColumnType::Integer}}) {
    const Table& map = stored.summary;
    for (size_t r = 0; r < map.size(); ++r) {
      const char* kind = std::isnan(map.number(r, "col")) ? "row" : std::isnan(map.number(r, "row")) ? "col" : nullptr;
      if (kind == nullptr) {
        cells.add_row(map.row(r));
      } else {
        lines.add_row({kind, map.number(r, kind)});
      }
    }
    const auto truth = stored.extras.find("truth");
    if (truth == stored.extras.end()) return;
    const Table stuck = truth->second.select({"row", "col", "deviation", "visible"});
    missed = Table(stuck.columns());
    for (size_t r = 0; r < stuck.size(); ++r) {
      if (truth->second.number(r, "found") == 0) missed.add_row(stuck.row(r));
    }
  }

  /// Empty for a column that the release which stored the map did not have.
  std::string said(const char* column) const { return outcome.has_column(column) ? outcome.text(0, column) : ""; }

  std::string headline() const {
    return fmt::format("{}: {}{} by {} in {}{}{}", said("status"),
                       said("status") != "not-sparse" ? counted(std::to_string(cells.size()), "cell") : "no map",
                       lines.size() > 0 ? " and " + counted(std::to_string(lines.size()), "whole line") : "",
                       said("method"), counted(said("reads"), "read"),
                       phases_differ(outcome) ? fmt::format(" ({})", counted(said("phases"), "phase")) : "",
                       said("calibration_reads") == "0" ? "" : " + " + said("calibration_reads") + " for the noise");
  }

  Table outcome;
  Table cells;
  Table lines;
  Table missed;
};

/// -1 for the empty index of a whole line.
Cell cell_at(const Table& table, size_t r) {
  const auto index = [&](const char* column) {
    return std::isnan(table.number(r, column)) ? -1 : static_cast<int>(table.number(r, column));
  };
  return {index("row"), index("col")};
}

}  // namespace

StudyResult localization_tables(const Localization& result) {
  StudyResult tables{.summary = result.map_table(), .notes = result.remarks};
  tables.extras["outcome"] = outcome_of(result);
  const Table faults = fault_table(with_known(result.answer.map, result.known));
  Columns columns = faults.columns();
  columns.push_back({"complete", ColumnType::Boolean, "the map is decided, and of the whole tile"});
  Table& marked = tables.extras["faults"] = Table(columns);
  for (size_t r = 0; r < faults.size(); ++r) {
    std::vector<Entry> row = faults.row(r);
    row.emplace_back(result.decided() && result.whole_tile);
    marked.add_row(row);
  }
  if (result.answer.map.chip.has_field()) tables.extras["field"] = field_table(result.answer.map.chip, result.shape);
  if (Table channels = channel_table(result.answer.map.chip); channels.size() > 0)
    tables.extras["channels"] = std::move(channels);
  if (result.truth) tables.extras["truth"] = result.truth_table();
  return tables;
}

report::Layout lay_out_localization(const StudyResult& stored) {
  const Findings found(stored);
  const bool sparse = found.said("status") != "not-sparse";
  report::Layout layout{{.sentences = {found.headline()}}};
  for (const char* column : {"advice", "findings", "sight"}) {
    if (!found.said(column).empty()) layout.push_back({.sentences = {found.said(column)}});
  }
  for (const Table* table : {&found.cells, &found.lines}) {
    if (table->size() > 0) layout.push_back({.parts = {*table}});
  }
  if (found.cells.size() > 0 && found.cells.has_column("share"))
    layout.push_back(
        {.sentences = {"A deviation is in the units of the weights, and its share is of the largest weight."}});
  if (found.said("f1").empty()) return layout;
  if (found.missed.size() > 0 && sparse)
    layout.push_back({.caption = "Stuck, and not reported", .parts = {found.missed}});
  std::string opening = "Found";
  if (const std::string withheld = found.said("withheld"); !withheld.empty() && withheld != "0") {
    opening = fmt::format(
        "The answer leaves out {} that {} lists and the reads do not bear out. A table scores that longer list, which "
        "has",
        counted(withheld, "cell"), found.said("method"));
  }
  layout.push_back({.sentences = {fmt::format("{} {} of {} visible faults, with {} false alarms: F1 {}.", opening,
                                              found.said("hits"), found.said("visible"), found.said("false_alarms"),
                                              found.outcome.shown(0, "f1"))}});
  return layout;
}

std::string format_localization(const Localization& result, std::string_view format) {
  if (format == "json") return as_json(result);
  if (format == "csv") return format_table(result.map_table(), format);
  return report::format_layout(lay_out_localization(localization_tables(result)), format);
}

std::string draw_localization(const StudyResult& stored, bool with_title) {
  using Kind = MappedFault::Kind;
  const Findings found(stored);
  const Table& map = stored.summary;
  std::vector<MappedFault> marks;
  for (size_t r = 0; r < map.size(); ++r) {
    const bool wrong = map.has_column("correct") && map.number(r, "correct") == 0;
    marks.push_back({cell_at(map, r), wrong ? Kind::FalseAlarm : Kind::Found});
  }
  for (size_t r = 0; r < found.missed.size(); ++r)
    marks.push_back({cell_at(found.missed, r), found.missed.number(r, "visible") != 0 ? Kind::Missed : Kind::Faint});
  return draw_fault_map(with_title ? found.headline() : "",
                        {std::stoi(found.said("rows")), std::stoi(found.said("cols"))}, marks);
}

std::string draw_localization(const Localization& result) { return draw_localization(localization_tables(result)); }

}  // namespace fewread::studies
