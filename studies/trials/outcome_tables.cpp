#include "studies/trials/outcome_tables.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace fewread::studies {
namespace {

struct Measure {
  Column column;
  double (*of)(const Outcome&);
};

const std::vector<Measure>& measures() {
  static const std::vector<Measure> all{
      {{"reads", ColumnType::Real, "reads charged for a tile, for this check alone", 1},
       [](const Outcome& o) -> double { return o.reads; }},
      {{"transposed_reads", ColumnType::Real, "those of the reads that were transposed", 1},
       [](const Outcome& o) -> double { return o.transposed_reads; }},
      {{"calibration_reads", ColumnType::Real, "reads that the method needs beyond those", 0},
       [](const Outcome& o) -> double { return o.calibration_reads; }},
      {{"f1", ColumnType::Real, "2 hits / (found + visible)", 3}, [](const Outcome& o) { return o.score.f1(); }},
      {{"precision", ColumnType::Real, "hits / found", 3}, [](const Outcome& o) { return o.score.precision(); }},
      {{"recall", ColumnType::Real, "hits / visible", 3}, [](const Outcome& o) { return o.score.recall(); }},
      {{"escape_rate", ColumnType::Real, "share of tiles with a visible fault missed", 3},
       [](const Outcome& o) -> double { return o.score.escaped(); }},
      {{"false_alarms", ColumnType::Real, "reported cells that are not visible faults, on a tile", 3},
       [](const Outcome& o) -> double { return o.score.false_alarms(); }},
      {{"visible_faults", ColumnType::Real, "visible faults on a tile", 1},
       [](const Outcome& o) -> double { return o.score.visible; }},
      {{"not_sparse_rate", ColumnType::Real, "share of tiles whose status was not-sparse", 3},
       [](const Outcome& o) -> double { return o.status == Status::NotSparse; }},
      {{"undecided_share", ColumnType::Real, "share of tiles whose status was undecided", 3},
       [](const Outcome& o) -> double { return o.status == Status::Undecided; }},
      {{"coverage", ColumnType::Real, "share of the possible visible faults that the reads would have found", 3},
       [](const Outcome& o) { return o.coverage; }},
      {{"scored_share", ColumnType::Real, "share of the stuck cells that are visible, and so are scored", 3},
       [](const Outcome& o) { return o.scored_share; }},
      {{"phases", ColumnType::Real, "operations of the array that those reads take", 1},
       [](const Outcome& o) { return o.all_phases(); }},
      {{"transposed_phases", ColumnType::Real, "those of the phases that were transposed", 1},
       [](const Outcome& o) { return o.phases.transposed; }},
      {{"commissioning_reads", ColumnType::Real, "reads of the tile's one full readout, beyond those", 0},
       [](const Outcome& o) -> double { return o.commissioning_reads; }},
  };
  return all;
}

const Measure& measure_named(std::string_view name) {
  const auto found = std::ranges::find(measures(), name, [](const Measure& measure) { return measure.column.name; });
  if (found == measures().end()) throw std::logic_error("no such measure");
  return *found;
}

}  // namespace

Sample Evaluation::sample(std::string_view measure) const {
  const auto of = measure_named(measure).of;
  Sample result;
  for (int i = 0; i < std::ssize(outcomes); ++i) {
    result.values.push_back(of(outcomes[i]));
    result.clusters.push_back(bank.cluster(batch.first + i));
  }
  return result;
}

Estimate Evaluation::share(std::string_view measure) const {
  const Estimate estimate = clustered_mean(sample(measure));
  return {estimate.value, std::clamp(estimate.low, 0.0, 1.0), std::clamp(estimate.high, 0.0, 1.0)};
}

std::vector<Entry> Evaluation::class_recalls() const {
  std::vector<Entry> recalls;
  for (size_t kind = 0; kind < kFaultClasses.size(); ++kind) {
    double visible = 0;
    double hits = 0;
    for (const Outcome& outcome : outcomes) {
      visible += outcome.score.classes.at(kind).visible;
      hits += outcome.score.classes.at(kind).hits;
    }
    recalls.emplace_back(visible > 0 ? hits / visible : NAN);
  }
  return recalls;
}

void Evaluation::add_rows(Table& instances) const {
  for (int i = 0; i < std::ssize(outcomes); ++i) {
    const int number = batch.first + i;
    const TileOrigin& origin = bank.origin(number);
    std::vector<Entry> row{
        batch.designed.method->name, batch.condition.noise, batch.condition.faults, number, bank.cluster(number),
        origin.checkpoint,           origin.layer};
    for (const Measure& measure : measures()) row.emplace_back(measure.of(outcomes[i]));
    for (const Tally& tally : outcomes[i].score.classes) row.insert(row.end(), {tally.visible, tally.hits});
    instances.add_row(row);
  }
}

Columns instance_columns() {
  Columns columns{{"method", ColumnType::Text, "the method"},
                  {"noise", ColumnType::Real, "read noise of a cell, as a share of the largest weight"},
                  {"faults", ColumnType::Integer, "stuck cells on a tile, visible or not"},
                  {"instance", ColumnType::Integer, "equal for trials on the same faults"},
                  {"cluster", ColumnType::Integer, "the tile, or the instance where there is one tile"},
                  {"checkpoint", ColumnType::Text, "the network that the tile is from"},
                  {"layer", ColumnType::Text, "the layer that the tile is from"}};
  for (const Measure& measure : measures()) columns.push_back(measure.column);
  for (const FaultClass& kind : kFaultClasses) {
    columns.push_back(
        {fmt::format("visible_{}", kind.name), ColumnType::Real, fmt::format("visible faults {}", kind.help)});
    columns.push_back({fmt::format("hits_{}", kind.name), ColumnType::Real, "those of them that were found"});
  }
  return columns;
}

Columns class_recall_columns() {
  Columns columns;
  for (const FaultClass& kind : kFaultClasses) {
    columns.push_back({fmt::format("recall_{}", kind.name), ColumnType::Real,
                       fmt::format("share found of all visible faults {}", kind.help), 3});
  }
  return columns;
}

Column mean_column(std::string_view name) {
  const Columns columns = instance_columns();
  return columns.at(std::ranges::find(columns, name, &Column::name) - columns.begin());
}

std::optional<std::string> note_on_unscored(const std::vector<std::vector<Outcome>>& outcomes) {
  double least = 1;
  for (const std::vector<Outcome>& batch : outcomes) {
    double sum = 0;
    for (const Outcome& outcome : batch) sum += outcome.scored_share;
    least = std::min(least, sum / static_cast<double>(batch.size()));
  }
  if (least > 0.95) return std::nullopt;
  return fmt::format("As few as {:.3g}% of the faults are scored: the others move their cells by less than --visible.",
                     100 * least);
}

std::string note_on_commissioning(const Outcome& outcome) {
  return fmt::format("Each tile was commissioned with {} reads, once. They are not among those of a check.",
                     outcome.commissioning_reads);
}

int usual_instances(int faults) { return 240 * std::max(1, 16 / std::max(1, faults)); }

}  // namespace fewread::studies
