// The tables that the localization studies make from their outcomes.
#pragma once

#include <vector>

#include "core/statistics.hpp"
#include "core/table.hpp"
#include "studies/trials/batch.hpp"

namespace fewread::studies {

/// A batch with its outcomes on the evaluation split.
struct Evaluation {
  const Batch& batch;
  const std::vector<Outcome>& outcomes;
  const TileBank& bank;

  /// One of instance_columns() that measures a trial, with the clusters.
  Sample sample(std::string_view measure) const;
  double mean_of(std::string_view measure) const { return mean(sample(measure).values); }
  /// The clustered 95% interval of a mean share, kept within 0 .. 1.
  Estimate share(std::string_view measure) const;
  /// For class_recall_columns(): pooled over faults, and NaN for a class without any.
  std::vector<Entry> class_recalls() const;
  void add_rows(Table& instances) const;
};

Columns instance_columns();
Columns class_recall_columns();

/// The instance column of this name, for a summary that holds its mean.
Column mean_column(std::string_view name);

/// A sentence for a study in which more than a few faults are too faint to be scored.
std::optional<std::string> note_on_unscored(const std::vector<std::vector<Outcome>>& outcomes);

/// Enough instances that each condition's mean F1 is about as precise as that of the paper's 240 at 16 faults.
int usual_instances(int faults);

/// For a study under that baseline.
std::string note_on_commissioning(const Outcome& outcome);

}  // namespace fewread::studies
