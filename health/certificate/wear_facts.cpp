#include "health/certificate/wear_facts.hpp"

#include <algorithm>

namespace fewread::health {

OwnWear find_own_wear(const CertificateFiles& files, const Settings& settings, const std::string& identity,
                      bool alone) {
  const std::optional<WearFile>& file = files.history ? files.history : files.fleet;
  if (!file) return {};
  if (files.fleet && files.fleet->fleet.time_unit != file->fleet.time_unit)
    settings.reject("history", "only one of it and the fleet has dates. Write the times of both in one way.");
  if (settings.has("unit")) return {&file->fleet.unit(settings.text("unit")), &*file};
  const std::vector<WearRecord>& units = file->fleet.units;
  if (const auto named = std::ranges::find(units, identity, &WearRecord::unit); named != units.end())
    return {&*named, &*file};
  if (!files.history || !alone) return {};
  if (units.size() != 1)
    settings.reject("history", "it holds {} units, and none has this part's name. Choose one with --unit.",
                    units.size());
  return {units.data(), &*file};
}

void read_wear_facts(const OwnWear& own, const ResolvedRequest& request, FactSheet& facts) {
  const Settings& settings = request.settings;
  if (settings.has("spares")) facts.declare("spares", settings.number("spares"), request.typed_in("spares"));
  if (own.record != nullptr) {
    const Source& source = own.file->source;
    const std::string unit = "unit " + own.record->unit;
    // Rounded, since the record keeps the last reading as a difference from the first.
    const double wear = std::stod(fmt::format("{:.12g}", own.record->first_wear + own.record->readings.back().wear));
    facts.read("wear", wear, source, unit);
    facts.read("wear_readings", static_cast<double>(own.record->readings.size()), source, unit);
    if (settings.has("spares")) facts.read("spares_used", wear, source, unit);
  }
}

void derive_spares(FactSheet& facts) {
  const Fact& spares = facts["spares"];
  if (!spares.assessed()) return;
  Fact& used = facts["spares_used"];
  // Each stuck cell has taken a spare or needs one. What a whole line takes depends on the kind of spare.
  const Fact& stuck = facts["stuck_cells"];
  const double lines = facts["stuck_lines"].magnitude().value_or(0);
  const double faults = stuck.magnitude().value_or(0) + lines;
  if (stuck.magnitude() && !(used.magnitude() >= faults)) {
    const Fact earlier = used;
    facts.read("spares_used", stuck.assessed() && lines == 0 ? faults : FactValue{}, stuck.source,
               "one for each fault there, if none was remapped before");
    if (used.assessed()) used.basis = stuck.basis;
    if (!used.assessed()) used.at_least = faults;
    if (earlier.basis == Basis::Read)
      used.note = fmt::format("one for each fault; {} gives {}", earlier.source.file, earlier.text());
    used.declared = earlier.basis == Basis::Declared ? earlier.value : earlier.declared;
  }

  const double left = std::max(0.0, spares.magnitude().value_or(0) - used.magnitude().value_or(0));
  if (!used.assessed() && left > 0) return;
  const FactValue typed = facts["spares_left"].value;
  Fact& fact = facts.read("spares_left", left, spares.source,
                          fmt::format("the declared {} less {} in {}", spares.text(), used.text(), used.source.file));
  fact.basis = Basis::Declared;
  fact.declared = typed;
}

RemainingLife remaining_life_of(const OwnWear& own, const CertificateFiles& files, const Settings& settings,
                                const Assessment& part) {
  if (!files.fleet) return {.why_not = "no fleet calibrates it; give --fleet"};
  BoundOptions options{.coverage = settings.number("coverage"),
                       .seed = static_cast<std::uint64_t>(settings.integer("seed"))};
  if (settings.has("threshold")) {
    options.threshold = settings.number("threshold");
  } else if (const auto left = part.facts["spares_left"].magnitude()) {
    options.threshold = *left + (own.record != nullptr ? own.record->readings.back().wear : 0);
  } else if (part.kind == PartKind::Gpu) {
    return {.why_not =
                "a GPU has no one pool of spares (512 remaps is one of several failure triggers); give --threshold"};
  } else if (settings.has("spares")) {
    return {.why_not = "the spares in use are unknown; give --history or --fault-map"};
  } else {
    return {.why_not = "no end of life is set; give --spares or --threshold"};
  }
  Fleet fleet = files.fleet->fleet;
  settle_curve(settings, fleet, options.form);
  return model_remaining_life(fleet, files.fleet->source, own.record, options);
}

}  // namespace fewread::health
