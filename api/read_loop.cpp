#include "api/read_loop.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "api/own_parts.hpp"
#include "api/read_chip.hpp"
#include "api/read_network.hpp"
#include "core/quantities.hpp"
#include "core/text.hpp"
#include "studies/trials/grid.hpp"

namespace fewread::api {
namespace {

constexpr const char* kUsualMethods = "none,oracle,full-readout,omp-forward,bayes,adaptive";
constexpr const char* kMethodsForOwn = "none,bayes";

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

void vary_repairs(const Settings& settings, bool unlimited, std::vector<studies::Policy>& policies) {
  const auto all = each<repair::Repairs>(settings.texts("repairs"), repair::Repairs::parse);
  if (std::ranges::none_of(all, &repair::Repairs::patch)) settings.refuse_idle({"patches"}, "without the repair patch");
  if (std::ranges::none_of(all, &repair::Repairs::spares))
    settings.refuse_idle({"spares", "spare-kind", "max-exhaustion"}, "without the repair spares");
  std::vector<studies::Policy> varied;
  for (studies::Policy policy : policies) {
    std::set<std::string> taken;
    for (const repair::Repairs& repairs : all) {
      // Where nothing is found, only a refresh can act.
      policy.repairs = policy.method == studies::kNoMethod ? repair::Repairs{.refresh = repairs.refresh} : repairs;
      if (taken.insert(policy.repairs.name()).second) varied.push_back(policy);
    }
  }
  policies = std::move(varied);
  vary(policies, settings.counts("patches"), [](studies::Policy& policy, int patches) {
    policy.repairs.patches = policy.repairs.patch ? patches : 0;
    return policy.repairs.patch;
  });
  vary(policies, settings.texts("programming"), [](studies::Policy& policy, const std::string& text) {
    policy.repairs.feedback = text == "feedback";
    return true;
  });
  vary(policies,
       settings.has("spares") && !unlimited ? settings.texts("spares")
                                            : std::vector<std::string>{unlimited ? "unlimited" : "15%"},
       [&](studies::Policy& policy, const std::string& text) {
         const bool unused = !policy.repairs.spares && policy.method != studies::kNoMethod;
         policy.spares_text = unused ? "0" : text;
         const studies::SpareCount count =
             unlimited ? studies::SpareCount{.amount = INFINITY} : spares_of(settings, text);
         if (!unused && std::ranges::any_of(all, &repair::Repairs::spares)) policy.spares = count;
         return policy.repairs.spares;
       });
}

/// A design may set the reads, so that one which a budget printed can be given as it is.
void read_designs(const Settings& settings, std::vector<studies::Policy>& policies) {
  if (std::ranges::none_of(policies, &studies::Policy::decoder))
    return settings.refuse_idle({"design"}, "without a decoder among --methods");
  std::vector<std::string> decoders;
  for (studies::Policy& policy : policies) {
    if (policy.decoder == nullptr) continue;
    decoders.push_back(policy.method);
    const studies::DesignChoice choice{settings.text("design"),
                                       policy.reads > 0 ? std::optional(policy.reads) : std::nullopt};
    if (!choice.fixed_for(*policy.decoder)) continue;
    policy.design = choice.words_for(*policy.decoder);
    if (!lists_option(policy.decoder->design_options, "reads")) continue;
    const Settings given = policy.decoder->parse_design(policy.design);
    if (given.given("reads")) policy.reads = given.count("reads");
  }
  studies::DesignChoice{settings.text("design")}.require_among(decoders);
}

std::vector<studies::Policy> policies_of(const Settings& settings, const std::vector<Method>& offered,
                                         const studies::LoopPlan& plan) {
  const bool forward_only = plan.setup.believed.forward_only;
  std::vector<studies::Policy> policies;
  const char* usual = has_own_network(settings) ? kMethodsForOwn : kUsualMethods;
  for (std::string name : settings.has("methods") ? settings.texts("methods") : split(usual, ',')) {
    const bool decodes = name != studies::kNoMethod && name != studies::kOracleMethod && name != studies::kWatchMethod;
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
  read_designs(settings, policies);
  vary(policies, settings.texts("spending"), [](studies::Policy& policy, const std::string& text) {
    const bool has_limit = policy.decoder != nullptr && policy.method != "full-readout";
    policy.spends_by_harm = has_limit && text == "harm";
    return has_limit;
  });
  vary_repairs(settings, plan.max_exhaustion.has_value(), policies);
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
  // --data and a network of one's own ask for its tiles, whatever a chip file says of their number.
  if (settings.has("tiles") && (settings.changed("tiles") || !(settings.has("data") || has_own_network(settings)))) {
    if (own_parts().network) settings.reject("tiles", "the network decides their number. Leave this out.");
    settings.refuse_idle({"data", "images", "calibration-images", "backend", "precision", "model", "spending"},
                         "on a chip of --tiles, which has no network");
    plan.weights = read_weights(settings, plan.setup);
    plan.setup.require_room(0, plan.weights->shape());
    plan.simulated_tiles = std::min(settings.count("tiles"), settings.count("simulated-tiles"));
  } else {
    settings.refuse_idle({"simulated-tiles"}, "on a network's own tiles; give --tiles N for a chip with no network");
    settings.refuse_idle({"measured", "fault-list"},
                         "on a network's own tiles; give --tiles N for a chip with no network");
    plan.network = read_network(settings, plan.setup.built, false);
    plan.simulated_tiles = static_cast<int>(plan.network->tiles().size());
  }
  plan.setup.built.costs = read_costs(settings, plan.network ? plan.simulated_tiles : settings.count("tiles"));
}

studies::Margin read_margin(const Settings& settings, const studies::ScoreKind& scoring) {
  const std::string text = settings.text("margin");
  const studies::Margin margin{parse_fraction(text).value_or(-1), text.ends_with('%')};
  if (!(margin.size >= 0 && std::isfinite(margin.size)))
    settings.reject("margin", "{} is neither points nor a share. Write it like 2 or 5%.", excerpt(text));
  if (margin.relative && scoring.is_accuracy())
    settings.reject("margin", "an accuracy is in percent already. Give points, without %.");
  return margin;
}

/// A write needs devices to act on, and a model that follows them.
void require_writable(const Settings& settings, const studies::LoopPlan& plan) {
  if (std::ranges::none_of(plan.policies, [](const auto& policy) { return policy.repairs.acts_on_weights(); })) return;
  if (plan.setup.measured)
    settings.reject("measured",
                    "a measured map cannot say what a write would do. Leave it out, or use --repairs spares.");
  if (plan.setup.believed.devices.law && plan.setup.baseline == studies::Baseline::Programmed)
    settings.reject("baseline", "these repairs follow the device law. Use drift-model or commissioned.");
}

}  // namespace

Options loop_options(const std::vector<Method>& offered) {
  using namespace option;
  Option methods = methods_option(offered);
  methods.help += fmt::format(" (default: {} for your own network, otherwise {})", kMethodsForOwn, kUsualMethods);
  // The loop sets a read limit, so it takes the methods that have one.
  std::erase_if(methods.choices, [&](const std::string& name) {
    return name != "full-readout" &&
           (name.ends_with("-tuned") ||
            !lists_option(studies::find_method(name, offered, false).design_options, "reads"));
  });
  methods.choices.insert(methods.choices.begin(), {studies::kNoMethod, studies::kOracleMethod, studies::kWatchMethod});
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
      text("design", "TEXT", "the decoders' design, as a budget prints it; 'adaptive:doubt=0.1' is for one method"),
      integer("watch-reads", "the reads that watch takes of a quiet tile at each check", 1, 16).by_default("1"),
      flag("fast-forward",
           "in a life of over 1000 checks, age the devices in steps where no decoder or correction reads them")
          .by_default("true"),
      text("repairs", "LIST", "each is none, or any of spares, partner, patch, rebalance and refresh joined by +")
          .by_default("spares")
          .listed(),
      choice("spending",
             "a network's tiles get the same --reads, or that many in the mean, by the harm of their faults",
             {"even", "harm"})
          .by_default("even")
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
      text("margin", "POINTS|SHARE%",
           "name the cheapest policy whose score is shown to stay within this of the fault-free chip's"),
      integer("accuracy-every", "take the score at every Nth check, and at the last", 1, studies::LoopPlan::kMostChecks)
          .by_default("1"),
      flag("before-checks", "also take the score just before those checks; --margin and refresh do so too"),
      integer("simulated-tiles", "how many of --tiles are simulated, at most", 2, 1e5).by_default("48")};
  Options all =
      own + life_options() + network_options() + options_without(tile_options(), {"assumed-age"}) + cost_options();
  all = amended(all, "baseline", "",
                "what is subtracted (default: the drift model on cells that drift, otherwise the programmed weights)");
  all = amended(all, "age", "", "the time since programming at which the loop starts");
  all = amended(all, "tiles", "", "a chip of this many tiles, with no network");
  std::ranges::find(all, "programming", &Option::name)->list = true;
  return amended(all, "weights", "",
                 "a safetensors checkpoint (default: the bundled ResNet-9); with --tiles, a matrix or normal:STD");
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
                         .accuracy_every = settings.count("accuracy-every"),
                         .before_checks = settings.flag("before-checks") || settings.has("margin"),
                         .watch_reads = settings.count("watch-reads"),
                         .fast_forward = settings.flag("fast-forward")};
  // A model of devices that age serves one check.
  plan.setup.shares_tiles = !setup.believed.devices.law;
  if (plan.setup.believed.devices.law && !settings.has("baseline")) plan.setup.baseline = studies::Baseline::DriftModel;
  if (!plan.setup.built.devices.law)
    settings.refuse_idle({"corrections"}, "on ideal cells, which do not drift; add --cell pcm");
  if (!settings.changed("corrections"))
    settings.refuse_idle({"correction-reads", "share-reads"}, "without --corrections");
  if (plan.max_exhaustion && settings.changed("spares"))
    settings.reject("spares", "--max-exhaustion finds the spares. Give one of the two.");
  plan.policies = policies_of(settings, offered, plan);
  read_tiles(settings, plan);
  require_writable(settings, plan);
  if (!plan.lists_faults()) settings.refuse_idle({"watch-reads"}, "without the method watch");
  if (std::ranges::any_of(plan.policies, [](const auto& policy) { return policy.watches() && policy.repairs.refresh; }))
    settings.reject("repairs",
                    "watch compares a tile with its own past, which a refresh at each check erases. Leave one out.");
  if (plan.lists_faults() && std::ranges::none_of(plan.policies, &studies::Policy::decoder))
    settings.refuse_idle({"reads"}, "on watch, which takes --watch-reads");
  if (!plan.scored()) settings.refuse_idle({"margin", "accuracy-every", "before-checks"}, "without --data");
  if (settings.has("margin")) plan.margin = read_margin(settings, plan.scoring());
  plan.chips = read_chips(settings, plan.margin || (plan.scored() && !plan.network->network().built_in));
  // A tile that was just refreshed says nothing of the time between checks.
  for (const studies::Policy& policy : plan.policies) plan.before_checks |= policy.repairs.refresh && plan.scored();
  if (plan.scored() && plan.network->network().only_collects && plan.policies.size() > 1)
    refuse("the lists give {} policies, and a model comes from one. Give each option one value.", plan.policies.size());
  return plan;
}

}  // namespace fewread::api
