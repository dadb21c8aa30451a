#include "health/certificate/certificate_json.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "core/quantities.hpp"
#include "core/version.hpp"

namespace fewread::health {
namespace {

using Document = nlohmann::ordered_json;

Document or_null(const std::string& text) { return text.empty() ? Document() : Document(text); }

Document plain_number(double x) {
  return x == std::floor(x) && std::abs(x) < 0x1p63 ? Document(static_cast<std::int64_t>(x)) : Document(x);
}

/// Six digits are more than a model knows, and spare a replay the last bits of another maths library.
Document estimated(double x) {
  return std::isfinite(x) ? plain_number(parse_number(fmt::format("{:.6g}", x)).value_or(x)) : Document();
}

Document estimated(const std::vector<double>& values) {
  Document list = Document::array();
  for (const double x : values) list.push_back(estimated(x));
  return list;
}

Document value_json(const FactValue& value) {
  if (const auto* flag = std::get_if<bool>(&value)) return *flag;
  if (const auto* number = std::get_if<double>(&value)) return plain_number(*number);
  return value == FactValue{} ? Document() : Document(shown(value));
}

Document fact_json(const Fact& fact) {
  std::string source = fact.basis == Basis::Read || fact.at_least > 0 ? fact.source.file : "not assessed";
  if (fact.basis == Basis::Declared) source = "declared in " + fact.source.file;
  Document json{{"value", value_json(fact.value)},
                {"source", source},
                {"sha256", source == "not assessed" ? Document() : or_null(fact.source.sha256)},
                {"basis", name_of(fact.basis)}};
  if (fact.at_least > 0) json["at_least"] = plain_number(fact.at_least);
  if (fact.declared != FactValue{}) json["declared_value"] = value_json(fact.declared);
  if (!fact.limit.empty() && fact.magnitude())
    json.update({{"limit", fact.limit}, {"outside_limit", fact.outside_limit}});
  if (!fact.note.empty()) json["note"] = fact.note;
  return json;
}

Document index_json(const std::optional<IndexEstimate>& estimate, const std::string& calibration) {
  if (!estimate) return {{"status", "not assessed"}, {"value", nullptr}, {"band", nullptr}, {"calibration", nullptr}};
  return {{"status", "modeled"},
          {"value", estimated(estimate->value)},
          {"band", estimated({estimate->low, estimate->high})},
          {"calibration", calibration}};
}

Document remaining_life_json(const RemainingLife& remaining_life) {
  if (!remaining_life.projection)
    return {{"status", "not assessed"}, {"band", nullptr}, {"calibration", nullptr}, {"note", remaining_life.why_not}};
  const WearProjection& wear = *remaining_life.projection;
  const WearTrajectory& path = wear.trajectory;
  Document parameters;
  for (const auto& [name, value] : wear.model.parameters()) parameters[name] = estimated(value);
  Document bound{{"time", wear.bound.time ? estimated(*wear.bound.time) : Document()},
                 {"coverage", wear.bound.coverage},
                 {"horizon", estimated(wear.bound.horizon)},
                 {"calibration_units", wear.bound.calibration_units},
                 {"units_needed", wear.bound.units_needed},
                 {"crossings", wear.bound.crossings},
                 {"weighted", wear.bound.weighted},
                 {"shortfall", or_null(wear.bound.shortfall)}};
  return {{"status", "modeled"},
          {"basis", wear.basis()},
          {"threshold", estimated(path.threshold)},
          {"time_unit", or_null(wear.time_unit)},
          {"band", estimated({wear.earliest, wear.latest})},
          {"band_probability", path.band},
          {"lower_bound", bound},
          {"calibration", fmt::format("{} units of {}", wear.fleet_units, wear.fleet.file)},
          {"calibration_sha256", wear.fleet.sha256},
          {"model", wear.model.name()},
          {"parameters", parameters},
          {"curve",
           {{"age", estimated(path.age)},
            {"low", estimated(path.low)},
            {"median", estimated(path.median)},
            {"high", estimated(path.high)}}},
          {"notes", wear.notes}};
}

Document modeled_json(const Assessment& part) {
  const ConditionIndex& condition = part.condition;
  Document index = index_json(condition.estimate, fmt::format("formulas ({}); weights ({})", condition.formulas.text(),
                                                              condition.weights.text()));
  index.update({{"generation", condition.generation},
                {"weights_assumed", condition.weights.assumed},
                {"formulas_assumed", condition.formulas.assumed},
                {"weight_assessed", estimated(condition.weight_assessed)}});
  Document parts;
  for (size_t i = 0; i < kSubIndices.size(); ++i) {
    const SubIndex& sub = condition.parts[i];
    (parts[kSubIndices[i]] = index_json(sub.estimate, condition.formulas.text()))
        .update({{"weight", sub.weight},
                 {"effective_weight", estimated(sub.effective_weight)},
                 {"from_read", sub.read},
                 {"from_declared", sub.declared}});
  }
  return {{"condition_index", index}, {"sub_indices", parts}, {"trajectory", remaining_life_json(part.remaining_life)}};
}

Document assessment_json(const Assessment& part) {
  Document json{{"part", or_null(part.identity())}, {"kind", name_of(part.kind)}};
  if (part.index) json["index"] = *part.index;
  json["verdict"] = part.verdict();
  for (const Gate& gate : part.gates)
    json["gates"][gate.name] = {{"status", name_of(gate.status)}, {"detail", gate.detail}};
  json["findings"] = part.findings;
  for (const Fact& fact : part.facts.all()) json["measured"][std::string(fact.kind->name)] = fact_json(fact);
  json["modeled"] = modeled_json(part);
  return json;
}

}  // namespace

std::string certificate_json(const Certificate& certificate) {
  Document json{{"format", kCertificateFormat},
                {"method_version", kCertificateMethod},
                {"version", version()},
                {"scope", kCertificateScope}};
  json.update(assessment_json(certificate.whole));
  if (!certificate.members.empty())
    json["modeled"]["of_index"] = certificate.members[certificate.weakest].index.value_or(0);
  for (const Assessment& member : certificate.members) json["parts"].push_back(assessment_json(member));
  json["notes"] = certificate.remarks;
  for (const auto& [role, source] : certificate.inputs)
    json["inputs"].push_back({{"role", role}, {"file", source.file}, {"sha256", source.sha256}});
  json["request"] = {{"record", or_null(certificate.request.record)}, {"options", certificate.request.options}};
  return json.dump(2, ' ', false, Document::error_handler_t::replace) + "\n";
}

}  // namespace fewread::health
