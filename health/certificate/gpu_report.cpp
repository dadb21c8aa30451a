#include "health/certificate/gpu_report.hpp"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <charconv>
#include <cmath>
#include <pugixml.hpp>
#include <set>

#include "core/error.hpp"
#include "core/quantities.hpp"
#include "core/text.hpp"
#include "io/files.hpp"

namespace fewread::health {
namespace {

constexpr size_t kMaxReportBytes = 32 * io::kMebibyte;
constexpr int kMaxReportDepth = 64;
constexpr size_t kMaxReportGpus = 256;
constexpr const char* kReportCure = "Save the report again with 'nvidia-smi -q -x > FILE'.";

class ReportFile : pugi::xml_tree_walker {
 public:
  explicit ReportFile(const Source& from) : source(from), bytes_(io::read_file(from.file, kMaxReportBytes)) {
    const pugi::xml_parse_result parsed =
        document_.load_buffer(bytes_.data(), bytes_.size(), pugi::parse_default | pugi::parse_doctype);
    has_lines_ = parsed.encoding == pugi::encoding_utf8;
    if (!parsed) reject(parsed.offset, fmt::format("this is not whole XML ({})", parsed.description()));
    document_.traverse(*this);
    if (root().empty()) reject(0, "this XML has no <nvidia_smi_log>");
    if (const auto second = root().next_sibling("nvidia_smi_log"))
      reject(second.offset_debug(), "a second report begins");
  }

  pugi::xml_node root() const { return document_.child("nvidia_smi_log"); }

  [[noreturn]] void reject(std::ptrdiff_t offset, const std::string& cause) const {
    const auto line = 1 + std::ranges::count(std::string_view(bytes_).substr(0, offset), '\n');
    refuse("{}{}: {}. {}", source.file, has_lines_ ? fmt::format(":{}", line) : "", cause, kReportCure);
  }

  Source source;

 private:
  bool for_each(pugi::xml_node& node) override {
    if (depth() > kMaxReportDepth)
      reject(node.offset_debug(), fmt::format("the XML is nested over {} deep, the limit", kMaxReportDepth));
    if (node.type() == pugi::node_doctype && boost::contains(node.value(), "<!ENTITY"))
      reject(node.offset_debug(), "the XML defines entities, which no report does");
    return true;
  }

  std::string bytes_;
  pugi::xml_document document_;
  bool has_lines_ = true;
};

/// nvidia-smi prints N/A, or the text of the library's error, in place of a value that it could not get.
bool is_unavailable(std::string_view text) {
  constexpr std::array kWords{"N/A",        "support", "error",     "lost",    "reset",  "unknown",
                              "permission", "invalid", "not found", "availab", "deprec", "timeout"};
  return text.empty() || std::ranges::any_of(kWords, [&](const char* word) { return boost::icontains(text, word); });
}

/// Paths are below one <gpu>.
class GpuElement {
 public:
  GpuElement(const ReportFile& file, pugi::xml_node gpu, FactSheet& facts) : file_(file), gpu_(gpu), facts_(facts) {}

  bool has(const std::string& path) const { return !at(path).empty(); }

  std::string text(const std::string& path) const {
    const std::string_view text = trim(at(path).text().get());
    return is_unavailable(text) ? "" : std::string(text);
  }

  /// `unit` is what follows the number, as in "640 bank(s)". Without one, or with banks, it is a count.
  std::optional<double> number(const std::string& path, std::string_view unit = "") const {
    const std::string written = text(path);
    if (written.empty()) return std::nullopt;
    const auto value =
        parse_number(trim(written.substr(0, written.size() - (written.ends_with(unit) ? unit.size() : 0))));
    if (!value || !(std::abs(*value) <= 0x1p64) || (unit != "C" && (*value < 0 || *value != std::floor(*value))))
      reject(path, unit == "C" ? "a temperature" : "a count");
    return value;
  }

  void word(std::string_view name, const std::string& value) { keep(name, value.empty() ? FactValue{} : value); }
  void value(std::string_view name, std::optional<double> value) { keep(name, value ? *value : FactValue{}); }

  void sum(std::string_view name, const std::vector<std::string>& paths, std::string_view unit = "") {
    double total = 0;
    std::vector<std::string> missing;
    for (const std::string& path : paths) {
      const auto term = number(path, unit);
      total += term.value_or(0);
      if (!term) missing.push_back(path);
    }
    keep(name, missing.empty() ? total : FactValue{});
    if (missing.empty() || missing.size() == paths.size()) return;
    facts_[name].at_least = total;
    facts_[name].note = fmt::format("the report lacks {}; the rest is {}", join(missing, " and "), total);
  }

