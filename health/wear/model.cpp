#include "health/wear/model.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/error.hpp"
#include "health/wear/laws.hpp"

namespace fewread::health {

const std::vector<std::string>& wear_process_names() {
  static const std::vector<std::string> names{"gamma", "inverse-gaussian", "gamma-random"};
  return names;
}

WearProcess wear_process_named(std::string_view name) {
  const auto& names = wear_process_names();
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) refuse("{} is not a wear model. {}", excerpt(name), suggest(name, names));
  return static_cast<WearProcess>(found - names.begin());
}

std::string WearModel::likelihood() const {
  constexpr std::array kCountLaws{"negative-binomial", "poisson-inverse-gaussian", "beta-negative-binomial"};
  return step > 0 ? kCountLaws.at(static_cast<size_t>(process)) : "density";
}

std::vector<std::pair<std::string, double>> WearModel::parameters() const {
  std::vector<std::pair<std::string, double>> named;
  if (process == WearProcess::Gamma) named = {{"a", a}, {"b", b}};
  if (process == WearProcess::InverseGaussian) named = {{"theta", theta}, {"eta", eta}};
  if (process == WearProcess::GammaRandom) named = {{"a", a}, {"r", r}, {"s", s}};
  if (curved) named.emplace_back("q", q);
  return named;
}

double WearModel::chance_of_gaining(double more, double time, WearState state) const {
  if (more <= 0) return 1;
  const double past = std::pow(state.age, q);
  const double clock = state.age > 0 ? past * std::expm1(q * std::log1p(time / state.age)) : std::pow(time, q);
  if (clock < 1e-200) return 0;
  const double count = step > 0 ? std::ceil(more / step * (1 - 1e-9)) : 0;
  if (process == WearProcess::InverseGaussian) {
    return step > 0 ? poisson_inverse_gaussian_tail(theta * clock / step, 1 / (eta * step), count)
                    : inverse_gaussian_tail(theta * clock, 1 / eta, more);
  }
  if (process == WearProcess::Gamma) {
    return step > 0 ? gamma_ratio_tail(a * clock, count, b * step) : gamma_tail(a * clock, b * more);
  }
  return step > 0 ? beta_negative_binomial_tail(a * clock, r + a * past, (s + state.wear) / step, count)
                  : gamma_ratio_tail(a * clock, r + a * past, more / (s + state.wear));
}

double WearModel::typical_rate(WearState state) const {
  if (process == WearProcess::InverseGaussian) return theta;
  return process == WearProcess::Gamma ? a / b : a * (s + state.wear) / (r + a * std::pow(state.age, q));
}

}  // namespace fewread::health
