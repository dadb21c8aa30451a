#include "studies/loop/plan.hpp"

#include <algorithm>

namespace fewread::studies {
namespace {

void require_few_enough_checks(const LoopPlan& plan) {
  constexpr double kMostTileChecks = 2e6;
  constexpr double kFastChecksPerCheck = 200;
  double tile_checks = 0;
  for (const Policy& policy : plan.policies) {
    const double count = plan.lifetime() ? plan.arrivals.lifetime_seconds / policy.interval : 1;
    if (count < 1 - 1e-9 || count > LoopPlan::kMostChecks) {
      refuse_option("check-interval", "it gives {:.3g} checks in the lifetime. Give an interval that makes 1 to {}.",
                    count, LoopPlan::kMostChecks);
    }
    const bool fast = plan.fast_forward && policy.light() && count > LoopPlan::kMostRows;
    tile_checks += (fast ? 1 / kFastChecksPerCheck : 1.0) * plan.checks(policy) * plan.all_tiles();
  }
  if (tile_checks > kMostTileChecks)
    refuse(
        "this loop has the work of {:.0f} checks of a tile, and the limit is {:.0f}. Use fewer policies, tiles or "
        "checks.",
        tile_checks, kMostTileChecks);
}

}  // namespace

int LoopPlan::checks(const Policy& policy) const {
  return static_cast<int>(lifetime() ? arrivals.lifetime_seconds / policy.interval + 1e-9
                                     : static_cast<double>(arrivals.waves.size()));
}

std::string LoopPlan::describe_tile() const {
  TileSetup at_end = setup;
  for (chip::Chip* chip : {&at_end.built, &at_end.believed})
    chip->age += setup.built.devices.drift ? arrivals.lifetime_seconds : 0;
  return at_end.describe();
}

Columns policy_columns() {
  return {{"correction", ColumnType::Text, "the drift correction"},
          {"noise", ColumnType::Real, "read noise of a cell, as a share of the largest weight"},
          {"interval_seconds", ColumnType::Real, "between checks; 0 for waves"},
          {"read_limit", ColumnType::Integer, "of --reads; 0 for the method's own"},
          {"spares", ColumnType::Text, "as --spares gave them"}};
}

Columns repair_columns() {
  return {{"repair", ColumnType::Text, "what is done about the faults that are found"},
          {"patch_limit", ColumnType::Integer, "of --patches; 0 without that repair"},
          {"programming", ColumnType::Text, "plain, or feedback"},
          {"spending", ColumnType::Text, "the tiles share the reads evenly, or by the harm of their faults"}};
}

StudyLayout LoopPlan::layout() const {
  require_few_enough_checks(*this);
  if (max_exhaustion) setup.require_visible_faults();
  const Columns first{{"method", ColumnType::Text, "how faults are found"},
                      {"wave", ColumnType::Integer, "the check, from 1; of a span of checks, the last"}};
  const Column accuracy{"accuracy", ColumnType::Real, "after the check, in percent, in weight space", 2};
  const Column loss{"accuracy_loss", ColumnType::Real, "points below the programmed network, on the same images", 2};
  StudyLayout layout{
      .summary = joined<Column>(
          {first,
           {accuracy,
            {"reads", ColumnType::Real,
             "of a tile at this check: calibration, confirmation, fallback and correction included", 1},
            {"full_readout_reads", ColumnType::Real, "one read for each input line", 1},
            {"recall", ColumnType::Real, "share of the visible faults since the last row that were found by this one",
             3},
            {"false_remaps", ColumnType::Real, "spares given to healthy cells or lines, on a tile", 3},
            {"spares_left", ColumnType::Real, "on a tile", 1}},
           policy_columns(),
           {{"age_seconds", ColumnType::Real, "since programming"},
            loss,
            {"accuracy_loss_high", ColumnType::Real, "upper bound of its paired 95% interval", 2},
            {"accuracy_before", ColumnType::Real, "just before the check", 2},
            {"read_share", ColumnType::Real, "reads over full_readout_reads", 3},
            {"max_reads", ColumnType::Integer, "the most that any tile took"},
            {"confirmation_reads", ColumnType::Real, "among reads", 1},
            {"fallback_reads", ColumnType::Real, "among reads", 1},
            {"correction_reads", ColumnType::Real, "among reads", 1},
            {"setup_reads", ColumnType::Real, "on day one, beyond reads; in the first check's row", 1},
            {"new_faults", ColumnType::Real, "visible, on a tile", 1},
            {"faults_left", ColumnType::Real, "visible and not remapped, on a tile", 1},
            {"spares_used", ColumnType::Real, "so far, on a tile", 1},
            {"exhausted_share", ColumnType::Real, "of tiles with a known fault and no spare for it", 3},
            {"spares_needed", ColumnType::Integer, "with --max-exhaustion, by a tile to last until this check"},
            {"extrapolated", ColumnType::Boolean, "spares_needed lies in a tail that the simulated tiles cannot show"}},
           chip::CheckCost::columns(),
           {{"undecided_share", ColumnType::Real, "of tiles whose check was undecided", 3},
            {"scored_share", ColumnType::Real, "of the faults since the last check, those that are visible", 3},
            {"spare_kind", ColumnType::Text,
             "the unit of every count of spares; with lines, that many of each direction"},
            {"phases", ColumnType::Real, "operations of the array that the reads take", 1},
            {"full_readout_phases", ColumnType::Real, "the same for full_readout_reads", 1}},
           repair_columns(),
           {{"score", ColumnType::Real, "the network's own, after the check, in weight space"},
            {"score_before", ColumnType::Real, "just before the check"},
            {"score_programmed", ColumnType::Real, "of the same chips without faults, just programmed in the same way"},
            {"score_digital", ColumnType::Real, "with the exact weights"},
            {"score_loss", ColumnType::Real, "how much worse score is than score_programmed"},
            {"score_loss_low", ColumnType::Real, "its paired 95% interval, over chips and samples; none with one chip"},
            {"score_loss_high", ColumnType::Real, "the same"},
            {"score_loss_share", ColumnType::Real, "score_loss over score_programmed"},
            {"score_loss_share_high", ColumnType::Real, "upper end of its interval"},
            {"digital_loss", ColumnType::Real, "how much worse score is than score_digital"},
            {"digital_loss_high", ColumnType::Real, "upper end of its interval"},
            {"score_name", ColumnType::Text, "what the score is"},
            {"weight_error", ColumnType::Real,
             "at the last check, the weights' distance from the targets, over their norm", 3},
            {"repair_reads", ColumnType::Real, "among reads: those of feedback, and of commissioning after a refresh",
             1},
            {"writes", ColumnType::Real, "devices that this check's repair wrote, on a tile", 1},
            {"setup_writes", ColumnType::Real, "the same on day one, beyond programming once; in the first check's row",
             0},
            {"patches_used", ColumnType::Real, "on a tile", 1},
            {"repair_bytes", ColumnType::Real, "that a tile keeps for inference: its patches, and its rows' gains", 0},
            {"digital_fraction", ColumnType::Real,
             "multiplications that patches and the correction add to a product, over the tile's", 4},
            {"checks", ColumnType::Integer, "that this row's counts are the means of"},
            {"reports", ColumnType::Real, "cells that a check of a tile named"},
            {"false_reports", ColumnType::Real, "those of them that are healthy"},
            {"found_share", ColumnType::Real, "of the visible faults since the start, those found so far", 3},
            {"checks_to_find", ColumnType::Real,
             "their median wait, where 1 is the first check after the fault; only beside watch", 1},
            {"repair_seconds", ColumnType::Real, "their mean time from sticking to repair, of those repaired so far"},
            {"faults_live", ColumnType::Real,
             "visible faults that wait for repair on a tile, in the mean over the time since the start"},
            {"controller_bytes", ColumnType::Real, "that the controller keeps for a tile", 0},
            {"controller_operations", ColumnType::Real, "of a tile's check", 0},
            {"setup_operations", ColumnType::Real, "the same on day one; in the first row", 0},
            {"fetched_bytes", ColumnType::Real,
             "of weights and input statistics that a check's repairs ask of the host"},
            {"chip_watts", ColumnType::Real,
             "the mean power of the chip's checks since the start, day one included"}}}),
      .instances = joined<Column>({first,
                                   policy_columns(),
                                   {{"instance", ColumnType::Integer, "the sample, counted on from chip to chip"},
                                    {"cluster", ColumnType::Integer, "the sample"},
                                    accuracy,
                                    loss},
                                   repair_columns(),
                                   {{"chip", ColumnType::Integer, "from 0"},
                                    {"sample_score", ColumnType::Real, "the sample's own part of the score"}}}),
      .keys = {"method", "wave", "correction", "noise", "interval_seconds", "read_limit", "spares", "repair",
               "patch_limit", "programming", "spending"},
      .inputs = setup.inputs};
  for (const Policy& policy : policies) {
    for (const auto& [column, label] : {std::pair("method", policy.method),
                                        {"correction", policy.correction_name()},
                                        {"noise", fmt::format("{}", policy.noise)}}) {
      if (std::ranges::count(layout.labels[column], label) == 0) layout.labels[column].push_back(label);
    }
  }
  layout.implied["the tile"] = describe_tile();
  if (network) network->add_to(layout);
  if (weights) layout.inputs = joined({layout.inputs, weights->files()});
  return layout;
}

}  // namespace fewread::studies
