#include "studies/loop/run.hpp"

#include <bit>
#include <deque>

#include "core/interrupt.hpp"
#include "studies/setup/correction_tuning.hpp"

namespace fewread::studies {
namespace {

using RecordArray = std::array<double, sizeof(CheckRecord) / sizeof(double)>;

/// The tiles of the chip, each made when a unit first needs it.
class Chipset {
 public:
  Chipset(const LoopPlan& plan, std::uint64_t seed)
      : plan_(plan),
        root_(Stream(seed).child("loop")),
        slots_(plan.network ? plan.network->tiles().size() : plan.weights->origins(Split::Evaluation).size()) {
    if (!plan.network) unknown_inputs_.emplace(plan.weights->shape().cols);
  }

  Stream stream(int tile) const { return root_.child(tile); }

  TileDesign design(int tile) const {
    const size_t index = tile % slots_.size();
    Slot& slot = slots_[index];
    std::call_once(slot.made, [&] {
      slot.blueprints = plan_.network
                            ? plan_.setup.blueprints(plan_.network->tiles()[index].targets)
                            : plan_.setup.blueprints(*plan_.weights, Split::Evaluation, index, root_.child("weights"));
    });
    return {slot.blueprints, [this, index]() -> const drift::TileInputs& {
              return unknown_inputs_ ? *unknown_inputs_ : plan_.network->inputs(index);
            }};
  }

 private:
  struct Slot {
    std::once_flag made;
    Blueprints blueprints;
  };

  const LoopPlan& plan_;
  Stream root_;
  mutable std::vector<Slot> slots_;
  std::optional<drift::TileInputs> unknown_inputs_;
};

Hits programmed_hits(const LoopPlan& plan, const Chipset& chip) {
  std::vector<Matrix> weights;
  for (int tile = 0; tile < plan.simulated_tiles; ++tile)
    weights.push_back(
        sim::Tile(chip.design(tile).blueprints.built, chip.stream(tile).child("devices")).inference_weights(false));
  return plan.network->hits(plan.network->slice(0), weights);
}

/// For the end of the chip's life.
size_t tuned_design(const LoopPlan& plan, const Policy& policy, const Chipset& chip, std::uint64_t seed) {
  if (policy.correction == nullptr || policy.correction->designs.size() < 2) return 0;
  std::vector<TuningTile> tiles;
  for (int tile = 0; tile < std::min<int>(kTuningTiles, plan.simulated_tiles); ++tile)
    tiles.push_back({chip.design(tile).blueprints, &chip.design(tile).inputs()});
  return tune_correction(*policy.correction, tiles, plan.setup.built.scenario,
                         plan.setup.built.age + plan.arrivals.lifetime_seconds, plan.correction_reads, seed);
}

/// For each check: the hits before it, each tile's record, and the hits after it, as far as those are taken.
std::vector<double> live(const LoopPlan& plan, const Policy& policy, size_t correction_design, const Chipset& chip,
                         int first_tile, int tiles) {
  std::deque<TileLife> lives;
  for (int tile = first_tile; tile < first_tile + tiles; ++tile) {
    TileDesign design = chip.design(tile);
    design.correction_design = correction_design;
    lives.emplace_back(plan, policy, design, chip.stream(tile));
  }
  std::vector<double> story;
  const auto add_hits = [&] {
    std::vector<Matrix> weights;
    std::vector<drift::Correction> corrections;
    for (const TileLife& life : lives) {
      weights.push_back(life.weights());
      corrections.push_back(life.correction());
    }
    std::ranges::copy(plan.network->hits(plan.network->slice(0), weights, corrections), std::back_inserter(story));
  };
  for (int check = 1; check <= plan.checks(policy); ++check) {
    for (TileLife& life : lives) life.advance(check);
    if (plan.takes_accuracy(policy, check) && plan.before_checks) add_hits();
    for (TileLife& life : lives) {
      check_interrupt();
      std::ranges::copy(std::bit_cast<RecordArray>(life.check()), std::back_inserter(story));
    }
    if (plan.takes_accuracy(policy, check)) add_hits();
  }
  return story;
}

void unfold(const LoopPlan& plan, const Policy& policy, const std::vector<double>& story, int tiles, ChipLife& life) {
  const int checks = plan.checks(policy);
  life.records.resize(checks);
  life.before.resize(checks);
  life.after.resize(checks);
  auto next = story.begin();
  const auto take_hits = [&](Hits& hits) {
    hits.assign(next, next + plan.network->images());
    next += plan.network->images();
  };
  for (int c = 0; c < checks; ++c) {
    if (plan.takes_accuracy(policy, c + 1) && plan.before_checks) take_hits(life.before[c]);
    for (int tile = 0; tile < tiles; ++tile) {
      RecordArray fields{};
      for (double& field : fields) field = *next++;
      life.records[c].push_back(std::bit_cast<CheckRecord>(fields));
    }
    if (plan.takes_accuracy(policy, c + 1)) take_hits(life.after[c]);
  }
}

}  // namespace

LoopRun run_lives(const LoopPlan& plan, std::uint64_t seed, Executor& executor) {
  const Chipset chip(plan, seed);
  const auto designs =
      each<size_t>(plan.policies, [&](const Policy& policy) { return tuned_design(plan, policy, chip, seed); });
  // An accuracy needs all the tiles at once. Without one, each tile's life is a unit of its own.
  const int tiles_each = plan.has_images() ? plan.simulated_tiles : 1;
  const size_t policies = plan.policies.size();
  const size_t lives = policies * plan.simulated_tiles / tiles_each;
  const auto stories =
      executor.map<double>({.label = "living", .units = lives + (plan.has_images() ? 1 : 0)}, [&](size_t unit) {
        if (unit == lives) return programmed_hits(plan, chip);
        return live(plan, plan.policies[unit % policies], designs[unit % policies], chip,
                    static_cast<int>(unit / policies), tiles_each);
      });

  LoopRun run{.programmed = plan.has_images() ? stories.back() : Hits{},
              .lives = std::vector<ChipLife>(policies),
              .designs = designs};
  for (size_t unit = 0; unit < lives; ++unit)
    unfold(plan, plan.policies[unit % policies], stories[unit], tiles_each, run.lives[unit % policies]);
  return run;
}

}  // namespace fewread::studies
