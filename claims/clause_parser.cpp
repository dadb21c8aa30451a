#include <algorithm>
#include <span>

#include "claims/clause.hpp"
#include "core/quantities.hpp"
#include "core/text.hpp"

namespace fewread::claims {
namespace {

using Words = std::vector<std::string>;

constexpr size_t kLongestList = 10'000;

const Words& measure_keys() {
  static const Words keys{"metric",  "where",     "relative_to", "minus",  "match_on",   "aggregate", "at_least",
                          "compare", "threshold", "bound",       "within", "confidence", "cluster",   "below_bar"};
  return keys;
}

template <typename Enum>
Enum choice(const io::YamlNode& node, const std::string& word, const Words& words) {
  const auto found = std::ranges::find(words, word);
  if (found == words.end()) refuse("{}: {} is unknown here. {}", node.where, excerpt(word), suggest(word, words));
  return static_cast<Enum>(found - words.begin());
}

template <typename Enum>
Enum choice(const io::YamlNode& node, const Words& words) {
  return choice<Enum>(node, node.scalar(), words);
}

/// The entry for whichever of two keys is there, or nullptr.
const io::YamlNode* either(const io::YamlNode& node, std::string_view first, std::string_view second) {
  const io::YamlNode* one = node.find(first);
  const io::YamlNode* other = node.find(second);
  if (one != nullptr && other != nullptr)
    refuse("{}: '{}' and '{}' exclude each other. Remove one.", other->where, first, second);
  return one != nullptr ? one : other;
}

void forbid(const io::YamlNode& node, const Words& keys, std::string_view reason) {
  for (const std::string& key : keys) {
    if (const io::YamlNode* entry = node.find(key)) refuse("{}: '{}' {}", entry->where, key, reason);
  }
}

/// One value, or a list of them.
std::vector<Located> words_of(const io::YamlNode& node) {
  if (node.is_sequence() && node.children.empty())
    refuse("{}: the list for {} is empty. Give at least one value.", node.where, excerpt(node.key));
  if (node.children.size() > kLongestList)
    refuse("{}: the list has over {} values, the limit. Use comparisons.", node.where, kLongestList);
  std::vector<Located> words;
  for (const io::YamlNode& item : node.is_sequence() ? std::span(node.children) : std::span(&node, 1))
    words.push_back({item.scalar(), item.where});
  return words;
}

std::optional<double> value_for(const Located& word, std::string_view column) {
  if (is_accuracy(column) && trim(word.text).ends_with('%'))
    refuse("{}: {} is in percent already, so {} is ambiguous. Leave out the % sign.", word.where, excerpt(column),
           excerpt(word.text));
  if (const auto flag = parse_boolean(word.text)) return *flag ? 1 : 0;
  return parse_column_value(word.text, column);
}

double number_for(const io::YamlNode& node, std::string_view column) {
  const auto number = value_for({node.scalar(), node.where}, column);
  if (!number) refuse("{}: {} is not a finite number. Write it like 0.5 or 1e-3.", node.where, excerpt(node.text));
  return *number;
}

std::vector<ListedValue> listed_values(const io::YamlNode& entry) {
  std::vector<ListedValue> values;
  for (const Located& word : words_of(entry)) {
    const auto number = value_for(word, entry.key);
    const auto repeats = [&](const ListedValue& earlier) {
      return number && earlier.number ? same_number(*number, *earlier.number) : word.text == earlier.text;
    };
    if (std::ranges::any_of(values, repeats))
      refuse("{}: {} is listed twice. Remove one.", word.where, excerpt(word.text));
    values.push_back({word, number});
  }
  return values;
}

Filter parse_filter(const io::YamlNode& node) {
  Filter filter;
  for (const io::YamlNode& entry : node.entries()) {
    ColumnFilter& added = filter.emplace_back(ColumnFilter{.column = {entry.key, entry.where}});
    if (entry.is_mapping() && !entry.children.empty()) {
      for (const io::YamlNode& limit : entry.children)
        added.comparisons.push_back(
            {choice<Comparator>(limit, limit.key, comparator_words()), number_for(limit, entry.key)});
    } else {
      added.values = listed_values(entry);
    }
  }
  return filter;
}

Quorum parse_quorum(const io::YamlNode& node, std::string_view things) {
  const std::string& text = node.scalar();
  const Quorum quorum = trim(text).ends_with('%') ? Quorum{.share = parse_fraction(text).value_or(0)}
                                                  : Quorum{.count = parse_integer(text).value_or(0)};
  const bool usable = quorum.count > 0 || (quorum.share > 0 && quorum.share <= 1);
  if (!usable) {
    refuse("{}: {} is {}. Give a whole number of {}, from 1, or a share of them, like 75%.", node.where, node.key,
           excerpt(text), things);
  }
  return quorum;
}

void parse_groups(const io::YamlNode& node, Clause& clause) {
  if (const io::YamlNode* counted = node.find("in_groups")) {
    forbid(node, {"in_every", "in_any"}, "does not go with 'in_groups'. Remove one.");
    clause.groups = words_of(*counted);
    clause.least_groups = parse_quorum(node.at("at_least_groups"), "groups");
    return;
  }
  forbid(node, {"at_least_groups"}, "needs the columns that make the groups. Add 'in_groups'.");
  if (const io::YamlNode* groups = either(node, "in_every", "in_any")) {
    clause.groups = words_of(*groups);
    clause.over_groups = groups->key == "in_any" ? Quantifier::Any : Quantifier::Every;
  }
}

void parse_rows(const io::YamlNode& node, Clause& clause) {
  clause.metric = {node.at("metric").scalar(), node.at("metric").where};
  if (const io::YamlNode* where = node.find("where")) clause.filter = parse_filter(*where);
  if (const io::YamlNode* partner = either(node, "relative_to", "minus")) {
    clause.pairing = partner->key == "minus" ? Pairing::Difference : Pairing::Ratio;
    clause.partner = parse_filter(*partner);
    if (clause.partner.empty())
      refuse("{}: '{}' names no row. Give one, like {{method: omp}}.", partner->where, partner->key);
    const io::YamlNode* columns = node.find("match_on");
    if (columns != nullptr && !(columns->is_sequence() && columns->children.empty()))
      clause.match_on = words_of(*columns);
  } else {
    forbid(node, {"match_on", "within"}, "needs a second row. Add 'relative_to' or 'minus'.");
  }
  if (const io::YamlNode* rule = node.find("below_bar"))
    clause.below_bar = choice<BelowBar>(*rule, {"no-data", "as-is", "infinite", "skip"});

  const io::YamlNode* reduction = either(node, "aggregate", "at_least");
  if (reduction == nullptr) return;
  if (reduction->key == "aggregate") {
    clause.aggregate = choice<Aggregate>(*reduction, {"mean", "median", "min", "max", "sum", "count"});
    return;
  }
  clause.at_least = parse_quorum(*reduction, "rows");
}

void parse_comparison(const io::YamlNode& node, Clause& clause, bool nested) {
  if (const io::YamlNode* within = node.find("within")) {
    forbid(node, {"compare", "threshold", "bound"}, "does not go with 'within', which tests both ends. Remove one.");
    clause.equivalence = true;
    clause.comparison = {Comparator::AtMost, number_for(*within, clause.metric.text)};
    if (clause.comparison->threshold <= 0)
      refuse("{}: within is {}. Give a margin above 0.", within->where, excerpt(within->text));
    return;
  }
  const bool value_only = clause.role == Role::Report && !nested && clause.groups.empty() && !clause.at_least;
  if (value_only && node.find("compare") == nullptr && node.find("threshold") == nullptr) return;
  clause.comparison = {choice<Comparator>(node.at("compare"), comparator_words()),
                       number_for(node.at("threshold"), clause.metric.text)};
}

void parse_interval(const io::YamlNode& node, Clause& clause) {
  if (const io::YamlNode* bound = node.find("bound")) {
    clause.bound = choice<Bound>(*bound, {"lower", "upper"});
    const bool lower = clause.bound == Bound::Lower;
    const auto [strict, loose] =
        lower ? std::pair{Comparator::Greater, Comparator::AtLeast} : std::pair{Comparator::Less, Comparator::AtMost};
    if (clause.role == Role::Pass && clause.comparison->comparator != strict && clause.comparison->comparator != loose)
      refuse(
          "{}: a wider interval must not make a pass easier. Use 'lower' with > or >=, 'upper' with < or <=, or "
          "'within' to show that there is no difference.",
          bound->where);
  }
  if (!clause.uses_interval()) {
    forbid(node, {"confidence", "cluster"}, "has no effect without an interval. Add 'bound' or 'within'.");
    return;
  }
  if (clause.aggregate == Aggregate::Median || clause.aggregate == Aggregate::Count ||
      (clause.equivalence && clause.aggregate == Aggregate::Min))
    refuse("{}: this aggregate has no such interval. Use mean, sum or max, or 'at_least'.", node.at("aggregate").where);
  const io::YamlNode* cluster = node.find("cluster");
  clause.cluster = cluster != nullptr ? Located{cluster->scalar(), cluster->where} : Located{"cluster", node.where};
  if (const io::YamlNode* confidence = node.find("confidence")) {
    clause.confidence = number_for(*confidence, "confidence");
    if (clause.confidence < 0.5 || clause.confidence >= 1)
      refuse("{}: confidence is {}. Give at least 0.5 and less than 1, like 0.95 or 95%.", confidence->where,
             excerpt(confidence->text));
  }
}

/// `inherited` is the role of the clause that a nested test is in.
Clause parse_test(const io::YamlNode& node, std::optional<Role> inherited) {
  Words keys{"id", "role", "all_of", "any_of", "in_every", "in_any", "in_groups", "at_least_groups", "note"};
  std::ranges::copy(measure_keys(), std::back_inserter(keys));
  io::refuse_unknown_keys(node, keys);
  if (inherited) forbid(node, {"role"}, "belongs to the whole clause, not to a nested test. Remove it.");

  Clause clause{.where = node.where, .role = inherited ? *inherited : choice<Role>(node.at("role"), role_words())};
  if (!inherited || node.find("id") != nullptr) {
    clause.id = node.at("id").scalar();
    if (clause.id.empty()) refuse("{}: the id is empty. Give a short name.", node.at("id").where);
  }
  if (inherited) forbid(node, {"note"}, "belongs to the whole clause, not to a nested test. Move it there.");
  if (const io::YamlNode* note = node.find("note")) clause.note = trim(note->scalar());
  parse_groups(node, clause);
  if (const io::YamlNode* parts = either(node, "all_of", "any_of")) {
    forbid(node, measure_keys(), fmt::format("does not go with '{}'. Move it into the nested tests.", parts->key));
    if (parts->items().empty()) refuse("{}: '{}' is empty. Give at least one test.", parts->where, parts->key);
    clause.over_parts = parts->key == "any_of" ? Quantifier::Any : Quantifier::Every;
    for (const io::YamlNode& part : parts->items()) clause.parts.push_back(parse_test(part, clause.role));
    return clause;
  }
  parse_rows(node, clause);
  parse_comparison(node, clause, inherited.has_value());
  parse_interval(node, clause);
  return clause;
}

}  // namespace

Clause parse_clause(const io::YamlNode& node) { return parse_test(node, std::nullopt); }

}  // namespace fewread::claims