  /// True where any is set, and false only where all are clear.
  void flag(std::string_view name, const std::vector<std::string>& paths) {
    bool set = false;
    bool whole = true;
    for (const std::string& path : paths) {
      const std::string written = text(path);
      std::optional<bool> on = parse_boolean(written);
      if (written == "Enabled" || written == "Active") on = true;
      if (written == "Disabled" || written == "Not Active") on = false;
      if (!on && !written.empty()) reject(path, "yes or no");
      set = set || on.value_or(false);
      whole = whole && on.has_value();
    }
    keep(name, set || whole ? set : FactValue{});
  }

 private:
  pugi::xml_node at(const std::string& path) const { return gpu_.first_element_by_path(path.c_str()); }

  void keep(std::string_view name, FactValue value) {
    const bool absent = value == FactValue{};
    facts_.read(name, std::move(value), file_.source, absent ? kUnavailableNote : "");
  }

  [[noreturn]] void reject(const std::string& path, const char* expected) const {
    file_.reject(at(path).offset_debug(),
                 fmt::format("<{}> is {}, which is not {}", at(path).name(), excerpt(text(path)), expected));
  }

  const ReportFile& file_;
  pugi::xml_node gpu_;
  FactSheet& facts_;
};

void read_ecc_counts(GpuElement& gpu, const std::string& period, const std::string& suffix) {
  const std::string in = "ecc_errors/" + period + "/";
  std::vector<std::string> correctable{in + "sram_correctable", in + "dram_correctable"};
  std::vector<std::string> uncorrectable{in + "sram_uncorrectable", in + "dram_uncorrectable"};
  if (gpu.has(in + "single_bit") || gpu.has(in + "double_bit")) {
    correctable = {in + "single_bit/total"};
    uncorrectable = {in + "double_bit/total"};
  } else if (!gpu.has(in + "sram_uncorrectable")) {
    uncorrectable = {in + "sram_uncorrectable_parity", in + "sram_uncorrectable_secded", in + "dram_uncorrectable"};
  }
  gpu.sum("ecc_correctable" + suffix, correctable);
  gpu.sum("ecc_uncorrectable" + suffix, uncorrectable);
}

void read_memory_facts(GpuElement& gpu) {
  gpu.flag("ecc_enabled", {"ecc_mode/current_ecc"});
  read_ecc_counts(gpu, "aggregate", "");
  read_ecc_counts(gpu, "volatile", "_volatile");
  gpu.flag("sram_threshold_exceeded", {"ecc_errors/aggregate/sram_threshold_exceeded"});
  gpu.flag("unrepairable_memory", {"ecc_errors/unrepairable_memory"});

  const std::string single = "retired_pages/multiple_single_bit_retirement/retired_count";
  const std::string dual = "retired_pages/double_bit_retirement/retired_count";
  gpu.sum("retired_pages", {single, dual});
  gpu.sum("retired_pages_single_bit", {single});
  gpu.sum("retired_pages_double_bit", {dual});
  const std::string pending = "retired_pages/pending_retirement";
  gpu.flag("retirement_pending", {gpu.has(pending) ? pending : "retired_pages/pending_blacklist"});

  const std::string row = "remapped_rows/remapped_row_";
  gpu.sum("remapped_rows", {row + "corr", row + "unc"});
  gpu.sum("remapped_rows_correctable", {row + "corr"});
  gpu.sum("remapped_rows_uncorrectable", {row + "unc"});
  gpu.sum("remapped_rows_inactive", {row + "corr_inactive", row + "unc_inactive"});
  gpu.flag("remap_pending", {row + "pending"});
  gpu.flag("remap_failure", {row + "failure"});
  for (const std::string bin : {"max", "high", "partial", "low", "none"})
    gpu.sum("banks_spares_" + bin, {"remapped_rows/row_remapper_histogram/row_remapper_histogram_" + bin}, "bank(s)");
}

void read_thermal_facts(GpuElement& gpu) {
  const auto celsius = [&](const std::string& suffix) { return gpu.number("temperature/gpu_temp" + suffix, "C"); };
  const auto gap = [](std::optional<double> a, std::optional<double> b) {
    return a && b ? std::optional(*a - *b) : std::nullopt;
  };
  // From Ada on, the report gives the degrees left below a limit, and the thresholds on that scale.
  const auto margin = gap(celsius("_slow_threshold"), celsius(""));
  gpu.value("temperature_celsius", celsius(""));
  gpu.value("thermal_margin_celsius", margin ? margin : gap(celsius("_tlimit"), celsius("_slow_tlimit_threshold")));
  const std::string reason =
      fmt::format("clocks_{0}_reasons/clocks_{0}_reason_", gpu.has("clocks_event_reasons") ? "event" : "throttle");
  gpu.flag("thermal_slowdown", {reason + "hw_thermal_slowdown", reason + "sw_thermal_slowdown"});
}

/// What the driver says must be done before the GPU is fit for work. A word that is new here is a finding too.
std::vector<std::string> pending_actions(pugi::xml_node gpu) {
  std::vector<std::string> findings;
  for (const char* path : {"gpu_recovery_action", "ecc_errors/channel_repair_pending", "ecc_errors/tpc_repair_pending",
                           "gpu_reset_status/reset_required", "gpu_reset_status/drain_and_reset_recommended"}) {
    const pugi::xml_node node = gpu.first_element_by_path(path);
    const std::string_view text = trim(node.text().get());
    const auto says = [&](const char* word) { return boost::icontains(text, word); };
    if (text.empty() || text == "No" || text == "None" || text == "N/A" || says("deprec") || says("not support"))
      continue;
    findings.push_back(fmt::format("the report gives {} as {}", node.name(), excerpt(text)));
  }
  // nvidia-smi prints these in place of any value that the failing GPU withholds.
  for (const char* state : {"GPU is lost", "GPU requires reset", "Unknown Error"}) {
    const pugi::xml_node text =
        gpu.find_node([&](pugi::xml_node node) { return boost::icontains(node.value(), state); });
    if (!text.empty())
      findings.push_back(fmt::format("the report says '{}' in place of {}", state, excerpt(text.parent().name())));
  }
  return findings;
}

ReportedGpu read_gpu_element(const ReportFile& file, pugi::xml_node node) {
  ReportedGpu found;
  GpuElement gpu(file, node, found.facts);
  found.uuid = gpu.text("uuid");
  if (const std::string serial = gpu.text("serial"); serial.find_first_not_of('0') != std::string::npos)
    found.serial = serial;
  found.address = parse_pci_address(node.attribute("id").value());
  if (!found.address) found.address = parse_pci_address(gpu.text("pci/pci_bus_id"));

  gpu.word("identity", found.uuid.empty() ? found.serial : found.uuid);
  gpu.word("product", gpu.text("product_name"));
  gpu.word("architecture", gpu.text("product_architecture"));
  gpu.word("serial", found.serial);
  if (found.serial != gpu.text("serial")) found.facts["serial"].note = "all zeros in the report";
  gpu.word("pci_address", found.address ? found.address->text() : "");
  gpu.word("vbios_version", gpu.text("vbios_version"));
  gpu.word("driver_version", gpu.text("../driver_version"));
  gpu.word("report_time", gpu.text("../timestamp"));
  gpu.sum("pcie_replays", {"pci/replay_counter"});
  read_memory_facts(gpu);
  read_thermal_facts(gpu);
  found.findings = pending_actions(node);
  return found;
}

}  // namespace

std::string PciAddress::text() const { return fmt::format("{:04x}:{:02x}:{:02x}", domain, bus, device); }

std::optional<PciAddress> parse_pci_address(std::string_view text) {
  PciAddress address;
  for (unsigned* field : {&address.domain, &address.bus, &address.device}) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), *field, 16);
    text.remove_prefix(end - text.data());
    if (error != std::errc{} || (field != &address.device && !text.starts_with(':'))) return std::nullopt;
    if (field != &address.device) text.remove_prefix(1);
  }
  return address;
}

