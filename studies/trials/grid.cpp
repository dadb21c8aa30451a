#include "studies/trials/grid.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace fewread::studies {

const Method& find_method(const std::string& name, const std::vector<Method>& offered, bool forward_only) {
  const auto found = std::ranges::find(offered, name, &Method::name);
  if (found == offered.end()) refuse("there is no method {}.", excerpt(name));
  return forward_only && !found->forward_form.empty() ? find_method(found->forward_form, offered, false) : *found;
}

std::optional<std::string> DesignChoice::method_of_word(const std::string& word) {
  const size_t colon = word.find(':');
  return colon < word.find('=') ? std::optional(word.substr(0, colon)) : std::nullopt;
}

void DesignChoice::require_among(const std::vector<std::string>& methods) const {
  for (const std::string& word : split(text, ' ')) {
    const std::optional<std::string> scope = method_of_word(word);
    if (scope && std::ranges::count(methods, *scope) == 0)
      refuse_option("design", "{} is not among the methods. Add it to --methods.", excerpt(*scope));
  }
}

std::string DesignChoice::words_for(const Method& method) const {
  std::vector<std::string> own;
  for (const std::string& word : split(text, ' ')) {
    const std::optional<std::string> scope = method_of_word(word);
    if (!word.empty() && scope.value_or(method.name) == method.name)
      own.push_back(scope ? word.substr(scope->size() + 1) : word);
  }
  return join(own, " ");
}

std::optional<std::string> DesignChoice::fixed_for(const Method& method) const {
  const bool by_reads = reads && lists_option(method.design_options, "reads");
  const std::string own = words_for(method);
  if (!by_reads && own.empty()) return std::nullopt;
  try {
    auto design = method.parse_design(own);
    if (by_reads && design.given("reads")) refuse("it sets reads, and so does --reads. Give one of them.");
    if (by_reads) design.set("reads", std::to_string(*reads));
    return format_design(design);
  } catch (const InputError& error) {
    refuse_option("design", "{}", error.what());
  }
}

std::vector<Condition> Grid::conditions() const {
  std::vector<Condition> all;
  for (const double noise : noises) {
    for (const int count : faults) all.push_back({.faults = count, .noise = noise});
  }
  return all;
}

void Grid::add_to(StudyLayout& layout) const {
  for (const Method& method : methods) layout.labels["method"].push_back(method.name);
  for (const double noise : noises) layout.labels["noise"].push_back(fmt::format("{}", noise));
  for (const int count : faults) layout.labels["faults"].push_back(std::to_string(count));
  layout.implied["the set of tiles"] = weights.describe();
  if (setup.built.devices.law) layout.implied["the tile"] = setup.describe();
  std::ranges::copy(weights.files(), std::back_inserter(layout.inputs));
  if (const Network* network = weights.network()) layout.implied.insert(network->frozen.begin(), network->frozen.end());
  std::ranges::copy(setup.inputs, std::back_inserter(layout.inputs));
}

}  // namespace fewread::studies
