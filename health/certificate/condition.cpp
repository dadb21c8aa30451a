#include "health/certificate/condition.hpp"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>

namespace fewread::health {
namespace {

double within_unit(double x) { return std::clamp(x, 0.0, 1.0); }

std::optional<double> term_level(const IndexTerm& term, const FactSheet& facts) {
  const auto level = facts[term.fact].magnitude();
  if (!level || term.per.empty()) return level;
  const auto whole = facts[term.per].magnitude();
  if (!whole) return std::nullopt;
  return *whole == 0 ? term.bad : *level / *whole;
}

SubIndex model_sub_index(const std::vector<IndexTerm>& terms, const FactSheet& facts, PartKind kind,
                         const CertificateProfile& profile) {
  SubIndex index;
  IndexEstimate product{1, 1, 1};
  double possible = 0;
  double whole = 0;
  for (const IndexTerm& term : terms) {
    const Fact& fact = facts[term.fact];
    if (!fact.kind->applies_to(kind)) continue;
    ++possible;
    const auto level = term_level(term, facts);
    if (!level) continue;
    const double spent = (*level - term.good) / (term.bad - term.good);
    const bool graded = fact.kind->type == FactType::Count || fact.kind->type == FactType::Number;
    const double factor = graded ? profile.scale_factor : 1;
    product.value *= within_unit(1 - spent);
    product.low *= within_unit(1 - spent * factor);
    product.high *= within_unit(1 - spent / factor);
    (fact.basis == Basis::Declared ? index.declared : index.read).push_back(term.fact);
    if (!term.per.empty()) (facts[term.per].basis == Basis::Declared ? index.declared : index.read).push_back(term.per);
    if (fact.basis == Basis::Read) ++whole;
  }
  if (index.read.empty() && index.declared.empty()) return index;
  const double margin = profile.margin + profile.unread_margin * (1 - whole / possible);
  index.estimate = {product.value, within_unit(product.low - margin), within_unit(product.high + margin)};
  return index;
}

}  // namespace

ConditionIndex model_condition(const FactSheet& facts, PartKind kind, const CertificateProfile& profile) {
  std::string generation = kind == PartKind::Analog ? "analog" : boost::to_lower_copy(facts["architecture"].text());
  if (!profile.weights.contains(generation)) generation = "other";
  const IndexWeights& weights = profile.weights.at(generation);
  ConditionIndex condition{.generation = generation, .weights = weights.origin, .formulas = profile.formulas};

  IndexEstimate sum;
  for (size_t i = 0; i < kSubIndices.size(); ++i) {
    SubIndex& part = condition.parts[i] = model_sub_index(profile.terms[i], facts, kind, profile);
    part.weight = weights.values[i];
    const IndexEstimate estimate = part.estimate.value_or(IndexEstimate{0, 0, 1});
    sum = {sum.value + part.weight * estimate.value, sum.low + part.weight * estimate.low,
           sum.high + part.weight * estimate.high};
    if (part.estimate) condition.weight_assessed += part.weight;
  }
  if (condition.weight_assessed == 0) return condition;
  for (SubIndex& part : condition.parts)
    part.effective_weight = part.estimate ? part.weight / condition.weight_assessed : 0;
  condition.estimate = {sum.value / condition.weight_assessed, sum.low, within_unit(sum.high)};
  return condition;
}

}  // namespace fewread::health