bool ReportedGpu::has_identity(std::string_view uuid_or_serial) const {
  return !uuid_or_serial.empty() && (boost::iequals(uuid_or_serial, uuid) || uuid_or_serial == serial);
}

GpuReport read_gpu_report(const Source& source) {
  const ReportFile file(source);
  GpuReport report;
  std::set<std::string> uuids;
  for (const pugi::xml_node node : file.root().children("gpu")) {
    if (report.gpus.size() == kMaxReportGpus)
      file.reject(node.offset_debug(), fmt::format("there are over {} GPUs, the limit", kMaxReportGpus));
    ReportedGpu& gpu = report.gpus.emplace_back(read_gpu_element(file, node));
    gpu.index = static_cast<int>(report.gpus.size()) - 1;
    if (!gpu.uuid.empty() && !uuids.insert(gpu.uuid).second)
      report.remarks.push_back(fmt::format("GPU {} has the UUID of an earlier GPU in the report.", gpu.index));
  }
  if (report.gpus.empty()) file.reject(file.root().offset_debug(), "the report holds no <gpu>");
  const auto attached = parse_integer(trim(file.root().child_value("attached_gpus")));
  if (attached > std::ssize(report.gpus)) {
    report.remarks.push_back(
        fmt::format("The report says that {} GPUs are attached, and holds {}.", *attached, report.gpus.size()));
  }
  return report;
}

}  // namespace fewread::health
