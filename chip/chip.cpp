#include "chip/chip.hpp"

#include <fmt/format.h>
#include <array>

#include "core/quantities.hpp"

namespace fewread::chip {

std::optional<Direction> FaultModel::lines() const {
  if (pattern == FaultPattern::DeadRows) return Direction::Forward;
  if (pattern == FaultPattern::DeadColumns) return Direction::Transposed;
  return std::nullopt;
}

std::vector<std::string> Chip::describe() const {
  constexpr std::array kPatterns{"", "clustered faults", "dead rows", "dead columns"};
  std::vector<std::string> parts{layout.encoding == Encoding::Pair ? "pair encoding" : "offset encoding"};
  if (layout.devices > 1)
    parts.push_back(fmt::format("{} {} devices a cell", layout.devices, layout.binary ? "binary" : "equal"));
  if (devices.law) {
    parts.push_back(devices.law->name + (age > 0 ? " aged " + format_duration(age) : " just programmed"));
    if (!devices.own_file.empty()) parts.push_back("constants from " + devices.own_file);
    if (!devices.programming_error) parts.emplace_back("no programming error");
    if (!devices.drift) parts.emplace_back("no drift");
    if (!devices.clamp) parts.emplace_back("no clamp");
    if (devices.flicker) parts.emplace_back("1/f noise");
    if (scenario.kind != Scenario::Kind::Iid) parts.push_back("scenario " + scenario.name());
  }
  if (forward_only) parts.emplace_back("forward reads only");
  if (noise.output > 0) parts.push_back("output noise " + format_percent(noise.output));
  if (converters.dac_bits > 0) parts.push_back(fmt::format("{}-bit DAC", converters.dac_bits));
  if (converters.adc_bits > 0) parts.push_back(fmt::format("{}-bit ADC", converters.adc_bits));
  if (converters.adc_range > 0) parts.push_back(fmt::format("ADC range {}", converters.adc_range));
  if (wires.ir_drop > 0) parts.push_back(fmt::format("IR drop {}", wires.ir_drop));
  if (faults.pattern != FaultPattern::Random) parts.emplace_back(kPatterns.at(static_cast<size_t>(faults.pattern)));
  if (faults.high_share != FaultModel{}.high_share) parts.push_back(format_percent(faults.high_share) + " stuck high");
  if (layout.low_rail || layout.high_rail != 1)
    parts.push_back(fmt::format("rails at {:g} and {:g}", layout.rails(1).low, layout.rails(1).high));
  return parts;
}

}  // namespace fewread::chip
