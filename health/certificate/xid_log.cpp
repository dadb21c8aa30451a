#include "health/certificate/xid_log.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/files.hpp"

namespace fewread::health {
namespace {

constexpr size_t kMaxLogBytes = 512 * io::kMebibyte;
constexpr size_t kMaxLogSeats = 4096;
constexpr int kHighestXid = 9999;
// By NVIDIA's Xid catalogue. Any other Xid counts against the hardware, one that came later included.
constexpr std::array kMemoryXids{48, 63, 64, 92, 94, 95, 140, 160, 161, 168, 171, 172};
/// A program's own errors and the cleaning up after them, and two test messages.
constexpr std::array kHarmlessXids{11, 13, 25, 31, 43, 45, 69, 106, 107};
constexpr int kOffTheBusXid = 79;

bool is_memory_xid(int xid) { return std::ranges::count(kMemoryXids, xid) > 0; }
bool is_hardware_xid(int xid) { return !is_memory_xid(xid) && std::ranges::count(kHarmlessXids, xid) == 0; }

std::optional<std::string_view> text_after(std::string_view line, std::string_view mark) {
  const size_t at = line.find(mark);
  return at == std::string_view::npos ? std::nullopt : std::optional(line.substr(at + mark.size()));
}

std::optional<int> number_after(std::string_view line, std::string_view mark) {
  const std::string_view rest = trim(text_after(line, mark).value_or(""));
  int number = 0;
  const bool read = std::from_chars(rest.data(), rest.data() + rest.size(), number).ec == std::errc{};
  return read && number >= 0 ? std::optional(number) : std::nullopt;
}

std::optional<PciAddress> logged_address(std::string_view text) {
  return parse_pci_address(text.substr(text.starts_with("PCI:") ? 4 : 0));
}

/// Of "NVRM: GPU 0000:3b:00.0: ...", "NVRM: GPU at 0000:3b:00.0 ..." and "NVRM: The NVIDIA GPU 0000:3b:00.0".
std::optional<PciAddress> named_address(std::string_view line) {
  for (const char* mark : {"NVRM: GPU at ", "NVRM: GPU ", "NVRM: The NVIDIA GPU "}) {
    if (const auto rest = text_after(line, mark)) return logged_address(*rest);
  }
  return std::nullopt;
}

/// The driver's own lines, syslog's and journalctl's tag, or dmesg's leading time.
bool is_kernel_line(std::string_view line) {
  const bool timed = line.size() > 2 && line.find(']') < 32 && line.find_first_of("0123456789") < line.find(']') &&
                     line.find('[') <= 4;
  return timed || text_after(line, "NVRM:") || text_after(line, " kernel:") || line.starts_with("kernel:");
}

bool sits_in(const ReportedGpu& gpu, const XidLog::Seat& seat) {
  return seat.second.empty() || gpu.uuid.empty() ? gpu.address == seat.first : gpu.has_identity(seat.second);
}

std::string xid_tally(const std::map<int, double>& counts) {
  std::vector<std::string> items;
  items.reserve(counts.size());
  for (const auto& [xid, count] : counts) items.push_back(fmt::format("{} of Xid {}", count, xid));
  return join(items, ", ");
}

}  // namespace

void XidLog::read_into(const ReportedGpu& gpu, FactSheet& facts) const {
  std::map<int, double> counts;
  bool seen = false;
  bool displaced = false;
  for (const auto& [seat, by_xid] : events) {
    if (!sits_in(gpu, seat)) {
      displaced = displaced || gpu.address == seat.first;
      continue;
    }
    seen = true;
    for (const auto& [xid, count] : by_xid) counts[xid] += count;
  }
  std::string obstacle;
  if (!seen && displaced) obstacle = "the log has another GPU at this address";
  if (!seen && !gpu.address) obstacle = "the report gives no PCI address";
  if (!from_kernel) obstacle = "the log holds no line of the kernel";

  const auto count_of = [&](std::string_view name, const auto& belongs) {
    std::map<int, double> chosen = counts;
    std::erase_if(chosen, [&](const auto& entry) { return !belongs(entry.first); });
    double total = 0;
    for (const auto& [xid, count] : chosen) total += count;
    facts.read(name, obstacle.empty() ? total : FactValue{}, source, obstacle.empty() ? xid_tally(chosen) : obstacle);
  };
  count_of("xid_events", [](int /*xid*/) { return true; });
  count_of("xid_memory_events", is_memory_xid);
  count_of("xid_hardware_events", is_hardware_xid);
}

std::vector<std::string> XidLog::strays(const std::vector<ReportedGpu>& gpus) const {
  std::vector<std::string> remarks;
  for (const auto& entry : events) {
    const Seat& seat = entry.first;
    if (entry.second.empty() || std::ranges::any_of(gpus, [&](const auto& gpu) { return sits_in(gpu, seat); }))
      continue;
    remarks.push_back(fmt::format("The kernel log has {} for {} at {}, which is not in the report.",
                                  xid_tally(entry.second), seat.second.empty() ? "a GPU" : seat.second,
                                  seat.first.text()));
  }
  return remarks;
}

XidLog read_xid_log(const Source& source) {
  constexpr size_t kUuidLength = 40;
  const std::string bytes =
      io::read_file(source.file, kMaxLogBytes);  // not as text: a crash leaves stray bytes in a log
  XidLog log{.source = source};
  std::map<PciAddress, std::string> seated;
  std::optional<PciAddress> named;  // last, since a message may run over several lines
  std::map<XidLog::Seat, double> lost;
  double* previous = nullptr;  // the count that the line before added to
  std::string_view rest = bytes;
  for (size_t number = 1; !rest.empty(); ++number) {
    const auto length =
        static_cast<size_t>(std::ranges::find_if(rest, [](char c) { return c == '\n' || c == '\r'; }) - rest.begin());
    const std::string_view line = rest.substr(0, length);
    rest.remove_prefix(std::min(rest.size(), length + (rest.substr(length).starts_with("\r\n") ? 2 : 1)));
    if (line.empty()) continue;
    log.from_kernel = log.from_kernel || is_kernel_line(line);

    if (const auto event = text_after(line, "NVRM: Xid (")) {
      const auto address = logged_address(*event);
      const auto xid = number_after(*event, "):");
      if (!address || !xid || *xid > kHighestXid) {
        refuse("{}:{}: this Xid line lacks its PCI address or its number. Give the log as the kernel wrote it.",
               source.file, number);
      }
      previous = &log.events[{*address, seated[*address]}][*xid];
      *previous += number_after(line, "message repeated ").value_or(1);
    } else if (const auto repeats = previous != nullptr ? number_after(line, "last message repeated ") : std::nullopt) {
      *previous += *repeats;
    } else {
      previous = nullptr;
      const auto address = named_address(line);
      if (address) named = address;
      const std::string_view place = text_after(line, "NVRM: GPU at ").value_or("");
      const size_t uuid = place.find("GPU-");
      if (address && uuid != std::string_view::npos && place.size() >= uuid + kUuidLength)
        log.events[{*address, seated[*address] = place.substr(uuid, kUuidLength)}];
      if (text_after(line, "NVRM:") && text_after(line, "fallen off the bus")) {
        if (!named)
          refuse("{}:{}: a GPU fell off the bus, and no line says which. Give the whole log.", source.file, number);
        ++lost[{*named, seated[*named]}];
      }
    }
    if (std::max(log.events.size(), lost.size()) > kMaxLogSeats)
      refuse("{}:{}: names over {} GPUs, the limit. Give the log of one host.", source.file, number, kMaxLogSeats);
  }
  // The driver tells of a lost GPU in words, with or without the Xid.
  for (const auto& [seat, times] : lost) {
    double& count = log.events[seat][kOffTheBusXid];
    count = std::max(count, times);
  }
  return log;
}

}  // namespace fewread::health
