// The options of the loop study.
#include <algorithm>

#include "studies/loop/plan.hpp"
#include "studies/setup/check_cost.hpp"
#include "studies/setup/option_lists.hpp"
#include "studies/trials/grid.hpp"

namespace fewread {

Options LoopPlan::options(const std::vector<Method>& offered) {
  Option methods = methods_option(offered, "none,oracle,full-readout,omp-forward,bayes,adaptive");
  // The loop sets a read limit, so it takes the methods that have one.
  std::erase_if(methods.choices, [&](const std::string& name) {
    return name != "full-readout" &&
           (name.ends_with("-tuned") ||
            !Settings(std::ranges::find(offered, name, &Method::name)->design_options).declares("reads"));
  });
  methods.choices.insert(methods.choices.begin(), {kNoMethod, kOracleMethod});
  std::vector<std::string> corrections{kNoMethod};
  for (const DriftMethod& method : drift_methods()) {
    if (!method.oracle) corrections.push_back(method.name);
  }
  Option interval = check_interval_option();
  interval.help = "the time between checks; a list sweeps (default in a lifetime: 1mo)";
  interval.list = true;
  interval.min = 1e-9;
  Options tile = options_without(TileSetup::options(), {"assumed-age", "check-interval"});
  Option& baseline = *std::ranges::find(tile, "baseline", &Option::name);
  baseline.help = "what is subtracted (default: the drift model on PCM cells, otherwise the programmed weights)";
  std::ranges::find(tile, "age", &Option::name)->help = "the time since programming at which the loop starts";
  Options network = DeployedNetwork::options();
  std::ranges::find(network, "weights", &Option::name)->help += "; with --tiles, a matrix or normal:STD";

  using Kind = OptionKind;
  const Options own{
      methods,
      noise_option("2%", true),
      {.name = "reads",
       .kind = Kind::Integer,
       .value_name = "N",
       .help = "the most reads that a decoder takes at a check, confirmation aside (default: 24); a list sweeps",
       .list = true,
       .min = 2,
       .max = kMaxLines},
      {.name = "waves",
       .kind = Kind::Fraction,
       .value_name = "LIST",
       .help = "the share of cells that stick before each check",
       .fallback = "0.02%,0.04%,0.06%,0.08%,0.1%",
       .list = true,
       .max = 1},
      {.name = "fault-rate",
       .kind = Kind::Fraction,
       .value_name = "R",
       .help = "in place of waves, the share of cells that stick in a year, at random times",
       .max = 1},
      {.name = "fault-rate-spread",
       .kind = Kind::Fraction,
       .value_name = "CV",
       .help = "each tile draws its own rate from a gamma distribution: its standard deviation over its mean",
       .max = 2},
      {.name = "years", .kind = Kind::Number, .value_name = "Y", .help = "the lifetime", .fallback = "1", .max = 100},
      interval,
      {.name = "initial-density",
       .kind = Kind::Fraction,
       .value_name = "D",
       .help = "the share of cells stuck on day one, which one full readout maps",
       .fallback = "0",
       .max = kMostFaultShare},
      {.name = "spares",
       .value_name = "N|SHARE%",
       .help = "spares of a tile (default: 15%); a list sweeps",
       .list = true},
      {.name = "spare-kind",
       .kind = Kind::Choice,
       .help = "what a spare replaces; lines means that many rows and that many columns",
       .fallback = "cells",
       .choices = {"cells", "rows", "columns", "lines"}},
      {.name = "max-exhaustion",
       .kind = Kind::Fraction,
       .value_name = "P",
       .help = "find the spares a tile needs so that any tile of the chip runs out with at most this chance",
       .min = 1e-9,
       .max = 0.5},
      {.name = "corrections",
       .kind = Kind::Choice,
       .value_name = "LIST",
       .help = "drift corrections to run with each method",
       .fallback = kNoMethod,
       .list = true,
       .choices = corrections},
      {.name = "correction-reads",
       .kind = Kind::Integer,
       .value_name = "N",
       .help = "a correction's reads at each check",
       .fallback = "16",
       .min = 6,
       .max = 256},
      {.name = "share-reads",
       .kind = Kind::Flag,
       .help = "bayes and adaptive also use the reads of subspace and global-gain",
       .fallback = "true"},
      {.name = "margin",
       .kind = Kind::Number,
       .value_name = "POINTS",
       .help = "name the cheapest policy whose accuracy stays within this of the programmed network's",
       .max = 100},
      {.name = "accuracy-every",
       .kind = Kind::Integer,
       .value_name = "N",
       .help = "take the accuracy at every Nth check, and at the last",
       .fallback = "1",
       .min = 1,
       .max = kMostChecks},
      {.name = "before-checks",
       .kind = Kind::Flag,
       .help = "also take the accuracy just before those checks; --margin does so too"},
      {.name = "tiles",
       .kind = Kind::Integer,
       .value_name = "N",
       .help = "a chip of this many tiles, with no network",
       .min = 1,
       .max = 1e9},
      {.name = "simulated-tiles",
       .kind = Kind::Integer,
       .value_name = "N",
       .help = "how many of them are simulated, at most",
       .fallback = "48",
       .min = 2,
       .max = 1e5},
  };
  return own + network + options_without(WeightSource::options(), {"weights"}) + tile +
         options_without(Chip::with_options({}), {"tiles", "check-interval"});
}

}  // namespace fewread
