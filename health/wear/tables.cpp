#include "health/wear/tables.hpp"

#include <cmath>

namespace fewread::health {
namespace {

Table wear_fit_table(const WearAnalysis& analysis) {
  const WearFit& fit = analysis.fit;
  Columns columns{{"model", ColumnType::Text}, {"likelihood", ColumnType::Text}};
  std::vector<Entry> row{fit.model.name(), fit.model.likelihood()};
  for (const auto& [name, value] : fit.model.parameters()) {
    columns.push_back({name});
    row.emplace_back(value);
  }
  columns.insert(columns.end(), {{.name = "log_likelihood", .decimals = 2}, {.name = "aic", .decimals = 2}});
  row.insert(row.end(), {fit.log_likelihood, fit.aic()});
  Table table(columns);
  table.add_row(row);
  return table;
}

Table wear_quantile_table(const WearAnalysis& analysis) {
  Table table({{"unit", ColumnType::Text, "empty for a new unit"},
               {"age", ColumnType::Real, "of its last reading"},
               {"wear", ColumnType::Real, "at that reading"},
               {"basis", ColumnType::Text, "model or conformal"},
               {"probability", ColumnType::Real, "of reaching the threshold sooner; for conformal, at most this"},
               {"time", ColumnType::Real, "after that reading"}});
  for (const WearForecast& forecast : analysis.forecasts) {
    const auto [age, wear] = forecast.state();
    for (size_t i = 0; i < forecast.quantiles.size(); ++i)
      table.add_row({forecast.unit, age, wear, "model", analysis.request.probabilities[i], forecast.quantiles[i]});
    const double risk = std::round((1 - forecast.bound.coverage) * 1e12) / 1e12;
    table.add_row({forecast.unit, age, wear, "conformal", risk, forecast.bound.time.value_or(NAN)});
  }
  return table;
}

Table wear_bound_table(const WearAnalysis& analysis) {
  Table table({{"unit", ColumnType::Text, "empty for a new unit"},
               {"coverage"},
               {"time", ColumnType::Real, "that this share of such units lasts"},
               {"horizon", ColumnType::Real, "the longest that the bound can be"},
               {"fitting_units", ColumnType::Integer},
               {"calibration_units", ColumnType::Integer, "watched to the horizon"},
               {"units_needed", ColumnType::Integer, "of those"},
               {"crossings", ColumnType::Integer, "among those, within the horizon"},
               {"weighted", ColumnType::Boolean, "for censoring that depends on the wear"}});
  for (const WearForecast& forecast : analysis.forecasts) {
    const WearBound& bound = forecast.bound;
    table.add_row({forecast.unit, bound.coverage, bound.time.value_or(NAN), bound.horizon, bound.fitting_units,
                   bound.calibration_units, bound.units_needed, bound.crossings, bound.weighted});
  }
  return table;
}

Table wear_validation_table(const WearAnalysis& analysis) {
  Table table({{"age", ColumnType::Real, "at which the bound is given"},
               {"units", ColumnType::Integer, "below the threshold then, and read again"},
               {"nominal", ColumnType::Real, "coverage", 3},
               {"empirical", ColumnType::Real, "coverage of held-out units", 3},
               {"spread", ColumnType::Real, "its standard deviation between splits", 3},
               {"mean_bound"},
               {"concordance", ColumnType::Real, "of the model", 3},
               {"integrated_brier_score", ColumnType::Real, "of the model, up to the horizon", 4},
               {"horizon"}});
  for (const WearValidation& validation : analysis.validations) {
    for (const CoverageCheck& check : validation.coverage) {
      table.add_row({validation.age, validation.units, check.nominal, check.empirical, check.spread, check.mean_bound,
                     validation.concordance, validation.integrated_brier_score, validation.horizon});
    }
  }
  return table;
}

Table wear_transfer_table(const WearAnalysis& analysis) {
  Table table({{"age", ColumnType::Real, "at which the bound is given"},
               {"units", ColumnType::Integer, "of the other fleet"},
               {"transfer_error", ColumnType::Real, "the share by which a bound must be shortened", 3},
               {"coverage_before", ColumnType::Real, "on the other fleet", 3},
               {"coverage_after", ColumnType::Real, "on a half of it that the error was not measured on", 3},
               {"spread", ColumnType::Real, "of that between splits", 3},
               {"mean_bound_before"},
               {"mean_bound_after"},
               {"watched_briefly", ColumnType::Boolean, "its records end before the bounds, so there is no figure"}});
  for (const auto& [age, transfer] : analysis.transfers) {
    table.add_row({age, transfer.units, transfer.error.value_or(NAN), transfer.before.empirical,
                   transfer.after.empirical, transfer.after.spread, transfer.before.mean_bound,
                   transfer.after.mean_bound, transfer.watched_briefly});
  }
  return table;
}

}  // namespace

std::map<std::string, Table> wear_tables(const WearAnalysis& analysis) {
  std::map<std::string, Table> tables{{"fit", wear_fit_table(analysis)},
                                      {"quantiles", wear_quantile_table(analysis)},
                                      {"lower-bound", wear_bound_table(analysis)}};
  if (!analysis.validations.empty()) tables["validation"] = wear_validation_table(analysis);
  if (!analysis.transfers.empty()) tables["transfer"] = wear_transfer_table(analysis);
  return tables;
}

Table trajectory_table(const WearTrajectory& trajectory) {
  Table table({{"age"}, {"measured"}, {"modeled_low"}, {"modeled_median"}, {"modeled_high"}});
  for (const WearState reading : trajectory.history) table.add_row({reading.age, reading.wear, NAN, NAN, NAN});
  for (size_t i = 0; i < trajectory.age.size(); ++i)
    table.add_row({trajectory.age[i], NAN, trajectory.low[i], trajectory.median[i], trajectory.high[i]});
  return table;
}

}  // namespace fewread::health
