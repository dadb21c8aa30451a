// The limits, weights and formulas of a certificate, which are data: see data/certificate.yaml.
#pragma once

#include <array>
#include <map>

#include "health/certificate/fact.hpp"

namespace fewread::health {

inline constexpr auto kSubIndices =
    std::to_array<const char*>({"memory_wear", "hardware", "thermal", "functional", "provenance", "exposure"});
template <typename T>
using BySubIndex = std::array<T, kSubIndices.size()>;

/// On the scale of Fact::magnitude, as are a term's ends.
struct FactLimit {
  std::string fact;
  double least = 0;
  double most = 0;
  std::string text;
  bool gate = false;
};

struct IndexTerm {
  std::string fact;
  double good = 0;
  double bad = 0;
  std::string per;  ///< a fact to divide by, or empty
};

struct Origin {
  std::string source;
  bool assumed = true;

  /// "assumed: SOURCE", or the source alone.
  std::string text() const { return (assumed ? "assumed: " : "") + source; }
};

struct IndexWeights {
  Origin origin;
  BySubIndex<double> values{};  ///< they add up to 1
};

struct CertificateProfile {
  std::vector<FactLimit> limits;
  std::map<std::string, IndexWeights> weights;  ///< by generation; "other" is always there
  Origin formulas;
  BySubIndex<std::vector<IndexTerm>> terms;
  double scale_factor = 1;
  double margin = 0;
  double unread_margin = 0;
};

CertificateProfile read_certificate_profile(const std::string& path);

}  // namespace fewread::health
