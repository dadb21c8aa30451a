#pragma once

#include <optional>

#include "studies/trials/grid.hpp"
#include "studies/trials/outcome_tables.hpp"

namespace fewread::studies {

/// What the table study is asked for.
struct TablePlan : Grid {
  int instances(Condition condition) const { return given_instances.value_or(usual_instances(condition.faults)); }
  double calibration_f1(const Method& method) const { return given_calibration_f1.value_or(method.calibration_f1); }
  /// Refuses a table past the limit on trials.
  StudyLayout layout() const;

  DesignChoice design;
  std::optional<int> given_instances;
  std::optional<double> given_calibration_f1;
  bool one_design = false;
  bool charge_calibration = false;
  bool published = false;
  std::optional<size_t> yardstick;  ///< the method that the others are compared with
};

/// The bundled table of the paper's own figures.
std::string published_table_file();

}  // namespace fewread::studies
