#include <algorithm>
#include <cmath>
#include <numeric>

#include "api/own_parts.hpp"
#include "api/study_verb.hpp"
#include "core/quantities.hpp"
#include "studies/loop/study.hpp"

namespace fewread::api {
namespace {

Options loop_options(const std::vector<Method>& offered) {
  using namespace option;
  Option methods = methods_option(offered).by_default("none,oracle,full-readout,omp-forward,bayes,adaptive");
  // The loop sets a read limit, so it takes the methods that have one.
  std::erase_if(methods.choices, [&](const std::string& name) {
    return name != "full-readout" &&
           (name.ends_with("-tuned") ||
            !lists_option(studies::find_method(name, offered, false).design_options, "reads"));
  });
  methods.choices.insert(methods.choices.begin(), {studies::kNoMethod, studies::kOracleMethod});
  std::vector<std::string> corrections{studies::kNoMethod};
  for (const drift::DriftMethod& method : drift::drift_methods()) {
    if (!method.oracle) corrections.push_back(method.name);
  }
  for (const drift::DriftMethod& method : own_parts().corrections) corrections.push_back(method.name);
  const Options own{
      methods,
      noise_option().listed(),
      integer("reads",
              "the most reads that a decoder takes at a check, confirmation aside (default: 24); a list sweeps", 2,
              kMaxLines)
          .listed(),
      fraction("waves", "the share of cells that stick before each check")
          .shown_as("LIST")
          .by_default("0.02%,0.04%,0.06%,0.08%,0.1%")
          .listed()
          .with(&Option::repeats, true),
      number("years", "the lifetime", 0, 100).shown_as("Y").by_default("1"),
      duration("check-interval", "the time between checks; a list sweeps (default in a lifetime: 1mo)", 1e-9).listed(),
      fraction("max-exhaustion",
               "find the spares a tile needs so that any tile of the chip runs out with at most this chance", 1e-9, 0.5)
          .shown_as("P"),
      choice("corrections", "drift corrections to run with each method", corrections)
          .shown_as("LIST")
          .by_default(studies::kNoMethod)
          .listed(),
      integer("correction-reads", "a correction's reads at each check", 6, 256).by_default("16"),
      flag("share-reads", "bayes and adaptive also use the reads of subspace and global-gain").by_default("true"),
      number("margin", "name the cheapest policy whose accuracy stays within this of the programmed network's", 0, 100)
          .shown_as("POINTS"),
      integer("accuracy-every", "take the accuracy at every Nth check, and at the last", 1,
              studies::LoopPlan::kMostChecks)
          .by_default("1"),
      flag("before-checks", "also take the accuracy just before those checks; --margin does so too"),
      integer("simulated-tiles", "how many of --tiles are simulated, at most", 2, 1e5).by_default("48")};
  Options all =
      own + life_options() + network_options() + options_without(tile_options(), {"assumed-age"}) + cost_options();
  all = amended(all, "baseline", "",
                "what is subtracted (default: the drift model on cells that drift, otherwise the programmed weights)");
  all = amended(all, "age", "", "the time since programming at which the loop starts");
  all = amended(all, "tiles", "", "a chip of this many tiles, with no network");
  return amended(all, "weights", "",
                 "a ResNet-9 in safetensors (default: the bundled CIFAR-10 one); with --tiles, a matrix or normal:STD");
}

studies::SpareCount spares_of(const Settings& settings, const std::string& text) {
  const bool share = text.ends_with('%');
  const double amount = parse_fraction(text).value_or(-1);
  if (!(amount >= 0 && amount <= (share ? 1 : 1e9)) || (!share && amount != std::floor(amount))) {
    settings.reject("spares", "{} is neither a whole number nor a share. Write it like 64 or 15%.", excerpt(text));
  }
  return {amount, share};
}

template <typename Value, typename Assign>
void vary(std::vector<studies::Policy>& policies, const std::vector<Value>& values, const Assign& assign) {
  if (values.empty()) return;
  std::vector<studies::Policy> swept;
  for (const studies::Policy& policy : policies) {
    for (size_t v = 0; v < values.size(); ++v) {
      studies::Policy next = policy;
      // A policy that ignores the value is run once.
      if (assign(next, values[v]) || v == 0) swept.push_back(std::move(next));
    }
    if (swept.size() > 1000) refuse("the lists give more than 1000 policies. Sweep fewer values.");
  }
  policies = std::move(swept);
}

std::vector<studies::Policy> policies_of(const Settings& settings, const std::vector<Method>& offered,
                                         const studies::LoopPlan& plan) {
  const bool forward_only = plan.setup.believed.forward_only;
  std::vector<studies::Policy> policies;
  for (std::string name : settings.texts("methods")) {
    const bool decodes = name != studies::kNoMethod && name != studies::kOracleMethod;
    if (decodes) name = studies::find_method(name, offered, forward_only).name;
    if (std::ranges::count(policies, name, &studies::Policy::method) > 0) continue;
    policies.push_back(
        {.method = name, .decoder = decodes ? &*std::ranges::find(offered, name, &Method::name) : nullptr});
  }
  vary(policies, settings.texts("corrections"), [&](studies::Policy& policy, const std::string& name) {
    if (name != studies::kNoMethod) policy.correction = drift::find_correction(name, own_parts().corrections);
    if (forward_only && policy.correction != nullptr && policy.correction->transposed) {
      settings.reject("corrections", "{} reads the tile transposed. Use subspace or global-gain.", name);
    }
    return true;
  });
  vary(policies, settings.numbers("noise"),
       [](studies::Policy& policy, double noise) { return (policy.noise = noise) >= 0; });
  const bool monthly = plan.lifetime() && !settings.has("check-interval");
  vary(policies, monthly ? std::vector{kSecondsPerYear / 12} : settings.numbers("check-interval"),
       [](studies::Policy& policy, double interval) { return (policy.interval = interval) > 0; });
  vary(policies, settings.counts("reads"), [](studies::Policy& policy, int reads) {
    if (policy.decoder != nullptr && policy.method != "full-readout") policy.reads = reads;
    return policy.reads > 0;
  });
  const bool unlimited = plan.max_exhaustion.has_value();
  vary(policies,
       settings.has("spares") && !unlimited ? settings.texts("spares")
                                            : std::vector<std::string>{unlimited ? "unlimited" : "15%"},
       [&](studies::Policy& policy, const std::string& text) {
         policy.spares_text = text;
         policy.spares = unlimited ? studies::SpareCount{.amount = INFINITY} : spares_of(settings, text);
         return policy.method != studies::kNoMethod;
       });
  return policies;
}

/// The flag --waves wins over a chip file's rate.
bool has_lifetime(const Settings& settings) {
  return settings.has("fault-rate") && (settings.changed("fault-rate") || !settings.changed("waves"));
}

studies::FaultArrivals read_arrivals(const Settings& settings, const chip::Chip& chip) {
  studies::FaultArrivals arrivals{.initial = share_of_cells(settings, chip, settings.number("initial-density"))};
  if (has_lifetime(settings)) {
    settings.refuse_idle({"waves"}, "with --fault-rate");
    if (settings.number("years") <= 0) settings.reject("years", "a lifetime must be above 0.");
    arrivals.rate = share_of_cells(settings, chip, settings.number("fault-rate"));
    arrivals.rate_spread = settings.number_if("fault-rate-spread").value_or(0);
    arrivals.lifetime_seconds = settings.number("years") * kSecondsPerYear;
    if (*arrivals.rate * settings.number("years") + arrivals.initial > studies::LoopPlan::kMostFaultShare)
      settings.reject("fault-rate", "more than half of the cells would stick. Give a lower rate or fewer years.");
    return arrivals;
  }
  settings.refuse_idle({"years", "fault-rate-spread"}, "without --fault-rate");
  for (const double wave : settings.numbers("waves")) arrivals.waves.push_back(share_of_cells(settings, chip, wave));
  if (std::reduce(arrivals.waves.begin(), arrivals.waves.end(), arrivals.initial) > studies::LoopPlan::kMostFaultShare)
    settings.reject("waves", "more than half of the cells would stick. Give smaller waves.");
  if (settings.texts("check-interval").size() > 1)
    settings.reject("check-interval", "waves have no time to sweep. Give --fault-rate.");
  return arrivals;
}

void read_tiles(const Settings& settings, studies::LoopPlan& plan) {
  // --data asks for the network's own tiles, whatever a chip file says of their number.
  if (settings.has("tiles") && (settings.changed("tiles") || !settings.has("data"))) {
    settings.refuse_idle({"data", "images", "calibration-images", "backend", "precision"},
                         "on a chip of --tiles, which has no network");
    plan.weights = read_weights(settings, plan.setup);
    plan.setup.require_room(0, plan.weights->shape());
    plan.simulated_tiles = std::min(settings.count("tiles"), settings.count("simulated-tiles"));
  } else {
    settings.refuse_idle({"simulated-tiles"}, "on a network's own tiles; give --tiles N for a chip with no network");
    settings.refuse_idle({"measured", "fault-list"},
                         "on a network's own tiles; give --tiles N for a chip with no network");
    plan.network = std::make_shared<studies::DeployedNetwork>(read_network(settings, plan.setup.built, false));
    plan.simulated_tiles = static_cast<int>(plan.network->tiles().size());
  }
  plan.setup.built.costs = read_costs(settings, plan.network ? plan.simulated_tiles : settings.count("tiles"));
}

studies::LoopPlan read_loop(const Settings& settings, const std::vector<Method>& offered) {
  if (settings.text("baseline") == "last-check")
    settings.reject("baseline", "against the last check, a fault that is missed once is never found. Use drift-model.");
  const studies::TileSetup setup =
      read_setup(settings, {.ages_further = has_lifetime(settings), .prices_checks = true});
  studies::LoopPlan plan{.setup = setup,
                         .arrivals = read_arrivals(settings, setup.built),
                         .spare_kind = settings.chosen<studies::SpareKind>("spare-kind"),
                         .max_exhaustion = settings.number_if("max-exhaustion"),
                         .correction_reads = settings.count("correction-reads"),
                         .share_reads = settings.flag("share-reads"),
                         .margin = settings.number_if("margin"),
                         .accuracy_every = settings.count("accuracy-every"),
                         .before_checks = settings.flag("before-checks") || settings.has("margin")};
  // A model of devices that age serves one check.
  plan.setup.shares_tiles = !setup.believed.devices.law;
  if (plan.setup.believed.devices.law && !settings.has("baseline")) plan.setup.baseline = studies::Baseline::DriftModel;
  if (!settings.has("data")) settings.refuse_idle({"margin", "accuracy-every", "before-checks"}, "without --data");
  if (!plan.setup.built.devices.law)
    settings.refuse_idle({"corrections"}, "on ideal cells, which do not drift; add --cell pcm");
  if (!settings.changed("corrections"))
    settings.refuse_idle({"correction-reads", "share-reads"}, "without --corrections");
  if (plan.max_exhaustion && settings.changed("spares"))
    settings.reject("spares", "--max-exhaustion finds the spares. Give one of the two.");
  plan.policies = policies_of(settings, offered, plan);
  read_tiles(settings, plan);
  return plan;
}

}  // namespace

Verb loop_verb(const std::vector<Method>& methods) {
  return study_verb(
      {.summary = "Simulate a chip's life: locate, remap and recalibrate",
       .description =
           "Faults arrive in the five published waves, or at --fault-rate over --years. At each check a method "
           "locates them, confirms them and remaps them to spares, and a correction follows the drift. Every read "
           "is charged. The tiles are a network's, or with --tiles those of a chip with no network.",
       .examples = {"fewread loop", "fewread loop --data cifar-10-batches-bin --noise 4% --methods oracle,adaptive",
                    "fewread loop --cell pcm --encoding pair --fault-rate 0.3% --methods adaptive --reads 14 "
                    "--corrections subspace",
                    "fewread loop --tiles 4000 --fault-rate 0.05% --years 2 --methods adaptive --max-exhaustion 1%"},
       .study = study_of(
           "loop", loop_options(methods), [methods](const Settings& settings) { return read_loop(settings, methods); },
           studies::run_loop, studies::loop_view())});
}

}  // namespace fewread::api
