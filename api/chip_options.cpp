#include "api/chip_options.hpp"

#include <algorithm>
#include <filesystem>

#include "chip/device_law.hpp"
#include "core/quantities.hpp"
#include "io/yaml_document.hpp"

namespace fewread::api {
namespace {

using namespace option;

constexpr double kOldest = 1000 * kSecondsPerYear;
constexpr double kMostTiles = 1e9;

Option effect(const std::string& name, const std::string& help) {
  return flag(name, fmt::format("{}; --{}=false turns it off", help, name)).by_default("true");
}

Option bits(const char* name, const std::string& converter) {
  return integer(name, "bits of the converter at each " + converter + ", the sign included (default: exact)", 2, 24)
      .shown_as("B");
}

Option energy_option(const char* name, const char* help) { return {name, OptionKind::Energy, "E", help}; }

/// The file's values become defaults, so flags win, and a key that has no effect on this run is passed over.
void apply_chip_file(Settings& settings) {
  settings.clear_defaults();
  if (settings.texts("chip").size() > 1) return;  // each point of the sweep sets one
  const Settings file = read_chip_file(settings.text("chip"));
  for (const Option& key : file.options()) {
    if (file.given(key.name) && settings.declares(key.name))
      settings.set_default(key.name, file.text(key.name), file.origin(key.name));
  }
}

}  // namespace

Options array_options() {
  Option file =
      input("chip", "FILE.yaml",
            "your chip, in a file whose keys are flags' names. Each verb uses the keys that concern it, and flags win");
  file.on_set = apply_chip_file;
  std::vector<std::string> cells{"ideal"};
  for (const chip::DeviceKind& kind : chip::device_kinds()) cells.push_back(kind.name);
  return {file,
          {"tile", OptionKind::Shape, "ROWSxCOLS",
           "outputs x inputs of a tile (default: 256, or the whole matrix of a weights file)"},
          choice("encoding", "one device against a fixed reference, or the difference of two", {"offset", "pair"})
              .by_default("offset"),
          choice("cell", "exact devices, or phase-change memory with programming error and drift", cells)
              .by_default("ideal"),
          integer("devices-per-cell", "devices that share a weight, on each side of a pair; a fault sticks one of them",
                  1, 16)
              .by_default("1"),
          choice("device-weights", "a cell's devices count equally, or each half as much as the one before",
                 {"equal", "binary"})
              .by_default("equal"),
          input("device", "FILE.yaml", "device constants, with units, in place of the built-in ones"),
          effect("programming-error", "devices miss their targets"),
          effect("drift", "devices change with age"),
          effect("clamp", "conductances stay within g_min .. g_max"),
          flag("flicker-noise", "devices have 1/f noise, new at each check"),
          bits("dac-bits", "input"),
          bits("adc-bits", "output"),
          number("adc-range",
                 "the ADC clips at X times the largest weight times the largest input (default: the largest output of "
                 "16 dense probes at programming; at inference, of the calibration images)",
                 0.001, 1e6),
          number("ir-drop", "wire resistance; 1 is 0.35 ohm between cells of up to 5 uS", 0, 1000).by_default("0")};
}

Options age_options() {
  return {duration("age", "the time since programming, such as 1y", 0, kOldest).by_default("0"),
          text("scenario", "NAME",
               "how drift varies over a tile: iid, gradient:RHO, cosine:RHO, hotspot:RHO or temperature")
              .by_default("iid")};
}

Option noise_option() {
  return fraction("noise", "read noise of each cell, as a share of the largest weight").by_default("2%");
}

Options read_options() {
  return {input("believed", "FILE.yaml",
                "the keys of a chip file on which the controller's belief differs from the chip as built"),
          noise_option(),
          fraction("output-noise",
                   "noise of each output, as a share of the largest weight, however few lines are driven", 0, 100)
              .by_default("0"),
          flag("forward-only", "the tile refuses transposed reads, and each method takes its forward form")};
}

Options tile_options() {
  return array_options() + age_options() + read_options() +
         Options{choice("fault-pattern", "where faults fall; with rows or columns, each fault is a whole line",
                        {"random", "clustered", "rows", "columns"})
                     .by_default("random"),
                 fraction("stuck-high-share", "the chance that a fault sticks at the high rail").by_default("0.5"),
                 fraction("low-rail",
                          "where a device sticks low, as a share of the largest weight (default: -1, or 0 in a pair)",
                          -100, 100),
                 fraction("high-rail", "where a device sticks high, as a share of the largest weight (default: 1)",
                          -100, 100),
                 fraction("visible", "a fault counts if it moves its cell by this share of the largest weight", 0, 2)
                     .by_default("0.1"),
                 choice("baseline",
                        "subtract the target weights, their expected values at this age, or the last check's reads "
                        "(default: drift-model where an age is given, otherwise programmed)",
                        {"programmed", "drift-model", "last-check"}),
                 duration("assumed-age", "the age that the baseline believes (default: --age)", 0, kOldest),
                 duration("check-interval", "the time from one check of a tile to the next, such as 10s or 7d"),
                 text("reference-arithmetic", "GPU:FORMAT",
                      "store the reference in this format and multiply it on that GPU's tensor cores, such as "
                      "H100:bf16 or H100:e4m3 (default: fp32, on ordinary units)")};
}

Options cost_options() {
  return {duration("read-time", "the time of one phase of a forward read, such as 100ns"),
          duration("transposed-read-time", "the same for a transposed read (default: --read-time)"),
          energy_option("read-energy",
                        "the energy of one phase of a forward read of one tile, such as 2nJ; a bare number is joules"),
          energy_option("transposed-read-energy", "the same for a transposed read (default: --read-energy)"),
          integer("signed-phases", "the phases of a read whose probe has negative entries; others take one", 1, 64)
              .by_default("1"),
          integer("tiles-at-once", "the tiles that can be read at the same time (default: all)", 1, kMostTiles),
          integer("tiles", "the tiles on the chip", 1, kMostTiles)};
}

Options life_options() {
  return {fraction("fault-rate", "in place of waves, the share of cells that stick in a year, at random times")
              .shown_as("R"),
          fraction("fault-rate-spread",
                   "each tile draws its own rate from a gamma distribution: its standard deviation over its mean", 0, 2)
              .shown_as("CV"),
          fraction("initial-density", "the share of cells stuck on day one, which one full readout maps", 0, 0.5)
              .by_default("0"),
          text("spares", "N|SHARE%", "spares of a tile (default: 15%); a list sweeps").listed(),
          choice("spare-kind", "what a spare replaces; lines means that many rows and that many columns",
                 {"cells", "rows", "columns", "lines"})
              .by_default("cells")};
}

Options unit_options() {
  constexpr double kLargest = 1e30;
  return {number("gain", "the output for a weight of 1 and a probe entry of 1, where your units make it other than 1",
                 -kLargest, kLargest),
          number("rails",
                 "the values at which your cells stick, in the units of --reference (default: minus and plus the "
                 "largest weight, or 0 and it where none is negative)",
                 -kLargest, kLargest)
              .shown_as("LOW,HIGH")
              .listed(),
          number("amplitude", "the largest probe entry sent to the instrument (default: 1, or that of --previous)",
                 1e-15, 1e15)};
}

Option weights_option() {
  return option::input(
      "weights", "FILE|normal:STD",
      "a matrix, which is cut into tiles if --tile is smaller, or normal weights whose standard deviation "
      "is a share of the largest (default: the bundled tiles of trained networks)");
}

Option faults_option() {
  return option::integer("faults", "stuck cells on a tile", 0, kMaxLines * kMaxLines).shown_as("K");
}

Options chip_options() { return tile_options() + cost_options() + life_options() + unit_options(); }

Settings read_chip_file(const std::string& path) {
  Settings file(swept(options_without(chip_options(), {"chip", "believed"})) +
                Options{weights_option(), faults_option().listed()});
  io::YamlNode document = io::read_yaml(path);
  io::refuse_other_format(document);
  for (io::YamlNode& entry : document.children) {
    if ((entry.key != "device" && entry.key != "weights") || entry.text.starts_with("normal:")) continue;
    const auto from_its_folder = [&](io::YamlNode& name) {
      if (!name.text.empty()) name.text = std::filesystem::path(path).parent_path() / name.text;
    };
    from_its_folder(entry);
    std::ranges::for_each(entry.children, from_its_folder);
  }
  io::apply_mapping(document, file, {"format"});
  return file;
}

Options swept(Options options) {
  static const Options of_chip = chip_options();
  for (Option& option : options) {
    if (!option.list && lists_option(of_chip, option.name)) option.list = option.sweeps = true;
  }
  return options;
}

Options amended(Options options, std::string_view name, const std::string& fallback, const std::string& help) {
  Option& option = *std::ranges::find(options, name, &Option::name);
  if (!fallback.empty()) option.fallback = fallback;
  if (!help.empty()) option.help = help;
  return options;
}

}  // namespace fewread::api
