#include "studies/locate/planned_check.hpp"

#include <algorithm>
#include <cmath>

#include "studies/trials/grid.hpp"

namespace fewread {
namespace {

/// The number of faults that a design is sized for without --max-faults.
constexpr int kAssumedFaults = 16;

bool holds(const Settings& settings, const char* name) { return settings.declares(name) && settings.has(name); }

/// From --noise, a share of the largest weight. Stored reads bring noise and rounding of their own.
Noise stated_noise(double share, const Reference& reference, const OutputRange& range) {
  const double checks = reference.measured() ? 2 : 1;
  const double fixed = std::max<double>(reference.spread(), kRoundingNoise * reference.top());
  return {.cell = checks * std::pow(share * reference.top(), 2),
          .output = checks * std::pow(range.step, 2) / 12,
          .fixed = fixed * fixed};
}

/// The reads that --max-reads leaves for probes.
std::optional<int> reads_allowed(const Settings& settings, const CheckPlan& plan) {
  if (!holds(settings, "max-reads")) return std::nullopt;
  const bool calibrates = plan.method->needs_noise && !plan.request.noise;
  const int allowed = settings.count("max-reads") - (calibrates ? kCalibrationReads : 0);
  if (allowed < 1) {
    settings.reject("max-reads", "{} spends {} reads on measuring the noise. Allow more, or give --noise.",
                    plan.method->name, kCalibrationReads);
  }
  return allowed;
}

}  // namespace

PlannedCheck::PlannedCheck(const Settings& settings, const std::vector<Method>& offered, const TileToCheck& tile) {
  const std::string name = find_methods({settings.text("method")}, offered, tile.forward_only).front().name;
  const Method& method = *std::ranges::find(offered, name, &Method::name);
  forward_only = tile.forward_only || std::ranges::count(offered, name, &Method::forward_form) > 0;
  plan = {.method = &method,
          .request = {.visible = settings.number("visible"), .max_faults = tile.simulated_faults},
          .noisy_outputs = tile.noisy_outputs || tile.range.step > 0,
          .high_share = settings.number("stuck-high-share")};
  for (const auto& [hint, declared] : {std::pair("max-faults", method.needs_bound), {"noise", method.needs_noise}}) {
    if (holds(settings, hint) && !declared && !tile.simulated_faults)
      remarks.push_back(fmt::format("{} does not use --{}: it learns that from the reads.", name, hint));
  }
  if (holds(settings, "max-faults")) plan.request.max_faults = settings.count("max-faults");
  if (holds(settings, "noise") && !tile.simulated_faults)
    plan.request.noise = stated_noise(settings.number("noise"), tile.reference, tile.range);

  const bool counts_reads = Settings(method.design_options).declares("reads");
  for (const char* option : {"reads", "design"}) {
    if (tile.given_probes != nullptr && settings.has(option) && (counts_reads || option == std::string_view("reads")))
      settings.reject(option, "has no effect on {}. Leave it out.", tile.given_probes);
  }
  if (settings.has("reads") && !counts_reads) settings.reject("reads", "{} takes no read count. Use --design.", name);
  const bool count_given = settings.has("reads") || (counts_reads && settings.has("design") && [&] {
                             fixed_design(settings, method);  // refuses a bad design under its option's name
                             return method.parse_design(settings.text("design")).given("reads");
                           }());
  Settings values = method.parse_design(fixed_design(settings, method).value_or(""));
  const std::optional<int> allowed = reads_allowed(settings, plan);
  if (allowed && counts_reads && !count_given) values.set("reads", std::to_string(std::min(*allowed, kMaxLines)));
  if (allowed && counts_reads && values.count("reads") > *allowed) {
    settings.reject("max-reads", "leaves {} reads for probes, but the design has {}. Allow more, or ask for fewer.",
                    *allowed, values.count("reads"));
  }
  plan.decoder =
      method.make(values, {.shape = tile.reference.shape(),
                           .max_faults = method.needs_bound ? plan.request.max_faults.value_or(kAssumedFaults) : 0,
                           .forward_only = forward_only,
                           .noisy_outputs = plan.noisy_outputs});
  if (tile.given_probes == nullptr || !counts_reads) design = format_design(values);

  if (tile.given_probes != nullptr && dynamic_cast<const FixedDecoder*>(plan.decoder.get()) == nullptr) {
    settings.reject("method", "{} chooses its own probes, so it cannot decode {}. Use bayes or omp.", name,
                    tile.given_probes);
  }
  if (tile.reference.measured() && method.adaptive)
    settings.reject("method", "the last check has no reads of {}'s probes. Use bayes.", name);
  plan.most_reads = allowed;
  if (tile.given_probes == nullptr && !count_given) plan.reads_on = true;
  plan.serves_later_check = holds(settings, "out") && !tile.simulated_faults;
}

}  // namespace fewread
