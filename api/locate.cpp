#include "api/locate.hpp"

#include <algorithm>

#include "api/own_tile_options.hpp"
#include "api/verbs.hpp"
#include "io/files.hpp"
#include "studies/harness/result_files.hpp"
#include "studies/locate/own_localization.hpp"
#include "studies/locate/saving.hpp"
#include "studies/locate/view.hpp"

namespace fewread::api {
namespace {

enum class ReadSource : std::uint8_t { Simulated, Recorded, Hardware, Held };

Options recorded_options() {
  Options options;
  for (const Direction d : kDirections) {
    options.push_back(option::input(fmt::format("{}-in", name_of(d)), "FILE",
                                    fmt::format("the {} probes that you applied, one a line", name_of(d))));
    options.push_back(
        option::input(fmt::format("{}-out", name_of(d)), "FILE", "the outputs that they gave, one read a line"));
  }
  return options;
}

ReadSource source_of(const Settings& settings) {
  const bool recorded =
      std::ranges::any_of(recorded_options(), [&](const Option& option) { return settings.has(option.name); });
  if (!recorded && !settings.has("hardware")) {
    if (settings.has("faults") || settings.has("fault-list")) return ReadSource::Simulated;
    refuse(
        "give --reference with --forward-in and --forward-out or with --hardware, or --faults K to simulate a tile.");
  }
  if (reference_of(settings).empty()) refuse("give --reference FILE, the weights that the tile should hold.");
  return settings.has("hardware") ? ReadSource::Hardware : ReadSource::Recorded;
}

/// Those that mean something for a source of reads.
Options options_for(ReadSource source, const std::vector<Method>& offered) {
  Options check = check_options(offered);
  if (source == ReadSource::Held) return check;
  if (source == ReadSource::Simulated)
    return options_without(check, {"max-faults"}) + Options{faults_option()} + lone_options();
  if (source == ReadSource::Hardware) return check + own_tile_options() + hardware_options();
  return options_without(check, {"max-reads"}) + own_tile_options() + recorded_options();
}

Options options_for_any(const std::vector<Method>& offered) {
  return options_for(ReadSource::Recorded, offered) + options_for(ReadSource::Hardware, offered) +
         options_for(ReadSource::Simulated, offered);
}

Both<studies::ReadingsSource> read_sources(const Settings& settings) {
  Both<studies::ReadingsSource> sources;
  for (const Direction d : kDirections) {
    const std::string in = fmt::format("{}-in", name_of(d));
    const std::string out = fmt::format("{}-out", name_of(d));
    if (settings.has(in) != settings.has(out))
      settings.reject(settings.has(in) ? in : out, "needs --{} too.", settings.has(in) ? out : in);
    sources[d] = {settings.text(in), settings.text(out)};
  }
  if (settings.flag("forward-only") && settings.has("transposed-in"))
    settings.reject("forward-only", "rules out --transposed-in. Give one of them.");
  return sources;
}

studies::Localization locate_from(ReadSource source, const Invocation& invocation, studies::ReadJournal& journal) {
  const Caller& caller = invocation.caller;
  Settings settings = invocation.settings;
  studies::CheckRequest asked = read_check(settings);
  if (const HeldTile& held = caller.tile; source == ReadSource::Held) {
    return held.reader != nullptr
               ? studies::locate_with_reader(*held.reader, *held.reference, held.noisy_outputs, asked, caller.methods)
               : studies::locate_in_readings(*held.readings, *held.reference, asked, caller.methods);
  }
  if (source == ReadSource::Simulated) {
    if (!settings.has("noise")) settings.set_default("noise", noise_option().fallback);
    studies::LoneSpec tile = read_lone(settings);
    asked.noise.reset();  // it is the truth, and no hint
    asked.high_share = tile.setup.believed.faults.high_share;
    return studies::locate_simulated(std::move(tile), asked, caller.methods);
  }
  const studies::OwnTileSpec tile = read_own_tile(settings);
  // A chip file's noise is a hint for the methods that take one, and no reason for a remark from the others.
  const bool hinted = settings.given("noise") || studies::find_method(asked.method, caller.methods, false).needs_noise;
  if (tile.setup.believed.noise.cell > 0) asked.noise = tile.setup.believed.noise.cell;
  if (!hinted) asked.noise.reset();
  asked.high_share = tile.setup.believed.faults.high_share;
  asked.serves_later_check = settings.has("out");
  if (source == ReadSource::Recorded)
    return studies::locate_recorded(tile, read_sources(settings), asked, caller.methods);
  return studies::locate_on_hardware(tile, read_hardware(settings, caller.instrument), asked, caller.methods, journal,
                                     caller.tell);
}

Reply run_locate(const Invocation& invocation) {
  const Settings& settings = invocation.settings;
  const Caller& caller = invocation.caller;
  const ReadSource source = caller.tile.reference != nullptr ? ReadSource::Held : source_of(settings);
  const Options in_effect = options_for(source, caller.methods);
  constexpr std::array kSources{"a simulated tile (--faults)", "recorded reads", "--hardware", "a Reference"};
  if (source == ReadSource::Held) settings.refuse_idle({"out"}, "with a Reference");
  for (const Option& option : options_for_any(caller.methods)) {
    if (settings.given(option.name) && !lists_option(in_effect, option.name))
      settings.reject(option.name, "has no effect with {}. Leave it out.", kSources.at(static_cast<size_t>(source)));
  }
  std::vector<std::filesystem::path> earlier_reads;
  for (const Direction d : kDirections) {
    const studies::ReadingsSource names = studies::names_in(settings.text("previous"), d);
    if (settings.has("previous")) earlier_reads.insert(earlier_reads.end(), {names.probes, names.outputs});
  }
  const io::InputGuard guard(earlier_reads);
  std::optional<studies::CheckFolder> out;
  if (const auto folder = invocation.output_folder()) {
    out = {*folder,
           settings.flag("overwrite"),
           source == ReadSource::Recorded,
           reference_of(settings),
           settings.text("previous"),
           settings.text("commissioned")};
    out->check_before();
  }
  studies::ReadJournal journal(settings.text("out"));
  const auto result = std::make_shared<const studies::Localization>(locate_from(source, invocation, journal));
  if (out && out->recorded) out->refuse_to_replace_reads(result->answer.readings);
  return reply_to_check(invocation, in_effect, result, out, journal, source != ReadSource::Held);
}

}  // namespace

Reply reply_to_check(const Invocation& invocation, const Options& in_effect,
                     const std::shared_ptr<const studies::Localization>& result,
                     const std::optional<studies::CheckFolder>& out, studies::ReadJournal& journal,
                     bool tells_remarks) {
  const Settings& settings = invocation.settings;
  Reply reply{[result](const std::string& format) { return studies::format_localization(*result, format); },
              exit_of(result->decided())};
  try {
    if (out) out->save(*result, studies::describe_run(out->kind, in_effect, settings, invocation.seed()));
    journal.discard();
  } catch (const std::exception& error) {
    reply.failure = std::make_exception_ptr(std::runtime_error(fmt::format(
        "the map is printed, but not saved in {}: {}.{}", settings.text("out"), error.what(), journal.whereabouts())));
  }
  if (tells_remarks) std::ranges::for_each(result->remarks, invocation.caller.tell);
  if (settings.text("format") == "csv") {
    if (!result->decided()) invocation.caller.tell(fmt::format("{}.", name_of(result->answer.map.status())));
    for (const Cause& cause : result->answer.causes) invocation.caller.tell(cause.text);
  }
  return reply;
}

Verb locate_verb(const std::vector<Method>& methods) {
  return {.name = "locate",
          .summary = "Find the stuck cells of one tile",
          .description =
              "With --reference, checks your own tile, from recorded reads or through the instrument of --hardware. "
              "With --faults, simulates a tile and prints what was found beside the truth. Where it can read, it "
              "reads on while that helps. Exits with 1 if the reads do not decide, or too many cells have changed for "
              "a map.",
          .examples = {"fewread locate --faults 16", "fewread locate --faults 16 --reads 6 --out miss",
                       "fewread locate --reference w.csv --forward-in in.csv --forward-out out.csv",
                       "fewread locate --reference w.csv --hardware 'python3 instrument.py' --method adaptive",
                       "fewread locate --commissioned day-one --hardware 'python3 instrument.py' --method adaptive"},
          .options = options_for_any(methods) +
                     Options{out_option("also write the reads, and the fault map as CSV, JSON, HDF5 and SVG"),
                             overwrite_option()},
          .run = run_locate};
}

}  // namespace fewread::api
