#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/options.hpp"
#include "core/table.hpp"
#include "report/chart.hpp"
#include "report/layout.hpp"
#include "studies/harness/executor.hpp"

namespace fewread::studies {

/// What a study will return. It is known before anything runs, so that a claim can be checked when it is registered.
///
/// A summary row stands for the rows of `instances` that agree with it on `keys`. Where both tables have a numeric
/// column of one name, the summary holds the mean of those rows. `instances` also has the columns `instance`, which is
/// equal in trials that are paired, and `cluster`, which is equal in trials that may depend on each other.
struct StudyLayout {
  Columns summary;
  Columns instances;
  std::vector<std::string> keys;
  /// For each column of the summary whose entries are known beforehand, the entries it will hold.
  std::map<std::string, std::vector<std::string>> labels;
  /// Columns that count reads or derive from them. They mean nothing on a row whose `meets_bar` is false.
  std::vector<std::string> costs;
  /// What the study derives from its settings, such as a default that depends on others. A claim freezes these too.
  TextMap implied;
  /// The files that the study reads, bundled ones included.
  std::vector<std::string> inputs;
};

struct StudyResult {
  Table summary;
  Table instances;
  std::map<std::string, Table> extras;  ///< further tables, such as the calibration runs
  std::vector<std::string> notes;       ///< sentences that a reader of the numbers needs
  Table timing;                         ///< a row for each of the summary's, or none; never stored, compared or hashed
};

/// One number of a result that a sweep draws. NaN where the result has none.
struct Headline {
  std::string metric;  ///< names the figure's file
  std::string label;   ///< of its axis
  std::string series;  ///< such as the method
  std::string panel;   ///< such as the number of faults
  double value = 0;
  double low = NAN;  ///< with `high`, its 95% interval
  double high = NAN;
};

/// How a study's result is shown. It works from the tables alone, so it serves a stored run too.
struct StudyView {
  report::Layout (*lay_out)(const StudyResult&) = nullptr;
  std::vector<report::Chart> (*chart)(const StudyResult&) = nullptr;
  std::vector<Headline> (*headlines)(const StudyResult&) = nullptr;
};

/// A study as the command, the ledger and the ranks know it: by its name and its options.
struct Study {
  std::string name;
  Options options;
  /// Checks the settings and the input files, and runs nothing.
  std::function<StudyLayout(const Settings&)> plan;
  std::function<StudyResult(const Settings&, std::uint64_t seed, Executor&)> run;
  StudyView view;
  /// Gives an option that is newer than a registration the value that the study then had.
  void (*upgrade)(Settings&, const TextMap& registered) = nullptr;
};

/// Whether a view has cause to show a table's phases beside its reads. A stored run may have none.
inline bool phases_differ(const Table& table, const char* reads = "reads", const char* phases = "phases") {
  return table.has_column(phases) && !std::ranges::equal(table.numbers(reads), table.numbers(phases));
}

}  // namespace fewread::studies
