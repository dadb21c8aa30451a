#include "api/own_tile_options.hpp"

#include "studies/own_tile/commissioned.hpp"

namespace fewread::api {

Options own_tile_options() {
  using namespace option;
  return Options{
             input("reference", "FILE", "the weights that your tile should hold, outputs x inputs, in any unit"),
             input("known", "FILE", "an earlier map of your tile, whose faults are not reported again"),
             input("previous", "DIR",
                   "the saved reads of your last check, to subtract from new reads of the same probes"),
             input("commissioned", "DIR", "the --out of commission, so that only what is new since then is sought")} +
         options_without(unit_options(), {"amplitude"}) +
         options_without(tile_options(),
                         {"noise", "output-noise", "scenario", "fault-pattern", "assumed-age", "reference-arithmetic",
                          "fault-list", "measured", "slice-outputs", "adc-gain-spread", "adc-offset-spread",
                          "commission-age", "commission-repeats"});
}

studies::StatedRails read_rails(const Settings& settings) {
  if (!settings.has("rails")) return std::nullopt;
  const std::vector<double> rails = settings.numbers("rails");
  if (rails.size() != 2 || rails[0] >= rails[1]) settings.reject("rails", "give LOW,HIGH with LOW below HIGH.");
  return std::pair(rails[0], rails[1]);
}

std::string reference_of(const Settings& settings) {
  if (settings.has("reference") || !settings.has("commissioned")) return settings.text("reference");
  return settings.placing_errors([&] { return studies::commissioned_reference(settings.text("commissioned")); });
}

studies::OwnTileSpec read_own_tile(const Settings& settings) {
  const double gain = settings.number_if("gain").value_or(1);
  if (gain == 0) settings.reject("gain", "0 would leave no signal. Give the output for a weight and a probe of 1.");
  return {.setup = read_own_setup(settings),
          .reference = reference_of(settings),
          .may_be_smaller = !settings.given("tile"),
          .gain = gain,
          .rails = read_rails(settings),
          .known = settings.text("known"),
          .previous = settings.text("previous"),
          .commissioned = settings.text("commissioned")};
}

Options hardware_options() {
  using namespace option;
  return {text("hardware", "COMMAND",
               "a shell command that answers each line 'forward x0 x1 ...' or 'transposed x0 x1 ...' with a line of "
               "outputs"),
          options_named(unit_options(), {"amplitude"})[0],
          duration("read-timeout", "the time that the instrument has for each read", 1e-3).by_default("30s"),
          integer("max-reads",
                  "the most reads, those for calibration included; a method with fixed probes takes them all", 1, 1e9)};
}

studies::HardwareSpec read_hardware(const Settings& settings, const io::ReadFunction& function) {
  const double seconds = function && !settings.given("read-timeout") ? INFINITY : settings.number("read-timeout");
  return {
      {settings.text("hardware"), function, seconds}, settings.number_if("amplitude"), settings.count_if("max-reads")};
}

Options check_options(const std::vector<Method>& offered) {
  using namespace option;
  Option noise = noise_option().by_default("");
  noise.help += " (default: estimated from the reads, and 2% on a simulated tile)";
  return Options{choice("method", "the method", methods_option(offered).choices).shown_as("NAME").by_default("bayes"),
                 noise,
                 integer("reads", "probes of a method that takes a read count (default: it reads on while that helps)",
                         1, kMaxLines),
                 text("design", "TEXT", "the method's design, as the table prints it"),
                 integer("max-faults", "a bound on your tile's faults, for a method that takes one", 0,
                         kMaxLines * kMaxLines)
                     .shown_as("K")} +
         options_named(hardware_options() + tile_options(), {"max-reads", "visible", "stuck-high-share"});
}

studies::CheckRequest read_check(const Settings& settings) {
  return {.method = settings.text("method"),
          .design = {settings.text("design"), settings.count_if("reads")},
          .max_reads = settings.count_if("max-reads"),
          .noise = settings.number_if("noise"),
          .max_faults = settings.count_if("max-faults"),
          .visible = settings.number("visible"),
          .high_share = settings.number("stuck-high-share"),
          .seed = static_cast<std::uint64_t>(settings.integer("seed"))};
}

}  // namespace fewread::api
