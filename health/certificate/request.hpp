// What a certificate is asked to be made from: a record, and options that win over its keys.
#pragma once

#include <map>

#include "core/options.hpp"
#include "health/certificate/fact.hpp"

namespace fewread::health {

/// The options that decide what a certificate says. They are also a record's keys.
Options certificate_options();

/// A certificate stores this, so that it can be made again.
struct CertificateRequest {
  std::string record;                          ///< a path, or empty
  std::map<std::string, std::string> options;  ///< those that were given
};

struct Declaration {
  const FactKind* kind = nullptr;
  FactValue value;
  Source source;
  std::string where;
};

struct ResolvedRequest {
  Settings settings{certificate_options()};
  std::optional<Source> record;
  std::vector<Declaration> declarations;

  /// Where an option was written: the record, or the command line.
  Source typed_in(std::string_view option) const;
};

/// Paths in the record count from its folder. Refuses options that contradict each other or would have no effect.
ResolvedRequest resolve_request(const CertificateRequest& request);

}  // namespace fewread::health
