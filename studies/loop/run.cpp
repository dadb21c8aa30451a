#include "studies/loop/run.hpp"

#include <algorithm>

#include "core/interrupt.hpp"
#include "studies/harness/story.hpp"
#include "studies/loop/chipset.hpp"
#include "studies/setup/correction_tuning.hpp"

namespace fewread::studies {
namespace {

/// Up to so many cells, a chip's tiles all stay in memory. A larger one lives tile by tile, and keeps only the weights
/// that are to be scored. Where those do not all fit, its life is simulated again for the later ones.
constexpr double kMostKeptCells = 1 << 24;
constexpr double kScoredCellsOfKept = 1 << 26;
constexpr double kMostScoredCells = 1 << 30;

/// The lives of one plan's chips.
class LoopRunner {
 public:
  LoopRunner(const LoopPlan& plan, std::uint64_t seed, Executor& executor)
      : plan_(plan), tiles_(plan, seed), executor_(executor) {
    for (const Policy& policy : plan.policies) designs_.push_back(tuned_design(policy, seed));
  }

  size_t design(size_t policy) const { return designs_[policy]; }

  /// The tile's record of each row, and its faults' fates.
  Story live_tile(size_t policy, int chip, int tile) const {
    const std::unique_ptr<TileLife> life = begin(policy, chip, tile);
    Story story;
    while (life->rows() < plan_.rows(plan_.policies[policy])) {
      check_interrupt();
      life->advance();
      story.add(life->end_row());
    }
    story.add_all(listed_fates(*life));
    return story;
  }

  /// The same for each tile in turn, and then for each row the scores before and after its last check.
  Story live_chip(size_t p, int chip) const {
    const Policy& policy = plan_.policies[p];
    tiles_.prepare(policy);
    const int rows = plan_.rows(policy);
    double cells = 0;
    for (const DeployedTile& tile : plan_.network->tiles()) cells += static_cast<double>(tile.targets.shape().cells());
    const bool keeps_tiles = cells <= kMostKeptCells;
    const auto room = static_cast<size_t>((keeps_tiles ? kScoredCellsOfKept : kMostScoredCells) / cells);
    std::vector<std::unique_ptr<TileLife>> lives(plan_.simulated_tiles);
    std::vector records(lives.size(), std::vector<CheckRecord>(rows));
    std::vector<std::vector<FaultFate>> fates(lives.size());
    std::vector<Scores> scores(size_t{2} * rows);
    for (int done = 0; done < rows;) {
      const double from = 1.0 * done / rows;
      // By their places among the scores.
      std::map<int, std::vector<Acting>> moments;
      while (done < rows && (moments.empty() || moments.size() + (plan_.before_checks ? 2 : 1) <= room)) {
        if (!plan_.takes_score(policy, ++done)) continue;
        moments[2 * done - 1].resize(lives.size());
        if (plan_.before_checks) moments[2 * done - 2].resize(lives.size());
      }
      const double middle = std::lerp(from, 1.0 * done / rows, 0.7);
      const auto live_on = [&](size_t tile) {
        std::unique_ptr<TileLife>& life = lives[tile];
        if (!life) life = begin(p, chip, static_cast<int>(tile));
        const auto keep = [&](int place) {
          if (const auto wanted = moments.find(place); wanted != moments.end()) wanted->second[tile] = life->acting();
        };
        for (int c = life->rows(); c < done; ++c) {
          check_interrupt();
          life->advance();
          keep(2 * c);
          records[tile][c] = life->end_row();
          keep(2 * c + 1);
        }
        fates[tile] = listed_fates(*life);
        if (!keeps_tiles) life.reset();
      };
      executor_.for_each(lives.size(), live_on, from, middle);
      const auto score = [&](size_t n) {
        const auto& [place, acting] = *std::next(moments.begin(), static_cast<std::ptrdiff_t>(n));
        scores[place] = plan_.network->score(acting);
      };
      executor_.for_each(moments.size(), score, middle, 1.0 * done / rows, plan_.network->network().built_in);
    }
    Story story;
    for (size_t tile = 0; tile < lives.size(); ++tile) {
      for (const CheckRecord& record : records[tile]) story.add(record);
      story.add_all(fates[tile]);
    }
    for (const Scores& own : scores) story.add_all(own);
    return story;
  }

  Scores programmed_score(int chip, std::optional<double> feedback_noise) const {
    if (feedback_noise) plan_.network->inputs(0);
    std::vector<Acting> acting(plan_.simulated_tiles);
    const auto program = [&](size_t index) {
      const TileDesign design = tiles_.design(static_cast<int>(index));
      const Stream stream = tiles_.stream(chip, static_cast<int>(index));
      sim::Tile tile(design.blueprints.built, stream.child("devices"));
      tile.set_cell_noise(feedback_noise.value_or(0));
      if (feedback_noise) program_with_feedback(tile, design.blueprints, design.stakes, stream);
      acting[index].weights = tile.inference_weights(false);
    };
    executor_.for_each(acting.size(), program, 0, 0.7);
    return plan_.network->score(acting);
  }

