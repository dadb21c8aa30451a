#include "io/instrument.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/ranges.h>
#include <chrono>
#include "core/error.hpp"
#include "core/text.hpp"
#include "io/field_number.hpp"

namespace fewread::io {

std::vector<float> parse_instrument_answer(std::string line) {
  const std::string shown = excerpt(line);
  std::ranges::replace_if(line, [](char c) { return c == ',' || c == ';' || c == '\t'; }, ' ');
  std::vector<float> values;
  for (const std::string& word : split(line, ' ')) {
    if (word.empty()) continue;
    const std::optional<float> value = parse_field<float>(word);
    if (!value || !std::isfinite(*value)) {
      refuse("answered {}, where output {} (from 0) is {}. Print finite numbers only, and messages to standard error.",
             shown, values.size(), excerpt(word));
    }
    values.push_back(*value);
  }
  return values;
}

Instrument::Instrument(InstrumentSpec spec) : spec_(std::move(spec)) {
  if (!spec_.function) child_.emplace(spec_.command);
}

std::vector<float> Instrument::ask(Direction direction, std::span<const float> probe) {
  if (child_) {
    const std::string question = fmt::format("{} {}", name_of(direction), fmt::join(probe, " "));
    return parse_instrument_answer(child_->exchange(question, spec_.seconds));
  }
  const auto start = std::chrono::steady_clock::now();
  std::vector<float> values = spec_.function(direction, probe);
  if (std::chrono::steady_clock::now() - start > std::chrono::duration<double>(spec_.seconds))
    refuse("took more than {} s. Raise --read-timeout.", spec_.seconds);
  return values;
}

std::vector<float> Instrument::read(Direction direction, std::span<const float> probe, int outputs) {
  ++asked_;
  try {
    std::vector<float> values = ask(direction, probe);
    if (std::ssize(values) == outputs) return values;
    refuse("answered {} numbers, but the reference has {} outputs in this direction. Print one for each, on one line.",
           values.size(), outputs);
  } catch (const InputError& error) {
    refuse("read {} ({}) failed: the instrument {}", asked_, name_of(direction), error.what());
  }
}

}  // namespace fewread::io
