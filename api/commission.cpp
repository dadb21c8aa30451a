#include "api/locate.hpp"
#include "api/own_tile_options.hpp"
#include "api/verbs.hpp"
#include "studies/locate/own_localization.hpp"

namespace fewread::api {
namespace {

Options commission_options() {
  return options_without(own_tile_options(), {"known", "previous", "commissioned", "baseline", "since-last-check"}) +
         options_without(hardware_options(), {"max-reads"}) +
         Options{option::integer("repeats", "how often each cell is read in each direction", 2, 1024).by_default("4")};
}

Reply run_commission(const Invocation& invocation) {
  const Settings settings = invocation.settings.with(own_tile_options() + hardware_options());
  for (const char* name : {"reference", "hardware", "out"}) {
    if (!settings.has(name)) refuse("give --{}. A commissioning needs --reference, --hardware and --out.", name);
  }
  const studies::CheckFolder out{.folder = invocation.output_folder().value_or(""),
                                 .overwrite = settings.flag("overwrite"),
                                 .reference = settings.text("reference"),
                                 .kind = "commission"};
  out.check_before();
  studies::ReadJournal journal(out.folder);
  const auto result = std::make_shared<const studies::Localization>(
      studies::commission_on_hardware(read_own_tile(settings), read_hardware(settings, invocation.caller.instrument),
                                      settings.count("repeats"), journal, invocation.caller.tell));
  return reply_to_check(invocation, commission_options(), result, out, journal, true);
}

}  // namespace

Verb commission_verb() {
  return {
      .name = "commission",
      .summary = "Read a new tile in full, as the reference for later checks",
      .description =
          "Measures every cell and every channel of a tile that has just been programmed, and prints its day-one "
          "faults. "
          "locate --commissioned then looks only for what is new, whatever the tile's wires, channels and programming "
          "errors are. Exits with 1 if the day-one faults cannot be told from those errors; the folder serves all the "
          "same.",
      .examples = {"fewread commission --reference w.csv --hardware 'python3 instrument.py' --out day-one"},
      .options =
          commission_options() + Options{out_option("the folder to store the tile in. Required"), overwrite_option()},
      .run = run_commission};
}

}  // namespace fewread::api
