#include "health/certificate/fact.hpp"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <cmath>
#include <tuple>
#include <utility>

#include "core/error.hpp"
#include "core/quantities.hpp"

namespace fewread::health {
namespace {

Fact pooled_fact(const std::vector<Fact>& members) {
  const FactKind& kind = *members.front().kind;
  const bool least = kind.pooling == Pooling::Least;
  Fact whole = *std::ranges::max_element(members, [&](const Fact& a, const Fact& b) {
    if (!a.magnitude() || !b.magnitude()) return !a.magnitude() && b.magnitude();
    return least ? a.magnitude() > b.magnitude() : a.magnitude() < b.magnitude();
  });
  const auto missing = std::ranges::count(members, false, &Fact::assessed);
  const auto none = [&](std::string why) {
    return Fact{.kind = &kind, .source = whole.source, .note = std::move(why)};
  };
  if (std::ranges::count(members, whole.note, &Fact::note) < std::ssize(members)) whole.note.clear();
  if (missing == std::ssize(members) && !whole.magnitude()) return whole;
  if (kind.type == FactType::Text) {
    return std::ranges::count(members, whole.value, &Fact::value) == std::ssize(members) ? whole
                                                                                         : none("differs by GPU");
  }

  double total = 0;
  for (const Fact& member : members) total += member.magnitude().value_or(0);
  const bool settled_by_one =
      kind.type != FactType::Count && kind.type != FactType::Number && whole.magnitude() == (least ? 0 : 1);
  if (settled_by_one) return whole;
  if (missing > 0) {
    whole = none(fmt::format("not assessed on {} of {} GPUs", missing, members.size()));
    if (kind.pooling == Pooling::Sum) whole.at_least = total;
    return whole;
  }
  const Fact& weakest = *std::ranges::min_element(members, {}, &Fact::basis);
  if (weakest.basis < whole.basis) std::tie(whole.basis, whole.source) = std::tie(weakest.basis, weakest.source);
  if (kind.pooling == Pooling::Sum) {
    whole.value = total;
    whole.declared = {};
  }
  return whole;
}

}  // namespace

std::string_view name_of(PartKind kind) { return std::array{"other", "gpu", "analog"}.at(static_cast<size_t>(kind)); }

std::string_view name_of(Basis basis) {
  return std::array{"not assessed", "declared", "read"}.at(static_cast<size_t>(basis));
}

FactValue parse_fact(const FactKind& kind, const std::string& text, const std::string& where) {
  const auto number = parse_number(text);
  const auto refuse_as = [&](const char* expected) {
    refuse("{}: {} cannot be {}. Give {}, or leave it out.", where, kind.name, excerpt(text), expected);
  };
  switch (kind.type) {
    case FactType::Text:
      if (text.empty()) refuse_as("some text");
      return text;
    case FactType::Result: {
      const std::string word = boost::to_lower_copy(text);
      if (word == "pass" || word == "passed") return std::string("pass");
      if (word != "fail" && word != "failed") refuse_as("pass or fail");
      return std::string("fail");
    }
    case FactType::Flag:
      if (!parse_boolean(text)) refuse_as("true or false");
      return parse_boolean(text).value_or(false);
    case FactType::Count:
      if (number && *number != std::floor(*number)) refuse_as("a whole number");
      break;
    case FactType::Number:
      break;
  }
  const double least = kind.name.ends_with("celsius") ? -273 : 0;
  if (!number || !std::isfinite(*number) || *number < least) refuse_as("a plain number that is not negative");
  return number.value_or(0);
}

std::string shown(const FactValue& value) {
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "true" : "false";
  if (const auto* number = std::get_if<double>(&value)) return fmt::format("{}", *number);
  const auto* text = std::get_if<std::string>(&value);
  return text != nullptr ? *text : "not assessed";
}

std::optional<double> Fact::magnitude() const {
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? 1 : 0;
  if (const auto* number = std::get_if<double>(&value)) return *number;
  if (kind->type == FactType::Result && assessed()) return shown(value) == "fail" ? 1 : 0;
  return at_least > 0 ? std::optional(at_least) : std::nullopt;
}

std::string Fact::text() const { return at_least > 0 ? fmt::format("at least {}", at_least) : shown(value); }

FactSheet::FactSheet() {
  for (const FactKind& kind : fact_kinds()) facts_.push_back({.kind = &kind});
}

Fact& FactSheet::operator[](std::string_view name) { return facts_[&std::as_const(*this)[name] - facts_.data()]; }

const Fact& FactSheet::operator[](std::string_view name) const {
  return facts_.at(std::ranges::find(fact_kinds(), name, &FactKind::name) - fact_kinds().begin());
}

Fact& FactSheet::read(std::string_view name, FactValue value, const Source& source, std::string note) {
  Fact& fact = (*this)[name];
  const Basis basis = value == FactValue{} ? Basis::NotAssessed : Basis::Read;
  return fact = {
             .kind = fact.kind, .value = std::move(value), .basis = basis, .source = source, .note = std::move(note)};
}

void FactSheet::declare(std::string_view name, FactValue value, const Source& source, std::string note) {
  Fact& fact = (*this)[name];
  if (fact.assessed() || fact.at_least > 0) {
    fact.declared = std::move(value);
    return;
  }
  read(name, std::move(value), source, note.empty() ? fact.note : std::move(note)).basis = Basis::Declared;
}

FactSheet pooled(const std::vector<const FactSheet*>& members) {
  FactSheet whole;
  for (Fact& fact : whole.all()) {
    std::vector<Fact> each;
    each.reserve(members.size());
    for (const FactSheet* member : members) each.push_back((*member)[fact.kind->name]);
    fact = pooled_fact(each);
  }
  return whole;
}

}  // namespace fewread::health
