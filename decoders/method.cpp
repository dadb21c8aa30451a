#include "decoders/method.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "decoders/builtin.hpp"
#include "decoders/codewords.hpp"

namespace fewread {

Settings Method::parse_design(const std::string& text) const {
  Settings design(design_options);
  const std::string origin = fmt::format("a design of {}", name);
  std::string spaced = text;
  std::ranges::replace(spaced, ',', ' ');
  for (const std::string& word : split(spaced, ' ')) {
    if (word.empty()) continue;
    if (const size_t equals = word.find('='); equals != std::string::npos) {
      design.set(word.substr(0, equals), word.substr(equals + 1), origin);
      continue;
    }
    const auto owner = std::ranges::find_if(design_options, [&](const Option& option) {
      return std::ranges::find(option.choices, word) != option.choices.end();
    });
    if (owner == design_options.end())
      refuse("{}: {} is not KEY=VALUE. Write it like '{}'.", origin, excerpt(word), format_design(design));
    design.set(owner->name, word, origin);
  }
  return design;
}

std::string format_design(const Settings& design) {
  std::vector<std::string> words;
  for (const Option& option : design.options()) {
    if (design.has(option.name)) words.push_back(option.name + "=" + design.text(option.name));
  }
  return join(words, " ");
}

Ladder every_read_count(int most, const std::string& rest) {
  Ladder ladder;
  for (int reads = 2; reads <= std::max(2, most); ++reads) ladder.push_back(fmt::format("reads={} {}", reads, rest));
  return ladder;
}

Ladder ladder_of_family(int most, const std::string& family, const std::string& rest) {
  constexpr int kStepsInCount = 20;
  Ladder ladder;
  for (int reads = 2;; reads = std::min(most, reads + std::max(1, reads / kStepsInCount))) {
    // Past the longest code, every family is dense. One name for them lets a search run that design once.
    ladder.push_back(fmt::format("reads={} {} {}", reads, reads / 2 > decoders::kLongestCode ? "dense" : family, rest));
    if (reads >= most) return ladder;
  }
}

std::string Method::complete_design(const std::string& text, std::optional<int> reads, const TextMap& usual) const {
  Settings design = parse_design(text);
  if (reads) design.set("reads", std::to_string(*reads));
  for (const auto& [option, value] : usual) {
    if (lists_option(design_options, option) && !design.given(option)) design.set(option, value);
  }
  return format_design(design);
}

std::vector<Ladder> with_phased(std::vector<Ladder> ladders, const DesignContext& context, bool forward_only) {
  const auto [rows, cols] = context.shape;
  if (context.inputs.dense_phases(forward_only ? cols : std::max(rows, cols)) == 1) return ladders;
  // Each rung reads every group of lines once more.
  const int groups = context.inputs.groups(cols);
  const int step = groups == 1 ? 1 : groups + (forward_only ? 0 : context.inputs.groups(rows));
  Ladder& ladder = ladders.emplace_back();
  for (int reads = std::max(2, step); reads <= std::min(std::max(cols, 2 * step), kMaxLines); reads += step)
    ladder.push_back(fmt::format("reads={} phased", reads));
  if (ladder.empty()) ladders.pop_back();
  return ladders;
}

Option reads_option(std::string fallback) {
  return option::integer("reads", "probes", 1, kMaxLines).by_default(std::move(fallback));
}

const std::vector<Method>& builtin_methods() {
  static const std::vector<Method> methods{
      decoders::omp_method(decoders::Sides::Both),
      decoders::omp_method(decoders::Sides::Forward),
      decoders::wei_roth_method(),
      decoders::wei_roth_line_method(),
      decoders::x_abft_method(),
      decoders::full_readout_method(),
      decoders::tuned_omp_method(decoders::Sides::Both),
      decoders::tuned_omp_method(decoders::Sides::Forward),
      decoders::lasso_method(decoders::Sides::Both),
      decoders::lasso_method(decoders::Sides::Forward),
      decoders::amp_method(decoders::Sides::Both),
      decoders::amp_method(decoders::Sides::Forward),
      decoders::bisection_method(decoders::Sides::Both),
      decoders::bisection_method(decoders::Sides::Forward),
      decoders::bayes_method(decoders::Sides::Both),
      decoders::bayes_method(decoders::Sides::Forward),
      decoders::adaptive_method(decoders::Sides::Both),
      decoders::adaptive_method(decoders::Sides::Forward),
  };
  return methods;
}

}  // namespace fewread
