#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "health/certificate/fact.hpp"

namespace fewread::health {

std::span<const FactKind> fact_kinds() {
  using enum FactType;
  using enum PartKind;
  using enum Pooling;
  static constexpr auto kKinds = std::to_array<FactKind>({
      {"identity", Other, Text, "the part's UUID or name"},
      {"product", Other, Text, "the model"},
      {"architecture", Gpu, Text, "the generation, which picks the weights"},
      {"serial", Gpu, Text, "of the board, which GPUs can share"},
      {"pci_address", Gpu, Text, "where the host saw it"},
      {"vbios_version", Gpu, Text, "as the GPU states it"},
      {"driver_version", Gpu, Text, "of the host"},
      {"report_time", Gpu, Text, "by the host's clock"},
      {"firmware_sha256", Other, Text, "the digest of the firmware image"},
      {"authenticity", Other, Result, "the outcome of a vendor's attestation; only ever declared"},

      {"ecc_enabled", Gpu, Flag, "whether errors are counted at all", Least},
      {"ecc_correctable", Gpu, Count, "SRAM and DRAM errors, for life", Sum},
      {"ecc_uncorrectable", Gpu, Count, "SRAM and DRAM errors, for life", Sum},
      {"ecc_correctable_volatile", Gpu, Count, "since the driver was loaded", Sum},
      {"ecc_uncorrectable_volatile", Gpu, Count, "since the driver was loaded", Sum},
      {"sram_threshold_exceeded", Gpu, Flag, "the vendor's flag for too many SRAM errors"},
      {"unrepairable_memory", Gpu, Flag, "the vendor's flag"},
      {"retired_pages", Gpu, Count, "for either cause", Sum},
      {"retired_pages_single_bit", Gpu, Count, "after repeated single-bit errors", Sum},
      {"retired_pages_double_bit", Gpu, Count, "after a double-bit error", Sum},
      {"retirement_pending", Gpu, Flag, "a page waits for a reset"},
      {"remapped_rows", Gpu, Count, "for either cause", Sum},
      {"remapped_rows_correctable", Gpu, Count, "after correctable errors", Sum},
      {"remapped_rows_uncorrectable", Gpu, Count, "512 set the failure flag, and fewer can", Sum},
      {"remapped_rows_inactive", Gpu, Count, "listed apart by some drivers, and not in the total", Sum},
      {"remap_pending", Gpu, Flag, "a row waits for a reset"},
      {"remap_failure", Gpu, Flag, "the row remapper's failure flag"},
      {"banks_spares_max", Gpu, Count, "memory banks with every spare row left", Sum},
      {"banks_spares_high", Gpu, Count, "banks with most left", Sum},
      {"banks_spares_partial", Gpu, Count, "banks with some left", Sum},
      {"banks_spares_low", Gpu, Count, "banks with few left", Sum},
      {"banks_spares_none", Gpu, Count, "banks with no spare row left", Sum},
      {"pcie_replays", Gpu, Count, "packets that the link sent again", Sum},
      {"temperature_celsius", Gpu, Number, "when the report was saved"},
      {"thermal_margin_celsius", Gpu, Number, "below the slowdown temperature at that time", Least},
      {"thermal_slowdown", Gpu, Flag, "heat held the clocks down at that time"},
      {"xid_events", Gpu, Count, "in the kernel log, those that programs cause included", Sum},
      {"xid_memory_events", Gpu, Count, "Xid 48, 63, 64, 92, 94, 95, 140, 160, 161, 168, 171 and 172", Sum},
      {"xid_hardware_events", Gpu, Count, "every other Xid but those that programs cause, and a fall off the bus", Sum},

      {"stuck_cells", Analog, Count, "outside whole lines", Sum},
      {"stuck_lines", Analog, Count, "whole rows and columns", Sum},
      {"not_sparse", Analog, Flag, "too many cells had changed for a map"},
      {"spares", Analog, Count, "that the tile was built with", Sum},
      {"spares_used", Analog, Count, "so far", Sum},
      {"spares_left", Analog, Count, "spares less those used", Sum},
      {"screen_tile", Analog, Result, "fewread screen tile"},

      {"screen_compute", Other, Result, "fewread screen compute"},
      {"screen_memory", Other, Result, "fewread screen memory"},
      {"burn_in_seconds", Other, Number, "the longest --duration of a screen that passed", Least},
      {"burn_in", Other, Result, "the outcome of another burn-in; only ever declared"},
      {"sanitization", Other, Result, "the outcome of erasing the part; only ever declared"},
      {"wear", Other, Number, "the last reading of the part's wear history"},
      {"wear_readings", Other, Count, "in that history", Least},
      {"service_years", Other, Number, "time in use; only ever declared"},
      {"previous_owners", Other, Count, "only ever declared"},
      {"custody_documented", Other, Flag, "every change of hands is on record; only ever declared", Least},
  });
  return kKinds;
}

const FactKind& fact_kind(const std::string& spelling, const std::string& where) {
  std::string name = spelling;
  std::ranges::replace(name, '-', '_');
  for (const FactKind& kind : fact_kinds()) {
    if (kind.name == name) return kind;
  }
  refuse("{}: {} is not a fact of a certificate. {}", where, excerpt(name),
         suggest(name, fact_kinds(), &FactKind::name));
}

}  // namespace fewread::health
