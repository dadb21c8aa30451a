// The modeled condition index, from 0 (spent) to 1 (as new).
#pragma once

#include "health/certificate/profile.hpp"

namespace fewread::health {

struct IndexEstimate {
  double value = 0;
  double low = 0;
  double high = 0;
};

struct SubIndex {
  std::optional<IndexEstimate> estimate;  ///< absent where none of its terms has data
  double weight = 0;                      ///< in the profile
  double effective_weight = 0;            ///< once the weights of those without data are shared out
  std::vector<std::string> read;          ///< the facts behind it
  std::vector<std::string> declared;
};

struct ConditionIndex {
  /// The weighted mean of the assessed sub-indices. Its band lets each of the others lie anywhere from 0 to 1.
  std::optional<IndexEstimate> estimate;
  double weight_assessed = 0;
  BySubIndex<SubIndex> parts;
  std::string generation;  ///< whose weights these are
  Origin weights;
  Origin formulas;
};

ConditionIndex model_condition(const FactSheet& facts, PartKind kind, const CertificateProfile& profile);

}  // namespace fewread::health
