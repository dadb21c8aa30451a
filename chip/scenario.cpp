#include "chip/scenario.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/quantities.hpp"
#include "core/vector_math.hpp"

namespace fewread::chip {
namespace {

using Kind = Scenario::Kind;

constexpr std::array kNames{"iid", "gradient", "cosine", "hotspot", "temperature"};

bool has_strength(Kind kind) { return kind != Kind::Iid && kind != Kind::Temperature; }

/// `law` at the middle of each of `count` lines, on a scale from 0 to 1.
std::vector<float> along(int count, const auto& law) {
  std::vector<float> values(count);
  for (int i = 0; i < count; ++i) values[i] = static_cast<float>(law((i + 0.5) / count));
  return values;
}

void add_outer(Matrix& field, const std::vector<float>& down, const std::vector<float>& across) {
  for (int i = 0; i < field.rows(); ++i) add_scaled(field.row(i), down[i], across);
}

std::vector<float> wave(int count, Draws& draws) {
  const auto half_periods = static_cast<double>(1 + draws.below(3));
  const double phase = 2 * draws.uniform();
  return along(count, [&](double x) { return std::cos(std::numbers::pi * (half_periods * x + phase)); });
}

std::vector<float> bump(int count, double width, Draws& draws) {
  const double centre = draws.uniform();
  return along(count, [&](double x) { return std::exp(-0.5 * std::pow((x - centre) * count / width, 2)); });
}

Matrix pattern(Kind kind, Shape shape, Draws draws) {
  Matrix field(shape);
  if (kind == Kind::Gradient) {
    add_outer(field, along(shape.rows, [](double x) { return x; }), std::vector<float>(shape.cols, 1));
  } else if (kind == Kind::Hotspot) {
    const double width = 0.2 * std::max(shape.rows, shape.cols);
    const std::vector<float> down = bump(shape.rows, width, draws);
    add_outer(field, down, bump(shape.cols, width, draws));
  } else {
    for (int term = 0; term < 2; ++term) {
      const std::vector<float> down = wave(shape.rows, draws);
      add_outer(field, down, wave(shape.cols, draws));
    }
  }
  return field;
}

}  // namespace

std::optional<Scenario> Scenario::parse(std::string_view text) {
  const size_t colon = text.find(':');
  const auto index = std::ranges::find(kNames, text.substr(0, colon)) - kNames.begin();
  if (index == std::ssize(kNames)) return std::nullopt;
  const auto kind = static_cast<Kind>(index);
  if (has_strength(kind) != (colon != std::string_view::npos)) return std::nullopt;
  if (!has_strength(kind)) return Scenario{kind};
  const std::optional<double> rho = parse_number(text.substr(colon + 1));
  if (rho && *rho > 0 && *rho <= kMostRho) return Scenario{kind, *rho};
  return std::nullopt;
}

std::string Scenario::name() const {
  const char* word = kNames.at(static_cast<size_t>(kind));
  return has_strength(kind) ? fmt::format("{}:{}", word, rho) : word;
}

Matrix Scenario::field(Shape shape, Stream stream) const {
  if (kind == Kind::Iid) return {};
  Matrix field = pattern(kind, shape, Draws(stream));
  const std::span<float> values = field.values();
  const auto cells = static_cast<double>(values.size());
  const bool thermal = kind == Kind::Temperature;
  const auto origin =
      thermal ? std::ranges::min(values) : static_cast<float>(std::reduce(values.begin(), values.end(), 0.0) / cells);
  for (float& value : values) value -= origin;
  const double unit = thermal ? field.max_abs() : std::sqrt(energy(values) / cells) / rho;
  if (unit > 0) field *= static_cast<float>(1 / unit);
  return field;
}

}  // namespace fewread::chip
