#include "health/wear/fit.hpp"

#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "health/wear/likelihood.hpp"
#include "health/wear/maximise.hpp"

namespace fewread::health {
namespace {

// Records without scatter or spread have their greatest likelihood at infinity, so the search stops at these.
constexpr double kSteadiestShape = 1e8;  ///< over a mean record: its wear varies by 0.01%
constexpr double kSteadiestOdds = 1e4;   ///< b step: a count's variance is Poisson's and 0.01% more
constexpr double kMostAlike = 1e6;       ///< the units' rates vary by 0.1%
constexpr double kMostCurved = 10;

/// Searches over the logarithms of: the wear over a mean record, relative to the fleet's; the steadiness; with a random
/// rate, the likeness of the units; and q. These hardly interact, and no unit of time or wear changes them.
class WearSearch {
 public:
  WearSearch(const WearIncrements& increments, WearForm form, double step)
      : form_(form),
        step_(step),
        time_(increments.total().age / static_cast<double>(increments.units())),
        wear_(increments.total().wear / static_cast<double>(increments.units())) {}

  std::vector<SearchRange> box() const {
    std::vector<SearchRange> ranges{{0, -25, 25}, {0, -25, std::log(step_ > 0 ? kSteadiestOdds : kSteadiestShape)}};
    if (form_.process == WearProcess::GammaRandom) ranges.push_back({1, -7, std::log(kMostAlike)});
    if (form_.curved) ranges.push_back({0, -std::log(kMostCurved), std::log(kMostCurved)});
    return ranges;
  }

  WearModel model(const std::vector<double>& at) const {
    WearModel model{.process = form_.process, .curved = form_.curved, .step = step_};
    if (form_.curved) model.q = std::exp(at.back());
    const double wear = wear_ * std::exp(at[0]);
    const double rate = wear / std::pow(time_, model.q);
    const double b = std::exp(at[1]) / (step_ > 0 ? step_ : wear);
    if (form_.process == WearProcess::InverseGaussian) {
      model.theta = rate;
      model.eta = b;
      return model;
    }
    model.a = rate * b;
    if (form_.process == WearProcess::Gamma) {
      model.b = b;
      return model;
    }
    model.r = std::exp(at[2]) * (1 + b * step_);
    model.s = model.r / b;
    return model;
  }

  std::vector<std::string> notes(const std::vector<double>& at, size_t units) const {
    std::vector<std::string> said;
    if (step_ == 0 && at[1] > std::log(kSteadiestShape / 10))
      said.emplace_back("A unit's increments show no scatter, so its band has almost no width.");
    if (units == 1) {
      said.emplace_back(
          "One unit cannot show how units differ, so the quantiles hold for units that wear at its rate.");
    } else if (form_.process == WearProcess::GammaRandom && at[2] > std::log(kMostAlike / 100)) {
      said.emplace_back("The units' rates do not differ beyond chance, so this fit is that of the gamma model.");
    }
    if (form_.curved && std::abs(at.back()) > 0.99 * std::log(kMostCurved))
      said.push_back(fmt::format("q is at the end of its range, {} to {}: the wear is no power of time.",
                                 1 / kMostCurved, kMostCurved));
    return said;
  }

 private:
  WearForm form_;
  double step_;
  double time_;
  double wear_;
};

WearFit fit_units(const Fleet& fleet, const std::vector<size_t>& units, WearForm form) {
  const WearIncrements increments(fleet, units, form.curved);
  if (increments.count() == 0) {
    refuse("{}: no unit has two readings, as {} shows, so there is no rate to fit. Add later readings.", fleet.name,
           units.empty() ? "the empty fleet" : "unit " + excerpt(fleet.units[units[0]].unit));
  }
  if (increments.total().wear == 0) {
    refuse(
        "{}: no unit wears, so there is no rate to fit. The records show only that wear comes less often than once in "
        "{:.4g} {} of a unit (95% confidence). Add records in which it moves.",
        fleet.name, increments.total().age / -std::log(0.05), fleet.time_unit.empty() ? "time units" : fleet.time_unit);
  }
  if (const size_t needed = form.curved ? 3 : 2; increments.count() < needed) {
    refuse("{}: a rate and its scatter need {} increments or more, and there are {}. Add readings.", fleet.name, needed,
           increments.count());
  }
  if (form.curved && increments.distinct_spans() == 1)
    refuse("{}: every unit is read at the same two ages, which cannot show a curve. Use linear time.", fleet.name);

  const WearSearch search(increments, form, fleet.step);
  const Maximum best = maximise_in_box(
      [&](const std::vector<double>& at) { return increments.log_likelihood(search.model(at)); }, search.box());
  if (!std::isfinite(best.value))
    refuse("{}: the times or the wear span too many orders of magnitude to fit. Check their units.", fleet.name);
  return {.model = search.model(best.at),
          .log_likelihood = best.value,
          .increments = increments.count(),
          .zero_increments = increments.zeros(),
          .notes = search.notes(best.at, increments.units())};
}

}  // namespace

WearFit fit_wear(const Fleet& fleet, WearForm form) {
  std::vector<size_t> all(fleet.units.size());
  std::iota(all.begin(), all.end(), 0);
  return fit_units(fleet, all, form);
}

void settle_curve(const Settings& settings, Fleet& fleet, WearForm& form) {
  constexpr double kLeastLead = 10;  // in AIC: chi-squared with one degree of freedom passes 12 once in 2,000
  form.curved = settings.flag("curved");
  if (settings.given("curved")) return;
  double lead = 0;
  try {
    lead = fit_wear(fleet, {form.process, false}).aic() - fit_wear(fleet, {form.process, true}).aic();
  } catch (const InputError&) {
    return;  // the readings cannot show a curve
  }
  form.curved = lead > kLeastLead;
  if (form.curved)
    fleet.notes.push_back(
        fmt::format("The wear is fitted as a power of time, whose AIC is {:.0f} below a straight fit's.", lead));
}

std::optional<WearModel> fit_wear_of(const Fleet& fleet, const std::vector<size_t>& units, WearForm form) {
  try {
    return fit_units(fleet, units, form).model;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace fewread::health
