#pragma once

#include <string>
#include <vector>

#include "claims/criteria.hpp"
#include "core/table.hpp"

namespace fewread::claims {

/// What a claim is graded on. `keys` and `costs` are those of StudyLayout.
struct Metrics {
  Table summary;
  Table instances;  ///< without columns where there are none
  std::vector<std::string> keys;
  std::vector<std::string> costs;
};

struct ClauseGrade {
  std::string id;
  std::string role;    ///< pass, kill or report
  std::string status;  ///< PASS, NOT_MET, KILL, CLEAR, REPORTED or NO_DATA
  double value = 0;    ///< NaN where there is none
  std::string test;    ///< what the value was held against, such as "<= 0.7"
  std::string detail;  ///< why there is no data, or which group decided
};

struct Grade {
  std::string verdict;  ///< PASS, KILL or INCONCLUSIVE
  std::vector<ClauseGrade> clauses;
};

Grade grade(const Criteria& criteria, const Metrics& metrics);

/// The clauses as a table: id, role, status, value, test and detail.
Table clause_table(const Grade& grade);

}  // namespace fewread::claims
