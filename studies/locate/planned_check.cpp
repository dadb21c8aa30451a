#include "studies/locate/planned_check.hpp"

#include <algorithm>
#include <cmath>

namespace fewread::studies {
namespace {

/// The number of faults that a design is sized for without --max-faults.
constexpr int kAssumedFaults = 16;

/// From --noise, a share of the largest weight. Stored reads bring noise and rounding of their own.
Noise stated_noise(double share, const Reference& reference, const OutputRange& range) {
  const double checks = reference.measured() ? 2 : 1;
  const double fixed = std::max<double>(reference.spread(), kRoundingNoise * reference.top());
  return {.cell = checks * std::pow(share * reference.top(), 2),
          .output = checks * std::pow(range.step, 2) / 12,
          .fixed = fixed * fixed};
}

/// The reads that --max-reads leaves for probes.
std::optional<int> reads_allowed(const CheckRequest& asked, const decoders::CheckPlan& plan) {
  if (!asked.max_reads) return std::nullopt;
  const bool calibrates = plan.method->needs_noise && !plan.request.noise;
  const int allowed = *asked.max_reads - (calibrates ? decoders::kCalibrationReads : 0);
  if (allowed < 1) {
    refuse_option("max-reads", "{} spends {} reads on measuring the noise. Allow more, or give --noise.",
                  plan.method->name, decoders::kCalibrationReads);
  }
  return allowed;
}

}  // namespace

PlannedCheck::PlannedCheck(const CheckRequest& asked, const std::vector<Method>& offered, const TileToCheck& tile) {
  const Method& method = find_method(asked.method, offered, tile.forward_only);
  const std::string& name = method.name;
  forward_only = tile.forward_only || std::ranges::count(offered, name, &Method::forward_form) > 0;
  plan = {
      .method = &method,
      .request = {.visible = asked.visible, .max_faults = asked.max_faults ? asked.max_faults : tile.simulated_faults},
      .noisy_outputs = tile.noisy_outputs || tile.range.step > 0,
      .high_share = asked.high_share};
  for (const auto& [hint, unused] : {std::pair("max-faults", asked.max_faults && !method.needs_bound),
                                     {"noise", asked.noise && !method.needs_noise}}) {
    if (unused) remarks.push_back(fmt::format("{} does not use --{}: it learns that from the reads.", name, hint));
  }
  if (asked.noise) plan.request.noise = stated_noise(*asked.noise, tile.reference, tile.range);

  const bool counts_reads = lists_option(method.design_options, "reads");
  if (tile.given_probes != nullptr && (asked.design.reads || (counts_reads && !asked.design.text.empty())))
    refuse_option(asked.design.reads ? "reads" : "design", "has no effect on {}. Leave it out.", tile.given_probes);
  if (asked.design.reads && !counts_reads) refuse_option("reads", "{} takes no read count. Use --design.", name);
  auto values = method.parse_design(asked.design.fixed_for(method).value_or(""));
  const bool count_given =
      asked.design.reads || (counts_reads && method.parse_design(asked.design.text).given("reads"));
  const std::optional<int> allowed = reads_allowed(asked, plan);
  if (allowed && counts_reads && !count_given) values.set("reads", std::to_string(std::min(*allowed, kMaxLines)));
  if (allowed && counts_reads && values.count("reads") > *allowed) {
    refuse_option("max-reads", "leaves {} reads for probes, but the design has {}. Allow more, or ask for fewer.",
                  *allowed, values.count("reads"));
  }
  plan.decoder =
      method.make(values, {.shape = tile.reference.shape(),
                           .max_faults = method.needs_bound ? plan.request.max_faults.value_or(kAssumedFaults) : 0,
                           .forward_only = forward_only,
                           .noisy_outputs = plan.noisy_outputs,
                           .inputs = tile.inputs});
  if (tile.given_probes == nullptr || !counts_reads) design = format_design(values);

  if (tile.given_probes != nullptr && dynamic_cast<const FixedDecoder*>(plan.decoder.get()) == nullptr) {
    refuse_option("method", "{} chooses its own probes, so it cannot decode {}. Use bayes or omp.", name,
                  tile.given_probes);
  }
  if (tile.reference.measured() && method.adaptive)
    refuse_option("method", "the last check has no reads of {}'s probes. Use bayes.", name);
  plan.most_reads = allowed;
  if (tile.given_probes == nullptr && !count_given) plan.reads_on = true;
  plan.serves_later_check = asked.serves_later_check;
}

}  // namespace fewread::studies
