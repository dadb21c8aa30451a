#include "report/scale.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace fewread::report {
namespace {

constexpr double kMargin = 0.05;
/// Keeps a tick that rounding puts just outside the range.
constexpr double kSlack = 1e-9;
/// Values beyond this are drawn here, so that no difference of two overflows.
constexpr double kLargest = 1e300;

/// "250", "0.001", "2e6", "1e-5".
std::string short_number(double value) {
  const double size = std::abs(value);
  if (size == 0) return "0";
  if (size >= 1e-4 * (1 - kSlack) && size < 1e5) return fmt::format("{:.12g}", value);
  const double exponent = std::floor(std::log10(size) + kSlack);
  return fmt::format("{:.12g}e{}", value / std::pow(10, exponent), exponent);
}

std::vector<double> multiples_within(double step, double low, double high) {
  const double first = std::ceil(low / step - kSlack);
  std::vector<double> values;
  for (int i = 0; first + i <= high / step + kSlack; ++i) values.push_back((first + i) * step);
  return values;
}

std::vector<double> linear_ticks(double low, double high, int most) {
  for (double step = round_step((high - low) / most);; step = round_step(step * 1.5)) {
    std::vector<double> values = multiples_within(step, low, high);
    if (std::ssize(values) <= most) return values;
  }
}

/// The densest that fits of 1-2-5, 1-3, every decade and every few decades. `low` and `high` are in decades.
std::vector<double> logarithmic_ticks(double low, double high, int most) {
  for (const std::vector<double>& mantissas : {std::vector<double>{1, 2, 5}, {1, 3}}) {
    std::vector<double> values;
    for (const double decade : multiples_within(1, low - 1, high)) {
      for (const double mantissa : mantissas) {
        const double position = decade + std::log10(mantissa);
        if (position >= low - kSlack && position <= high + kSlack) values.push_back(mantissa * std::pow(10, decade));
      }
    }
    if (values.size() < 3 && high - low < 1)
      return linear_ticks(std::pow(10, low), std::pow(10, high), std::min(most, 5));
    if (std::ssize(values) <= most) return values;
  }
  for (int stride = 1;; ++stride) {
    std::vector<double> values = multiples_within(stride, low, high);
    for (double& value : values) value = std::pow(10, value);
    if (std::ssize(values) <= most) return values;
  }
}

}  // namespace

double round_step(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double mantissa : {1, 2, 5}) {
    if (mantissa * power >= least * (1 - kSlack)) return mantissa * power;
  }
  return 10 * power;
}

Scale::Scale(const Axis& axis, const std::vector<double>& values) : logarithmic_(axis.logarithmic) {
  std::vector<double> positions;
  for (const double value : values) {
    if (shows(value)) positions.push_back(position(value));
  }
  const bool fixed_low = axis.min && shows(*axis.min);
  const bool fixed_high = axis.max && shows(*axis.max);
  if (positions.empty()) positions = {0, 1};
  low_ = fixed_low ? position(*axis.min) : std::ranges::min(positions);
  high_ = fixed_high ? position(*axis.max) : std::ranges::max(positions);

  const double size = std::max({std::abs(low_), std::abs(high_), logarithmic_ ? 1.0 : 0.0});
  if (high_ - low_ > std::max(size * kSlack, 1 / kLargest)) {
    const double margin = kMargin * (high_ - low_);
    if (!fixed_low) low_ -= margin;
    if (!fixed_high) high_ += margin;
    return;
  }
  // One value, or all of them beyond a fixed end: open a range there.
  const double centre = fixed_high && !fixed_low ? high_ : low_;
  const double reach = logarithmic_ || std::abs(centre) < 1 / kLargest ? 0.5 : std::abs(centre) / 2;
  low_ = fixed_low ? centre : centre - reach;
  high_ = fixed_high && !fixed_low ? centre : centre + reach;
}

bool Scale::shows(double value) const { return std::isfinite(value) && (!logarithmic_ || value > 0); }

double Scale::position(double value) const {
  return logarithmic_ ? std::log10(std::clamp(value, 1 / kLargest, kLargest)) : std::clamp(value, -kLargest, kLargest);
}

double Scale::share(double value) const { return (position(value) - low_) / (high_ - low_); }

std::vector<Tick> Scale::ticks(int most) const {
  const double limit = std::log10(kLargest);
  std::vector<Tick> ticks;
  for (const double value : logarithmic_ ? logarithmic_ticks(std::max(low_, -limit), std::min(high_, limit), most)
                                         : linear_ticks(low_, high_, most)) {
    ticks.push_back({value, short_number(value)});
  }
  return ticks;
}

}  // namespace fewread::report
