#include "health/certificate/remaining_life.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace fewread::health {

RemainingLife model_remaining_life(const Fleet& fleet, const Source& source, const WearRecord* record,
                                   const BoundOptions& options) {
  const std::vector<WearState> history = record != nullptr ? record->readings : std::vector<WearState>{};
  const WearState now = history.empty() ? WearState{} : history.back();
  if (reaches(now.wear, options.threshold)) return {.why_not = "the part has reached its threshold"};

  const bool member = record != nullptr && std::ranges::count(fleet.units, record->unit, &WearRecord::unit) > 0;
  const Fleet others = member ? fleet.without(record->unit) : fleet;
  WearFit fit;
  try {
    fit = fit_wear(others, options.form);
  } catch (const InputError& error) {  // a fleet without wear is sound input, and the measured track still stands
    return {.why_not = error.what()};
  }
  const double tail = (1 - options.coverage) / 2;
  WearProjection projection{.model = fit.model,
                            .trajectory = project_wear(fit.model, options.threshold, history, options.coverage),
                            .earliest = passage_quantile(fit.model, options.threshold, tail, now),
                            .latest = passage_quantile(fit.model, options.threshold, 1 - tail, now),
                            .bound = bound_wear(others, options, now),
                            .fleet = source,
                            .fleet_units = others.units.size(),
                            .time_unit = fleet.time_unit,
                            .notes = fleet.notes};
  projection.notes.insert(projection.notes.end(), fit.notes.begin(), fit.notes.end());
  if (!projection.has_history())
    projection.notes.emplace_back("Without a history, the part is taken to wear from now on as a new unit does.");
  return {.projection = projection};
}

}  // namespace fewread::health
