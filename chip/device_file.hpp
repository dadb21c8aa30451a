// A device law's constants, with their units, in a YAML file.
#pragma once

#include <array>
#include <map>
#include <span>
#include <string>
#include <variant>

#include "core/quantities.hpp"

namespace fewread::chip {

inline constexpr std::array<PhysicalUnit, 6> kMicrosiemens{
    {{"uS"}, {"µS"}, {"μS"}, {"nS", 1e-3}, {"mS", 1e3}, {"S", 1e6}}};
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

/// Sets each constant that the YAML file gives. `builtin` is the file that an empty one is told to start from.
void read_device_file(const std::string& file, const std::string& builtin, const DeviceConstants& constants);

/// Refuses two constants of a file that are not in order.
void require_below(bool holds, const std::string& file, const char* lower, const char* upper);

}  // namespace fewread::chip
