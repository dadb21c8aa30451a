#include "claims/clause.hpp"

#include <algorithm>
#include <cmath>

#include "core/quantities.hpp"

namespace fewread::claims {

const std::vector<std::string>& role_words() {
  static const std::vector<std::string> words{"pass", "kill", "report"};
  return words;
}

const std::vector<std::string>& comparator_words() {
  static const std::vector<std::string> words{"<", "<=", ">", ">=", "==", "!="};
  return words;
}

bool same_number(double a, double b) {
  return a == b || (std::isfinite(a - b) && std::abs(a - b) <= 1e-12 * std::max(std::abs(a), std::abs(b)));
}

bool is_accuracy(std::string_view column) { return column.find("accuracy") != std::string_view::npos; }

std::optional<double> parse_column_value(std::string_view text, std::string_view column) {
  auto number = parse_fraction(text);
  const auto is = [&](std::string_view ending) { return column.ends_with(ending); };
  if (!number && (is("_seconds") || is("_time") || is("_interval") || is("_age") || column == "age"))
    number = parse_duration(text);
  if (!number && (is("_joules") || is("_energy"))) number = parse_energy(text);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

std::int64_t Quorum::of(size_t all) const {
  constexpr double kRounding = 1e-9;  // 70% of 10 is 7
  return count > 0 ? count
                   : std::max<std::int64_t>(1, std::llround(std::ceil(share * static_cast<double>(all) - kRounding)));
}

std::string Quorum::text() const {
  return count > 0 ? std::to_string(count) : fmt::format("{:g}% of the", 100 * share);
}

bool Comparison::holds(double value) const {
  if (same_number(value, threshold))
    return comparator == Comparator::AtMost || comparator == Comparator::AtLeast || comparator == Comparator::Equal;
  return slack(value) > 0;
}

double Comparison::slack(double value) const {
  if (comparator == Comparator::Equal) return -std::abs(value - threshold);
  if (comparator == Comparator::Unequal) return std::abs(value - threshold);
  return comparator == Comparator::Less || comparator == Comparator::AtMost ? threshold - value : value - threshold;
}

std::string Comparison::text() const {
  return fmt::format("{} {}", comparator_words()[static_cast<size_t>(comparator)], threshold);
}

std::vector<const Clause*> Clause::leaves() const {
  if (parts.empty()) return {this};
  std::vector<const Clause*> all;
  for (const Clause& part : parts) std::ranges::copy(part.leaves(), std::back_inserter(all));
  return all;
}

}  // namespace fewread::claims
