#include "studies/locate/localization.hpp"

#include <algorithm>

#include "studies/own_tile/known.hpp"

namespace fewread::studies {
namespace {

const sim::Fault* fault_in(const std::vector<sim::Fault>& faults, Cell cell) {
  const auto found = std::ranges::lower_bound(faults, cell, {}, &sim::Fault::cell);
  return found != faults.end() && found->cell == cell ? &*found : nullptr;
}

void require_shape(Shape of_reads, const Reference& reference) {
  if (of_reads == reference.shape()) return;
  refuse("the reads are of a {} x {} tile, but the reference is {} x {}. Its rows must be outputs.", of_reads.rows,
         of_reads.cols, reference.shape().rows, reference.shape().cols);
}

}  // namespace

Localization locate_with_reader(Reader& reader, const Reference& reference, bool noisy_outputs,
                                const CheckRequest& asked, const std::vector<Method>& offered) {
  require_shape(reader.shape(), reference);
  const PlannedCheck planned(asked, offered,
                             {reference, reader.forward_only(), reader.range(Direction::Forward), noisy_outputs});
  return {planned, reference,
          decoders::check(planned.plan, reader, reference,
                          decoders::CheckStreams(stream_for(*planned.plan.method, Stream(asked.seed))))};
}

Localization locate_in_readings(const Readings& readings, const Reference& reference, const CheckRequest& asked,
                                const std::vector<Method>& offered) {
  require_shape({readings.outputs.forward.cols(), readings.probes.forward.cols()}, reference);
  const PlannedCheck planned(
      asked, offered, {.reference = reference, .range = readings.range.forward, .given_probes = "recorded reads"});
  const Method& method = *planned.plan.method;
  if (method.for_any_probes == nullptr)
    refuse_option("method", "{} needs probes of its own. Give a Reader, or use bayes.", method.name);
  if (planned.forward_only && readings.probes.transposed.rows() > 0)
    refuse_option("method", "{} takes no transposed reads. Use bayes or omp.", method.name);
  return {planned, reference, decoders::check(planned.plan, readings, reference)};
}

Localization locate_simulated(LoneSpec tile, const CheckRequest& asked, const std::vector<Method>& offered) {
  const LoneInstance lone(std::move(tile));
  const Instance& instance = lone.instance;
  const chip::Chip& believed = lone.setup.believed;
  lone.setup.require_usable(find_method(asked.method, offered, believed.forward_only));
  const PlannedCheck planned(asked, offered,
                             {.reference = instance.model(),
                              .forward_only = believed.forward_only,
                              .noisy_outputs = believed.noisy_outputs(),
                              .inputs = believed.inputs.limits(),
                              .simulated_faults = lone.faults});
  Answer answer;
  const Outcome outcome = instance.run(planned.plan, &answer);
  Localization result(planned, instance.model(), std::move(answer));
  result.reference = instance.believed().weights().unpacked();
  result.shape = result.reference.shape();
  result.phases = outcome.all_phases();
  result.commissioning_reads = outcome.commissioning_reads;
  result.truth = {instance.tile().faults(), instance.visible(), outcome.score};
  std::ranges::sort(result.truth->faults, {}, &sim::Fault::cell);
  return result;
}

Localization::Localization(const PlannedCheck& planned, const Reference& of_tile, Answer of_check)
    : method(planned.plan.method->name),
      design(planned.design),
      shape(of_tile.shape()),
      top(of_tile.top()),
      visible(planned.plan.request.visible),
      answer(std::move(of_check)),
      phases(answer.reads),
      whole_tile(!of_tile.measured()),
      remarks(planned.remarks) {
  std::ranges::sort(answer.map.cells, {}, &Suspect::cell);
}

Table Localization::map_table() const {
  const FaultMap& map = answer.map;
  const Table plain = fault_table(map);
  Columns columns = plain.columns();
  if (truth) columns.insert(columns.end(), {{"true_deviation"}, {"correct", ColumnType::Boolean}});
  columns.insert(columns.end(),
                 {{"share", ColumnType::Real, "the deviation as a share of the largest weight, as --visible is", 3},
                  {"device", ColumnType::Integer,
                   "0, or 1 for the negative device of a pair, counting on through further slices; empty if the reads "
                   "cannot tell"},
                  {"rail", ColumnType::Text, "high or low; empty if the reads cannot tell"}});
  Table table(columns);
  for (size_t r = 0; r < plain.size(); ++r) {
    std::vector<Entry> row = plain.row(r);
    if (r < map.cells.size()) {
      const Suspect& suspect = map.cells[r];
      if (truth) {
        const sim::Fault* fault = fault_in(truth->faults, suspect.cell);
        row.insert(row.end(),
                   {fault == nullptr ? 0 : fault->deviation, fault_in(truth->visible, suspect.cell) != nullptr});
      }
      row.insert(row.end(), {suspect.deviation / top / (output_scales.empty() ? 1 : output_scales[suspect.cell.row]),
                             suspect.device ? 1.0 * *suspect.device : NAN,
                             !suspect.stuck_high   ? ""
                             : *suspect.stuck_high ? "high"
                                                   : "low"});
    } else {
      const auto on_line = [&](const sim::Fault& fault) { return map.lines[r - map.cells.size()].holds(fault.cell); };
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
  for (const sim::Fault& fault : truth->faults) {
    const bool found = std::ranges::binary_search(answer.map.cells, fault.cell, {}, &Suspect::cell) ||
                       std::ranges::any_of(answer.map.lines, [&](Line line) { return line.holds(fault.cell); });
    table.add_row(
        {fault.cell.row, fault.cell.col, fault.deviation, fault_in(truth->visible, fault.cell) != nullptr, found});
  }
  return table;
}

}  // namespace fewread::studies
