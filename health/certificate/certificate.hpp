// A part's certificate. What files say and what models estimate are kept apart, and no number joins them.
#pragma once

#include "health/certificate/condition.hpp"
#include "health/certificate/fault_count.hpp"
#include "health/certificate/remaining_life.hpp"
#include "health/certificate/request.hpp"

namespace fewread::health {

inline constexpr int kCertificateFormat = 1;
/// Rises whenever the same inputs would give another certificate.
inline constexpr int kCertificateMethod = 1;

inline constexpr const char* kCertificateScope =
    "Vendor attestation is not verified. The facts are what the named files say, and nothing here proves that those "
    "files are genuine. A passed screen speaks for those runs on that day.";

/// Of several GPUs' gates, the latest in this order stands for all.
enum class GateStatus : std::uint8_t { Passed, Declared, NotAssessed, Failed };
std::string_view name_of(GateStatus status);

struct Gate {
  std::string name;
  GateStatus status = GateStatus::NotAssessed;
  std::string detail;
};

struct Assessment {
  PartKind kind = PartKind::Other;
  std::optional<int> index;  ///< in a GPU report

  FactSheet facts;
  std::vector<Gate> gates;
  std::vector<std::string> findings;

  ConditionIndex condition;
  RemainingLife remaining_life;

  /// Empty where the part has none.
  std::string identity() const;
  /// "GPU 3", for one of several.
  std::string label() const;
  bool disqualified() const;
  /// From the measured track alone: disqualified, findings, no-findings, or not-assessed where no file gave any fact
  /// that has a limit.
  std::string_view verdict() const;
};

struct CertificateInput {
  std::string role;  ///< the option that named it, or "record"
  Source source;
};

struct Certificate {
  /// Of several GPUs: their pooled facts and gates, and the modeled track of the weakest.
  Assessment whole;
  std::vector<Assessment> members;  ///< empty for one part
  size_t weakest = 0;               ///< among the members
  std::vector<std::string> remarks;
  std::vector<CertificateInput> inputs;
  CertificateRequest request;

  /// The members, or else the one part.
  std::span<const Assessment> parts() const { return members.empty() ? std::span(&whole, 1) : std::span(members); }
};

Certificate certify(const CertificateRequest& request);

}  // namespace fewread::health
