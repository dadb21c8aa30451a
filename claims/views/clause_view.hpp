// What a reader needs beside a clause's recorded grade.
#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "claims/grading.hpp"

namespace fewread::claims {

/// "max of reads (method=omp) / reads (method=wei-roth)"; a line for each nested test.
std::vector<std::string> describe_measure(const Clause& clause);

struct ClauseInterval {
  double low = NAN;
  double high = NAN;
  double confidence = 0.95;
};

/// For each clause, the interval that `bound` would give its value; for a min or a max, that of the row that decided.
/// NaN for counts, groups and nested tests, and where the trials give none.
std::vector<ClauseInterval> clause_intervals(const Criteria& criteria, const Grade& recorded, const Metrics& metrics);

}  // namespace fewread::claims
