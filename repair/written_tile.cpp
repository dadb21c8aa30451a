#include "repair/written_tile.hpp"

#include <cmath>

namespace fewread::repair {
namespace {

/// Ages share a forecast if they agree to this many bits. Drift goes with ln(age), so that errs by under 0.1%.
constexpr int kAgeBits = 6;
/// Of the tile's device values, to which a straight line is fitted.
constexpr size_t kUsualValues = 509;

}  // namespace

WrittenTile::WrittenTile(std::shared_ptr<const chip::Blueprint> believed)
    : believed_(std::move(believed)),
      shape_(believed_->shape()),
      code_(believed_->layout(), believed_->top()),
      written_at_(shape_.cells()),
      is_stuck_(shape_.cells()) {
  for (const auto& slice : believed_->slices().empty() ? std::vector{believed_} : believed_->slices())
    std::ranges::move(slice->layout().targets(slice->weights().unpacked()), std::back_inserter(values_));
  for (const Matrix& plane : std::span(values_).first(believed_->layout().planes())) {
    for (size_t c = 0; c < plane.values().size(); c += 1 + plane.values().size() / kUsualValues)
      usual_values_.push_back(plane.values()[c]);
  }
  usual_values_.push_back(code_.range().high);
}

void WrittenTile::set_stuck(Cell cell, const StuckMode& mode) {
  is_stuck_[shape_.place(cell)] = mode.scale != 0;
  stuck_[cell] = mode;
  if (mode.scale == 0) stuck_.erase(cell);
}

void WrittenTile::write(Writer& writer, std::span<const Cell> cells, const Matrix& values) {
  writer.write(cells, values);
  for (size_t n = 0; n < cells.size(); ++n) {
    for (int plane = 0; plane < code_.planes(); ++plane) values_[plane][cells[n]] = values.row(plane)[n];
    written_at_[shape_.place(cells[n])] = now_;
  }
}

const chip::DeviceForecast& WrittenTile::law_at(double age) const {
  int exponent = 0;
  const double digits = std::round(std::ldexp(std::frexp(age, &exponent), kAgeBits));
  const chip::Devices& devices = believed_->chip().devices;
  const double rounded = std::min(std::ldexp(digits, exponent - kAgeBits), devices.law->oldest);
  return laws_.try_emplace(rounded, devices, rounded).first->second;
}

float WrittenTile::mean(const chip::DeviceForecast& law, float value) const {
  const float slope = array().weight_per_conductance();
  return value + slope * law((value - code_.range().low) / slope, &chip::Expectation::mean);
}

float WrittenTile::variance(const chip::DeviceForecast& law, float value) const {
  const float slope = array().weight_per_conductance();
  return slope * slope * law((value - code_.range().low) / slope, &chip::Expectation::variance);
}

/// The line goes through the lowest value, where a pair's idle devices lie, so that it holds for their differences.
Affine WrittenTile::drift(double age) const {
  if (array().ideal()) return {};
  const chip::DeviceForecast& law = law_at(age);
  const auto [known, fresh] = drifts_.try_emplace(&law);
  if (!fresh) return known->second;
  const float low = code_.range().low;
  double products = 0;
  double squares = 0;
  for (const float value : usual_values_) {
    products += (mean(law, value) - mean(law, low)) * (value - low);
    squares += (value - low) * (value - low);
  }
  const auto gain = static_cast<float>(std::max(products / squares, 1e-3));
  return known->second = {gain, mean(law, low) - gain * low};
}

float WrittenTile::relative_variance(double age) const {
  if (array().ideal()) return 0;
  const auto [low, high] = code_.range();
  return variance(law_at(age), (low + high) / 2) / std::pow(drift(age).gain * (high - low) / 2, 2.0F);
}

PlaneValues WrittenTile::expected(Cell cell, double later) const {
  PlaneValues values{};
  for (int plane = 0; plane < code_.planes(); ++plane)
    values[plane] = array().ideal() ? values_[plane][cell] : mean(law_at(age(cell) + later), values_[plane][cell]);
  return values;
}

chip::DriftModel::Forecast WrittenTile::forecast(int slice) const {
  const chip::CellLayout& layout = array().layout();
  const int first = slice * layout.planes();
  std::vector<Matrix> planes(values_.begin() + first, values_.begin() + first + layout.planes());
  double variances = 0;
  for (Matrix& plane : std::span(planes).first(array().ideal() ? 0 : planes.size())) {
    const float slope = array().weight_per_conductance();
    const chip::DeviceForecast* law = nullptr;
    for (size_t place = 0; float& value : plane.values()) {
      if (place == 0 || written_at_[place] != written_at_[place - 1]) law = &law_at(now_ - written_at_[place]);
      const float above = (value - code_.range().low) / slope;
      variances += slope * slope * (*law)(above, &chip::Expectation::variance);
      value += slope * (*law)(above, &chip::Expectation::mean);
      ++place;
    }
  }
  for (const auto& [cell, mode] : stuck_) {
    if (mode.plane / layout.planes() != slice) continue;
    float& value = planes[mode.plane - first][cell];
    value += mode.scale / code_.count(mode.plane) * (mode.rail - value);
  }
  return {layout.model(planes, array().rails()),
          static_cast<float>(std::sqrt(layout.share_of_variance() * variances / static_cast<double>(shape_.cells())))};
}

}  // namespace fewread::repair
