#include "health/certificate/profile.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <cmath>
#include <limits>

#include "core/quantities.hpp"
#include "core/text.hpp"
#include "io/yaml_document.hpp"

namespace fewread::health {
namespace {

std::vector<std::string> sub_index_names() { return {kSubIndices.begin(), kSubIndices.end()}; }

double profile_number(const io::YamlNode& node, double least, double most) {
  const auto number = parse_fraction(node.scalar());
  if (!number || !(*number >= least && *number <= most))
    refuse("{}: {} is {}. Give a number from {} to {}.", node.where, node.key, excerpt(node.text), least, most);
  return *number;
}

bool profile_flag(const io::YamlNode& mapping, std::string_view key, bool fallback) {
  const io::YamlNode* node = mapping.find(key);
  if (node == nullptr) return fallback;
  const auto on = parse_boolean(node->scalar());
  if (!on) refuse("{}: {} is {}. Give true or false.", node->where, key, excerpt(node->text));
  return *on;
}

const FactKind& rated_kind(const std::string& name, const std::string& where) {
  const FactKind& kind = fact_kind(name, where);
  if (kind.type == FactType::Text) refuse("{}: {} is text, which has no scale. Leave it out.", where, kind.name);
  return kind;
}

/// A count's scale is continuous, so that a share of it can be named.
double level_of(FactKind kind, const io::YamlNode& node) {
  if (kind.type == FactType::Count) kind.type = FactType::Number;
  return Fact{&kind, parse_fact(kind, node.scalar(), node.where), Basis::Read}.magnitude().value_or(0);
}

FactLimit read_limit(const io::YamlNode& node) {
  io::refuse_unknown_keys(node, {"at_least", "at_most", "is", "gate"});
  const FactKind& kind = rated_kind(node.key, node.where);
  constexpr double kNoLimit = std::numeric_limits<double>::infinity();
  FactLimit limit{std::string(kind.name), -kNoLimit, kNoLimit, "", profile_flag(node, "gate", false)};
  std::vector<std::string> words;
  for (const io::YamlNode& bound : node.entries()) {
    if (bound.key == "gate") continue;
    if (bound.key != "at_most") limit.least = level_of(kind, bound);
    if (bound.key != "at_least") limit.most = level_of(kind, bound);
    words.push_back((bound.key == "is" ? "" : "at " + bound.key.substr(3) + " ") + bound.text);
  }
  if (words.empty() || limit.least > limit.most)
    refuse("{}: no value or every value meets this limit. Give at_least, at_most or is.", node.where);
  limit.text = join(words, " and ");
  return limit;
}

Origin read_origin(const io::YamlNode& node) {
  return {node.at("source").scalar(), profile_flag(node, "assumed", true)};
}

IndexWeights read_index_weights(const io::YamlNode& node) {
  io::refuse_unknown_keys(node, {"source", "assumed", "values"});
  const io::YamlNode& values = node.at("values");
  io::refuse_unknown_keys(values, sub_index_names());
  IndexWeights weights{read_origin(node)};
  double total = 0;
  for (size_t i = 0; i < kSubIndices.size(); ++i)
    total += weights.values[i] = profile_number(values.at(kSubIndices[i]), 0, 1);
  if (std::abs(total - 1) > 1e-6) refuse("{}: the weights add up to {:g}. Make that 1.", values.where, total);
  return weights;
}

IndexTerm read_index_term(const io::YamlNode& node) {
  io::refuse_unknown_keys(node, {"good", "bad", "per"});
  const FactKind& kind = rated_kind(node.key, node.where);
  IndexTerm term{std::string(kind.name), level_of(kind, node.at("good")), level_of(kind, node.at("bad"))};
  if (term.good == term.bad) refuse("{}: good and bad are the same. Move one of them.", node.where);
  if (const io::YamlNode* per = node.find("per")) term.per = rated_kind(per->scalar(), per->where).name;
  return term;
}

}  // namespace

CertificateProfile read_certificate_profile(const std::string& path) {
  const io::YamlNode root = io::read_yaml(path);
  io::refuse_other_format(root);
  io::refuse_unknown_keys(root, {"format", "limits", "weights", "formulas"});
  root.at("format");

  CertificateProfile profile;
  for (const io::YamlNode& limit : root.at("limits").entries()) profile.limits.push_back(read_limit(limit));
  root.at("weights").at("other");
  for (const io::YamlNode& set : root.at("weights").entries())
    profile.weights[boost::to_lower_copy(set.key)] = read_index_weights(set);

  const io::YamlNode& formulas = root.at("formulas");
  io::refuse_unknown_keys(formulas, {"source", "assumed", "terms", "band"});
  io::refuse_unknown_keys(formulas.at("terms"), sub_index_names());
  profile.formulas = read_origin(formulas);
  for (size_t i = 0; i < kSubIndices.size(); ++i) {
    for (const io::YamlNode& term : formulas.at("terms").at(kSubIndices[i]).entries())
      profile.terms[i].push_back(read_index_term(term));
  }
  const io::YamlNode& band = formulas.at("band");
  io::refuse_unknown_keys(band, {"scale_factor", "margin", "unread_margin"});
  profile.scale_factor = profile_number(band.at("scale_factor"), 1, 1000);
  profile.margin = profile_number(band.at("margin"), 0, 1);
  profile.unread_margin = profile_number(band.at("unread_margin"), 0, 1);
  return profile;
}

}  // namespace fewread::health
