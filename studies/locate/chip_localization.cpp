#include "studies/locate/chip_localization.hpp"

#include "studies/chip/known.hpp"
#include "studies/chip/reader.hpp"
#include "studies/chip/readings_files.hpp"
#include "studies/locate/planned_check.hpp"

namespace fewread {
namespace {

PlannedCheck plan_for_chip(const Settings& settings, const std::vector<Method>& offered, const UserChip& chip,
                           const char* given_probes) {
  return {settings,
          offered,
          {.reference = chip.reference(),
           .forward_only = settings.flag("forward-only"),
           .range = chip.range(),
           .given_probes = given_probes}};
}

/// The answer in the user's units, beside what earlier checks found.
Localization localization_of(const PlannedCheck& planned, const UserChip& chip, Answer answer) {
  Localization result(planned, chip.reference(), std::move(answer));
  result.reference = chip.weights();
  result.top = chip.weights().max_abs();
  result.known = chip.known();
  std::ranges::copy(chip.remarks(), std::back_inserter(result.remarks));
  result.whole_tile = chip.knows_earlier_faults();
  result.answer.map = chip.to_user_units(std::move(result.answer.map));
  if (const int cleared = clear_healthy_again(result.answer.map, result.known, chip.setup().visible * result.top / 2);
      cleared > 0)
    result.remarks.push_back(
        fmt::format("{} of the known cells now hold their weights, and were taken off the map.", cleared));
  if (!result.whole_tile) {
    result.remarks.emplace_back(
        "This map holds changes alone, since --previous has no decided map of the whole tile. Check without --previous "
        "for that.");
  }
  return result;
}

}  // namespace

Options recorded_options() {
  Options options;
  for (const Direction d : kDirections) {
    options.push_back({.name = fmt::format("{}-in", name_of(d)),
                       .kind = OptionKind::Input,
                       .value_name = "FILE",
                       .help = fmt::format("the {} probes that you applied, one a line", name_of(d))});
    options.push_back({.name = fmt::format("{}-out", name_of(d)),
                       .kind = OptionKind::Input,
                       .value_name = "FILE",
                       .help = "the outputs that they gave, one read a line"});
  }
  return options;
}

Localization locate_recorded(const Settings& settings, const std::vector<Method>& offered) {
  Both<ReadingsSource> sources;
  for (const Direction d : kDirections) {
    const std::string in = fmt::format("{}-in", name_of(d));
    const std::string out = fmt::format("{}-out", name_of(d));
    if (settings.has(in) != settings.has(out))
      settings.reject(settings.has(in) ? in : out, "needs --{} too.", settings.has(in) ? out : in);
    sources[d] = {settings.text(in), settings.text(out)};
  }
  if (settings.flag("forward-only") && settings.has("transposed-in"))
    settings.reject("forward-only", "rules out --transposed-in. Give one of them.");
  const UserChip chip(settings);
  PlannedCheck planned = plan_for_chip(settings, offered, chip, "recorded reads");
  if (planned.forward_only && settings.has("transposed-in")) {
    if (!settings.has("forward-in")) settings.reject("method", "{} needs forward reads.", planned.plan.method->name);
    planned.remarks.push_back(planned.plan.method->name + " does not use the transposed reads.");
    sources.transposed = {};
  }

  Readings recorded = read_readings(sources, chip.shape());
  recorded.repeats = dynamic_cast<const FixedDecoder&>(*planned.plan.decoder).repeats();
  const Readings readings = chip.to_working_units(recorded, amplitude_of(recorded.probes));
  chip.check_fit(readings);
  Localization result = localization_of(planned, chip, check(planned.plan, readings, chip.reference()));
  result.answer.readings = std::move(recorded);
  return result;
}

Localization locate_on_hardware(const Settings& settings, const std::vector<Method>& offered, std::uint64_t seed,
                                ReadJournal& journal) {
  const UserChip chip(settings);
  const std::optional<Readings>& previous = chip.reference().previous();
  PlannedCheck planned = plan_for_chip(settings, offered, chip, previous ? "the probes of --previous" : nullptr);
  CheckPlan& plan = planned.plan;
  const CheckStreams streams{Stream(seed)};
  if (previous) {
    plan.probes = previous->probes;
    if (planned.forward_only) plan.probes->transposed = {};
    if (amplitude_of(*plan.probes) == 0) settings.reject("previous", "holds no forward reads. Use both directions.");
  }
  if (const auto* fixed = dynamic_cast<const FixedDecoder*>(plan.decoder.get());
      fixed != nullptr && settings.has("max-reads")) {
    const Probes probes = previous ? *plan.probes : fixed->design(chip.shape(), streams.probes);
    const int needed = (probes.forward.rows() + probes.transposed.rows()) * fixed->repeats() +
                       (plan.method->needs_noise && !plan.request.noise ? kCalibrationReads : 0);
    if (needed > settings.count("max-reads"))
      settings.reject("max-reads", "this check takes {} reads. Allow that many.", needed);
  }

  ChipReader reader(settings, chip, &journal);
  Answer answer;
  try {
    answer = check(plan, reader, chip.reference(), streams);
  } catch (const InputError& error) {
    refuse("{}{}", error.what(), journal.whereabouts());
  } catch (const Interrupted&) {
    fmt::print(stderr, "fewread: stopping.{}\n", journal.whereabouts());
    throw;
  }
  Localization result = localization_of(planned, chip, std::move(answer));
  Readings& readings = result.answer.readings = reader.take_record();
  // The calibration reads came first, and are forward.
  const int first = result.answer.calibration_reads;
  for (const auto part : {&Readings::probes, &Readings::outputs}) {
    Matrix& all = (readings.*part).forward;
    (result.calibration.*part).forward = all.block({}, {first, all.cols()});
    all = all.block({first, 0}, {all.rows() - first, all.cols()});
  }
  return result;
}

}  // namespace fewread
