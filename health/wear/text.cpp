#include <cmath>
#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "health/wear/tables.hpp"
#include "io/table_text.hpp"
#include "report/layout.hpp"

namespace fewread::health {
namespace {

using WearJson = nlohmann::ordered_json;

WearJson wear_rows(const Table& table) { return WearJson::parse(format_table(table, "json")); }

WearJson text_or_null(const std::string& text) { return text.empty() ? WearJson() : WearJson(text); }

WearJson forecast_json(const WearAnalysis& analysis, size_t index, const Table& bounds) {
  const WearForecast& forecast = analysis.forecasts[index];
  WearJson json{{"quantiles", WearJson::object()}, {"lower_bound", wear_rows(bounds)[index]}};
  for (size_t i = 0; i < forecast.quantiles.size(); ++i)
    json["quantiles"][fmt::format("{}", analysis.request.probabilities[i])] = forecast.quantiles[i];
  json["lower_bound"].erase("unit");
  json["lower_bound"]["shortfall"] = text_or_null(forecast.bound.shortfall);
  return json;
}

std::string wear_json(const WearAnalysis& analysis, const std::map<std::string, Table>& tables) {
  const WearFit& fit = analysis.fit;
  WearJson json{{"model", fit.model.name()},
                {"curved", fit.model.curved},
                {"likelihood", fit.model.likelihood()},
                {"step", fit.model.step > 0 ? WearJson(fit.model.step) : WearJson()},
                {"time_unit", text_or_null(analysis.time_unit)},
                {"threshold", analysis.request.options.threshold},
                {"seed", analysis.request.options.seed},
                {"units", analysis.units},
                {"increments", fit.increments},
                {"zero_increments", fit.zero_increments}};
  for (const auto& [name, value] : fit.model.parameters()) json["parameters"][name] = value;
  json["log_likelihood"] = fit.log_likelihood;
  json["aic"] = fit.aic();
  json.update(forecast_json(analysis, 0, tables.at("lower-bound")));
  if (analysis.forecasts.size() > 1) {
    const WearForecast& forecast = analysis.forecasts[1];
    json["unit"] = {{"name", forecast.unit},
                    {"readings", forecast.history.size()},
                    {"age", forecast.state().age},
                    {"wear", forecast.state().wear}};
    json["unit"].update(forecast_json(analysis, 1, tables.at("lower-bound")));
  }
  for (const char* name : {"validation", "transfer"}) {
    if (tables.contains(name)) json[name] = wear_rows(tables.at(name));
  }
  for (size_t i = 0; i < analysis.transfers.size(); ++i)
    json["transfer"][i]["shortfall"] = text_or_null(analysis.transfers[i].second.shortfall);
  json["notes"] = analysis.notes;
  return json.dump(2, ' ', false, WearJson::error_handler_t::replace) + "\n";
}

/// Four digits, and whole numbers in full.
std::string wear_time(double time) {
  return time >= 1e4 && time < 1e12 ? fmt::format("{:.0f}", time) : fmt::format("{:.4g}", time);
}

report::Passage forecast_passage(const WearAnalysis& analysis, const WearForecast& forecast) {
  const std::string unit = analysis.time_unit.empty() ? "the file's unit of time" : analysis.time_unit;
  const double threshold = analysis.request.options.threshold;
  Table table({{"chance_by_then", ColumnType::Text}, {"time", ColumnType::Text}});
  for (size_t i = 0; i < forecast.quantiles.size(); ++i) {
    table.add_row({fmt::format("{:.6g}%", 100 * analysis.request.probabilities[i]),
                   std::isfinite(forecast.quantiles[i]) ? wear_time(forecast.quantiles[i]) : "-"});
  }
  report::Passage passage{
      .caption = fmt::format("Modeled time for a new unit to wear by {:.6g}, in {}", threshold, unit),
      .parts = {table}};
  if (!forecast.unit.empty()) {
    passage.caption =
        fmt::format("Modeled further time for unit {}, at {:.6g} of {:.6g} at age {}, in {}", excerpt(forecast.unit),
                    forecast.state().wear, threshold, wear_time(forecast.state().age), unit);
  }
  const WearBound& bound = forecast.bound;
  passage.sentences = {!bound.time
                           ? "There is no conformal lower bound. " + bound.shortfall
                           : fmt::format("Conformal lower bound: at least {:.6g}% of such units last {} or longer "
                                         "({} calibration units, {} crossed by {}).",
                                         100 * bound.coverage, wear_time(*bound.time), bound.calibration_units,
                                         bound.crossings, wear_time(bound.horizon))};
  return passage;
}

report::Layout wear_layout(const WearAnalysis& analysis, const std::map<std::string, Table>& tables) {
  report::Layout layout{{.caption = fmt::format("Fit to {} increments of {} unit{}", analysis.fit.increments,
                                                analysis.units, analysis.units == 1 ? "" : "s"),
                         .parts = {tables.at("fit")}}};
  for (const WearForecast& forecast : analysis.forecasts) {
    if (!reaches(forecast.state().wear, analysis.request.options.threshold))
      layout.push_back(forecast_passage(analysis, forecast));
  }
  if (tables.contains("validation")) {
    layout.push_back({.caption = fmt::format("On held-out units, over {} splits", analysis.request.splits),
                      .parts = {tables.at("validation")}});
  }
  if (tables.contains("transfer")) {
    report::Passage& passage = layout.emplace_back(
        report::Passage{.caption = "Transfer to " + analysis.request.other_fleet->name,
                        .parts = {tables.at("transfer")},
                        .sentences = {"For a unit of that fleet, multiply a bound by 1 - transfer_error."}});
    for (const auto& [age, transfer] : analysis.transfers) {
      if (!transfer.error) passage.sentences.push_back(transfer.shortfall);
    }
  }
  layout.push_back({.sentences = analysis.notes, .listed = true});
  return layout;
}

}  // namespace

std::string format_wear(const WearAnalysis& analysis, std::string_view format) {
  const std::map<std::string, Table> tables = wear_tables(analysis);
  if (format == "csv") return format_table(tables.at("quantiles"), format);
  return format == "json" ? wear_json(analysis, tables) : report::format_layout(wear_layout(analysis, tables), format);
}

}  // namespace fewread::health
