#include "api/chip_from_settings.hpp"

#include <algorithm>

#include "api/own_parts.hpp"
#include "chip/device_file.hpp"
#include "io/files.hpp"
#include "studies/setup/fault_list.hpp"

namespace fewread::api {
namespace {

constexpr int kUsualSerialBits = 8;
/// Single precision holds a weight of this many bits.
constexpr int kMostWeightBits = 24;

void note_file(const std::string& file, std::vector<std::string>& files) {
  if (!file.empty() && std::ranges::count(files, file) == 0) files.push_back(file);
}

std::shared_ptr<chip::DeviceLaw> read_law(const Settings& settings, std::vector<std::string>& files) {
  if (settings.text("cell") == "ideal") {
    settings.refuse_idle(kDeviceEffects, "without --cell pcm");
    return nullptr;
  }
  const std::string own = settings.text("device");
  const std::string named = own.empty() ? "" : chip::law_named_in(own);
  const std::vector<chip::DeviceKind> kinds = offered_devices();
  const auto& kind = *std::ranges::find(kinds, named.empty() ? settings.text("cell") : named, &chip::DeviceKind::name);
  const std::string builtin = kind.builtin_file.empty() ? "" : io::bundled_file(kind.builtin_file).string();
  for (const std::string& file : {builtin, own}) note_file(file, files);
  return kind.read(builtin, own);
}

chip::Devices read_devices(const Settings& settings, std::vector<std::string>& files) {
  const std::shared_ptr<chip::DeviceLaw> law = read_law(settings, files);
  chip::Devices devices;
  if (law) {
    devices = {law,
               settings.flag("programming-error"),
               settings.flag("drift"),
               settings.flag("clamp"),
               settings.flag("flicker-noise") && law->flickers,
               settings.text("device"),
               law->g_min,
               law->g_max};
    if (!devices.programming_error && !devices.drift)
      settings.refuse_idle({"clamp"}, "without programming error or drift");
    devices.flicker_memory = devices.flicker ? settings.number_if("flicker-memory").value_or(0) : 0;
    if (!devices.flicker) settings.refuse_idle({"flicker-memory"}, "without --flicker-noise");
    if (!law->flickers) settings.refuse_idle({"flicker-noise"}, "on devices whose law has no 1/f noise");
  }
  devices.own_range = settings.has("g-min") || settings.has("g-max");
  devices.g_min = static_cast<float>(settings.number_if("g-min").value_or(devices.g_min));
  devices.g_max = static_cast<float>(settings.number_if("g-max").value_or(devices.g_max));
  if (devices.g_min >= devices.g_max) {
    settings.reject(settings.has("g-min") ? "g-min" : "g-max",
                    "the lowest conductance, {:g} uS, must be below the highest, {:g} uS.", devices.g_min,
                    devices.g_max);
  }
  if (law && devices.own_range) law->set_range(devices.g_min, devices.g_max);
  return devices;
}

/// A rail, from a share of the largest weight or from a conductance. A flag wins over a chip file's other form.
std::optional<double> read_rail(const Settings& settings, const char* share, const char* conductance,
                                const chip::Chip& chip) {
  if (!settings.has(conductance) || (settings.changed(share) && !settings.changed(conductance)))
    return settings.number_if(share);
  if (settings.has(share) && settings.changed(share) == settings.changed(conductance))
    settings.reject(conductance, "--{} also sets that rail. Give one of them.", share);
  const chip::Rails range = chip.layout.range(1);
  const chip::Devices& devices = chip.devices;
  return range.low +
         (settings.number(conductance) - devices.g_min) / (devices.g_max - devices.g_min) * (range.high - range.low);
}

void read_layout(const Settings& settings, chip::Chip& chip) {
  chip::CellLayout& layout = chip.layout = {.encoding = settings.chosen<chip::Encoding>("encoding"),
                                            .devices = settings.count("devices-per-cell"),
                                            .binary = settings.text("device-weights") == "binary",
                                            .slices = settings.count("slices"),
                                            .cell_bits = settings.count_if("cell-bits").value_or(0),
                                            .scales_outputs = settings.text("scaling") == "output"};
  layout.separate_slices = layout.slices > 1 && settings.text("slice-outputs") == "separate";
  layout.low_rail = read_rail(settings, "low-rail", "g-stuck-off", chip);
  layout.high_rail = read_rail(settings, "high-rail", "g-stuck-on", chip).value_or(1);
  if (layout.devices == 1) settings.refuse_idle({"device-weights"}, "with --devices-per-cell 1");
  if (layout.slices == 1) settings.refuse_idle({"slice-outputs"}, "with one slice");
  if (const chip::Rails rails = layout.rails(1); rails.low >= rails.high) {
    const auto names = {"low-rail", "high-rail", "g-stuck-off", "g-stuck-on"};
    settings.reject(*std::ranges::find_if(names, [&](const char* name) { return settings.has(name); }),
                    "the low rail, {:g}, must be below the high one, {:g}.", rails.low, rails.high);
  }
  if (layout.slices > 1 && !layout.sliced())
    settings.reject("slices", "each slice needs its number of bits. Add --cell-bits.");
  if (layout.slices * layout.cell_bits > kMostWeightBits) {
    settings.reject("cell-bits", "{} slices of {} bits are more than the limit of {} bits a weight. Give fewer.",
                    layout.slices, layout.cell_bits, kMostWeightBits);
  }
  if (layout.slices * layout.cell_bits == 1 && layout.encoding == chip::Encoding::Offset)
    settings.reject("cell-bits",
                    "one bit in offset encoding cannot hold 0 and both signs. Give more, or --encoding pair.");
}

chip::Wires read_wires(const Settings& settings, const chip::Chip& chip) {
  const double ohms = settings.number("wire-ohms");
  chip::Wires wires{settings.number("ir-drop"), {settings.number_if("output-wire-ohms").value_or(ohms), ohms}};
  if (wires.solved() && wires.ir_drop > 0) {
    const bool exact = settings.changed("wire-ohms") || settings.changed("output-wire-ohms");
    if (exact == settings.changed("ir-drop"))
      settings.reject("ir-drop", "it approximates the wires that --wire-ohms solves. Give one of them.");
    wires = exact ? chip::Wires{0, wires.ohms} : chip::Wires{wires.ir_drop};
  }
  if (!wires.solved()) {
    if (!chip.devices.law && !settings.has("g-stuck-off") && !settings.has("g-stuck-on") &&
        !settings.stated("wire-ohms"))
      settings.refuse_idle({"g-min", "g-max"}, "on ideal cells without --wire-ohms");
    return wires;
  }
  if (chip.layout.binary && chip.layout.devices > 1)
    settings.reject("device-weights",
                    "devices that share a crossing of two wires count equally. Use --slices for unequal ones.");
  const chip::Rails range = chip.layout.range(1);
  const double lowest =
      range.low - chip.devices.g_min / (chip.devices.g_max - chip.devices.g_min) * (range.high - range.low);
  if (chip.layout.rails(1).low < lowest - 1e-6)
    settings.reject("low-rail", "a device would have a negative conductance. Give at least {:g}, or raise --g-min.",
                    lowest);
  return wires;
}

chip::Converters read_converters(const Settings& settings) {
  const bool serial = settings.text("inputs") == "bit-serial";
  chip::Converters converters{.dac_bits = settings.count_if("dac-bits").value_or(serial ? kUsualSerialBits : 0),
                              .adc_bits = settings.count_if("adc-bits").value_or(0),
                              .outputs_per_adc = settings.count("outputs-per-adc"),
                              .holds = settings.flag("sample-and-hold"),
                              .gain_spread = settings.number("adc-gain-spread"),
                              .offset_spread = settings.number("adc-offset-spread")};
  if (converters.adc_bits > 0 || converters.offset_spread > 0) {
    converters.adc_range = settings.number_if("adc-range").value_or(0);
  } else {
    settings.refuse_idle({"adc-range"}, "without --adc-bits");
  }
  if (converters.outputs_per_adc == 1) settings.refuse_idle({"sample-and-hold"}, "with an ADC for each output");
  return converters;
}

chip::FaultModel read_faults(const Settings& settings, const chip::CellLayout& layout,
                             std::vector<std::string>& files) {
  chip::FaultModel faults{.high_share = settings.number("stuck-high-share")};
  const auto& own = own_parts().patterns;
  const auto pattern = std::ranges::find(own, settings.text("fault-pattern"), &chip::OwnFaults::name);
  if (settings.has("fault-list")) {
    settings.refuse_idle({"fault-pattern"}, "with --fault-list");
    faults.own = studies::read_fault_list(settings.text("fault-list"), layout);
    note_file(settings.text("fault-list"), files);
  } else if (pattern != own.end()) {
    faults.own = *pattern;
  } else {
    faults.pattern = settings.chosen<chip::FaultPattern>("fault-pattern");
  }
  return faults;
}

}  // namespace

chip::Inputs read_inputs(const Settings& settings) {
  chip::Inputs inputs{settings.chosen<chip::InputKind>("inputs"), settings.count_if("inputs-at-once").value_or(0),
                      settings.count_if("signed-phases"), settings.number("iv-curvature")};
  if (inputs.kind == chip::InputKind::BitSerial) {
    settings.refuse_idle({"iv-curvature"}, "on bit-serial inputs, which have one level");
    inputs.curvature = 0;
  }
  return inputs;
}

chip::Chip read_chip(const Settings& settings, std::vector<std::string>& files) {
  chip::Chip chip{.shape = settings.has("tile") ? std::optional(settings.shape("tile")) : std::nullopt,
                  .devices = read_devices(settings, files),
                  .age = settings.number("age"),
                  .scenario = read_scenario(settings, "scenario", settings.text("scenario")),
                  .converters = read_converters(settings),
                  .noise = {.cell = settings.has("noise") ? settings.numbers("noise").front() : 0,
                            .output = settings.number("output-noise")},
                  .forward_only = settings.flag("forward-only"),
                  .inputs = read_inputs(settings)};
  read_layout(settings, chip);
  chip.wires = read_wires(settings, chip);
  chip.faults = read_faults(settings, chip.layout, files);
  return chip;
}

chip::Scenario read_scenario(const Settings& settings, std::string_view name, std::string_view text) {
  if (const auto scenario = chip::Scenario::parse(text)) return *scenario;
  settings.reject(
      name,
      "{} is not a scenario. Give iid, temperature, gradient:RHO, cosine:RHO or hotspot:RHO, with RHO above "
      "0 and at most {}.",
      excerpt(text), chip::kMostRho);
}

}  // namespace fewread::api
