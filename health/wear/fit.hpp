#pragma once

#include <optional>

#include "core/options.hpp"
#include "health/wear/model.hpp"

namespace fewread::health {

struct WearForm {
  WearProcess process = WearProcess::GammaRandom;
  bool curved = false;
};

struct WearFit {
  WearModel model;
  double log_likelihood = 0;
  size_t increments = 0;
  size_t zero_increments = 0;
  std::vector<std::string> notes;  ///< sentences on what the records could not show

  double aic() const { return 2 * static_cast<double>(model.parameters().size()) - 2 * log_likelihood; }
};

/// Maximum likelihood. Refuses a fleet that cannot fix a model, such as one without any wear.
WearFit fit_wear(const Fleet& fleet, WearForm form);

/// Takes --curved where it is given. Otherwise the form is curved where that explains the fleet so much better that
/// chance does not account for it, and the fleet gets a note.
void settle_curve(const Settings& settings, Fleet& fleet, WearForm& form);

/// The model of some of the fleet's units, or nothing where fit_wear would refuse them.
std::optional<WearModel> fit_wear_of(const Fleet& fleet, const std::vector<size_t>& units, WearForm form);

}  // namespace fewread::health
