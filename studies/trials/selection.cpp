#include "studies/trials/selection.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>

#include "core/statistics.hpp"

namespace fewread::studies {
namespace {

constexpr double kStandardErrors = 3;
constexpr int kLeastLook = 24;
/// A ladder up to this long is climbed rung by rung, as the paper did. A longer one is bisected.
constexpr int kShortLadder = 16;
/// For the time left: a search runs its instances about this many times over, and a trial takes this long besides its
/// decoder's time.
constexpr double kUsualRuns = 2.2;
constexpr double kTrialSeconds = 2e-4;

/// Processor time, from which progress is reckoned. No result depends on it.
struct SearchEffort {
  double spent = 0;
  double next_round = 0;
  double later = 0;

  double share(double done) const { return done / (spent + next_round + later); }
};

template <typename Measure>
std::vector<double> measured(const std::vector<Outcome>& outcomes, const Measure& measure) {
  return each<double>(outcomes, measure);
}

/// One search. It keeps only the outcomes so far, and derives its next step from them anew in each round.
class Searcher {
 public:
  Searcher(const Search& search, const TileBank& bank)
      : search_(search),
        ladders_(search.method->ladders(design_context(*search.method, bank, std::ranges::max(search.conditions)))),
        everything_(search.requirements) {
    everything_.insert(everything_.end(), search.side_limits.begin(), search.side_limits.end());
  }

  /// The choice, or nothing while the designs in wanted() need more instances.
  std::optional<Choice> choose() {
    wanted_.clear();
    if (ladders_.size() == 1 && ladders_[0].size() == 1) return Choice{ladders_[0][0], true};
    std::vector<std::string> passed;
    std::vector<std::string> within_limits;
    for (const Ladder& ladder : ladders_) {
      const std::optional<int> rung = lowest_passing_rung(ladder, 0, search_.requirements);
      if (!rung || *rung == std::ssize(ladder)) continue;
      passed.push_back(ladder[*rung]);
      const std::optional<int> higher = lowest_passing_rung(ladder, *rung, everything_);
      if (higher && *higher < std::ssize(ladder)) within_limits.push_back(ladder[*higher]);
    }
    if (!wanted_.empty()) return std::nullopt;
    if (passed.empty()) return closest();
    const auto price = [&](const auto& design) { return std::pair(phases(design), -surplus(design).value); };
    return Choice{std::ranges::min(within_limits.empty() ? passed : within_limits, {}, price), !within_limits.empty()};
  }

  /// Adds the batches of the next round, and where their outcomes belong.
  void request(const TileBank& bank, std::vector<Batch>& batches, std::vector<std::vector<Outcome>*>& homes) {
    for (const std::string& design : wanted_) {
      std::vector<std::vector<Outcome>>& runs = outcomes_.try_emplace(design, search_.conditions.size()).first->second;
      for (size_t c = 0; c < runs.size(); ++c) {
        const int done = static_cast<int>(runs[c].size());
        const int total = search_.instances[c];
        if (done == total) continue;
        batches.push_back({search_.conditions[c],
                           {*search_.method, design, bank, search_.conditions[c]},
                           done,
                           next_look(done, total),
                           search_.scoring,
                           search_.scoring == Scoring::AnswersList ? decoders::CheckPlan::Depth::Status
                                                                   : decoders::CheckPlan::Depth::ListOnly});
        homes.push_back(&runs[c]);
      }
    }
  }

  /// Trials to come are taken to cost what those so far did. Call it between choose() and request().
  void add_effort(SearchEffort& effort) const {
    for (size_t c = 0; c < search_.conditions.size(); ++c) {
      const int total = search_.instances[c];
      double trials = 0;
      double seconds = 0;
      double dearest = kTrialSeconds;
      for (const auto& [design, runs] : outcomes_) {
        const double each = kTrialSeconds + mean(measured(runs[c], &Outcome::decoder_seconds));
        trials += static_cast<double>(runs[c].size());
        seconds += each * static_cast<double>(runs[c].size());
        dearest = std::max(dearest, each);
      }
      double next = 0;
      for (const std::string& design : wanted_) {
        const int done = outcomes_.contains(design) ? static_cast<int>(outcomes_.at(design)[c].size()) : 0;
        next += next_look(done, total) - done;
      }
      const double searching = wanted_.empty() ? 0 : std::max(0.25 * total, kUsualRuns * total - trials - next);
      const double each = trials > 0 ? (seconds / trials + dearest) / 2 : dearest;
      effort.spent += seconds;
      effort.next_round += each * next;
      effort.later += each * (searching + search_.later_runs * total);
    }
  }

  void record(Table& trials) const {
    for (const auto& [design, runs] : outcomes_) {
      for (size_t c = 0; c < runs.size(); ++c) {
        trials.add_row({search_.method->name, search_.conditions[c].noise, search_.conditions[c].faults,
                        format_design(search_.method->parse_design(design)), mean(measured(runs[c], &Outcome::reads)),
                        mean(measured(runs[c], [](const Outcome& outcome) { return outcome.score.f1(); })),
                        mean(measured(runs[c], [](const Outcome& outcome) { return outcome.score.escaped(); })),
                        runs[c].size(), mean(measured(runs[c], &Outcome::all_phases))});
      }
    }
  }

 private:
  static int next_look(int done, int total) {
    return std::min(total, std::max(2 * done, std::clamp(total / 8, kLeastLook, 4 * kLeastLook)));
  }

