#include "chip/device_file.hpp"

#include "core/text.hpp"
#include "io/yaml_document.hpp"

namespace fewread::chip {
namespace {

void read_constant(const io::YamlNode& node, const std::string& path, const DeviceConstant& constant) {
  const std::optional<double> value = parse_quantity(node.scalar(), constant.units);
  if (!value) {
    std::vector<std::string> names;
    for (const PhysicalUnit& known : constant.units) names.emplace_back(known.name);
    refuse("{}: {}: cannot read {}. Give a number {}.", node.where, path, excerpt(node.text),
           names.front().empty() ? "without a unit" : "and its unit: " + join(names, ", "));
  }
  if (!(*value >= constant.least) || *value > constant.most) {
    const std::string_view unit = std::ranges::find(constant.units, 1, &PhysicalUnit::factor)->name;
    refuse("{}: {}: {} is out of range. Give {:g} to {:g}{}{}.", node.where, path, excerpt(node.text), constant.least,
           constant.most, unit.empty() ? "" : " ", unit);
  }
  std::visit([&]<typename T>(T* place) { *place = static_cast<T>(*value); }, constant.place);
}

void read_section(const io::YamlNode& section, const std::string& prefix, const DeviceConstants& constants) {
  std::vector<std::string> keys;
  for (const auto& [path, constant] : constants) {
    if (!path.starts_with(prefix)) continue;
    const std::string key = split(path.substr(prefix.size()), '.').front();
    if (keys.empty() || keys.back() != key) keys.push_back(key);
  }
  io::refuse_unknown_keys(section, keys);
  for (const io::YamlNode& entry : section.entries()) {
    const std::string path = prefix + entry.key;
    if (constants.contains(path)) {
      read_constant(entry, path, constants.at(path));
    } else {
      read_section(entry, path + ".", constants);
    }
  }
}

}  // namespace

void read_device_file(const std::string& file, const std::string& builtin, const DeviceConstants& constants) {
  io::YamlNode document = io::read_yaml(file);
  io::refuse_other_format(document);
  std::erase_if(document.children, [](const io::YamlNode& entry) { return entry.key == "format"; });
  if (document.entries().empty()) refuse("{}: the file sets no constant. Start from a copy of {}.", file, builtin);
  read_section(document, "", constants);
}

void require_below(bool holds, const std::string& file, const char* lower, const char* upper) {
  if (!holds)
    refuse("{}: {} must be below {}. Change one; an entry that is left out has the built-in value.", file, lower,
           upper);
}

}  // namespace fewread::chip
