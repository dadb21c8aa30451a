#include "health/certificate/request.hpp"

#include <algorithm>
#include <filesystem>

#include "core/text.hpp"
#include "health/wear/fleet_file.hpp"
#include "io/hash.hpp"
#include "io/yaml_document.hpp"

namespace fewread::health {
namespace {

Source command_line_source() { return {"the command line", ""}; }

void add_declaration(ResolvedRequest& resolved, const std::string& name, const std::string& text, const Source& source,
                     const std::string& where) {
  const FactKind& kind = fact_kind(name, where);
  if (kind.name == "identity" || kind.name == "spares")
    refuse("{}: {} has an option of its own. Use --{}.", where, kind.name, kind.name == "spares" ? "spares" : "part");
  std::erase_if(resolved.declarations, [&](const Declaration& earlier) {
    if (earlier.kind == &kind && earlier.source.file == source.file)
      refuse("{}: {} is declared twice. Remove one.", where, kind.name);
    return earlier.kind == &kind;
  });
  resolved.declarations.push_back({&kind, parse_fact(kind, text, where), source, where});
}

void apply_record(const std::filesystem::path& path, ResolvedRequest& resolved) {
  if (path.extension() == ".xml")
    refuse("{}: is no record in YAML. Give a GPU's report to --gpu-report.", path.string());
  if (path.extension() == ".jsonl")
    refuse("{}: is no record in YAML. Give streams to --screens, with commas and no spaces.", path.string());
  const Source source = resolved.record.emplace(Source{path.string(), io::sha256_of_file(path)});
  io::YamlNode record = io::read_yaml(path);
  io::refuse_other_format(record);
  const auto from_record = [&](io::YamlNode& file) {
    if (!file.text.empty()) file.text = (path.parent_path() / file.text).string();
  };
  for (io::YamlNode& entry : record.children) {
    std::ranges::replace(entry.key, '_', '-');
    if (entry.key == "declared") entry.key = "declare";
    if (entry.key == "declare") {
      for (const io::YamlNode& fact : entry.entries())
        add_declaration(resolved, fact.key, fact.scalar(), source, fact.where);
    }
    const Options& options = resolved.settings.options();
    const auto option = std::ranges::find(options, entry.key, &Option::name);
    if (option == options.end() || option->kind != OptionKind::Input) continue;
    if (option->list && entry.is_scalar()) {
      for (const std::string& item : split(entry.text, ','))
        entry.children.push_back({.kind = io::YamlNode::Kind::Scalar, .where = entry.where, .text = item});
      entry.kind = io::YamlNode::Kind::Sequence;
    }
    from_record(entry);
    std::ranges::for_each(entry.children, from_record);
  }
  io::apply_mapping(record, resolved.settings, {"format", "declare"});
}

void check_request(const Settings& settings) {
  const auto needs = [&](const char* name, const char* other, const char* otherwise = nullptr) {
    if (!settings.changed(name) || settings.has(other) || (otherwise != nullptr && settings.has(otherwise))) return;
    settings.reject(name, "it has no effect without --{}. Give that too, or leave it out.", other);
  };
  for (const char* name : {"gpu", "kernel-log"}) needs(name, "gpu-report");
  for (const char* name : {"threshold", "coverage", "curved"}) needs(name, "fleet");
  for (const char* name : {"unit", "falls", "date-order", "time-unit"}) needs(name, "history", "fleet");
  needs("components", "screens");
  for (const char* name : {"fault-map", "spares"}) {
    if (settings.has(name) && settings.has("gpu-report"))
      settings.reject(name, "it describes a tile, and --gpu-report a GPU. Certify each part by itself.");
  }
  if (settings.has("threshold") && settings.has("spares"))
    settings.reject("threshold", "--spares sets the threshold already. Give one of the two.");
  if (settings.has("threshold") && settings.number("threshold") == 0)
    settings.reject("threshold", "0 is reached at once. Give the wear at which a part is spent.");
  const std::string digest = settings.text("expect-firmware");
  if (!digest.empty() &&
      (digest.size() != 64 || digest.find_first_not_of("0123456789abcdefABCDEF") != std::string::npos))
    settings.reject("expect-firmware", "{} is no SHA-256 digest. Give its 64 hexadecimal digits.", excerpt(digest));
}

}  // namespace

Options certificate_options() {
  using enum OptionKind;
  return Options{
             {"gpu-report", Input, "FILE.xml", "the saved output of nvidia-smi -q -x"},
             {"gpu", Text, "WHICH", "one GPU of the report, by index, UUID, serial or PCI address (default: all)"},
             {"kernel-log", Input, "FILE", "dmesg, journalctl or syslog output of that host, for its Xid events"},
             {"fault-map", Input, "FILE",
              "a tile's faults: the fault-map.json of locate --out, or a CSV with row and col"},
             {"screens", Input, "FILE.jsonl", "streams of fewread screen, with their self-tests", "", true},
             {"part", Text, "ID", "the identity that the part should have: a UUID, a serial or a tile's name"},
             {"components", Text, "ID", "other devices of this part whose screens count, such as HOST/cpu", "", true},
             {"firmware", Input, "FILE", "a firmware image that was read from the part"},
             {"expect-firmware", Text, "SHA256", "the digest that this image should have"},
             {"expect-vbios", Text, "VERSION", "the VBIOS version that a GPU should state"},
             {"declare", Text, "FACT=VALUE", "facts that no file gives, such as sanitization=pass", "", true},
             {"spares", Integer, "N", "the spares that the tile was built with"},
             {"fleet", Input, "FILE", "unit, time and wear of like parts, which calibrates the trajectory"},
             {"history", Input, "FILE", "the part's own wear, in the same columns (default: its rows in the fleet)"},
             {"unit", Text, "NAME", "the part's name in those files (default: its identity)"},
             {"threshold", Fraction, "X",
              "in place of --spares, the wear from its first reading at which a part is spent"},
             {"coverage", Fraction, "P", "of the trajectory's band and of its lower bound", "0.9", false, 0.5, 0.999},
             {"curved", Flag, "", "fit wear on a clock of time to a power (default: where the fleet demands it)"},
         } +
         fleet_format_options() +
         Options{
             {"profile", Input, "FILE.yaml", "limits, weights and formulas (default: the bundled certificate.yaml)"},
             {"seed", Integer, "N", "fixes the split of the fleet for the lower bound", "1"}};
}

Source ResolvedRequest::typed_in(std::string_view option) const {
  return record && !settings.where(option).starts_with("--") ? *record : command_line_source();
}

ResolvedRequest resolve_request(const CertificateRequest& request) {
  ResolvedRequest resolved;
  if (!request.record.empty()) apply_record(request.record, resolved);
  for (const auto& [name, value] : request.options) resolved.settings.set(name, value);
  for (const std::string& item : resolved.settings.texts("declare")) {
    const size_t equals = item.find('=');
    if (equals == std::string::npos)
      refuse("--declare: {} has no value. Write FACT=VALUE, such as sanitization=pass.", excerpt(item));
    add_declaration(resolved, std::string(trim(item.substr(0, equals))), std::string(trim(item.substr(equals + 1))),
                    command_line_source(), "--declare");
  }
  check_request(resolved.settings);
  return resolved;
}

}  // namespace fewread::health
