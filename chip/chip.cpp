#include "chip/chip.hpp"

#include <fmt/format.h>
#include <array>

#include <algorithm>
#include "core/quantities.hpp"

namespace fewread::chip {

std::optional<Direction> FaultModel::lines() const {
  if (pattern == FaultPattern::DeadRows) return Direction::Forward;
  if (pattern == FaultPattern::DeadColumns) return Direction::Transposed;
  return std::nullopt;
}

std::int64_t Chip::count_phases(Direction direction, const Matrix& probes, Shape tile) const {
  const Quantiser dac = Quantiser::of(converters.dac_bits, 1);
  const int lines = tile.inputs(direction);
  const int turns = converters.turns(tile.outputs(direction));
  if (!inputs.splits(lines) && !inputs.limits().one_sign) return std::int64_t{turns} * probes.rows();
  std::int64_t phases = 0;
  std::vector<float> applied(lines);
  for (int p = 0; p < probes.rows(); ++p) {
    // A transposed probe of separate slices has a part for each.
    int slowest = 0;
    for (int first = 0; first < probes.cols(); first += lines) {
      std::ranges::transform(probes.row(p).subspan(first, lines), applied.begin(), dac);
      slowest = std::max(slowest, inputs.count_phases(applied, dac.step));
    }
    phases += std::int64_t{turns} * slowest;
  }
  return phases;
}

std::vector<std::string> Chip::describe() const {
  constexpr std::array kPatterns{"", "clustered faults", "dead rows", "dead columns"};
  std::vector<std::string> parts{layout.encoding == Encoding::Pair ? "pair encoding" : "offset encoding"};
  if (layout.devices > 1)
    parts.push_back(fmt::format("{} {} devices a cell", layout.devices, layout.binary ? "binary" : "equal"));
  if (layout.sliced()) {
    parts.push_back(fmt::format("{} slice{} of {} bits{}", layout.slices, layout.slices > 1 ? "s" : "",
                                layout.cell_bits, layout.separate_slices ? " read apart" : ""));
  }
  if (layout.scales_outputs) parts.emplace_back("a scale for each output");
  if (devices.law) {
    parts.push_back(devices.law->name + (age > 0 ? " aged " + format_duration(age) : " just programmed"));
    if (!devices.own_file.empty()) parts.push_back("constants from " + devices.own_file);
    if (age > devices.law->measured_until)
      parts.push_back(fmt::format("assumed beyond {}", format_duration(devices.law->measured_until)));
    if (!devices.programming_error) parts.emplace_back("no programming error");
    if (!devices.drift) parts.emplace_back("no drift");
    if (!devices.clamp) parts.emplace_back("no clamp");
    if (devices.flicker)
      parts.push_back("1/f noise" + (devices.flicker_memory > 0
                                         ? " with a memory of " + format_duration(devices.flicker_memory)
                                         : ""));
    if (scenario.kind != Scenario::Kind::Iid) parts.push_back("scenario " + scenario.name());
  }
  if (forward_only) parts.emplace_back("forward reads only");
  if (noise.output > 0) parts.push_back("output noise " + format_percent(noise.output));
  if (converters.dac_bits > 0) parts.push_back(fmt::format("{}-bit DAC", converters.dac_bits));
  if (converters.adc_bits > 0) parts.push_back(fmt::format("{}-bit ADC", converters.adc_bits));
  if (converters.adc_range > 0) parts.push_back(fmt::format("ADC range {}", converters.adc_range));
  if (wires.ir_drop > 0) parts.push_back(fmt::format("IR drop {}", wires.ir_drop));
  if (wires.solved())
    parts.push_back(fmt::format("wires of {:g} and {:g} ohm", wires.ohms.transposed, wires.ohms.forward));
  if (devices.own_range) parts.push_back(fmt::format("{:g} to {:g} uS", devices.g_min, devices.g_max));
  if (inputs.kind != InputKind::Signed)
    parts.emplace_back(inputs.kind == InputKind::Unsigned ? "unsigned inputs" : "bit-serial inputs");
  if (inputs.at_once > 0) parts.push_back(fmt::format("{} inputs at once", inputs.at_once));
  if (inputs.curvature != 0) parts.push_back(fmt::format("I-V curvature {:g}", inputs.curvature));
  if (converters.outputs_per_adc > 1) parts.push_back(fmt::format("{} outputs an ADC", converters.outputs_per_adc));
  if (converters.gain_spread > 0) parts.push_back("ADC gains spread by " + format_percent(converters.gain_spread));
  if (converters.offset_spread > 0)
    parts.push_back("ADC offsets spread by " + format_percent(converters.offset_spread));
  if (!faults.own.name.empty()) parts.push_back("faults from " + faults.own.name);
  if (faults.pattern != FaultPattern::Random) parts.emplace_back(kPatterns.at(static_cast<size_t>(faults.pattern)));
  if (faults.high_share != FaultModel{}.high_share) parts.push_back(format_percent(faults.high_share) + " stuck high");
  if (layout.low_rail || layout.high_rail != 1)
    parts.push_back(fmt::format("rails at {:g} and {:g}", layout.rails(1).low, layout.rails(1).high));
  return parts;
}

}  // namespace fewread::chip
