#include "chip/device_file.hpp"

#include "core/text.hpp"

namespace fewread::chip {
namespace {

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

void add_polynomial(DeviceConstants& all, const std::string& path, std::span<float> coefficients,
                    std::span<const PhysicalUnit> units) {
  for (size_t power = 0; power < coefficients.size(); ++power)
    all[fmt::format("{}.c{}", path, power)] = {&coefficients[power], -1e6, 1e6, units};
}

void Temperatures::add_to(DeviceConstants& all) {
  static constexpr std::array<PhysicalUnit, 1> kKelvin{{{"K"}}};
  static constexpr std::array<PhysicalUnit, 1> kPerKelvin{{{"/K"}}};
  static constexpr std::array<PhysicalUnit, 2> kElectronvolts{{{"meV", 1e-3}, {"eV"}}};
  all.insert({{"temperature.activation_energy", {&activation_ev, 0, 5, kElectronvolts}},
              {"temperature.reference", {&reference_kelvin, 100, 1000, kKelvin}},
              {"temperature.operating", {&hot_kelvin, 100, 1000, kKelvin}},
              {"temperature.rise", {&rise_kelvin, 0, 500, kKelvin}},
              {"temperature.gain", {&gain_per_kelvin, -0.1, 0.1, kPerKelvin}}});
}

Warming Temperatures::warming() const {
  constexpr double kBoltzmannEv = 8.617333262e-5;
  return {std::exp(activation_ev / kBoltzmannEv * (1 / reference_kelvin - 1 / hot_kelvin)),
          gain_per_kelvin * rise_kelvin};
}

std::string law_named_in(const std::string& file) {
  std::error_code missing;
  if (std::filesystem::is_other(file, missing)) return "";  // a pipe can be read only once
  const io::YamlNode document = io::read_yaml(file);
  const io::YamlNode* law = document.find("law");
  if (law == nullptr) return "";
  if (std::ranges::count(device_kinds(), law->scalar(), &DeviceKind::name) == 0)
    refuse("{}: law: {} is unknown. {}", law->where, excerpt(law->text),
           suggest(law->text, device_kinds(), &DeviceKind::name));
  return law->text;
}

void read_device_file(const std::string& file, const std::string& builtin, const DeviceConstants& constants) {
  io::YamlNode document = io::read_yaml(file);
  io::refuse_other_format(document);
  std::erase_if(document.children,
                [](const io::YamlNode& entry) { return entry.key == "format" || entry.key == "law"; });
  if (document.entries().empty()) refuse("{}: the file sets no constant. Start from a copy of {}.", file, builtin);
  read_section(document, "", constants);
}

void require_below(bool holds, const std::string& file, const char* lower, const char* upper) {
  if (!holds)
    refuse("{}: {} must be below {}. Change one; an entry that is left out has the built-in value.", file, lower,
           upper);
}

}  // namespace fewread::chip
