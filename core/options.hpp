// One description of an option serves the command line, YAML files, help and the reference page.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <algorithm>
#include <cstring>
#include <functional>
#include <optional>
#include "core/error.hpp"
#include "core/geometry.hpp"

namespace fewread {

enum class OptionKind : std::uint8_t {
  Flag,      ///< on or off
  Integer,   ///< a whole number in min .. max
  Number,    ///< a finite number in min .. max
  Fraction,  ///< a number that may be written in percent
  Duration,  ///< seconds, or a number with a unit
  Shape,     ///< 256 or 512x128
  Choice,    ///< one of `choices`
  Text,
  Input,        ///< names a file or folder that is read; a registered claim records its hash
  Energy,       ///< joules, or a number with a unit
  Conductance,  ///< microsiemens, or a number with a unit
};

class Settings;

struct Option {
  std::string name;  ///< the flag without its dashes, and the YAML key
  OptionKind kind = OptionKind::Text;
  std::string value_name;  ///< shown in help, such as "N"
  std::string help;
  std::string fallback;  ///< the default, as a user would write it; empty where there is none
  bool list = false;     ///< takes several values, separated by commas
  double min = 0;
  double max = std::numeric_limits<double>::infinity();
  std::vector<std::string> choices;
  bool sweeps = false;   ///< it is a list only so that a study can run once for each value
  bool repeats = false;  ///< a list in which a value may come again
  /// Runs after the option is given, for one that names a file of other options' defaults.
  std::function<void(Settings&)> on_set;

  Option by_default(std::string text) const { return with(&Option::fallback, std::move(text)); }
  Option shown_as(std::string text) const { return with(&Option::value_name, std::move(text)); }
  Option listed() const { return with(&Option::list, true); }

  template <typename T>
  Option with(T Option::* field, T value) const {
    Option changed = *this;
    changed.*field = std::move(value);
    return changed;
  }
};

namespace option {
inline constexpr double kAny = std::numeric_limits<double>::infinity();
Option flag(std::string name, std::string help);
Option integer(std::string name, std::string help, double min = 0, double max = kAny);
Option number(std::string name, std::string help, double min = 0, double max = kAny);
Option fraction(std::string name, std::string help, double min = 0, double max = 1);
Option duration(std::string name, std::string help, double min = 0, double max = kAny);
Option choice(std::string name, std::string help, std::vector<std::string> choices);
Option text(std::string name, std::string value_name, std::string help);
Option input(std::string name, std::string value_name, std::string help);
}  // namespace option

using Options = std::vector<Option>;
using TextMap = std::map<std::string, std::string>;

/// Where both have an option of one name, the first list's stands.
Options operator+(Options first, const Options& second);
bool lists_option(const Options& options, std::string_view name);
/// Those of `options` that have these names, or that do not, in their own order.
Options options_named(Options options, const std::vector<std::string>& names);
Options options_without(Options options, const std::vector<std::string>& names);

/// Checked values for a set of options. Asking for an undeclared option is a programming error.
class Settings {
 public:
  explicit Settings(Options options) : options_(std::move(options)) {}

  /// Checks and stores a value. `origin` is "FILE:LINE", or empty for a flag. Underscores in `name` count as dashes.
  void set(std::string_view name, std::string_view text, const std::string& origin = "");

  /// The same for a default, which a given value beats.
  void set_default(std::string_view name, std::string_view text, const std::string& origin = "");
  void clear_defaults() { defaults_.clear(); }
  /// Makes a given value the default, so that it no longer counts as changed.
  void make_default(std::string_view name);
  /// The same values, with these options declared too.
  Settings with(const Options& more) const;

  const Options& options() const { return options_; }
  bool declares(std::string_view name) const;
  /// The option has a value, given or by default.
  bool has(std::string_view name) const { return !text(name).empty(); }
  bool given(std::string_view name) const;
  /// It was given, or a default was set for it.
  bool stated(std::string_view name) const { return value(name) != nullptr; }
  /// The option was given a value other than its default.
  bool changed(std::string_view name) const;

  /// The value in one spelling, whichever way it was written; empty where there is none.
  std::string text(std::string_view name) const;
  std::vector<std::string> texts(std::string_view name) const;
  bool flag(std::string_view name) const { return text(name) == "true"; }
  /// Also for fractions, for durations in seconds and for energies in joules.
  double number(std::string_view name) const;
  std::vector<double> numbers(std::string_view name) const;
  std::int64_t integer(std::string_view name) const;
  std::optional<double> number_if(std::string_view name) const;
  std::optional<int> count_if(std::string_view name) const;
  /// The place of a Choice's value among its choices, as an enumeration in the same order.
  template <typename Enum>
  Enum chosen(std::string_view name) const {
    return static_cast<Enum>(std::ranges::find(option(name).choices, text(name)) - option(name).choices.begin());
  }
  /// An integer whose option's range fits an int.
  int count(std::string_view name) const { return static_cast<int>(integer(name)); }
  std::vector<int> counts(std::string_view name) const;
  Shape shape(std::string_view name) const;

  /// Every option that has a value, defaults included. Setting each of them again gives the same settings.
  /// A default that a swept file replaces is left out, since it would win over that file.
  TextMap resolved() const;

  /// "FILE:LINE", or empty for a flag.
  std::string origin(std::string_view name) const;
  /// "--noise", or "claim.yaml:7: noise".
  std::string where(std::string_view name) const;

  /// Refuses an option's value, saying where it was given.
  template <typename... Args>
  [[noreturn]] void reject(std::string_view name, fmt::format_string<Args...> message, Args&&... args) const {
    refuse("{}: {}", where(name), fmt::format(message, std::forward<Args>(args)...));
  }

  /// Refuses the first of these options that is changed, as having no effect `when`.
  void refuse_idle(const std::vector<std::string>& names, std::string_view when) const;

  /// The same for those of `options` that are not `usable`.
  void refuse_unusable(const Options& options, const Options& usable, std::string_view when) const;

  /// Does the work, and adds to an OptionError where that option was given.
  auto placing_errors(const auto& work) const {
    try {
      return work();
    } catch (const OptionError& error) {
      if (!declares(error.option)) throw;
      refuse("{}{}", where(error.option), std::strchr(error.what(), ':'));
    }
  }

 private:
  struct Value {
    std::string text;
    std::string origin;
  };
  const Option& option(std::string_view name) const;
  Value checked(std::string_view name, std::string_view text, const std::string& origin) const;
  /// Given, or else a default that was set; null without either.
  const Value* value(std::string_view name) const;

  Options options_;
  std::map<std::string, Value, std::less<>> given_;
  std::map<std::string, Value, std::less<>> defaults_;
};

}  // namespace fewread
