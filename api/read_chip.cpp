#include "api/read_chip.hpp"

#include <algorithm>

#include "api/catalogue.hpp"
#include "api/read_network.hpp"
#include "core/quantities.hpp"
#include "core/text.hpp"

namespace fewread::api {
namespace {

/// The chip's settings with those of --believed. Only the latter count as changed.
Settings belief_of(const Settings& built, std::string& differences) {
  // A controller's model holds nothing but these.
  const Options modelled =
      options_without(array_options() + read_options(),
                      {"tile", "scaling", "slices", "cell-bits", "slice-outputs", "adc-gain-spread"}) +
      options_named(tile_options(),
                    {"age", "assumed-age", "stuck-high-share", "low-rail", "high-rail", "g-stuck-off", "g-stuck-on"});
  Settings belief = built;
  for (const Option& option : built.options()) belief.make_default(option.name);
  const Settings file = read_chip_file(built.text("believed"));
  const Settings of_chip = built.has("chip") ? read_chip_file(built.text("chip")) : Settings(file.options());
  std::vector<std::string> parts;
  for (const Option& key : file.options()) {
    const std::string& name = key.name;
    if (!file.given(name) || file.text(name) == built.text(name)) continue;
    if (!lists_option(modelled, name)) {
      if (file.changed(name) && file.text(name) != of_chip.text(name))
        file.reject(name, "a controller holds no belief about this{}. Leave it out.",
                    name == "rails" ? ", as it is in your own units; give low-rail and high-rail" : "");
      continue;
    }
    if (file.texts(name).size() > 1)
      file.reject(name, "a belief has one value. To sweep, give --believed a list of files.");
    belief.set(name == "age" ? "assumed-age" : name, file.text(name), file.origin(name));
    if (!name.ends_with("age")) parts.push_back(name + " " + file.text(name));
  }
  if (built.flag("forward-only") && !belief.flag("forward-only"))
    belief.reject("forward-only",
                  "the chip refuses transposed reads, so no check could run on that belief. Leave it out.");
  differences = join(parts, ", ");
  return belief;
}

void refuse_idle_time(const Settings& settings, const Settings& belief, const studies::TileSetup& setup, ChipUse use) {
  const chip::Devices& real = setup.built.devices;
  const chip::Devices& believed = setup.believed.devices;
  if (!real.law) settings.refuse_idle({"scenario"}, "without --cell pcm");
  if (!real.drift) settings.refuse_idle({"scenario"}, "with --drift=false");
  if (setup.built.age == 0 && !use.ages_further) settings.refuse_idle({"scenario"}, "at --age 0");
  const char* timeless = real.law || believed.law ? "without drift or --flicker-noise" : "without --cell pcm";
  if (!real.change_with_time() && !believed.change_with_time()) settings.refuse_idle({"age"}, timeless);
  if (!believed.law && !real.law && settings.text("baseline") == "drift-model")
    settings.refuse_idle({"baseline"}, timeless);
  for (const Settings* each : {&settings, &belief}) {
    if (!believed.change_with_time()) each->refuse_idle({"assumed-age"}, timeless);
    if (setup.baseline == studies::Baseline::Programmed)
      each->refuse_idle({"assumed-age"}, "under --baseline programmed");
  }
  if (&belief != &settings && setup.baseline == studies::Baseline::Programmed && !use.ages_further)
    belief.refuse_idle(kDeviceEffects, "under --baseline programmed");
}

/// The time since the last check, where that matters to the tile; otherwise 0.
double read_time_since_check(const Settings& settings, const studies::TileSetup& setup, ChipUse use) {
  if (setup.baseline != studies::Baseline::LastCheck || !setup.built.devices.change_with_time()) {
    if (!use.prices_checks)
      settings.refuse_idle({"check-interval"}, "without --baseline last-check on PCM cells that change with time");
    return 0;
  }
  if (!settings.has("check-interval"))
    settings.reject("baseline", "last-check needs the time since that check. Give --check-interval, such as 7d.");
  if (settings.number("check-interval") > setup.built.age) {
    settings.reject("check-interval", "the last check would be before programming. Give an --age of at least {}.",
                    format_duration(settings.number("check-interval")));
  }
  return settings.number("check-interval");
}

/// Gives an option the one value that a verb can use. A flag that asks for another is refused.
void pass_over(Settings& settings, const char* name, const char* value, const char* when) {
  settings.refuse_idle({name}, when);
  settings.make_default(name);
  settings.set_default(name, value);
}

void read_commissioning(const Settings& settings, studies::TileSetup& setup) {
  if (setup.baseline != studies::Baseline::Commissioned) {
    settings.refuse_idle({"commission-age", "commission-repeats"}, "without --baseline commissioned");
    return;
  }
  const bool ages = setup.built.devices.change_with_time();
  if (!ages) settings.refuse_idle({"commission-age"}, "on cells that do not change with time");
  setup.commissioning = {ages ? settings.number("commission-age") : 0, settings.count("commission-repeats")};
  if (setup.commissioning.age > setup.built.age) {
    settings.reject("commission-age", "the full readout would come after the check. Give an --age of at least {}.",
                    format_duration(setup.commissioning.age));
  }
}

Both<double> by_direction(const Settings& settings, const std::string& name) {
  const std::string transposed = "transposed-" + name;
  if (settings.has(transposed) && !settings.has(name))
    settings.reject(transposed, "the forward figure is missing. Give --{} too.", name);
  const double forward = settings.number_if(name).value_or(NAN);
  return {forward, settings.number_if(transposed).value_or(forward)};
}

}  // namespace

studies::TileSetup read_setup(const Settings& given, ChipUse use) {
  Settings settings = given.with(chip_options());
  if (!settings.has("scaling")) settings.set_default("scaling", has_own_network(given) ? "output" : "tile");
  if (use.sums_slices) pass_over(settings, "slice-outputs", "summed", "here, where the weights' outputs are read");
  if (use.needs_a_model && settings.text("baseline") == "commissioned")
    pass_over(settings, "baseline", settings.text("cell") == "ideal" ? "programmed" : "drift-model",
              "here, where there is no full readout");
  studies::TileSetup setup{.visible = settings.number("visible")};
  for (const char* name : {"chip", "believed"}) {
    if (settings.has(name)) setup.inputs.push_back(chip_path(settings.text(name)));
  }
  setup.believed = setup.built = read_chip(settings, setup.inputs);
  const std::optional<Settings> misled =
      settings.has("believed") ? std::optional(belief_of(settings, setup.belief)) : std::nullopt;
  const Settings& belief = misled ? *misled : settings;
  if (misled) setup.believed = read_chip(belief, setup.inputs);
  setup.believed.age = belief.number_if("assumed-age").value_or(setup.built.age);
  if (!setup.built.devices.law && !setup.believed.devices.law) setup.built.age = setup.believed.age = 0;
  const bool ages = setup.built.age > 0 || belief.has("assumed-age") || use.ages_further;
  if (settings.has("baseline")) {
    setup.baseline = settings.chosen<studies::Baseline>("baseline");
  } else if (ages && setup.believed.devices.law) {
    setup.baseline = studies::Baseline::DriftModel;
  }
  refuse_idle_time(settings, belief, setup, use);
  setup.since_last_check = read_time_since_check(settings, setup, use);
  read_commissioning(settings, setup);
  setup.arithmetic = settings.placing_errors([&] { return arithmetic_named(settings.text("reference-arithmetic")); });
  if (setup.arithmetic && setup.baseline == studies::Baseline::LastCheck)
    settings.refuse_idle({"reference-arithmetic"}, "under --baseline last-check, which subtracts stored reads");
  if (setup.arithmetic && (setup.believed.wires.solved() || setup.believed.layout.sliced() ||
                           setup.baseline == studies::Baseline::Commissioned)) {
    settings.reject("reference-arithmetic",
                    "it rounds a copy of the weights, which is not what is stored for slices, solved wires or a "
                    "commissioned tile. Leave it out.");
  }
  return setup;
}

studies::TileSetup read_own_setup(const Settings& given) {
  Settings settings = given.with(chip_options() + Options{{.name = "previous"}, {.name = "commissioned"}});
  const bool commissioned = settings.has("commissioned");
  if (commissioned) settings.refuse_idle({"previous"}, "with --commissioned, which is the earlier reading");
  if (commissioned && settings.given("baseline") && settings.text("baseline") != "commissioned")
    settings.reject("baseline", "--commissioned is the baseline. Give that alone.");
  if (commissioned || settings.text("baseline") == "commissioned") {
    const char* model = settings.number("age") > 0 ? "drift-model" : "programmed";
    if (commissioned) {
      settings.set("baseline", model);
    } else {
      pass_over(settings, "baseline", model, "on your own tile without --commissioned");
    }
  }
  if (settings.has("previous")) settings.set_default("baseline", "last-check");
  const std::string baseline = settings.text("baseline");
  if (settings.has("previous") != (baseline == "last-check"))
    settings.reject("baseline", "last-check, and no other, takes --previous DIR. Give --previous alone.");
  if (baseline == "drift-model" || (baseline != "programmed" && settings.number("age") > 0)) {
    if (!settings.stated("cell")) settings.set_default("cell", "pcm");
  } else if (baseline != "last-check") {
    settings.refuse_idle(joined({kDeviceEffects, {"cell", "age"}}),
                         "on your chip without --age or --baseline drift-model");
  }
  if (settings.has("rails"))
    settings.refuse_idle({"low-rail", "high-rail", "g-stuck-off", "g-stuck-on"}, "with --rails");
  studies::TileSetup setup = read_setup(settings, {.sums_slices = true});
  if (commissioned) setup.baseline = studies::Baseline::Commissioned;
  if (setup.believed.converters.adc_bits > 0 && setup.believed.converters.adc_range == 0)
    settings.reject("adc-bits", "needs your converter's --adc-range too.");
  return setup;
}

studies::WeightSource read_weights(const Settings& settings, studies::TileSetup& setup) {
  const std::shared_ptr<const studies::Network> network = read_own_network(settings);
  studies::WeightSource weights = network ? studies::WeightSource(network, setup.built.shape.value_or(nn::kDefaultTile))
                                          : studies::WeightSource(settings.text("weights"), setup.built.shape);
  if (!settings.has("measured")) return weights;
  if (!settings.has("weights") || weights.files().empty() || network)
    settings.reject("measured", "a measured map needs its targets. Give their file as --weights.");
  const chip::Chip& chip = setup.built;
  if (!chip.holds_weights_exactly() || chip.layout.scales_outputs) {
    settings.reject(
        "measured",
        "a measured map stands for the devices, their slices, scales, wires and gains. Describe a chip of ideal cells "
        "without those.");
  }
  setup.measured = std::make_shared<studies::WeightSource>(settings.text("measured"), chip.shape);
  const auto names = [](const studies::WeightSource& source) {
    return each<std::string>(source.origins(studies::Split::Evaluation), &studies::TileOrigin::layer);
  };
  if (setup.measured->shape() != weights.shape() || names(*setup.measured) != names(weights))
    settings.reject("measured", "it holds {}, and --weights {}. Give two maps of the same cells.",
                    setup.measured->describe(), weights.describe());
  setup.inputs = joined({setup.inputs, setup.measured->files()});
  return weights;
}

double share_of_cells(const Settings& settings, const chip::Chip& chip, double share) {
  const int devices = settings.text("rates-per") == "device" ? chip.layout.devices_in_cell() : 1;
  return devices == 1 ? share : -std::expm1(devices * std::log1p(-share));
}

chip::Costs read_costs(const Settings& settings, int tiles) {
  for (const char* name : {"read-time", "transposed-read-time", "read-energy", "transposed-read-energy",
                           "check-interval", "write-time", "write-energy"}) {
    if (std::ranges::count(settings.numbers(name), 0) > 0)
      settings.reject(name, "it must be above 0. Give a larger value, or leave it out.");
  }
  const int at_once = settings.count_if("tiles-at-once").value_or(tiles);
  if (at_once > tiles && settings.changed("tiles-at-once"))
    settings.reject("tiles-at-once", "{} is more than the chip's {}. Set --tiles.", at_once, tiles);
  for (const char* unit : {"-time", "-energy"}) {
    const std::string of_read = std::string("read") + unit;
    if (!settings.has(of_read))
      settings.refuse_idle({std::string("write") + unit, std::string("operation") + unit}, "without --" + of_read);
  }
  chip::Costs costs{by_direction(settings, "read-time"), by_direction(settings, "read-energy"), tiles, at_once};
  costs.write_seconds = settings.number_if("write-time").value_or(costs.seconds.forward);
  costs.write_joules = settings.number_if("write-energy").value_or(costs.joules.forward);
  costs.operation_seconds = settings.number_if("operation-time").value_or(0);
  costs.operation_joules = settings.number_if("operation-energy").value_or(0);
  return costs;
}

Options lone_options() {
  return Options{faults_option().by_default("0"),
                 option::integer("instance", "replay this instance of the table with the same seed", 0,
                                 studies::kMostTrials)
                     .by_default("0"),
                 weights_option()} +
         tile_options();
}

studies::LoneSpec read_lone(const Settings& settings, ChipUse use) {
  studies::TileSetup setup = read_setup(settings, use);
  studies::LoneSpec spec{read_weights(settings, setup), setup, settings.count("faults"), settings.count("instance"),
                         static_cast<std::uint64_t>(settings.integer("seed"))};
  setup.require_room(spec.faults, spec.weights.shape());
  return spec;
}

Option methods_option(const std::vector<Method>& offered) {
  Option methods = option::choice("methods", "the methods to compare", {}).shown_as("LIST").listed();
  for (const Method& method : offered) methods.choices.push_back(method.name);
  return methods;
}

std::vector<Method> read_methods(const Settings& settings, const std::vector<Method>& offered,
                                 const studies::TileSetup& setup) {
  std::vector<Method> methods;
  for (const std::string& name : settings.texts("methods")) {
    const Method& method = studies::find_method(name, offered, setup.believed.forward_only);
    if (settings.changed("methods")) setup.require_usable(method);
    if (setup.serves(method) && std::ranges::count(methods, method.name, &Method::name) == 0) methods.push_back(method);
  }
  return methods;
}

}  // namespace fewread::api
