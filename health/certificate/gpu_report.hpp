// What a saved `nvidia-smi -q -x` report says of each GPU.
#pragma once

#include <compare>

#include "health/certificate/fact.hpp"

namespace fewread::health {

/// Without the function, which Xid lines leave out.
struct PciAddress {
  unsigned domain = 0;
  unsigned bus = 0;
  unsigned device = 0;

  auto operator<=>(const PciAddress&) const = default;
  /// "0000:3b:00".
  std::string text() const;
};

/// Reads DOMAIN:BUS:DEVICE in hexadecimal from the start of `text`.
std::optional<PciAddress> parse_pci_address(std::string_view text);

struct ReportedGpu {
  int index = 0;       ///< its place in the report
  std::string uuid;    ///< empty where the report has none
  std::string serial;  ///< also empty where it is all zeros
  std::optional<PciAddress> address;
  FactSheet facts;
  std::vector<std::string> findings;  ///< repairs and resets that the report asks for

  bool has_identity(std::string_view uuid_or_serial) const;
};

struct GpuReport {
  std::vector<ReportedGpu> gpus;  ///< at least one
  std::vector<std::string> remarks;
};

/// Goes by the elements present, whatever the schema. No DTD is opened, and no entity is defined or expanded.
GpuReport read_gpu_report(const Source& source);

}  // namespace fewread::health
