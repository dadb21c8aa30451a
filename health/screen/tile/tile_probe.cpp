#include "health/screen/tile/tile_probe.hpp"

#include <algorithm>
#include <bit>

#include "api/own_tile_options.hpp"
#include "health/screen/tile/tile_screen.hpp"

namespace fewread::health {
namespace {

Options bound_options() {
  return {api::noise_option().by_default("1%"),
          option::integer("reads",
                          "the reads that are held against the bound, a power of two (default: from 16, as many as "
                          "rule out 90% of the visible faults, up to a full readout)",
                          1, kMaxLines),
          option::fraction("false-alarm-rate", "the most that a healthy tile's chance of failing the whole run may be",
                           1e-12, 0.5)
              .shown_as("P")
              .by_default("0.001")};
}

/// A screen keeps no reads for a next check, and sets its own count of them.
Options real_tile_options() {
  const Options own = options_without(api::own_tile_options() + api::hardware_options(), {"previous", "max-reads"});
  return api::amended(own, "amplitude", "", "the largest probe entry sent to the instrument (default: 1)") +
         options_named(api::read_options(), {"noise", "output-noise"}) +
         Options{option::text("part", "ID",
                              "your tile's name in the stream, by which a result finds its self-test (default: a "
                              "digest of --hardware and --reference)")};
}

Options tile_probe_options() {
  Options options = bound_options() + api::lone_options() + real_tile_options();
  for (Option& option : options) option.help = "tile: " + option.help;
  return options;
}

std::string digest_of(const Settings& settings, const Options& options) {
  Stream digest(0);
  for (const Option& option : options) digest = digest.child(option.name + "=" + settings.text(option.name));
  return fmt::format("{:016x}", digest.key());
}

PartInfo tile_part(const Settings& settings, const TileUnderTest& tile) {
  const bool simulated = !settings.has("hardware");
  const Shape shape = tile.reference().shape();
  PartInfo part{.name = fmt::format("{}{}x{} tile", simulated ? "simulated " : "", shape.rows, shape.cols),
                .details = {{"simulated", simulated}, {"description", tile.setup().describe()}}};
  if (simulated) {
    const Options design = options_without(api::lone_options(), {"chip", "faults", "fault-pattern", "check-interval"});
    part.id = "simulated-" + digest_of(settings, design);
  } else {
    const Options naming{{.name = "hardware"}, {.name = "reference"}};
    part.id = settings.has("part") ? settings.text("part") : "tile-" + digest_of(settings, naming);
  }
  return part;
}

std::unique_ptr<TileUnderTest> tile_of(const Settings& given, const io::ReadFunction& instrument) {
  const Settings settings = given.with(api::own_tile_options() + api::hardware_options());
  if (!settings.has("hardware")) {
    settings.refuse_unusable(real_tile_options(), api::lone_options(), "without --hardware");
    if (settings.count("faults") == 0) settings.refuse_idle({"fault-pattern"}, "without --faults");
    return simulated_tile(api::read_lone(settings, {.sums_slices = true, .needs_a_model = true}));
  }
  settings.refuse_unusable(api::lone_options(), real_tile_options(), "with --hardware");
  if (!settings.has("reference"))
    settings.reject("hardware", "needs --reference FILE, the weights that the tile should hold.");
  if (settings.text("baseline") == "last-check")
    settings.reject("baseline", "a screen keeps no reads of your last check. Use drift-model, or 'locate --previous'.");
  return tile_on_hardware(api::read_own_tile(settings), api::read_hardware(settings, instrument));
}

std::optional<int> bound_reads(const Settings& settings) {
  if (!settings.has("reads")) return std::nullopt;
  if (const auto reads = static_cast<unsigned>(settings.count("reads")); !std::has_single_bit(reads)) {
    settings.reject("reads", "{} is not a power of two, which orthogonal probes need. Give {} or {}.", reads,
                    std::bit_floor(reads), std::bit_ceil(reads));
  }
  return settings.count("reads");
}

ReadyProbe prepare_tile(const Settings& settings, const io::ReadFunction& instrument) {
  const TileScreenPlan plan{bound_reads(settings), settings.number("false-alarm-rate"), settings.count("inject"),
                            settings.number("duration"), static_cast<std::uint64_t>(settings.integer("seed"))};
  const std::shared_ptr<TileUnderTest> tile = tile_of(settings, instrument);
  if (const std::int64_t cells = tile->reference().shape().cells(); plan.inject > cells)
    settings.reject("inject", "the tile has only {} cells. Plant fewer.", cells);
  return {tile_part(settings, *tile), [tile, plan](OcpWriter& stream) { screen_tile(*tile, plan, stream); }};
}

}  // namespace

ScreenProbe tile_probe() { return {"tile", tile_probe_options(), prepare_tile}; }

}  // namespace fewread::health
