#include "claims/criteria.hpp"

#include <algorithm>
#include <cctype>
#include <set>

#include "claims/clause.hpp"

namespace fewread::claims {
namespace {

constexpr size_t kLongestId = 100;
constexpr size_t kMostTests = 2000;

std::string id_of(const io::YamlNode& node) {
  if (!is_claim_id(node.scalar()))
    refuse("{}: {} cannot be an id. Start with a letter or digit, and use at most {} of those and '.', '-' or '_'.",
           node.where, excerpt(node.text), kLongestId);
  return node.text;
}

std::string sentence_of(const io::YamlNode& node) {
  const std::string& text = node.scalar();
  const size_t last = text.find_last_not_of(" \t\r\n");
  if (last == std::string::npos) refuse("{}: '{}' is empty. Say it in a sentence.", node.where, node.key);
  return text.substr(0, last + 1);
}

}  // namespace

bool is_claim_id(std::string_view text) {
  const auto plain = [](unsigned char c) { return std::isalnum(c) != 0; };
  return !text.empty() && text.size() <= kLongestId && plain(text.front()) &&
         std::ranges::all_of(text, [&](char c) { return plain(c) || c == '.' || c == '-' || c == '_'; });
}

Criteria parse_criteria(std::string_view text, const std::string& name, io::OpenQuotes quotes) {
  const io::YamlNode root = io::parse_yaml(text, name, quotes);
  if (root.is_null()) refuse("{}: is empty. 'fewread new FILE' writes a file to start from.", name);
  io::refuse_other_format(root);
  io::refuse_unknown_keys(root, {"format", "id", "claim", "supersedes", "replicates", "study", "clauses"});

  Criteria criteria{.id = id_of(root.at("id")), .claim = sentence_of(root.at("claim"))};
  if (const io::YamlNode* earlier = root.find("supersedes")) criteria.supersedes = id_of(*earlier);
  if (const io::YamlNode* source = root.find("replicates")) criteria.replicates = sentence_of(*source);
  if (const io::YamlNode* study = root.find("study")) {
    study->at("kind").scalar();
    criteria.study = *study;
  }

  const io::YamlNode& clauses = root.at("clauses");
  if (clauses.items().empty()) refuse("{}: there are no clauses. Give at least one.", clauses.where);
  std::set<std::string> ids;
  size_t tests = 0;
  for (const io::YamlNode& node : clauses.items()) {
    const auto clause = std::make_shared<const Clause>(parse_clause(node));
    if (!ids.insert(clause->id).second)
      refuse("{}: two clauses have the id {}. Rename one.", node.at("id").where, excerpt(clause->id));
    tests += clause->leaves().size();
    if (tests > kMostTests) refuse("{}: the file has over {} tests, the limit. Split it.", node.where, kMostTests);
    criteria.clauses.push_back(clause);
  }
  return criteria;
}

}  // namespace fewread::claims
