#include "api/chip_options.hpp"

#include <algorithm>
#include <filesystem>

#include "api/own_parts.hpp"
#include "chip/device_file.hpp"
#include "core/quantities.hpp"
#include "io/files.hpp"
#include "io/yaml_document.hpp"
#include "studies/own_tile/known.hpp"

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

Option conductance(const char* name, const char* help, double least = 0) {
  return {name, OptionKind::Conductance, "G", help, "", false, least, 1e6};
}

/// A device file says which law it is of, and a list of faults how many there are.
void apply_files(Settings& settings) {
  const auto one = [&](const char* name) { return settings.declares(name) && settings.texts(name).size() == 1; };
  if (const std::string law = one("device") ? chip::law_named_in(settings.text("device")) : ""; !law.empty())
    settings.set_default("cell", law);
  std::error_code missing;
  if (one("fault-list") && settings.declares("faults") &&
      !std::filesystem::is_other(settings.text("fault-list"), missing)) {
    const size_t listed = studies::read_fault_map(settings.text("fault-list"), {kMaxLines, kMaxLines}).cells.size();
    settings.set_default("faults", std::to_string(listed));
  }
}

Option telling_file(const char* name, const char* value_name, const char* help) {
  Option file = input(name, value_name, help);
  file.on_set = apply_files;
  return file;
}

/// The file's values become defaults, so flags win, and a key that has no effect on this run is passed over.
void apply_chip_file(Settings& settings) {
  settings.clear_defaults();
  // In a sweep, each point sets one.
  const Settings file = settings.texts("chip").size() > 1 ? Settings({}) : read_chip_file(settings.text("chip"));
  for (const Option& key : file.options()) {
    if (file.given(key.name) && settings.declares(key.name))
      settings.set_default(key.name, file.text(key.name), file.origin(key.name));
  }
  apply_files(settings);
}

}  // namespace

Options array_options() {
  Option file = input("chip", "NAME|FILE.yaml",
                      "a preset (hermes, neurram or isaac), or your chip in a file whose keys are flags' names. Each "
                      "verb uses the keys that concern it, and flags win");
  file.on_set = apply_chip_file;
  std::vector<std::string> cells{"ideal"};
  for (const chip::DeviceKind& kind : offered_devices()) cells.push_back(kind.name);
  return {
      file,
      {"tile", OptionKind::Shape, "ROWSxCOLS",
       "outputs x inputs of a tile (default: 256, or the whole matrix of a weights file)"},
      choice("encoding", "one device against a fixed reference, or the difference of two", {"offset", "pair"})
          .by_default("offset"),
      choice("cell",
             "exact devices, phase-change memory (pcm, or as on the HERMES chip), resistive memory, or the tables of "
             "--device",
             cells)
          .by_default("ideal"),
      integer("devices-per-cell", "devices that share a weight, on each side of a pair; a fault sticks one of them", 1,
              16)
          .by_default("1"),
      choice("device-weights", "a cell's devices count equally, or each half as much as the one before",
             {"equal", "binary"})
          .by_default("equal"),
      choice("scaling",
             "one scale for the tile's weights, or one for each output; shares of the largest weight are then of the "
             "output's (default: output for your own network, otherwise tile)",
             {"tile", "output"}),
      integer("slices", "digits that a weight is cut into, each on an array of its own; needs --cell-bits", 1, 24)
          .by_default("1"),
      integer("cell-bits", "bits of each slice (default: a device holds any value)", 1, 24).shown_as("B"),
      telling_file("device", "FILE.yaml",
                   "device constants, with units, in place of the built-in ones, or tables from fit-device"),
      conductance("g-min", "the conductance of a device at its lowest value (default: the law's; 0uS for ideal cells)"),
      conductance("g-max", "the same at its highest (default: the law's; 100uS for ideal cells)", 0.01),
      effect("programming-error", "devices miss their targets"),
      effect("drift", "devices change with age"),
      effect("clamp", "pcm conductances stay within g_min .. g_max"),
      flag("flicker-noise", "devices have 1/f noise, new at each check"),
      duration("flicker-memory", "that noise is instead correlated over times up to this, such as 1mo", 1e-6, kOldest),
      bits("dac-bits", "input"),
      bits("adc-bits", "output"),
      number("adc-range",
             "the ADC clips at X times the largest weight times the largest input (default: the largest output of "
             "16 dense probes at programming; at inference, of the calibration images)",
             0.001, 1e6),
      integer("outputs-per-adc", "outputs (rows) that share an ADC and its errors; each takes a phase of its own", 1,
              kMaxLines)
          .by_default("1"),
      fraction("adc-gain-spread", "the standard deviation of the ADCs' gains", 0, 0.5).by_default("0"),
      number("wire-ohms", "the resistance of a wire between two cells, solved as a circuit", 0, 1e4)
          .shown_as("R")
          .by_default("0"),
      number("output-wire-ohms",
             "the same on the output lines (rows), where it differs from the input lines' (columns)", 0, 1e4)
          .shown_as("R"),
      number("ir-drop",
             "approximate wire resistance, in place of --wire-ohms; 1 is 0.35 ohm between cells of up to 5 uS", 0, 1000)
          .by_default("0")};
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
  return Options{
             input("believed", "FILE.yaml",
                   "the keys of a chip file on which the controller's belief differs from the chip as built"),
             noise_option(),
             fraction("output-noise",
                      "noise of each output, as a share of the largest weight, however few lines are driven", 0, 100)
                 .by_default("0"),
             flag("forward-only", "the tile refuses transposed reads, and each method takes its forward form"),
             choice("slice-outputs", "the controller sees only the shifted sum of the slices' outputs, or each slice's",
                    {"summed", "separate"})
                 .by_default("summed"),
             flag("sample-and-hold", "outputs that share an ADC are held, so one phase serves them all"),
             fraction("adc-offset-spread", "the standard deviation of the ADCs' offsets, as a share of their range", 0,
                      0.5)
                 .by_default("0")} +
         input_options();
}

