#include "health/certificate/certificate_words.hpp"

#include <algorithm>
#include <cmath>

#include "core/quantities.hpp"
#include "core/text.hpp"
#include "core/version.hpp"

namespace fewread::health {
namespace {

std::string rough_time(double time) {
  return fmt::format("{}", parse_number(fmt::format("{:.3g}", time)).value_or(time));
}

std::string bound_sentence(const WearBound& bound, const std::string& unit) {
  if (!bound.time) return "There is no conformal lower bound. " + bound.shortfall;
  return fmt::format(
      "Conformal lower bound: {}{} of such parts last at least {} longer. It rests on {} units watched for {} more, of "
      "which {} reached the threshold, and is no promise for this one part.",
      bound.weighted ? "about " : "", format_percent(bound.coverage), rough_time(*bound.time) + unit,
      bound.calibration_units, rough_time(bound.horizon) + unit, bound.crossings);
}

}  // namespace

std::string certificate_title(const Certificate& certificate) {
  const Assessment& part = certificate.whole;
  const std::string product = part.facts["product"].assessed() ? " (" + part.facts["product"].text() + ")" : "";
  if (!certificate.members.empty()) return fmt::format("Certificate of {} GPUs{}", certificate.members.size(), product);
  return fmt::format("Certificate of {}{}", part.identity().empty() ? "an unnamed part" : part.identity(), product);
}

std::string verdict_sentence(const Assessment& part) {
  const auto gates = [&](GateStatus status) { return std::ranges::count(part.gates, status, &Gate::status); };
  const auto with_limit = [&](bool read) {
    return std::ranges::count_if(part.facts.all(), [&](const Fact& fact) {
      return !fact.limit.empty() && fact.kind->applies_to(part.kind) && (!read || fact.basis == Basis::Read);
    });
  };
  return fmt::format("Of {} gates, {} failed and {} passed. Files give {} of the {} facts that have a limit.",
                     part.gates.size(), gates(GateStatus::Failed), gates(GateStatus::Passed), with_limit(true),
                     with_limit(false));
}

std::vector<std::string> verdict_reasons(const Assessment& part) {
  std::vector<std::string> reasons;
  for (const Gate& gate : part.gates) {
    if (gate.status == GateStatus::Failed) reasons.push_back(fmt::format("Gate {} failed: {}", gate.name, gate.detail));
  }
  reasons.insert(reasons.end(), part.findings.begin(), part.findings.end());
  return reasons;
}

std::string fact_remark(const Fact& fact) {
  if (fact.declared == FactValue{}) return fact.note;
  return fmt::format("{}{}declared as {}", fact.note, fact.note.empty() ? "" : "; ", shown(fact.declared));
}

bool is_blank(const Fact& fact) {
  return !fact.assessed() && fact.at_least == 0 && (fact.note.empty() || fact.note == kUnavailableNote);
}

std::vector<std::string> blank_facts(const Assessment& part) {
  std::vector<std::string> names;
  for (const Fact& fact : part.facts.all()) {
    if (fact.kind->applies_to(part.kind) && is_blank(fact)) names.emplace_back(fact.kind->name);
  }
  return names;
}

std::string band_words(const std::optional<IndexEstimate>& estimate) {
  return estimate ? fmt::format("~ {:.2f} to {:.2f}", estimate->low, estimate->high) : "not assessed";
}

std::string sub_index_basis(const SubIndex& index) {
  std::vector<std::string> names = index.read;
  for (const std::string& name : index.declared) names.push_back(name + " (declared)");
  return join(names, ", ");
}

std::vector<std::string> condition_sentences(const ConditionIndex& condition) {
  return {
      fmt::format("An index runs from 0 (spent) to 1 (as new). Sub-indices with data hold {:.0f}% of the weight; the "
                  "condition's band lets the others lie anywhere.",
                  100 * condition.weight_assessed),
      fmt::format("Formulas and bands ({}). Weights for {} parts ({}).", condition.formulas.text(),
                  condition.generation, condition.weights.text())};
}

std::vector<std::string> remaining_life_sentences(const RemainingLife& remaining_life) {
  if (!remaining_life.projection)
    return {"The wear trajectory is not assessed: " + remaining_life.why_not +
            (remaining_life.why_not.ends_with('.') ? "" : ".")};
  const WearProjection& wear = *remaining_life.projection;
  const std::string unit = " " + (wear.time_unit.empty() ? "time units" : wear.time_unit);
  std::vector<std::string> sentences{
      fmt::format("Wear reaches its threshold ~ {} {} after the last reading, with a modeled probability of {}.",
                  rough_time(wear.earliest),
                  std::isfinite(wear.latest) ? "to " + rough_time(wear.latest) + unit : unit.substr(1) + " or more",
                  format_percent(wear.trajectory.band)),
      bound_sentence(wear.bound, unit),
      fmt::format(
          "Calibration: a {} model of {} units in {}, {}.", wear.model.name(), wear.fleet_units, wear.fleet.file,
          wear.has_history() ? fmt::format("updated with this part's {} readings", wear.trajectory.history.size())
                             : "taken as it is, since this part has no history")};
  sentences.insert(sentences.end(), wear.notes.begin(), wear.notes.end());
  return sentences;
}

Table member_table(const Certificate& certificate) {
  const std::vector<std::string> facts{"identity", "ecc_uncorrectable", "remapped_rows", "remap_failure"};
  Columns columns{{"gpu", ColumnType::Integer}, {"verdict", ColumnType::Text}};
  for (const std::string& name : facts) columns.push_back({name, ColumnType::Text});
  Table table(columns);
  for (const Assessment& member : certificate.members) {
    std::vector<Entry> row{member.index.value_or(0), std::string(member.verdict())};
    for (const std::string& name : facts)
      row.emplace_back(member.facts[name].text() + (member.facts[name].basis == Basis::Declared ? " (declared)" : ""));
    table.add_row(row);
  }
  return table;
}

std::string stamp_sentence() {
  return fmt::format("Format {}, method {}, fewread {}.", kCertificateFormat, kCertificateMethod, version());
}

}  // namespace fewread::health
