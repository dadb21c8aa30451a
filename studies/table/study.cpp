#include "studies/table/study.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "io/csv_table.hpp"
#include "studies/trials/outcome_tables.hpp"
#include "studies/trials/selection.hpp"

namespace fewread::studies {
namespace {

struct FrozenDesigns {
  std::map<std::pair<const Method*, Condition>, std::string> of;
  double share_done = 0;  ///< of the study's work
};

/// Fixes or selects every design. Only this function sees the calibration split, and it sees nothing else.
FrozenDesigns freeze_designs(const TablePlan& plan, std::uint64_t seed, Executor& executor, StudyResult& result) {
  FrozenDesigns designs;
  std::vector<Search> searches;
  for (const Method& method : plan.methods) {
    const std::optional<std::string> fixed = plan.design.fixed_for(method);
    for (const Condition condition : plan.conditions()) {
      if (fixed) {
        designs.of[{&method, condition}] = *fixed;
        continue;
      }
      if (!plan.one_design || condition == plan.conditions().front()) {
        searches.push_back({.method = &method, .requirements = {f1_at_least(plan.calibration_f1(method))}});
      }
      searches.back().conditions.push_back(condition);
      searches.back().instances.push_back(plan.instances(condition));
    }
  }
  if (searches.empty()) return designs;

  Selection selection =
      select_designs(searches, TileBank(plan.weights, plan.setup, Split::Calibration, seed), executor);
  for (size_t s = 0; s < searches.size(); ++s) {
    for (const Condition condition : searches[s].conditions)
      designs.of[{searches[s].method, condition}] = selection.choices[s].design;
  }
  designs.share_done = selection.share_done;
  result.extras["calibration"] = std::move(selection.trials);
  result.notes.emplace_back("Designs were chosen on separate calibration instances, then evaluated once.");
  return designs;
}

std::vector<Entry> summary_row(const Evaluation& own) {
  const Estimate f1 = own.share("f1");
  std::vector<Entry> row{own.batch.designed.method->name,
                         own.batch.condition.noise,
                         own.batch.condition.faults,
                         own.mean_of("reads"),
                         own.mean_of("calibration_reads"),
                         f1.value,
                         f1.low,
                         f1.high,
                         own.mean_of("precision"),
                         own.mean_of("recall"),
                         own.mean_of("escape_rate"),
                         own.mean_of("false_alarms"),
                         own.outcomes.size(),
                         f1.value >= kF1Bar,
                         own.batch.designed.design,
                         std::ranges::max(own.sample("reads").values),
                         own.mean_of("not_sparse_rate")};
  std::ranges::copy(own.class_recalls(), std::back_inserter(row));
  for (const char* name : {"undecided_share", "coverage", "scored_share", "phases", "commissioning_reads"})
    row.emplace_back(own.mean_of(name));
  return row;
}

void add_comparison(std::vector<Entry>& row, const Evaluation& own, const Evaluation& other) {
  const bool comparable = std::min(own.mean_of("f1"), other.mean_of("f1")) >= kF1Bar;
  const Estimate ratio =
      comparable ? paired_ratio(own.sample("reads"), other.sample("reads")) : Estimate{NAN, NAN, NAN};
  for (const Estimate& estimate : {ratio, paired_difference(own.sample("f1"), other.sample("f1"))}) {
    row.insert(row.end(), {estimate.value, estimate.low, estimate.high});
  }
}

void add_published(std::vector<Entry>& row, const Batch& batch, const Table& published) {
  for (size_t r = 0; r < published.size(); ++r) {
    if (published.text(r, "method") == batch.designed.method->name &&
        published.number(r, "noise") == batch.condition.noise &&
        published.number(r, "faults") == batch.condition.faults) {
      row.insert(row.end(), {published.number(r, "reads"), published.number(r, "f1")});
      return;
    }
  }
  row.insert(row.end(), {NAN, NAN});
}

void add_timing(const std::vector<Batch>& batches, const std::vector<std::vector<Outcome>>& outcomes,
                StudyResult& result) {
  Table timing({mean_column("method"),
                mean_column("noise"),
                mean_column("faults"),
                {"decoder_seconds", ColumnType::Real, "the decoder's own time for a tile"},
                {"decoder_seconds_per_read", ColumnType::Real, "the same between two reads"}});
  for (size_t b = 0; b < batches.size(); ++b) {
    double seconds = 0;
    double reads = 0;
    for (const Outcome& outcome : outcomes[b]) {
      seconds += outcome.decoder_seconds;
      reads += outcome.reads;
    }
    timing.add_row({batches[b].designed.method->name, batches[b].condition.noise, batches[b].condition.faults,
                    seconds / batches[b].last, seconds / reads});
  }
  result.timing = std::move(timing);
}

}  // namespace

StudyResult run_table(const TablePlan& plan, std::uint64_t seed, Executor& executor) {
  const StudyLayout layout = plan.layout();
  StudyResult result{.summary = Table(layout.summary), .instances = Table(layout.instances)};
  result.notes.push_back(
      fmt::format("Simulated on {}, {}; seed {}.", plan.weights.describe(), plan.setup.describe(), seed));
  const FrozenDesigns designs = freeze_designs(plan, seed, executor, result);

  const TileBank bank(plan.weights, plan.setup, Split::Evaluation, seed);
  std::vector<Batch> batches;
  for (const Method& method : plan.methods) {
    for (const Condition condition : plan.conditions()) {
      batches.push_back(
          {condition, {method, designs.of.at({&method, condition}), bank, condition}, 0, plan.instances(condition)});
    }
    if (method.names_rows)
      result.notes.push_back(
          fmt::format("{} names rows only, on redundant lines, so its F1 is for rows.", method.name));
  }
  if (plan.published &&
      std::ranges::any_of(batches, [](const Batch& batch) { return batch.designed.design.ends_with("centred"); })) {
    result.notes.emplace_back(
        "x-abft is ahead of the published figures because it flags blocks by centred sums; --design 'r=4 M=2 R=16' is "
        "the paper's form.");
  }
  std::vector<std::vector<Outcome>> outcomes =
      run_batches(batches, bank, executor, {.label = "evaluating", .share_before = designs.share_done});
  add_timing(batches, outcomes, result);
  if (plan.charge_calibration) {
    for (auto& of_batch : outcomes) {
      for (Outcome& outcome : of_batch) {
        outcome.reads += std::exchange(outcome.calibration_reads, 0);
        outcome.phases.forward += outcome.calibration_phases;
      }
    }
  }

  if (const auto note = note_on_unscored(outcomes)) result.notes.push_back(*note);
  if (plan.setup.baseline == Baseline::Commissioned) result.notes.push_back(note_on_commissioning(outcomes[0][0]));

  const Table published = plan.published ? io::read_csv_table(published_table_file()) : Table();
  for (size_t b = 0; b < batches.size(); ++b) {
    const Evaluation own{batches[b], outcomes[b], bank};
    std::vector<Entry> row = summary_row(own);
    if (plan.yardstick) {
      const size_t other = *plan.yardstick * plan.conditions().size() + b % plan.conditions().size();
      add_comparison(row, own, {batches[other], outcomes[other], bank});
    }
    if (plan.published) add_published(row, batches[b], published);
    result.summary.add_row(row);
    own.add_rows(result.instances);
  }
  return result;
}

}  // namespace fewread::studies