  double phases(const std::string& design) const {
    double sum = 0;
    for (const auto& run : outcomes_.at(design)) sum += mean(measured(run, &Outcome::all_phases));
    return sum;
  }

  /// By how much a design beats its tightest requirement, and the range that its remaining instances leave open.
  Estimate surplus(const std::string& design) const { return surplus(design, search_.requirements); }
  Estimate surplus(const std::string& design, const std::vector<Requirement>& requirements) const {
    Estimate least{INFINITY, INFINITY, INFINITY};
    const auto& runs = outcomes_.at(design);
    for (size_t c = 0; c < runs.size(); ++c) {
      const auto count = static_cast<double>(runs[c].size());
      for (const Requirement& requirement : requirements) {
        const std::vector<double> merits = measured(runs[c], requirement.merit);
        const double value = mean(merits) - requirement.least;
        const double open = count == search_.instances[c]
                                ? 0
                                : kStandardErrors * std::hypot(standard_error(merits), requirement.unseen / count);
        least = {std::min(least.value, value), std::min(least.low, value - open), std::min(least.high, value + open)};
      }
    }
    return least;
  }

  std::optional<bool> passes(const std::string& design, const std::vector<Requirement>& requirements) {
    if (outcomes_.contains(design)) {
      const Estimate estimate = surplus(design, requirements);
      if (estimate.low >= 0 || estimate.high < 0) return estimate.low >= 0;
    }
    wanted_.insert(design);
    return std::nullopt;
  }

  /// The ladder's length if no rung from `first` up passes.
  std::optional<int> lowest_passing_rung(const Ladder& ladder, int first,
                                         const std::vector<Requirement>& requirements) {
    const int rungs = static_cast<int>(ladder.size());
    int failed = first - 1;
    int passed = rungs;
    while (failed + 1 < passed) {
      int rung = failed + 1;
      if (rungs > kShortLadder && !search_.rung_by_rung)
        rung = passed < rungs ? (failed + passed) / 2 : std::min(rungs - 1, 2 * (failed + 1) - first);
      const std::optional<bool> verdict = passes(ladder[rung], requirements);
      if (!verdict) return std::nullopt;
      (*verdict ? passed : failed) = rung;
    }
    return passed;
  }

  /// The design that does best on the first requirement, which is the target. Runs on until one is two standard errors
  /// ahead of every other, or its rivals have run in full.
  std::optional<Choice> closest() {
    const std::vector<Requirement> target{search_.requirements.front()};
    const auto merit = [&](const auto& entry) {
      return std::pair(surplus(entry.first, target).value, -phases(entry.first));
    };
    const std::string& best = std::ranges::max_element(outcomes_, {}, merit)->first;
    const Estimate leader = surplus(best, target);
    bool contested = false;
    for (const auto& [design, runs] : outcomes_) {
      const Estimate estimate = surplus(design, target);
      const double open = std::hypot(estimate.high - estimate.value, leader.value - leader.low);
      if (design == best || estimate.value + open * 2 / kStandardErrors < leader.value) continue;
      contested = true;
      if (estimate.high > estimate.low) wanted_.insert(design);
    }
    if (contested && leader.high > leader.low) wanted_.insert(best);
    return wanted_.empty() ? std::optional(Choice{best, false}) : std::nullopt;
  }

  const Search& search_;
  std::vector<Ladder> ladders_;
  std::vector<Requirement> everything_;                                ///< the requirements and the side limits
  std::map<std::string, std::vector<std::vector<Outcome>>> outcomes_;  ///< by design, then by condition
  std::set<std::string> wanted_;                                       ///< several ladders may hold one design
};

}  // namespace

Requirement f1_at_least(double least) {
  return {[](const Outcome& outcome) { return outcome.score.f1(); }, least};
}

Selection select_designs(const std::vector<Search>& searches, const TileBank& calibration, Executor& executor) {
  std::vector<Searcher> searchers;
  searchers.reserve(searches.size());
  for (const Search& search : searches) searchers.emplace_back(search, calibration);

  std::vector<std::optional<Choice>> choices(searches.size());
  SearchEffort effort;
  while (true) {
    effort = {};
    std::vector<Batch> batches;
    std::vector<std::vector<Outcome>*> homes;
    for (size_t s = 0; s < searches.size(); ++s) {
      if (!choices[s]) choices[s] = searchers[s].choose();
      searchers[s].add_effort(effort);
      if (!choices[s]) searchers[s].request(calibration, batches, homes);
    }
    if (batches.empty()) break;
    const auto outcomes = run_batches(batches, calibration, executor,
                                      {.label = "choosing designs",
                                       .share_before = effort.share(effort.spent),
                                       .share_after = effort.share(effort.spent + effort.next_round)});
    for (size_t b = 0; b < batches.size(); ++b)
      homes[b]->insert(homes[b]->end(), outcomes[b].begin(), outcomes[b].end());
  }

  Selection selection{.trials = Table({{"method", ColumnType::Text},
                                       {"noise"},
                                       {"faults", ColumnType::Integer},
                                       {"design", ColumnType::Text},
                                       {"reads"},
                                       {"f1"},
                                       {"escape_rate"},
                                       {"instances", ColumnType::Integer},
                                       {"phases"}}),
                      .share_done = effort.share(effort.spent)};
  for (size_t s = 0; s < searches.size(); ++s) {
    selection.choices.push_back(choices[s].value_or(Choice{}));
    searchers[s].record(selection.trials);
  }
  return selection;
}

}  // namespace fewread::studies
