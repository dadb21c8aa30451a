#include "studies/loop/plan.hpp"

#include <algorithm>
#include <cmath>

#include "core/quantities.hpp"
#include "studies/setup/option_lists.hpp"
#include "studies/trials/grid.hpp"

namespace fewread {
namespace {

constexpr double kMostTileChecks = 2e6;

double lifetime_seconds(const Settings& settings) {
  return settings.has("fault-rate") ? settings.number("years") * kSecondsPerYear : 0;
}

/// The tile at the end of its life, against the best baseline that a controller has for it.
TileSetup loop_setup(const Settings& settings) {
  if (settings.text("baseline") == "last-check") {
    settings.reject("baseline", "against the last check, a fault that is missed once is never found. Use drift-model.");
  }
  Settings tile = settings_for(TileSetup::options(), settings, {"check-interval"});
  if (settings.text("cell") == "pcm") {
    if (!settings.has("baseline")) tile.set("baseline", "drift-model");
    if (settings.flag("drift")) tile.set("age", fmt::format("{}", settings.number("age") + lifetime_seconds(settings)));
  }
  return TileSetup(tile);
}

SpareCount spares_of(const Settings& settings, const std::string& text) {
  const bool share = text.ends_with('%');
  const double amount = parse_fraction(text).value_or(-1);
  if (!(amount >= 0 && amount <= (share ? 1 : 1e9)) || (!share && amount != std::floor(amount))) {
    settings.reject("spares", "{} is neither a whole number nor a share. Write it like 64 or 15%.", excerpt(text));
  }
  return {amount, share};
}

template <typename Value, typename Assign>
void sweep(std::vector<Policy>& policies, const std::vector<Value>& values, const Assign& assign) {
  if (values.empty()) return;
  std::vector<Policy> swept;
  for (const Policy& policy : policies) {
    for (size_t v = 0; v < values.size(); ++v) {
      Policy next = policy;
      // A policy that ignores the value is run once.
      if (assign(next, values[v]) || v == 0) swept.push_back(std::move(next));
    }
    if (swept.size() > 1000) refuse("the lists give more than 1000 policies. Sweep fewer values.");
  }
  policies = std::move(swept);
}

std::vector<Policy> policies_of(const Settings& settings, const std::vector<Method>& offered, bool forward_only) {
  std::vector<Policy> policies;
  for (std::string name : settings.texts("methods")) {
    const bool decodes = name != kNoMethod && name != kOracleMethod;
    if (decodes) name = find_methods({name}, offered, forward_only).front().name;
    if (std::ranges::count(policies, name, &Policy::method) > 0) continue;
    policies.push_back(
        {.method = name, .decoder = decodes ? &*std::ranges::find(offered, name, &Method::name) : nullptr});
  }
  sweep(policies, settings.texts("corrections"), [&](Policy& policy, const std::string& name) {
    if (name != kNoMethod) policy.correction = &*std::ranges::find(drift_methods(), name, &DriftMethod::name);
    if (forward_only && policy.correction != nullptr && policy.correction->transposed) {
      settings.reject("corrections", "{} reads the tile transposed. Use subspace or global-gain.", name);
    }
    return true;
  });
  sweep(policies, settings.numbers("noise"), [](Policy& policy, double noise) { return (policy.noise = noise) >= 0; });
  const bool monthly = settings.has("fault-rate") && !settings.has("check-interval");
  sweep(policies, monthly ? std::vector{kSecondsPerYear / 12} : settings.numbers("check-interval"),
        [](Policy& policy, double interval) { return (policy.interval = interval) > 0; });
  sweep(policies, settings.counts("reads"), [](Policy& policy, int reads) {
    if (policy.decoder != nullptr && policy.method != "full-readout") policy.reads = reads;
    return policy.reads > 0;
  });
  const bool unlimited = settings.has("max-exhaustion");
  sweep(policies,
        settings.has("spares") ? settings.texts("spares") : std::vector<std::string>{unlimited ? "unlimited" : "15%"},
        [&](Policy& policy, const std::string& text) {
          policy.spares_text = text;
          policy.spares =
              unlimited && !settings.has("spares") ? SpareCount{.amount = INFINITY} : spares_of(settings, text);
          return policy.method != kNoMethod;
        });
  return policies;
}

void refuse_clashes(const Settings& settings) {
  if (settings.has("fault-rate")) {
    refuse_idle(settings, {"waves"}, "with --fault-rate");
    if (settings.number("years") <= 0) settings.reject("years", "a lifetime must be above 0.");
    if (settings.number("fault-rate") * settings.number("years") + settings.number("initial-density") >
        LoopPlan::kMostFaultShare) {
      settings.reject("fault-rate", "more than half of the cells would stick. Give a lower rate or fewer years.");
    }
  } else {
    refuse_idle(settings, {"years", "fault-rate-spread"}, "without --fault-rate");
    double share = settings.number("initial-density");
    for (const double wave : settings.numbers("waves")) share += wave;
    if (share > LoopPlan::kMostFaultShare)
      settings.reject("waves", "more than half of the cells would stick. Give smaller waves.");
    if (settings.texts("check-interval").size() > 1)
      settings.reject("check-interval", "waves have no time to sweep. Give --fault-rate.");
  }
  if (settings.has("tiles")) {
    refuse_idle(settings, {"data", "images", "calibration-images", "backend", "precision"},
                "on a chip of --tiles, which has no network");
  } else {
    refuse_idle(settings, {"tile", "simulated-tiles"},
                "on a network's own tiles; give --tiles N for a chip with no network");
  }
  if (!settings.has("data")) refuse_idle(settings, {"margin", "accuracy-every", "before-checks"}, "without --data");
  if (settings.text("cell") != "pcm")
    refuse_idle(settings, {"corrections"}, "on ideal cells, which do not drift; add --cell pcm");
  if (!settings.changed("corrections"))
    refuse_idle(settings, {"correction-reads", "share-reads"}, "without --corrections");
  if (settings.has("max-exhaustion") && settings.has("spares"))
    settings.reject("spares", "--max-exhaustion finds the spares. Give one of the two.");
}

}  // namespace

LoopPlan::LoopPlan(const Settings& given, const std::vector<Method>& offered)
    : settings(given), setup(loop_setup(settings)), policies(policies_of(settings, offered, setup.reads.forward_only)) {
  refuse_clashes(settings);
  if (settings.has("max-exhaustion")) setup.require_visible_faults(settings);
  if (settings.has("tiles")) {
    weights.emplace(settings);
  } else {
    network.emplace(settings);
  }
  double tile_checks = 0;
  for (const Policy& policy : policies) {
    const double count = lifetime() ? lifetime_seconds(settings) / policy.interval : 1;
    if (count < 1 - 1e-9 || count > kMostChecks) {
      settings.reject("check-interval", "it gives {:.3g} checks in the lifetime. Give an interval that makes 1 to {}.",
                      count, kMostChecks);
    }
    tile_checks += 1.0 * checks(policy) * simulated_tiles();
  }
  if (tile_checks > kMostTileChecks)
    refuse("this loop has {:.0f} checks of a tile, and the limit is {:.0f}. Use fewer policies, tiles or checks.",
           tile_checks, kMostTileChecks);
}

int LoopPlan::checks(const Policy& policy) const {
  return static_cast<int>(lifetime() ? lifetime_seconds(settings) / policy.interval + 1e-9
                                     : static_cast<double>(settings.texts("waves").size()));
}

double LoopPlan::age(const Policy& policy, int check) const {
  return settings.number("age") + (lifetime() ? check * policy.interval : 0);
}

bool LoopPlan::takes_accuracy(const Policy& policy, int check) const {
  return has_images() && (check % settings.count("accuracy-every") == 0 || check == checks(policy));
}

int LoopPlan::simulated_tiles() const {
  return network ? static_cast<int>(network->tiles().size())
                 : std::min(settings.count("tiles"), settings.count("simulated-tiles"));
}

}  // namespace fewread
