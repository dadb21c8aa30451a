// A clause of a criteria file, as docs/topics/criteria.md describes it. Enumerators are in the order of their words.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/yaml_document.hpp"

namespace fewread::claims {

enum class Role : std::uint8_t { Pass, Kill, Report };
enum class Comparator : std::uint8_t { Less, AtMost, Greater, AtLeast, Equal, Unequal };
enum class Aggregate : std::uint8_t { Mean, Median, Min, Max, Sum, Count };
enum class Bound : std::uint8_t { Lower, Upper };
enum class BelowBar : std::uint8_t { NoData, AsIs, Infinite, Skip };
enum class Pairing : std::uint8_t { None, Ratio, Difference };
enum class Quantifier : std::uint8_t { Every, Any };

/// How many rows or groups must meet a test: a count, or a share of those that there are.
struct Quorum {
  std::int64_t count = 0;
  double share = 0;

  std::int64_t of(size_t all) const;
  /// "3" or "75% of the".
  std::string text() const;
};

/// A word of the file and its "FILE:LINE".
struct Located {
  std::string text;
  std::string where;
};

struct Comparison {
  Comparator comparator = Comparator::Equal;
  double threshold = 0;

  bool holds(double value) const;
  /// How far `value` is on the side that holds.
  double slack(double value) const;
  /// "<= 0.7".
  std::string text() const;
};

struct ListedValue : Located {
  std::optional<double> number;
};

/// One entry of `where`: the column holds one of `values`, or meets all of `comparisons`.
struct ColumnFilter {
  Located column;
  std::vector<ListedValue> values;
  std::vector<Comparison> comparisons;
};

using Filter = std::vector<ColumnFilter>;

/// A top-level clause, or a test nested in one. It has either `parts` or a `metric`.
struct Clause {
  std::string id;
  std::string where;
  std::string note;
  Role role = Role::Pass;  ///< a nested test has its clause's

  std::vector<Located> groups;
  Quantifier over_groups = Quantifier::Every;
  std::optional<Quorum> least_groups;  ///< in place of `over_groups`
  std::vector<Clause> parts;
  Quantifier over_parts = Quantifier::Every;

  Located metric;
  Filter filter;
  Pairing pairing = Pairing::None;
  Filter partner;
  std::vector<Located> match_on;
  BelowBar below_bar = BelowBar::NoData;
  std::optional<Aggregate> aggregate;
  std::optional<Quorum> at_least;
  std::optional<Comparison> comparison;
  std::optional<Bound> bound;
  /// `within`: the value is the interval's farthest reach from no difference, and `comparison` holds the margin.
  bool equivalence = false;
  double confidence = 0.95;
  Located cluster;

  bool uses_interval() const { return bound || equivalence; }
  /// The tests with a metric, at any depth.
  std::vector<const Clause*> leaves() const;
};

Clause parse_clause(const io::YamlNode& node);

const std::vector<std::string>& role_words();
const std::vector<std::string>& comparator_words();

/// Equal but for rounding error, so that 92.1 - 90.1 is 2.
bool same_number(double a, double b);
/// Such a column is in percent already.
bool is_accuracy(std::string_view column);
/// A finite number as it may be written for that column: 2%, 1e-3, or 1y in one that ends in _seconds.
std::optional<double> parse_column_value(std::string_view text, std::string_view column);

}  // namespace fewread::claims
