// The Xid events that NVIDIA's driver writes to the kernel log.
#pragma once

#include <map>
#include <set>

#include "health/certificate/gpu_report.hpp"

namespace fewread::health {

struct XidLog {
  /// A PCI address, and the UUID that the log had last placed there; empty where it had placed none.
  using Seat = std::pair<PciAddress, std::string>;

  Source source;
  bool from_kernel = false;  ///< some line is the kernel's, so that an absence of events means something
  std::map<Seat, std::map<int, double>> events;  ///< counts by Xid; a seat that was only announced has none

  /// Sets the xid_ facts of one GPU.
  void read_into(const ReportedGpu& gpu, FactSheet& facts) const;
  /// A remark for each seat with events that is none of `gpus`. A GPU that fell off the bus is in no report.
  std::vector<std::string> strays(const std::vector<ReportedGpu>& gpus) const;
};

/// Takes the output of dmesg or journalctl, or a syslog file, of one host.
XidLog read_xid_log(const Source& source);

}  // namespace fewread::health
