#include "chip/drift_model.hpp"

#include <cmath>

#include "chip/device_forecast.hpp"
#include "core/lists.hpp"
#include "core/vector_math.hpp"

namespace fewread::chip {

DriftModel::Forecast DriftModel::forecast(const Blueprint& blueprint, double age, std::optional<Earlier> earlier) {
  if (blueprint.ideal()) return {blueprint.cells()};
  const bool foreseen = earlier && earlier->forecast;
  const DeviceLaw& device = blueprint.law();
  const CellLayout& layout = blueprint.layout();
  const DeviceForecast table(blueprint.chip().devices, age, earlier ? std::optional(earlier->age) : std::nullopt);
  const float slope = blueprint.weight_per_conductance();
  const float low = blueprint.lowest_value();

  std::vector<Matrix> planes;
  Matrix changes(blueprint.shape());
  double variances = 0;
  for (int plane = 0; plane < layout.planes(); ++plane) {
    planes.push_back(blueprint.targets(plane));
    const std::span<float> values = planes.back().values();
    for (size_t c = 0; c < values.size(); ++c) {
      const float above = std::max(values[c] - device.g_min, 0.0F);
      const auto between = [&](double Expectation::* part) { return table(above, part); };
      variances += between(foreseen ? &Expectation::unforeseen : &Expectation::variance);
      if (!foreseen) changes.values()[c] += plane == 0 ? between(&Expectation::change) : -between(&Expectation::change);
      values[c] = low + slope * (above + between(&Expectation::mean));
    }
  }
  const double squares = layout.share_of_variance() * variances + energy(changes.values());
  return {layout.model(planes, blueprint.rails()),
          slope * static_cast<float>(std::sqrt(squares / static_cast<double>(blueprint.shape().cells())))};
}

DriftModel::DriftModel(const std::shared_ptr<const Blueprint>& blueprint, double age, std::optional<Earlier> earlier,
                       bool shared)
    : DriftModel(blueprint, forecast(*blueprint, age, earlier), shared) {}

DriftModel::DriftModel(std::shared_ptr<const Blueprint> blueprint, Forecast expected, bool shared)
    : blueprint_(std::move(blueprint)),
      forecast_(std::move(expected)),
      crossbar_(blueprint_->wired(cell_values(forecast_.cells),
                                  each<Matrix>(forecast_.cells.planes, &Both<Matrix>::forward), shared)) {
  if (crossbar_.arrays()) forecast_.cells.reach = crossbar_.arrays()->reach();
}

Matrix departure_variances(const Blueprint& blueprint, double age, std::optional<double> earlier_age,
                           bool drift_known) {
  Matrix variances(blueprint.shape());
  for (int slice = 0; slice < std::ssize(blueprint.slices()); ++slice) {
    add_scaled(variances.values(), std::pow(blueprint.layout().slice_scale(slice), 2.0F),
               departure_variances(*blueprint.slices()[slice], age, earlier_age, drift_known).values());
  }
  if (blueprint.ideal()) return variances;
  const DeviceLaw& device = blueprint.law();
  const DeviceForecast table(blueprint.chip().devices, age, earlier_age, true);
  const auto share = static_cast<float>(blueprint.layout().share_of_variance());
  for (size_t c = 0; c < variances.values().size(); ++c) {
    float shift = 0;
    for (int plane = 0; plane < blueprint.layout().planes(); ++plane) {
      const float above = std::max(blueprint.targets(plane).values()[c] - device.g_min, 0.0F);
      variances.values()[c] += share * table(above, &Expectation::tails);
      // Without an earlier age the change is 0.
      const float moved = table(above, earlier_age || drift_known ? &Expectation::change : &Expectation::mean);
      shift += plane == 0 ? moved : -moved;
    }
    variances.values()[c] += shift * shift;
  }
  variances *= blueprint.weight_per_conductance() * blueprint.weight_per_conductance();
  return variances;
}

}  // namespace fewread::chip
