#include "health/certificate/certificate.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "health/certificate/gates.hpp"
#include "health/certificate/wear_facts.hpp"

namespace fewread::health {
namespace {

std::vector<ReportedGpu> chosen_gpus(const GpuReport& report, const Settings& settings) {
  std::vector<ReportedGpu> chosen;
  const std::string which = settings.text("gpu");
  const auto address = parse_pci_address(which);
  std::ranges::copy_if(report.gpus, std::back_inserter(chosen), [&](const ReportedGpu& gpu) {
    if (which.empty()) return gpu.has_identity(settings.text("part"));
    return gpu.has_identity(which) || which == std::to_string(gpu.index) || (address && address == gpu.address);
  });
  if (!chosen.empty()) return chosen;
  if (which.empty()) return report.gpus;
  settings.reject("gpu", "the report has no GPU {}. Give an index from 0 to {}, a UUID, a serial or a PCI address.",
                  excerpt(which), report.gpus.size() - 1);
}

PartKind kind_of_part(const CertificateFiles& files, const ResolvedRequest& request) {
  const Settings& settings = request.settings;
  const std::vector<ScreenRecord>& screens = files.screens.records;
  if (files.report) return PartKind::Gpu;
  if (settings.has("fault-map") || settings.has("spares") ||
      std::ranges::count(screens, "tile", &ScreenRecord::probe) > 0)
    return PartKind::Analog;
  for (const Declaration& declared : request.declarations) {
    if (declared.kind->scope != PartKind::Other) return declared.kind->scope;
  }
  const auto of_gpu = [](const ScreenRecord& record) { return record.part_id.starts_with("GPU-"); };
  return std::ranges::any_of(screens, of_gpu) ? PartKind::Gpu : PartKind::Other;
}

/// Without a GPU report, the screens name the part: a tile's own, where it is a tile.
void identify_by_screens(const CertificateFiles& files, const ResolvedRequest& request, Assessment& part) {
  const Settings& settings = request.settings;
  const ScreenStreams& screens = files.screens;
  std::optional<size_t> named;
  for (size_t i = 0; i < screens.records.size(); ++i) {
    const ScreenRecord& record = screens.records[i];
    if (is_screen_of(record, settings.texts("components"))) continue;
    if (is_screen_of(record, {settings.text("part")})) named = i;
    if (part.kind == PartKind::Analog && record.probe != "tile") continue;
    if (!named) named = i;
    if (!settings.has("part") && record.part_id != screens.records[*named].part_id) {
      settings.reject("screens",
                      "they are of both {} and {}. Name the part with --part, and its other devices with --components.",
                      excerpt(screens.records[*named].part_id), excerpt(record.part_id));
    }
  }
  if (named) {
    part.facts.read("identity", screens.records[*named].part_id, screens.sources[*named]);
    part.facts.read("product", screens.records[*named].part_name, screens.sources[*named]);
  } else if (settings.has("part")) {
    part.facts.declare("identity", settings.text("part"), request.typed_in("part"));
  }
}

Gate identity_gate(const Fact& identity, const ReportedGpu* gpu, const Settings& settings) {
  const std::string expected = settings.text("part");
  if (expected.empty()) return {"identity", GateStatus::NotAssessed, "nothing is expected; give --part"};
  if (identity.basis != Basis::Read)
    return {"identity", identity.assessed() ? GateStatus::Declared : GateStatus::NotAssessed, "no file names the part"};
  if (gpu != nullptr ? gpu->has_identity(expected) : is_screen_of({.part_id = identity.text()}, {expected}))
    return {"identity", GateStatus::Passed, fmt::format("{} names {}", identity.source.file, expected)};
  return {"identity", GateStatus::Failed,
          fmt::format("{} names {}, and not {}", identity.source.file, identity.text(), expected)};
}

std::vector<std::string> screened_identities(const Assessment& part, const Settings& settings) {
  std::vector<std::string> identities = settings.texts("components");
  if (!part.identity().empty()) identities.push_back(part.identity());
  return identities;
}

Assessment assess_part(const CertificateFiles& files, const ResolvedRequest& request, const ReportedGpu* gpu,
                       bool alone) {
  const Settings& settings = request.settings;
  Assessment part{.kind = kind_of_part(files, request), .facts = files.common};
  FactSheet& facts = part.facts;
  if (gpu != nullptr) {
    part.index = gpu->index;
    facts = gpu->facts;
    facts["firmware_sha256"] = files.common["firmware_sha256"];
    if (files.log) files.log->read_into(*gpu, facts);
  } else {
    identify_by_screens(files, request, part);
  }
  part.findings = files.screens.read_into(screened_identities(part, settings), facts);
  if (gpu != nullptr) std::ranges::copy(gpu->findings, std::back_inserter(part.findings));
  if (files.finding_on_map) part.findings.push_back(*files.finding_on_map);
  const OwnWear own = find_own_wear(files, settings, part.identity(), alone);
  read_wear_facts(own, request, facts);
  for (const Declaration& declared : request.declarations) {
    if (!declared.kind->applies_to(part.kind)) {
      refuse("{}: {} is no fact of this kind of part ({}). Leave it out.", declared.where, declared.kind->name,
             name_of(part.kind));
    }
    facts.declare(declared.kind->name, declared.value, declared.source);
  }
  derive_spares(facts);

  part.gates = {identity_gate(facts["identity"], gpu, settings)};
  judge_facts(settings, files.profile, part);
  part.condition = model_condition(facts, part.kind, files.profile);
  part.remaining_life = remaining_life_of(own, files, settings, part);
  return part;
}

void pool_members(const CertificateProfile& profile, Certificate& certificate) {
  const std::vector<Assessment>& members = certificate.members;
  const auto weakest = std::ranges::min_element(members, {}, [](const Assessment& member) {
    const IndexEstimate estimate = member.condition.estimate.value_or(IndexEstimate{});
    return std::pair(member.condition.estimate ? estimate.value : 2, estimate.low);
  });
  certificate.weakest = weakest - members.begin();
  std::vector<const FactSheet*> each(members.size());
  std::ranges::transform(members, each.begin(), [](const Assessment& member) { return &member.facts; });
  Assessment& whole = certificate.whole;
  whole = {.kind = PartKind::Gpu,
           .facts = pooled(each),
           .condition = weakest->condition,
           .remaining_life = weakest->remaining_life};
  apply_limits(profile, whole.facts);
  pool_judgements(members, whole);
}

std::vector<std::string> remarks_on_inputs(const CertificateFiles& files, const Settings& settings,
                                           const Certificate& certificate) {
  std::vector<std::string> remarks;
  if (files.report) {
    remarks = files.report->remarks;
    if (files.report->gpus.size() > certificate.parts().size()) {
      remarks.push_back(fmt::format("This covers {} of the report's {} GPUs, and says nothing of the others.",
                                    certificate.parts().size(), files.report->gpus.size()));
    }
    if (files.log) std::ranges::copy(files.log->strays(files.report->gpus), std::back_inserter(remarks));
  }
  if (settings.has("components"))
    remarks.push_back(
        fmt::format("That this part includes {} is declared.", join(settings.texts("components"), " and ")));
  for (const ScreenRecord& record : files.screens.records) {
    const auto owns = [&](const Assessment& part) { return is_screen_of(record, screened_identities(part, settings)); };
    if (std::ranges::any_of(certificate.parts(), owns)) continue;
    remarks.push_back(
        fmt::format("{} ({}) is of {}, and does not count. If that belongs to this part, name it with --components.",
                    record.source, record.outcome(), record.part_id));
  }
  if (files.history) std::ranges::copy(files.history->fleet.notes, std::back_inserter(remarks));
  return remarks;
}

}  // namespace

Certificate certify(const CertificateRequest& request) {
  const ResolvedRequest resolved = resolve_request(request);
  const Settings& settings = resolved.settings;
  if (resolved.declarations.empty() && std::ranges::none_of(settings.options(), [&](const Option& option) {
        return option.kind == OptionKind::Input && option.name != "profile" && settings.has(option.name);
      })) {
    refuse(
        "there is nothing to certify. Name files with --gpu-report, --fault-map, --screens or --fleet, or in a "
        "record.");
  }
  const CertificateFiles files(resolved);
  Certificate certificate{.inputs = files.inputs, .request = request};
  const auto gpus = files.report ? chosen_gpus(*files.report, settings) : std::vector<ReportedGpu>{};
  if (gpus.size() <= 1) {
    certificate.whole = assess_part(files, resolved, gpus.empty() ? nullptr : gpus.data(), true);
  } else {
    for (const char* name : {"unit", "firmware"}) {
      if (settings.has(name))
        settings.reject(name, "it is of one GPU, and there are {}. Choose one with --gpu.", gpus.size());
    }
    for (const ReportedGpu& gpu : gpus) certificate.members.push_back(assess_part(files, resolved, &gpu, false));
    pool_members(files.profile, certificate);
  }
  certificate.remarks = remarks_on_inputs(files, settings, certificate);
  return certificate;
}

}  // namespace fewread::health
