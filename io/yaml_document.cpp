#include "io/yaml_document.hpp"

#include <algorithm>
#include <set>

#include "core/quantities.hpp"
#include "core/text.hpp"

namespace fewread::io {
namespace {

[[noreturn]] void refuse_kind(const YamlNode& node, std::string_view expected) {
  std::string found = "empty";
  if (node.is_scalar()) found = excerpt(node.text);
  if (node.is_sequence()) found = "a list";
  if (node.is_mapping()) found = "a mapping";
  refuse("{}: {} is {}. Give {}.", node.where, node.key.empty() ? "this" : excerpt(node.key), found, expected);
}

}  // namespace

const std::string& YamlNode::scalar() const {
  if (!is_scalar()) refuse_kind(*this, "one value");
  return text;
}

const std::vector<YamlNode>& YamlNode::items() const {
  if (!is_sequence() && !is_null()) refuse_kind(*this, "a list, like [a, b] or lines that start with '- '");
  return children;
}

const std::vector<YamlNode>& YamlNode::entries() const {
  if (!is_mapping() && !is_null()) refuse_kind(*this, "lines of 'key: value', with a space after the colon");
  return children;
}

const YamlNode* YamlNode::find(std::string_view name) const {
  const auto found = std::ranges::find(entries(), name, &YamlNode::key);
  return found == children.end() ? nullptr : &*found;
}

const YamlNode& YamlNode::at(std::string_view name) const {
  const YamlNode* entry = find(name);
  if (entry == nullptr) refuse("{}: the key '{}' is missing. Add it.", where, name);
  return *entry;
}

void refuse_other_format(const YamlNode& document) {
  if (const YamlNode* format = document.find("format"); format != nullptr && parse_integer(format->scalar()) != 1) {
    refuse("{}: format {} is unknown to this release. Write 'format: 1', or upgrade fewread.", format->where,
           excerpt(format->text));
  }
}

void refuse_unknown_keys(const YamlNode& mapping, const std::vector<std::string>& valid) {
  for (const YamlNode& entry : mapping.entries()) {
    if (std::ranges::find(valid, entry.key) != valid.end()) continue;
    refuse("{}: the key {} is unknown. {}", entry.where, excerpt(entry.key), suggest(entry.key, valid));
  }
}

std::string option_text(const YamlNode& node) {
  if (!node.is_sequence()) return node.scalar();
  std::vector<std::string> items;
  for (const YamlNode& item : node.items()) {
    if (item.scalar().find(',') != std::string::npos) {
      refuse("{}: {} has a comma inside a list. Give one value an item, with a decimal point.", item.where,
             excerpt(item.text));
    }
    items.push_back(item.text);
  }
  return join(items, ",");
}

void apply_mapping(const YamlNode& mapping, Settings& settings, const std::vector<std::string>& except) {
  std::set<std::string> seen;
  for (const YamlNode& entry : mapping.entries()) {
    if (std::ranges::find(except, entry.key) != except.end()) continue;
    std::string name = entry.key;
    std::ranges::replace(name, '_', '-');
    if (!seen.insert(name).second) refuse("{}: {} is given twice. Remove one.", entry.where, excerpt(name));
    // An unknown key is reported as such, whatever its value.
    settings.set(entry.key, settings.declares(name) ? option_text(entry) : "", entry.where);
  }
}

}  // namespace fewread::io
