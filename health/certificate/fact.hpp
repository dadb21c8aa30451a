// The measured track's unit: one value, and where it came from.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace fewread::health {

enum class PartKind : std::uint8_t { Other, Gpu, Analog };
std::string_view name_of(PartKind kind);

/// A Result is the text "pass" or "fail".
enum class FactType : std::uint8_t { Text, Count, Number, Flag, Result };
/// How the values of several GPUs become one. Texts are kept where they all agree.
enum class Pooling : std::uint8_t { Sum, Most, Least };

struct FactKind {
  std::string_view name;
  PartKind scope;  ///< Other: a fact of every part
  FactType type;
  std::string_view meaning;
  Pooling pooling = Pooling::Most;

  bool applies_to(PartKind kind) const { return scope == PartKind::Other || scope == kind; }
};

/// Every fact that a certificate holds, in its order.
std::span<const FactKind> fact_kinds();
/// Refuses an unknown name, saying `where` it was written. Dashes count as underscores.
const FactKind& fact_kind(const std::string& spelling, const std::string& where);

/// The first alternative is "not assessed".
using FactValue = std::variant<std::monostate, bool, double, std::string>;

/// Refuses text that is no value of the fact.
FactValue parse_fact(const FactKind& kind, const std::string& text, const std::string& where);
std::string shown(const FactValue& value);

struct Source {
  std::string file;
  std::string sha256;  ///< of the file as it is stored; empty for what was typed on the command line
};

inline constexpr const char* kUnavailableNote = "N/A or absent in the report";

enum class Basis : std::uint8_t { NotAssessed, Declared, Read };
std::string_view name_of(Basis basis);

struct Fact {
  const FactKind* kind = nullptr;
  FactValue value;
  Basis basis = Basis::NotAssessed;
  Source source;  ///< of a fact that is not assessed: the file that lacks it, if any
  std::string note;
  double at_least = 0;  ///< of a sum with a missing term: what the others add up to
  FactValue declared;   ///< what was declared of a fact that a file also gives
  std::string limit;    ///< such as "at most 0"
  bool outside_limit = false;

  bool assessed() const { return basis != Basis::NotAssessed; }
  /// The value, with true and "fail" as 1. Of a sum with a missing term, its floor if that is above 0.
  std::optional<double> magnitude() const;
  /// The value, "at least 3" or "not assessed".
  std::string text() const;
};

/// One of each kind, at first not assessed.
class FactSheet {
 public:
  FactSheet();

  Fact& operator[](std::string_view name);
  const Fact& operator[](std::string_view name) const;
  std::span<Fact> all() { return facts_; }
  std::span<const Fact> all() const { return facts_; }

  /// An empty value leaves the fact not assessed, and `note` says why.
  Fact& read(std::string_view name, FactValue value, const Source& source, std::string note = "");
  /// Fills a fact that no file gives, and otherwise stands beside it.
  void declare(std::string_view name, FactValue value, const Source& source, std::string note = "");

 private:
  std::vector<Fact> facts_;
};

/// The facts of several GPUs as one: totals, and otherwise the worst. What one of them lacks, the whole lacks.
FactSheet pooled(const std::vector<const FactSheet*>& members);

}  // namespace fewread::health
