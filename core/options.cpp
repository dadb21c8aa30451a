#include "core/options.hpp"

#include <algorithm>
#include <cmath>

#include <filesystem>
#include "core/quantities.hpp"
#include "core/text.hpp"

namespace fewread {
namespace {

constexpr size_t kLongestList = 1000;

std::string describe_range(const Option& option) {
  if (std::isinf(option.min)) return "a finite number";
  if (std::isinf(option.max)) return fmt::format("{} or more", option.min);
  if (option.kind == OptionKind::Fraction) {
    return fmt::format("from {} to {} ({})", option.min, option.max, format_percent(option.max));
  }
  return fmt::format("from {} to {}{}", option.min, option.max, option.kind == OptionKind::Conductance ? " uS" : "");
}

template <typename T>
std::string in_range(const Option& option, std::optional<T> value, std::string_view text, std::string_view expected) {
  if (!value || std::isnan(static_cast<double>(*value))) refuse("{} is not {}.", excerpt(text), expected);
  const auto number = static_cast<double>(*value);
  if (std::isinf(number) || number < option.min || number > option.max) {
    refuse("{} is out of range. Give a value that is {}.", excerpt(text), describe_range(option));
  }
  return fmt::format("{}", *value + T{0});  // adding zero turns -0 into 0
}

std::string canonical_item(const Option& option, std::string_view text) {
  switch (option.kind) {
    case OptionKind::Flag: {
      const auto on = parse_boolean(text);
      if (!on) refuse("{} is neither true nor false.", excerpt(text));
      return *on ? "true" : "false";
    }
    case OptionKind::Integer:
      return in_range(option, parse_integer(text), text, "a whole number. Write it like 16");
    case OptionKind::Number:
      return in_range(option, parse_number(text), text, "a number. Write it like 0.5 or 1e-3");
    case OptionKind::Fraction:
      return in_range(option, parse_fraction(text), text, "a number. Write it like 0.02 or 2%");
    case OptionKind::Duration:
      return in_range(option, parse_duration(text), text, "a time. Write seconds, or like 100ns, 1h, 30d or 1y");
    case OptionKind::Energy:
      return in_range(option, parse_energy(text), text, "an energy. Write joules, or like 2nJ or 50pJ");
    case OptionKind::Conductance:
      return in_range(option, parse_conductance(text), text, "a conductance. Write it like 40uS or 0.5mS");
    case OptionKind::Shape: {
      const auto shape = parse_shape(text);
      if (!shape || std::min(shape->rows, shape->cols) < 2 || std::max(shape->rows, shape->cols) > kMaxLines) {
        refuse("{} is not a possible shape. Write 256 or ROWSxCOLS, with 2 to {} lines each way.", excerpt(text),
               kMaxLines);
      }
      return fmt::format("{}x{}", shape->rows, shape->cols);
    }
    case OptionKind::Choice:
      if (std::ranges::find(option.choices, text) == option.choices.end()) {
        refuse("{} is unknown. {}", excerpt(text), suggest(text, option.choices));
      }
      break;
    case OptionKind::Text:
    case OptionKind::Input:
      if (text.empty()) refuse("the value is empty. Give one, or leave the option out.");
      break;
  }
  return std::string(text);
}

/// A file's own name may hold a comma.
bool is_list(const Option& option, std::string_view text) {
  std::error_code absent;
  return option.list && !(option.sweeps && option.kind == OptionKind::Input && std::filesystem::exists(text, absent));
}

std::string dashed(std::string_view name) {
  std::string key(name);
  std::ranges::replace(key, '_', '-');
  return key;
}

std::string canonical(const Option& option, std::string_view text) {
  if (!is_list(option, text)) return canonical_item(option, trim(text));
  const std::vector<std::string> written = split(text, ',');
  if (written.empty() || written.size() > kLongestList)
    refuse("give 1 to {} values, separated by commas.", kLongestList);
  std::vector<std::string> items;
  for (const std::string& item : written) {
    std::string value = canonical_item(option, item);
    if (!option.repeats && std::ranges::find(items, value) != items.end())
      refuse("{} is listed twice. Remove one.", excerpt(item));
    items.push_back(std::move(value));
  }
  return join(items, ",");
}

std::string default_text(const Option& option) {
  if (option.fallback.empty()) return option.kind == OptionKind::Flag ? "false" : "";
  return canonical(option, option.fallback);
}

std::string place(std::string_view name, const std::string& origin) {
  return origin.empty() ? fmt::format("--{}", name) : fmt::format("{}: {}", origin, name);
}

template <typename T>
T present(std::optional<T> value, std::string_view name) {
  if (!value) throw std::logic_error(fmt::format("option {} has no value of that type", name));
  return *value;
}

}  // namespace

Option option::flag(std::string name, std::string help) {
  return {std::move(name), OptionKind::Flag, "", std::move(help)};
}

Option option::integer(std::string name, std::string help, double min, double max) {
  return {std::move(name), OptionKind::Integer, "N", std::move(help), "", false, min, max};
}

Option option::number(std::string name, std::string help, double min, double max) {
  return {std::move(name), OptionKind::Number, "X", std::move(help), "", false, min, max};
}

Option option::fraction(std::string name, std::string help, double min, double max) {
  return {std::move(name), OptionKind::Fraction, "X", std::move(help), "", false, min, max};
}

Option option::duration(std::string name, std::string help, double min, double max) {
  return {std::move(name), OptionKind::Duration, "T", std::move(help), "", false, min, max};
}

Option option::choice(std::string name, std::string help, std::vector<std::string> choices) {
  return {.name = std::move(name), .kind = OptionKind::Choice, .help = std::move(help), .choices = std::move(choices)};
}

Option option::text(std::string name, std::string value_name, std::string help) {
  return {std::move(name), OptionKind::Text, std::move(value_name), std::move(help)};
}

Option option::input(std::string name, std::string value_name, std::string help) {
  return {std::move(name), OptionKind::Input, std::move(value_name), std::move(help)};
}

Options operator+(Options first, const Options& second) {
  for (const Option& option : second) {
    if (!lists_option(first, option.name)) first.push_back(option);
  }
  return first;
}

bool lists_option(const Options& options, std::string_view name) {
  return std::ranges::count(options, name, &Option::name) > 0;
}

Options options_named(Options options, const std::vector<std::string>& names) {
  std::erase_if(options, [&](const Option& option) { return std::ranges::count(names, option.name) == 0; });
  return options;
}

Options options_without(Options options, const std::vector<std::string>& names) {
  std::erase_if(options, [&](const Option& option) { return std::ranges::count(names, option.name) > 0; });
  return options;
}

Settings::Value Settings::checked(std::string_view name, std::string_view text, const std::string& origin) const {
  const std::string key = dashed(name);
  if (!declares(key)) {
    refuse("{}{} is not an option here. {}", origin.empty() ? "" : origin + ": ", excerpt(name),
           suggest(key, options_, &Option::name));
  }
  try {
    return {canonical(option(key), text), origin};
  } catch (const InputError& error) {
    refuse("{}: {}", place(key, origin), error.what());
  }
}

void Settings::set(std::string_view name, std::string_view text, const std::string& origin) {
  given_[dashed(name)] = checked(name, text, origin);
  if (const auto& then = option(dashed(name)).on_set) then(*this);
}

void Settings::set_default(std::string_view name, std::string_view text, const std::string& origin) {
  defaults_[dashed(name)] = checked(name, text, origin);
}

void Settings::make_default(std::string_view name) {
  if (auto given = given_.extract(std::string(name))) defaults_[given.key()] = given.mapped();
}

Settings Settings::with(const Options& more) const {
  Settings wider = *this;
  wider.options_ = std::move(wider.options_) + more;
  return wider;
}

bool Settings::declares(std::string_view name) const { return lists_option(options_, name); }

const Option& Settings::option(std::string_view name) const {
  const auto found = std::ranges::find(options_, name, &Option::name);
  if (found == options_.end()) throw std::logic_error(fmt::format("option {} was never declared", name));
  return *found;
}

bool Settings::given(std::string_view name) const { return given_.contains(option(name).name); }

bool Settings::changed(std::string_view name) const {
  const auto usual = defaults_.find(name);
  return text(name) != default_text(option(name)) && (usual == defaults_.end() || text(name) != usual->second.text);
}

const Settings::Value* Settings::value(std::string_view name) const {
  for (const auto* values : {&given_, &defaults_}) {
    if (const auto found = values->find(name); found != values->end()) return &found->second;
  }
  return nullptr;
}

std::string Settings::text(std::string_view name) const {
  return value(name) != nullptr ? value(name)->text : default_text(option(name));
}

std::vector<std::string> Settings::texts(std::string_view name) const {
  const std::string all = text(name);
  return all.empty() || is_list(option(name), all) ? split(all, ',') : std::vector{all};
}

std::optional<double> Settings::number_if(std::string_view name) const {
  return has(name) ? std::optional(number(name)) : std::nullopt;
}

std::optional<int> Settings::count_if(std::string_view name) const {
  return has(name) ? std::optional(count(name)) : std::nullopt;
}

double Settings::number(std::string_view name) const { return present(parse_number(text(name)), name); }

std::int64_t Settings::integer(std::string_view name) const { return present(parse_integer(text(name)), name); }

Shape Settings::shape(std::string_view name) const { return present(parse_shape(text(name)), name); }

std::vector<double> Settings::numbers(std::string_view name) const {
  std::vector<double> values;
  for (const std::string& item : texts(name)) values.push_back(present(parse_number(item), name));
  return values;
}

std::vector<int> Settings::counts(std::string_view name) const {
  const std::vector<double> values = numbers(name);
  return {values.begin(), values.end()};
}

TextMap Settings::resolved() const {
  TextMap values;
  for (const Option& declared : options_) {
    if (has(declared.name)) values[declared.name] = text(declared.name);
  }
  for (const Option& swept : options_) {
    if (!swept.on_set || texts(swept.name).size() < 2) continue;
    for (const std::string& file : texts(swept.name)) {
      Settings point = *this;
      point.set(swept.name, file);
      std::erase_if(values, [&](const auto& entry) { return point.stated(entry.first) && !stated(entry.first); });
    }
  }
  return values;
}

std::string Settings::origin(std::string_view name) const { return value(name) != nullptr ? value(name)->origin : ""; }

std::string Settings::where(std::string_view name) const { return place(name, origin(name)); }

void Settings::refuse_unusable(const Options& options, const Options& usable, std::string_view when) const {
  for (const Option& each : options) {
    if (!lists_option(usable, each.name) && changed(each.name))
      reject(each.name, "it has no effect {}. Leave it out.", when);
  }
}

void Settings::refuse_idle(const std::vector<std::string>& names, std::string_view when) const {
  for (const std::string& name : names) {
    if (changed(name)) reject(name, "this has no effect {}. Change that, or leave this out.", when);
  }
}

}  // namespace fewread
