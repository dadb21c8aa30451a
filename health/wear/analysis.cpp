#include "health/wear/analysis.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "health/wear/conformal.hpp"

namespace fewread::health {
namespace {

WearForecast forecast_of(const WearAnalysis& analysis, const Fleet& others, const WearRecord& record) {
  const BoundOptions& options = analysis.request.options;
  WearForecast forecast{.unit = record.unit, .history = record.readings};
  for (const double probability : analysis.request.probabilities)
    forecast.quantiles.push_back(
        passage_quantile(analysis.fit.model, options.threshold, probability, forecast.state()));
  forecast.bound = bound_wear(others, options, forecast.state());
  return forecast;
}

void note_forecast(const WearForecast& forecast, double threshold, std::vector<std::string>& notes) {
  const std::string who = forecast.unit.empty() ? "a new unit" : "unit " + excerpt(forecast.unit);
  const WearBound& bound = forecast.bound;
  if (reaches(forecast.state().wear, threshold)) {
    notes.push_back(fmt::format("Unit {} has reached the threshold, so no time remains.", excerpt(forecast.unit)));
    return;
  }
  if (forecast.history.size() == 1) notes.push_back(fmt::format("With one reading, {} is taken for a new one.", who));
  if (!std::ranges::all_of(forecast.quantiles, [](double time) { return std::isfinite(time); }))
    notes.push_back(fmt::format("A quantile of {} that has no value is over a million times its typical life.", who));
  if (bound.horizon == 0 && forecast.state().age > 0) {
    notes.push_back(
        fmt::format("No other running unit was read past the age of {}, so its quantiles rest on the model alone. "
                    "--until gives the bound from an earlier age.",
                    who));
  }
  if (!bound.time) return;
  if (lasts_until(*bound.time, bound.horizon)) {
    notes.push_back(fmt::format(
        "The bound for {} is at its horizon. Only calibration units that were watched longer can raise it.", who));
  } else if (*bound.time == 0) {
    notes.push_back(fmt::format("The bound for {} is 0: like units may cross before their next reading.", who));
  }
  if (bound.weighted)
    notes.emplace_back(
        "How long a unit is watched depends on its wear. The bound is weighted for that, so its coverage is "
        "approximate.");
}

/// A threshold far from the readings is often one in another unit, such as 10% for a column of percentages.
void note_distant_threshold(const Fleet& fleet, double threshold, std::vector<std::string>& notes) {
  constexpr double kFarTimes = 20;
  double most = 0;
  bool all_at_once = true;
  for (const WearRecord& record : fleet.units) {
    most = std::max(most, record.readings.back().wear);
    all_at_once = all_at_once && (record.readings.size() == 1 || reaches(record.readings[1].wear, threshold));
  }
  if (!all_at_once && threshold <= kFarTimes * most) return;
  notes.push_back(
      fmt::format("{}, so the times rest on the model alone. Check that {:.6g} is in the file's unit of wear.",
                  all_at_once ? "Every unit is past the threshold at its second reading"
                              : fmt::format("No unit has worn by more than {:.6g}", most),
                  threshold));
}

}  // namespace

WearAnalysis analyse_wear(const Fleet& fleet, const WearRequest& request) {
  const BoundOptions& options = request.options;
  const WearRecord* record = request.unit ? &fleet.unit(*request.unit) : nullptr;
  WearAnalysis analysis{.request = request,
                        .time_unit = fleet.time_unit,
                        .units = fleet.units.size(),
                        .fit = fit_wear(fleet, options.form),
                        .notes = fleet.notes};
  std::ranges::copy(analysis.fit.notes, std::back_inserter(analysis.notes));
  note_distant_threshold(fleet, options.threshold, analysis.notes);
  if (const WearRecord& least = *std::ranges::min_element(fleet.units, {}, &WearRecord::first_wear);
      least.first_wear > 0) {
    analysis.notes.push_back(
        fmt::format("The threshold counts from each unit's first reading, so for unit {} it is a reading of {:.6g}.",
                    excerpt(least.unit), least.first_wear + options.threshold));
  }
  analysis.forecasts.push_back(forecast_of(analysis, fleet, {}));
  if (record != nullptr) {
    analysis.forecasts.push_back(forecast_of(analysis, fleet.without(record->unit),
                                             request.history ? record->until(*request.history) : *record));
  }
  if (record != nullptr && analysis.forecasts.back().history.size() < record->readings.size()) {
    analysis.notes.push_back(
        fmt::format("The model is fitted to the later readings of unit {} too, so its quantiles are no blind test. Its "
                    "bound does not use them.",
                    excerpt(record->unit)));
  }
  for (const WearForecast& forecast : analysis.forecasts) note_forecast(forecast, options.threshold, analysis.notes);

  // The other fleet may wear much faster, and then its units must still be running at the age of the histories.
  const auto ages_for = [&](const Fleet& checked) {
    const double age = record != nullptr
                           ? analysis.forecasts.back().state().age
                           : request.history.value_or(std::min(usual_history(fleet, options.threshold),
                                                               usual_history(checked, options.threshold)));
    const bool read_by_then =
        std::ranges::any_of(checked.units, [&](const WearRecord& unit) { return unit.at(age).age > 0; });
    return read_by_then ? std::vector{0.0, age} : std::vector{0.0};
  };
  if (request.validate) {
    for (const double age : ages_for(fleet))
      analysis.validations.push_back(validate_wear(fleet, options, age, request.splits));
  }
  if (request.other_fleet) {
    const Fleet others = record != nullptr ? fleet.without(record->unit) : fleet;
    for (const double age : ages_for(*request.other_fleet)) {
      analysis.transfers.emplace_back(
          age, transfer_wear(age > 0 ? others : fleet, *request.other_fleet, options, age, request.splits));
    }
  }
  return analysis;
}

}  // namespace fewread::health
