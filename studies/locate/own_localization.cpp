#include "studies/locate/own_localization.hpp"

#include "studies/locate/planned_check.hpp"
#include "studies/own_tile/known.hpp"

namespace fewread::studies {
namespace {

PlannedCheck plan_for(const CheckRequest& asked, const std::vector<Method>& offered, const OwnTile& tile,
                      const char* given_probes) {
  return {asked,
          offered,
          {.reference = tile.reference(),
           .forward_only = tile.setup().believed.forward_only,
           .range = tile.range(),
           .inputs = tile.setup().believed.inputs.limits(),
           .given_probes = given_probes}};
}

/// The answer in the user's units, beside what earlier checks found.
Localization localization_of(const PlannedCheck& planned, const OwnTile& tile, Answer answer) {
  Localization result(planned, tile.reference(), std::move(answer));
  result.reference = tile.weights();
  result.top = tile.weights().max_abs();
  result.known = tile.known();
  result.output_scales = tile.blueprint().output_scales();
  result.commissioning_reads = tile.commissioning_reads();
  result.phases = 0;
  for (const Direction d : kDirections) {
    const Readings& taken = result.answer.readings;
    result.phases +=
        static_cast<double>(taken.repeats * tile.setup().believed.count_phases(d, taken.probes[d], tile.shape()));
  }
  std::ranges::copy(tile.remarks(), std::back_inserter(result.remarks));
  result.whole_tile = tile.knows_earlier_faults();
  result.answer.map = tile.to_user_units(std::move(result.answer.map));
  if (const int cleared = clear_healthy_again(result.answer.map, result.known, tile.setup().visible * result.top / 2);
      cleared > 0)
    result.remarks.push_back(
        fmt::format("{} of the known cells now hold their weights, and were taken off the map.", cleared));
  if (!result.whole_tile && result.commissioning_reads > 0) {
    result.remarks.emplace_back(
        "This map holds changes alone, since the commissioning did not decide on the day-one faults.");
  } else if (!result.whole_tile) {
    result.remarks.emplace_back(
        "This map holds changes alone, since --previous has no decided map of the whole tile. Check without --previous "
        "for that.");
  }
  return result;
}

/// A failure of the work says where the reads so far are.
auto with_journal(const ReadJournal& journal, const std::function<void(const std::string&)>& tell, const auto& work) {
  try {
    return work();
  } catch (const InputError& error) {
    refuse("{}{}", error.what(), journal.whereabouts());
  } catch (...) {
    tell("stopping." + journal.whereabouts());
    throw;
  }
}

OwnTileSpec on_instrument(OwnTileSpec spec) {
  // To drive the array's rows evenly, a transposed probe would have to exceed the amplitude.
  spec.setup.believed.forward_only |= spec.setup.believed.layout.scales_outputs;
  return spec;
}

}  // namespace

Localization locate_recorded(const OwnTileSpec& spec, Both<ReadingsSource> sources, const CheckRequest& asked,
                             const std::vector<Method>& offered) {
  const OwnTile tile(spec);
  PlannedCheck planned = plan_for(asked, offered, tile, "recorded reads");
  if (planned.forward_only && !sources.transposed.probes.empty()) {
    if (sources.forward.probes.empty()) refuse_option("method", "{} needs forward reads.", planned.plan.method->name);
    planned.remarks.push_back(planned.plan.method->name + " does not use the transposed reads.");
    sources.transposed = {};
  }

  Readings recorded = read_readings(sources, tile.shape());
  recorded.repeats = dynamic_cast<const FixedDecoder&>(*planned.plan.decoder).repeats();
  const Readings readings = tile.to_working_units(recorded, tile.amplitude_for(amplitude_of(recorded.probes)));
  tile.check_fit(readings);
  Localization result = localization_of(planned, tile, decoders::check(planned.plan, readings, tile.reference()));
  result.answer.readings = std::move(recorded);
  return result;
}

Localization locate_on_hardware(const OwnTileSpec& spec, const HardwareSpec& hardware, const CheckRequest& asked,
                                const std::vector<Method>& offered, ReadJournal& journal,
                                const std::function<void(const std::string&)>& tell) {
  const OwnTile tile(on_instrument(spec));
  const std::optional<Readings>& previous = tile.reference().previous();
  PlannedCheck planned = plan_for(asked, offered, tile, previous ? "the probes of --previous" : nullptr);
  decoders::CheckPlan& plan = planned.plan;
  const decoders::CheckStreams streams{Stream(asked.seed)};
  if (previous) {
    plan.probes = previous->probes;
    if (planned.forward_only) plan.probes->transposed = {};
    if (amplitude_of(*plan.probes) == 0) refuse_option("previous", "holds no forward reads. Use both directions.");
  }
  if (const auto* fixed = dynamic_cast<const FixedDecoder*>(plan.decoder.get()); fixed != nullptr && asked.max_reads) {
    const Probes probes = previous ? *plan.probes : fixed->design(tile.shape(), streams.probes);
    const int needed = (probes.forward.rows() + probes.transposed.rows()) * fixed->repeats() +
                       (plan.method->needs_noise && !plan.request.noise ? decoders::kCalibrationReads : 0);
    if (needed > *asked.max_reads) refuse_option("max-reads", "this check takes {} reads. Allow that many.", needed);
  }

  OwnTileReader reader(hardware, tile, &journal);
  Answer answer = with_journal(journal, tell, [&] { return decoders::check(plan, reader, tile.reference(), streams); });
  Localization result = localization_of(planned, tile, std::move(answer));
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

Localization commission_on_hardware(const OwnTileSpec& spec, const HardwareSpec& hardware, int repeats,
                                    ReadJournal& journal, const std::function<void(const std::string&)>& tell) {
  const OwnTile tile(on_instrument(spec));
  const chip::Chip& believed = tile.setup().believed;
  const PlannedCheck planned = plan_for({.method = "full-readout",
                                         .design = {.text = "one-hot rails"},
                                         .visible = tile.setup().visible,
                                         .high_share = believed.faults.high_share},
                                        builtin_methods(), tile, nullptr);
  OwnTileReader reader(hardware, tile, &journal);
  chip::Commissioning measured =
      with_journal(journal, tell, [&] { return chip::commission(reader, believed, repeats); });
  Localization result = localization_of(
      planned, tile, decoders::check_measured_weights(planned.plan, measured.weights, tile.reference()));
  result.answer.reads = measured.reads;
  result.answer.readings = reader.take_record();
  result.phases = 0;
  for (const Direction d : kDirections) {
    // The record has two rows for each probe, which share its repeats, and first the probe of zeros.
    Matrix probes = result.answer.readings.probes[d];
    probes *= static_cast<float>(1 / reader.amplitude());
    if (probes.rows() == 0) continue;
    const auto phases = [&](int first, int count) {
      return static_cast<double>(
          believed.count_phases(d, probes.block({first, 0}, {count, probes.cols()}), tile.shape()));
    };
    result.phases += chip::kOffsetReads * phases(0, 1) + repeats * phases(1, probes.rows() / 2);
  }
  result.commissioned = {std::move(measured), believed.age, reader.amplitude(), spec.gain,
                         believed.layout.scales_outputs};
  return result;
}

}  // namespace fewread::studies
