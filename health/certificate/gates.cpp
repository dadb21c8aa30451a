#include "health/certificate/gates.hpp"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

#include "core/text.hpp"

namespace fewread::health {
namespace {

Gate gate_on(std::string name, const Fact& fact, bool fails, const std::string& expected) {
  if (!fails && !fact.assessed())
    return {std::move(name), GateStatus::NotAssessed, fmt::format("no file gives {}", fact.kind->name)};
  const bool declared = fact.basis == Basis::Declared;
  const GateStatus otherwise = declared ? GateStatus::Declared : GateStatus::Passed;
  return {std::move(name), fails ? GateStatus::Failed : otherwise,
          fmt::format("{} is {}{}{}", fact.kind->name, declared ? "declared as " : "", fact.text(),
                      fails ? ", and should be " + expected : "")};
}

Gate expectation_gate(const char* name, const Fact& fact, const Settings& settings, const char* option) {
  if (!settings.has(option))
    return {name, GateStatus::NotAssessed, fmt::format("nothing is expected; give --{}", option)};
  const std::string expected = settings.text(option);
  return gate_on(name, fact, fact.assessed() && !boost::iequals(fact.text(), expected), expected);
}

Gate authenticity_gate(const Fact& fact) {
  Gate gate = gate_on("authenticity", fact, fact.magnitude() == 1, "pass");
  gate.detail = (fact.assessed() ? gate.detail + "; " : "") + "vendor attestation is not verified";
  return gate;
}

}  // namespace

std::string_view name_of(GateStatus status) {
  return std::array{"passed", "declared", "not assessed", "failed"}.at(static_cast<size_t>(status));
}

void apply_limits(const CertificateProfile& profile, FactSheet& facts) {
  const auto hold = [&](const FactLimit& limit) {
    Fact& fact = facts[limit.fact];
    const auto level = fact.magnitude();
    fact.limit = limit.text;
    fact.outside_limit = level && (*level > limit.most || (fact.assessed() && *level < limit.least));
  };
  std::ranges::for_each(profile.limits, hold);
  hold({"remap_failure", 0, 0, "false"});
}

void judge_facts(const Settings& settings, const CertificateProfile& profile, Assessment& part) {
  FactSheet& facts = part.facts;
  apply_limits(profile, facts);
  part.gates.push_back(authenticity_gate(facts["authenticity"]));
  part.gates.push_back(expectation_gate("firmware", facts["firmware_sha256"], settings, "expect-firmware"));
  if (settings.has("expect-vbios"))
    part.gates.push_back(expectation_gate("vbios", facts["vbios_version"], settings, "expect-vbios"));

  for (const Fact& fact : facts.all()) {
    if (!fact.kind->applies_to(part.kind)) continue;
    const std::string name(fact.kind->name);
    const auto limit = std::ranges::find(profile.limits, name, &FactLimit::fact);
    const Gate gate = gate_on(name, fact, fact.outside_limit, fact.limit);
    if (name == "remap_failure" || (limit != profile.limits.end() && limit->gate)) {
      part.gates.push_back(gate);
    } else if (fact.outside_limit) {
      part.findings.push_back(gate.detail);
    }
    if (fact.declared == FactValue{} || boost::iequals(shown(fact.declared), shown(fact.value))) continue;
    const auto* count = std::get_if<double>(&fact.declared);
    if (!fact.assessed() && count != nullptr && *count >= fact.at_least) continue;
    part.findings.push_back(fmt::format("{} is declared as {}, but {} gives {}", name, shown(fact.declared),
                                        fact.source.file, fact.text()));
  }
}

void pool_judgements(const std::vector<Assessment>& members, Assessment& whole) {
  for (size_t g = 0; g < members.front().gates.size(); ++g) {
    Gate gate =
        std::ranges::max(members, {}, [&](const Assessment& member) { return member.gates[g].status; }).gates[g];
    std::vector<std::string> details;
    bool alike = true;
    for (const Assessment& member : members) {
      alike = alike && member.gates[g].detail == gate.detail;
      if (member.gates[g].status == gate.status) details.push_back(member.label() + ": " + member.gates[g].detail);
    }
    if (!alike) gate.detail = join(details, "; ");
    whole.gates.push_back(gate);
  }
  for (const Assessment& member : members) {
    for (const std::string& finding : member.findings) whole.findings.push_back(member.label() + ": " + finding);
  }
}

std::string Assessment::identity() const { return facts["identity"].assessed() ? facts["identity"].text() : ""; }

std::string Assessment::label() const { return fmt::format("GPU {}", index.value_or(0)); }

bool Assessment::disqualified() const { return std::ranges::count(gates, GateStatus::Failed, &Gate::status) > 0; }

std::string_view Assessment::verdict() const {
  if (disqualified()) return "disqualified";
  if (!findings.empty()) return "findings";
  const auto checked = [](const Fact& fact) { return fact.basis == Basis::Read && !fact.limit.empty(); };
  return std::ranges::any_of(facts.all(), checked) ? "no-findings" : "not-assessed";
}

}  // namespace fewread::health