Options input_options() {
  return {
      choice("inputs",
             "a phase drives inputs (columns) both ways; or one way only; or one way and with one bit of --dac-bits, 8 "
             "by default",
             {"signed", "unsigned", "bit-serial"})
          .by_default("signed"),
      integer("inputs-at-once", "inputs are driven in groups of this many neighbours, a phase for each (default: all)",
              1, kMaxLines),
      integer("signed-phases",
              "what negative entries multiply a probe's phases by (default: 1 for signed inputs, otherwise 2)", 1, 64),
      number("iv-curvature", "a drive x, as a share of the largest, acts as (x + X x^3) / (1 + X)", -0.33, 100)
          .by_default("0")};
}

Options tile_options() {
  return array_options() + age_options() + read_options() +
         Options{
             choice("fault-pattern", "where faults fall; with rows or columns, each fault is a whole line",
                    offered_patterns())
                 .by_default("random"),
             telling_file("fault-list", "FILE",
                          "the faults of every tile, as a table of row, col and optionally rail and device; fewer "
                          "--faults are drawn from it"),
             input("measured", "FILE",
                   "what the healthy cells hold, as measured, where --weights is what they were meant to"),
             fraction("stuck-high-share", "the chance that a fault sticks at the high rail").by_default("0.5"),
             fraction("low-rail",
                      "where a device sticks low, as a share of the largest weight (default: -1, or 0 in a pair)", -100,
                      100),
             fraction("high-rail", "where a device sticks high, as a share of the largest weight (default: 1)", -100,
                      100),
             conductance("g-stuck-off", "--low-rail as a conductance, which may lie outside --g-min .. --g-max"),
             conductance("g-stuck-on", "--high-rail as a conductance"),
             fraction("visible", "a fault counts if it moves its cell by this share of the largest weight", 0, 2)
                 .by_default("0.1"),
             choice("baseline",
                    "subtract the target weights, their expected values at this age, the last check's reads, or one "
                    "full readout of the new tile "
                    "(default: drift-model where an age is given, otherwise programmed)",
                    {"programmed", "drift-model", "last-check", "commissioned"}),
             duration("commission-age", "the time from programming to that full readout", 0, kOldest).by_default("0"),
             integer("commission-repeats", "how often it reads each cell in each direction", 2, 1024).by_default("4"),
             duration("assumed-age", "the age that the baseline believes (default: --age)", 0, kOldest),
             duration("check-interval", "the time from one check of a tile to the next, such as 10s or 7d"),
             text("reference-arithmetic", "GPU:FORMAT",
                  "store the reference in this format and multiply it on that GPU's tensor cores, such as "
                  "H100:bf16 or H100:e4m3 (default: fp32, on ordinary units)")};
}

