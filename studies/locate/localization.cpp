#include "studies/locate/localization.hpp"

#include <algorithm>

#include "studies/chip/known.hpp"
#include "studies/chip/reader.hpp"
#include "studies/locate/chip_localization.hpp"
#include "studies/setup/option_lists.hpp"
#include "studies/trials/grid.hpp"
#include "studies/trials/lone_instance.hpp"

namespace fewread {
namespace {

constexpr const char* kSimulatedNoise = "2%";

const Fault* fault_in(const std::vector<Fault>& faults, Cell cell) {
  const auto found = std::ranges::lower_bound(faults, cell, {}, &Fault::cell);
  return found != faults.end() && found->cell == cell ? &*found : nullptr;
}

Options method_options(const std::vector<Method>& offered) {
  Option noise = noise_option("", false);
  noise.help += " (default: estimated from the reads, and 2% on a simulated tile)";
  return {{.name = "method",
           .kind = OptionKind::Choice,
           .value_name = "NAME",
           .help = "the method",
           .fallback = "bayes",
           .choices = methods_option(offered, "").choices},
          noise,
          {.name = "reads",
           .kind = OptionKind::Integer,
           .value_name = "N",
           .help = "probes of a method that takes a read count (default: it reads on while that helps)",
           .min = 1,
           .max = kMaxLines},
          {.name = "design", .value_name = "TEXT", .help = "the method's design, as the table prints it"}};
}

Options chip_options() {
  return UserChip::options() + Options{{.name = "max-faults",
                                        .kind = OptionKind::Integer,
                                        .value_name = "K",
                                        .help = "a bound on your tile's faults, for a method that takes one",
                                        .max = kMaxLines * kMaxLines}};
}

Options simulation_options() {
  return Options{faults_option("", false), instance_option()} + WeightSource::options() + TileSetup::options();
}

Localization locate_simulated(const Settings& settings, const std::vector<Method>& offered, std::uint64_t seed) {
  Settings noisy = settings;
  if (!settings.has("noise")) noisy.set("noise", kSimulatedNoise);
  const LoneInstance lone(noisy, seed);
  const Instance& instance = lone.instance;
  lone.setup.require_usable(find_methods({settings.text("method")}, offered, lone.setup.reads.forward_only).front());
  const PlannedCheck planned(settings, offered,
                             {.reference = lone.model(),
                              .forward_only = lone.setup.reads.forward_only,
                              .noisy_outputs = lone.setup.reads.noisy_outputs(),
                              .simulated_faults = lone.condition.faults});
  Answer answer;
  const Outcome outcome = instance.run(planned.plan, &answer);
  Localization result(planned, lone.model(), std::move(answer));
  result.reference = instance.tile().blueprint().weights().unpacked();
  result.truth = {instance.tile().faults(), instance.visible(), outcome.score};
  std::ranges::sort(result.truth->faults, {}, &Fault::cell);
  return result;
}

}  // namespace

Localization::Localization(const PlannedCheck& planned, const Reference& of_tile, Answer of_check)
    : method(planned.plan.method->name),
      design(planned.design),
      shape(of_tile.shape()),
      top(of_tile.top()),
      visible(planned.plan.request.visible),
      answer(std::move(of_check)),
      whole_tile(!of_tile.measured()),
      remarks(planned.remarks) {
  std::ranges::sort(answer.map.cells, {}, &Suspect::cell);
}

Table Localization::map_table() const {
  const FaultMap& map = answer.map;
  const Table plain = fault_table(map);
  Columns columns = plain.columns();
  if (truth) columns.insert(columns.end(), {{"true_deviation"}, {"correct", ColumnType::Boolean}});
  columns.insert(
      columns.end(),
      {{"share", ColumnType::Real, "the deviation as a share of the largest weight, as --visible is", 3},
       {"device", ColumnType::Integer, "0, or 1 for the negative device of a pair; empty if the reads cannot tell"},
       {"rail", ColumnType::Text, "high or low; empty if the reads cannot tell"}});
  Table table(columns);
  for (size_t r = 0; r < plain.size(); ++r) {
    std::vector<Entry> row = plain.row(r);
    if (r < map.cells.size()) {
      const Suspect& suspect = map.cells[r];
      if (truth) {
        const Fault* fault = fault_in(truth->faults, suspect.cell);
        row.insert(row.end(),
                   {fault == nullptr ? 0 : fault->deviation, fault_in(truth->visible, suspect.cell) != nullptr});
      }
      row.insert(row.end(), {suspect.deviation / top, suspect.device ? 1.0 * *suspect.device : NAN,
                             !suspect.stuck_high   ? ""
                             : *suspect.stuck_high ? "high"
                                                   : "low"});
    } else {
      const auto on_line = [&](const Fault& fault) { return map.lines[r - map.cells.size()].holds(fault.cell); };
      if (truth) row.insert(row.end(), {NAN, std::ranges::any_of(truth->visible, on_line)});
      row.insert(row.end(), {NAN, NAN, ""});
    }
    table.add_row(row);
  }
  return table;
}

Table Localization::cell_table() const {
  const Table all = map_table();
  Table table(all.columns());
  for (size_t r = 0; r < answer.map.cells.size(); ++r) table.add_row(all.row(r));
  return table;
}

Table Localization::truth_table() const {
  Columns columns = fault_table({}).select({"row", "col", "deviation"}).columns();
  columns.insert(columns.end(), {{"visible", ColumnType::Boolean}, {"found", ColumnType::Boolean}});
  Table table(columns);
  if (!truth) return table;
  for (const Fault& fault : truth->faults) {
    const bool found = std::ranges::binary_search(answer.map.cells, fault.cell, {}, &Suspect::cell) ||
                       std::ranges::any_of(answer.map.lines, [&](Line line) { return line.holds(fault.cell); });
    table.add_row(
        {fault.cell.row, fault.cell.col, fault.deviation, fault_in(truth->visible, fault.cell) != nullptr, found});
  }
  return table;
}

ReadSource source_of(const Settings& settings) {
  const bool recorded =
      std::ranges::any_of(recorded_options(), [&](const Option& option) { return settings.has(option.name); });
  if (!recorded && !settings.has("hardware")) {
    if (settings.has("faults")) return ReadSource::Simulated;
    refuse(
        "give --reference with --forward-in and --forward-out or with --hardware, or --faults K to simulate a tile.");
  }
  if (!settings.has("reference")) refuse("give --reference FILE, the weights that the tile should hold.");
  return settings.has("hardware") ? ReadSource::Hardware : ReadSource::Recorded;
}

Options localization_options(const std::vector<Method>& offered) {
  return method_options(offered) + chip_options() + recorded_options() + ChipReader::options() + simulation_options();
}

Options options_in_effect(const Settings& settings, const std::vector<Method>& offered) {
  const ReadSource source = source_of(settings);
  if (source == ReadSource::Simulated)
    return method_options(offered) + options_named(ChipReader::options(), {"max-reads"}) + simulation_options();
  return method_options(offered) + chip_options() + UserChip::tile_options() +
         (source == ReadSource::Recorded ? recorded_options() : ChipReader::options());
}

Localization locate_faults(const Settings& settings, const std::vector<Method>& offered, std::uint64_t seed,
                           ReadJournal& journal) {
  const ReadSource source = source_of(settings);
  const Settings in_effect(options_in_effect(settings, offered));
  constexpr std::array kSources{"a simulated tile (--faults)", "recorded reads", "--hardware"};
  for (const Option& option : localization_options(offered)) {
    if (settings.given(option.name) && !in_effect.declares(option.name))
      settings.reject(option.name, "has no effect with {}. Leave it out.", kSources.at(static_cast<size_t>(source)));
  }
  if (source == ReadSource::Recorded) return locate_recorded(settings, offered);
  if (source == ReadSource::Hardware) return locate_on_hardware(settings, offered, seed, journal);
  return locate_simulated(settings, offered, seed);
}

}  // namespace fewread
