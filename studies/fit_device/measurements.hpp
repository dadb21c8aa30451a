// A lab's measured conductances, as they are saved.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace fewread::studies {

struct MeasuredDevice {
  double target = 0;  ///< in uS, like the value
  double time = 0;    ///< seconds since programming
  double value = 0;
  std::int64_t device = -1;  ///< equal in the measurements of one device; -1 where that is not known
};

struct MeasurementFiles {
  std::vector<std::string> files;
  std::string targets;        ///< a matrix. If there is one, each file is a matrix of the same devices.
  std::vector<double> times;  ///< of each file, where it does not say
  std::string unit;           ///< of numbers that have none; empty for uS
  // The headings of a table's columns, where they are not plain.
  std::string target_column;
  std::string time_column;
  std::string value_column;
};

/// nS, uS, mS and S, and ohm, kohm and Mohm for resistances.
std::vector<std::string> measurement_units();

/// A table has a column of targets, and either one of times and one of values, or one of values for each time, headed
/// by that time. A unit may stand in a heading or in each entry. Rows without a value are left out.
std::vector<MeasuredDevice> read_measurements(const MeasurementFiles& given);

}  // namespace fewread::studies
