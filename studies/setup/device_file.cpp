#include "studies/setup/device_file.hpp"

#include <map>
#include <variant>

#include "core/quantities.hpp"
#include "core/text.hpp"
#include "io/files.hpp"
#include "io/yaml_document.hpp"

namespace fewread {
namespace {

struct PhysicalUnit {
  std::string name;
  double factor = 1;
};

/// A name comes before any that is its ending.
using Units = std::vector<PhysicalUnit>;

struct Constant {
  std::variant<float*, double*> place;
  double least = 0;
  double most = 0;
  Units units{{""}};
};

/// By path, such as "drift.mean.slope".
using Constants = std::map<std::string, Constant>;

Constants constants_of(DeviceProfile& device) {
  const Units siemens{{"uS"}, {"µS"}, {"μS"}, {"nS", 1e-3}, {"mS", 1e3}, {"S", 1e6}};
  const Units seconds{{"ms", 1e-3}, {"us", 1e-6}, {"µs", 1e-6}, {"μs", 1e-6},
                      {"ns", 1e-9}, {"s"},        {"min", 60},  {"h", 3600}};
  const Units kelvin{{"K"}};
  Constants all{{"conductance.g_min", {&device.g_min, 0, 1e6, siemens}},
                {"conductance.g_max", {&device.g_max, 1e-6, 1e6, siemens}},
                {"programming_error.constant", {device.programming.data(), 0, 1e6, siemens}},
                {"programming_error.linear", {&device.programming[1], -1e6, 1e6, siemens}},
                {"programming_error.quadratic", {&device.programming[2], -1e6, 1e6, siemens}},
                {"drift.first_read", {&device.first_read, 1e-12, 1e9, seconds}},
                {"flicker_noise.read_time", {&device.read_time, 1e-12, 1e9, seconds}},
                {"flicker_noise.scale", {&device.flicker_scale, 0, 10}},
                {"flicker_noise.power", {&device.flicker_power, 0, 4}},
                {"flicker_noise.floor", {&device.flicker_floor, 1e-9, 1}},
                {"flicker_noise.most", {&device.flicker_most, 0, 10}},
                {"temperature.activation_energy", {&device.activation_ev, 0, 5, {{"meV", 1e-3}, {"eV"}}}},
                {"temperature.reference", {&device.reference_kelvin, 100, 1000, kelvin}},
                {"temperature.operating", {&device.hot_kelvin, 100, 1000, kelvin}},
                {"temperature.rise", {&device.rise_kelvin, 0, 500, kelvin}},
                {"temperature.gain", {&device.gain_per_kelvin, -0.1, 0.1, {{"/K"}}}}};
  for (const auto& [name, law] : {std::pair("mean", &device.exponent_mean), {"spread", &device.exponent_spread}}) {
    const std::string path = fmt::format("drift.{}.", name);
    all[path + "offset"] = {&law->offset, -1, 1};
    all[path + "slope"] = {&law->slope, -1, 1};
    all[path + "low"] = {&law->low, 0, 1};
    all[path + "high"] = {&law->high, 0, 1};
  }
  return all;
}

void read_constant(const YamlNode& node, const std::string& path, const Constant& constant) {
  const std::string& text = node.scalar();
  const auto unit = std::ranges::find_if(constant.units, [&](const PhysicalUnit& u) { return text.ends_with(u.name); });
  std::string digits = unit == constant.units.end() ? "" : text.substr(0, text.size() - unit->name.size());
  digits.erase(digits.find_last_not_of(' ') + 1);
  const std::optional<double> number = parse_number(digits);
  if (!number) {
    std::vector<std::string> names;
    for (const PhysicalUnit& known : constant.units) names.push_back(known.name);
    refuse("{}: {}: cannot read {}. Give a number {}.", node.where, path, excerpt(text),
           names.front().empty() ? "without a unit" : "and its unit: " + join(names, ", "));
  }
  const double value = *number * unit->factor;
  if (!(value >= constant.least) || value > constant.most) {
    refuse("{}: {}: {} is out of range. Give {:g} to {:g}{}.", node.where, path, excerpt(text),
           constant.least / unit->factor, constant.most / unit->factor, unit->name.empty() ? "" : " " + unit->name);
  }
  std::visit([&]<typename T>(T* place) { *place = static_cast<T>(value); }, constant.place);
}

void read_section(const YamlNode& section, const std::string& prefix, const Constants& constants) {
  std::vector<std::string> keys;
  for (const auto& [path, constant] : constants) {
    if (!path.starts_with(prefix)) continue;
    const std::string key = split(path.substr(prefix.size()), '.').front();
    if (keys.empty() || keys.back() != key) keys.push_back(key);
  }
  refuse_unknown_keys(section, keys);
  for (const YamlNode& entry : section.entries()) {
    const std::string path = prefix + entry.key;
    if (constants.contains(path)) {
      read_constant(entry, path, constants.at(path));
    } else {
      read_section(entry, path + ".", constants);
    }
  }
}

void check_together(const DeviceProfile& device, const std::string& path) {
  const auto require = [&](bool holds, const char* lower, const char* upper) {
    if (!holds)
      refuse("{}: {} must be below {}. Change one; an entry that is left out has the built-in value.", path, lower,
             upper);
  };
  require(device.g_min < device.g_max, "conductance.g_min", "g_max");
  require(device.exponent_mean.low <= device.exponent_mean.high, "drift.mean.low", "or at high");
  require(device.exponent_spread.low <= device.exponent_spread.high, "drift.spread.low", "or at high");
  require(device.read_time < device.first_read, "flicker_noise.read_time", "drift.first_read");
}

}  // namespace

std::string builtin_device_file() { return bundled_file("pcm.yaml"); }

DeviceProfile read_device_profile(const std::string& path) {
  DeviceProfile device;
  const Constants constants = constants_of(device);
  for (const std::string& file : {builtin_device_file(), path}) {
    if (file.empty()) continue;
    YamlNode document = read_yaml(file);
    refuse_other_format(document);
    std::erase_if(document.children, [](const YamlNode& entry) { return entry.key == "format"; });
    if (document.entries().empty())
      refuse("{}: the file sets no constant. Start from a copy of {}.", file, builtin_device_file());
    const DeviceProfile built_in = device;
    read_section(document, "", constants);
    // As in AIHWKit, the built-in programming error keeps its share of g_max, also in an edited copy of its file.
    for (size_t power = 0; power < device.programming.size() && built_in.g_max > 0; ++power) {
      float& coefficient = device.programming.at(power);
      if (coefficient == built_in.programming.at(power)) coefficient *= device.g_max / built_in.g_max;
    }
    check_together(device, file);
  }
  return device;
}

}  // namespace fewread
