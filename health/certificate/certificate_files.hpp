// The files of a request, each read once and hashed.
#pragma once

#include "health/certificate/certificate.hpp"
#include "health/certificate/screen_facts.hpp"
#include "health/certificate/xid_log.hpp"

namespace fewread::health {

/// A bundled file is named by this prefix and not by its path, which differs between machines.
inline constexpr std::string_view kBundledPrefix = "bundled:";
/// The hash of an input as a certificate names it.
std::string sha256_of_input(const std::string& file);

struct WearFile {
  Source source;
  Fleet fleet;
};

struct CertificateFiles {
  CertificateFiles(const ResolvedRequest& request);

  std::vector<CertificateInput> inputs;
  CertificateProfile profile;
  std::optional<GpuReport> report;
  std::optional<XidLog> log;
  FactSheet common;  ///< those of the fault map and the firmware image
  std::optional<std::string> finding_on_map;
  ScreenStreams screens;
  std::optional<WearFile> fleet;
  std::optional<WearFile> history;
};

}  // namespace fewread::health
