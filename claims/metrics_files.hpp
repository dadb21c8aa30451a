#pragma once

#include <string>
#include <vector>

#include "claims/grading.hpp"

namespace fewread::claims {

struct MetricsFiles {
  std::string summary;
  std::string instances;          ///< empty where there are none
  std::vector<std::string> keys;  ///< the columns that join the two; if empty, those with the same values in both
};

/// Reads any simulator's CSV files, or the tables of a results.h5, and checks that they have the columns that the
/// criteria name.
Metrics read_metrics(const MetricsFiles& files, const Criteria& criteria);

}  // namespace fewread::claims
