// What `fewread wear` prints and writes.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "core/table.hpp"
#include "health/wear/analysis.hpp"

namespace fewread::health {

/// By name: "quantiles", "fit", "bound", and where they were asked for, "validation" and "transfer".
std::map<std::string, Table> wear_tables(const WearAnalysis& analysis);

Table trajectory_table(const WearTrajectory& trajectory);

/// "csv" gives the quantiles and bounds, and "json" everything.
std::string format_wear(const WearAnalysis& analysis, std::string_view format);

}  // namespace fewread::health