 private:
  std::vector<FaultFate> listed_fates(const TileLife& life) const {
    return plan_.lists_faults() ? life.fates() : std::vector<FaultFate>();
  }

  /// For the end of the chip's life.
  size_t tuned_design(const Policy& policy, std::uint64_t seed) const {
    if (policy.correction == nullptr || policy.correction->designs.size() < 2) return 0;
    std::vector<TuningTile> tiles;
    for (int tile = 0; tile < std::min<int>(kTuningTiles, plan_.simulated_tiles); ++tile)
      tiles.push_back({tiles_.design(tile).blueprints, &tiles_.design(tile).inputs()});
    return tune_correction(*policy.correction, tiles, plan_.setup.built.scenario,
                           plan_.setup.built.age + plan_.arrivals.lifetime_seconds, plan_.correction_reads, seed);
  }

  std::unique_ptr<TileLife> begin(size_t policy, int chip, int tile) const {
    TileDesign design = tiles_.design(tile);
    design.correction_design = designs_[policy];
    if (plan_.policies[policy].spends_by_harm) design.read_factor = tiles_.read_factor(tile);
    return std::make_unique<TileLife>(plan_, plan_.policies[policy], std::move(design), tiles_.stream(chip, tile));
  }

  const LoopPlan& plan_;
  Chipset tiles_;
  Executor& executor_;
  std::vector<size_t> designs_;
};

std::optional<double> feedback_noise(const Policy& policy) {
  return policy.repairs.feedback ? std::optional(policy.noise) : std::nullopt;
}

/// One unit of a stage, and where its result goes.
struct Job {
  std::function<std::vector<double>()> run;
  std::function<void(std::vector<double>)> deliver;
};

void add_yardsticks(const LoopPlan& plan, const LoopRunner& runner, Yardsticks& known, std::vector<Job>& jobs) {
  if (known.digital.empty()) {
    jobs.push_back({[&] { return plan.network->digital_score(); },
                    [&](Scores scores) { known.digital.push_back(std::move(scores)); }});
  }
  for (const Policy& policy : plan.policies) {
    const std::optional<double> noise = feedback_noise(policy);
    if (!known.programmed.try_emplace(noise).second) continue;
    for (int chip = 0; chip < plan.chips; ++chip) {
      jobs.push_back({[&runner, chip, noise] { return runner.programmed_score(chip, noise); },
                      [&known, noise](Scores scores) { known.programmed[noise].push_back(std::move(scores)); }});
    }
  }
}

}  // namespace

std::vector<ChipLife> run_lives(const LoopPlan& plan, std::uint64_t seed, Executor& executor, Yardsticks& yardsticks) {
  const LoopRunner runner(plan, seed, executor);
  std::vector<ChipLife> lives;
  for (const Policy& policy : plan.policies) {
    const size_t checks = plan.rows(policy);
    lives.push_back({std::vector<std::vector<CheckRecord>>(checks),
                     std::vector<ChipScores>(checks),
                     std::vector<ChipScores>(checks),
                     {},
                     runner.design(lives.size())});
  }
  // A score needs all the tiles at once. Without one, each tile's life is a unit of its own.
  const int tiles_each = plan.scored() ? plan.simulated_tiles : 1;
  const auto deliver = [&](ChipLife& life, std::vector<double> numbers) {
    Story story(std::move(numbers));
    for (int tile = 0; tile < tiles_each; ++tile) {
      for (std::vector<CheckRecord>& records : life.records) records.push_back(story.take<CheckRecord>());
      life.fates.push_back(story.take_all<FaultFate>());
    }
    for (size_t c = 0; c < life.records.size() && plan.scored(); ++c) {
      for (ChipScores* chips : {&life.before[c], &life.after[c]}) {
        if (Scores scores = story.take_all<double>(); !scores.empty()) chips->push_back(std::move(scores));
      }
    }
  };
  std::vector<Job> jobs;
  if (plan.scored() && !plan.network->network().only_collects) add_yardsticks(plan, runner, yardsticks, jobs);
  for (int first = 0; first < plan.all_tiles(); first += tiles_each) {
    const int chip = first / plan.simulated_tiles;
    const int tile = first % plan.simulated_tiles;
    for (size_t p = 0; p < lives.size(); ++p) {
      jobs.push_back({[&, p, chip, tile] {
                        return (plan.scored() ? runner.live_chip(p, chip) : runner.live_tile(p, chip, tile)).numbers();
                      },
                      [&, p](std::vector<double> numbers) { deliver(lives[p], std::move(numbers)); }});
    }
  }
  const bool wide = plan.scored() && (!plan.network->network().built_in || executor.too_few(jobs.size()));
  auto results = executor.map<double>({.label = "living", .units = jobs.size(), .wide = wide},
                                      [&](size_t unit) { return jobs[unit].run(); });
  for (size_t unit = 0; unit < jobs.size(); ++unit) jobs[unit].deliver(std::move(results[unit]));
  for (size_t p = 0; p < lives.size(); ++p)
    lives[p].programmed = yardsticks.programmed[feedback_noise(plan.policies[p])];
  return lives;
}

}  // namespace fewread::studies
