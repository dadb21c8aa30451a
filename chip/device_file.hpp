// A device law's constants, with their units, in a YAML file.
#pragma once

#include <array>
#include <map>
#include <span>
#include <string>
#include <variant>

#include "chip/device_law.hpp"
#include "core/quantities.hpp"
#include "io/yaml_document.hpp"

namespace fewread::chip {

inline constexpr std::array<PhysicalUnit, 1> kNoUnit{{{""}}};

/// Where a law keeps one constant, and what a file may give for it.
struct DeviceConstant {
  std::variant<float*, double*> place;
  double least = 0;
  double most = 0;
  std::span<const PhysicalUnit> units = kNoUnit;
};

/// By path, such as "drift.mean.slope".
using DeviceConstants = std::map<std::string, DeviceConstant>;

/// Adds a polynomial's coefficients, as PATH.c0, PATH.c1 and so on.
void add_polynomial(DeviceConstants& all, const std::string& path, std::span<float> coefficients,
                    std::span<const PhysicalUnit> units = kNoUnit);

/// The section `temperature`, which the laws of phase-change memory share.
struct Temperatures {
  void add_to(DeviceConstants& all);
  /// Time runs by Arrhenius's law.
  Warming warming() const;

  double activation_ev = 0;
  double reference_kelvin = 0;
  double hot_kelvin = 0;
  double rise_kelvin = 0;
  double gain_per_kelvin = 0;
};

/// The file's `law`; empty if it names none.
std::string law_named_in(const std::string& file);
/// One constant, whose `path` is for messages.
void read_constant(const io::YamlNode& node, const std::string& path, const DeviceConstant& constant);

/// Sets each constant that the YAML file gives. `builtin` is the file that an empty one is told to start from.
void read_device_file(const std::string& file, const std::string& builtin, const DeviceConstants& constants);

/// Refuses two constants of a file that are not in order.
void require_below(bool holds, const std::string& file, const char* lower, const char* upper);

}  // namespace fewread::chip