Options cost_options() {
  return {
      duration("read-time", "the time of one phase of a forward read, such as 100ns"),
      duration("transposed-read-time", "the same for a transposed read (default: --read-time)"),
      energy_option("read-energy",
                    "the energy of one phase of a forward read of one tile, such as 2nJ; a bare number is joules"),
      energy_option("transposed-read-energy", "the same for a transposed read (default: --read-energy)"),
      duration("write-time", "the time to write one device (default: --read-time)"),
      energy_option("write-energy", "the energy to write one device (default: --read-energy)"),
      duration("operation-time", "the controller's time for one multiplication and addition (default: not counted)"),
      energy_option("operation-energy", "its energy for one (default: not counted)"),
      integer("tiles-at-once", "the tiles that can be read at the same time (default: all)", 1, kMostTiles),
      integer("tiles", "the tiles on the chip", 1, kMostTiles)};
}

Options life_options() {
  return {
      fraction("fault-rate", "in place of waves, the share of cells that stick in a year, at random times")
          .shown_as("R"),
      fraction("fault-rate-spread",
               "each tile draws its own rate from a gamma distribution: its standard deviation over its mean", 0, 2)
          .shown_as("CV"),
      choice("rates-per", "shares of stuck cells are of cells, or of devices, so that more devices bring more faults",
             {"cell", "device"})
          .by_default("cell"),
      fraction("initial-density", "the share of cells stuck on day one, which are mapped by reading each tile in full",
               0, 0.5)
          .by_default("0"),
      text("spares", "N|SHARE%", "spares of a tile (default: 15%); a list sweeps").listed(),
      integer("patches", "the most cells of a tile that the repair patch may hold; a list sweeps", 0,
              kMaxLines * kMaxLines)
          .by_default("256")
          .listed(),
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
  return option::input("weights", "FILE|normal:STD",
                       "a matrix, which is cut into tiles if --tile is smaller; a safetensors checkpoint; or normal "
                       "weights whose standard deviation "
                       "is a share of the largest (default: the bundled tiles of trained networks)");
}

Option faults_option() {
  return option::integer("faults", "stuck cells on a tile", 0, kMaxLines * kMaxLines).shown_as("K");
}

Options chip_options() { return tile_options() + cost_options() + life_options() + unit_options(); }

const std::vector<std::string>& chip_presets() {
  static const std::vector<std::string> names{"hermes", "neurram", "isaac"};
  return names;
}

std::string chip_path(const std::string& name) {
  if (std::ranges::count(chip_presets(), name) > 0) return io::bundled_file("chips/" + name + ".yaml");
  std::error_code missing;
  if (name.find_first_of("./<") == std::string::npos && !std::filesystem::exists(name, missing))
    refuse("{} is neither a preset nor a file. {}", excerpt(name), suggest(name, chip_presets()));
  return name;
}

Settings read_chip_file(const std::string& name) {
  const std::string path = chip_path(name);
  Settings file(swept(options_without(chip_options(), {"chip", "believed"})) +
                Options{weights_option(), faults_option().listed()});
  io::YamlNode document = io::read_yaml(path);
  io::refuse_other_format(document);
  for (io::YamlNode& entry : document.children) {
    const auto paths = {"device", "weights", "measured", "fault-list", "fault_list"};
    if (std::ranges::count(paths, entry.key) == 0 || entry.text.starts_with("normal:")) continue;
    const auto from_its_folder = [&](io::YamlNode& named) {
      if (!named.text.empty()) named.text = std::filesystem::path(path).parent_path() / named.text;
    };
    from_its_folder(entry);
    std::ranges::for_each(entry.children, from_its_folder);
  }
  if (document.is_null()) refuse("{}: the file is empty. Give keys such as 'tile: 128'.", path);
  io::apply_mapping(document, file, {"format", "about", "sources"});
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
