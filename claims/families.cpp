#include "claims/families.hpp"

#include <algorithm>
#include <cctype>
#include <set>
#include <unordered_map>

#include "core/quantities.hpp"
#include "core/text.hpp"

namespace fewread::claims {
namespace {

constexpr size_t kMostNamed = 12;

/// Options that change how many draws there are, or which, and not what is drawn.
constexpr std::array kSizes{"instances",
                            "calibration-instances",
                            "max-instances",
                            "images",
                            "calibration-images",
                            "samples",
                            "chips",
                            "simulated-tiles",
                            "tiles",
                            "accuracy-every",
                            "backend",
                            "published"};
/// Keys of a clause that say how much is enough, or that only describe.
constexpr std::array kThresholds{"id",    "note",       "threshold", "compare",        "within",
                                 "bound", "confidence", "at_least",  "at_least_groups"};

bool among(const auto& names, std::string_view name) { return std::ranges::count(names, name) > 0; }

/// The order of a list draws other numbers at most.
std::string in_any_order(const std::vector<std::string>& parts) {
  const std::set<std::string> sorted(parts.begin(), parts.end());
  return join({sorted.begin(), sorted.end()}, ",");
}

/// Below `where` and its kin, every key is a column.
std::string signature_of(const io::YamlNode& node, bool of_test) {
  if (node.children.empty())
    return parse_fraction(node.text) ? fmt::format("{}", *parse_fraction(node.text)) : node.text;
  std::vector<std::string> parts;
  for (const io::YamlNode& child : node.children) {
    if (of_test && among(kThresholds, child.key)) continue;
    const std::string own = signature_of(child, of_test && (child.key.empty() || child.key.ends_with("_of")));
    parts.push_back(child.key.empty() ? own : child.key + "(" + own + ")");
  }
  return in_any_order(parts);
}

/// Of the pass clauses, or without any, of the kill clauses.
std::string deciding_clauses(const Registration& own) {
  try {
    std::map<std::string, std::vector<std::string>> by_role;
    for (const io::YamlNode root = io::parse_yaml(own.text, own.id, io::OpenQuotes::Close);
         const io::YamlNode& clause : root.at("clauses").items())
      by_role[clause.at("role").scalar()].push_back(signature_of(clause, true));
    return in_any_order(by_role[by_role.contains("pass") ? "pass" : "kill"]);
  } catch (const InputError&) {
    return own.text;
  }
}

std::string setting_of(const Registration& own) {
  std::string key = own.study;
  for (const auto& [name, value] : own.settings) {
    if (!among(kSizes, name))
      key.append("\n").append(name).append("=").append(
          value.find(',') == std::string::npos ? value : in_any_order(split(value, ',')));
  }
  // An outside experiment is described by its sentence alone.
  if (own.outside())
    std::ranges::copy_if(own.claim, std::back_inserter(key),
                         [](unsigned char c) { return std::isalpha(c) != 0 || c > 127; });
  return key;
}

std::string in_words(const Claims& claims, const std::vector<size_t>& members) {
  std::vector<std::string> parts;
  std::map<std::string, int> others;
  for (const size_t place : members) {
    const Claim& claim = claims.all[place];
    if (parts.size() < kMostNamed) {
      parts.push_back(claim.registration.id + " " + claim.standing());
    } else {
      ++others[claim.standing()];
    }
  }
  for (const auto& [verdict, count] : others) parts.push_back(fmt::format("{} more {}", count, verdict));
  return fmt::format("one of a family of {}: {}", members.size(), join(parts, ", "));
}

}  // namespace

std::vector<std::string> families_of(const Claims& claims) {
  std::unordered_map<std::string, std::vector<size_t>> by_setting;
  for (size_t place = 0; place < claims.all.size(); ++place)
    by_setting[setting_of(claims.all[place].registration)].push_back(place);
  std::vector<std::string> words(claims.all.size());
  std::unordered_map<std::string, std::string> signatures;  // by the text from the clauses on
  for (const auto& [setting, alike] : by_setting) {
    std::map<std::string, std::vector<size_t>> families;
    for (const size_t place : alike.size() > 1 ? alike : std::vector<size_t>()) {
      const Registration& own = claims.all[place].registration;
      const size_t first = own.text.find("\nclauses:");
      const auto [known, fresh] = signatures.try_emplace(own.text.substr(first == std::string::npos ? 0 : first));
      if (fresh) known->second = deciding_clauses(own);
      families[known->second].push_back(place);
    }
    for (const auto& [clauses, members] : families) {
      const std::string text = members.size() > 1 ? in_words(claims, members) : "";
      for (const size_t place : members) words[place] = text;
    }
  }
  return words;
}

std::vector<std::string> cautions_on(const Claim& claim, const Claims& claims) {
  const Registration& own = claim.registration;
  std::vector<std::string> cautions;
  if (own.outside())
    cautions.emplace_back(claim.runs.empty() ? "an outside experiment" : "submitted from an outside experiment");
  if (claims.places.count(own.id) > 1) cautions.emplace_back("another clone gave this id to another claim");
  if (claim.runs.empty()) return cautions;
  const FinishedRun& counted = claim.runs.front();
  const auto rival = [&](const FinishedRun& run) { return run.replication == 0 && run.seed != counted.seed; };
  if (const auto count = std::ranges::count_if(claim.runs, rival); count > 0)
    cautions.push_back(fmt::format("{} clones each made a first run, and the least favourable counts", count + 1));
  const bool same_build =
      own.build == counted.record.build() ||
      std::ranges::any_of(claim.twins, [&](const auto& twin) { return twin.second.build == counted.record.build(); });
  if (!own.build.empty() && !own.outside() && !same_build)
    cautions.push_back(fmt::format("registered on build {}, and run on {}", own.build, counted.record.build()));
  return cautions;
}

}  // namespace fewread::claims
