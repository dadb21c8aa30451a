#include "studies/trials/selection.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>

#include "core/statistics.hpp"
#include "studies/trials/design_runs.hpp"

namespace fewread::studies {
namespace {

constexpr int kLeastLook = 24;
/// A ladder up to this long is climbed rung by rung, as the paper did. A longer one is bisected.
constexpr int kShortLadder = 16;
/// A design that seems to fail runs on only if it costs less than this share of the winner.
constexpr double kWorthSaving = 0.97;
/// For the time left: a search runs its instances about this many times over, and a trial takes this long besides its
/// decoder's time.
constexpr double kUsualRuns = 1.2;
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
        runs_(search),
        required_(search.requirements.size()),
        everything_(required_ + search.side_limits.size()) {}

  /// The choice, or nothing while some designs need more instances.
  std::optional<Choice> choose() {
    wanted_.clear();
    grounds_.clear();
    if (ladders_.size() == 1 && ladders_[0].size() == 1) return Choice{ladders_[0][0], true};
    std::vector<std::string> passed;
    std::vector<std::string> within_limits;
    double cheapest = INFINITY;
    for (const Ladder& ladder : ladders_) {
      const std::optional<int> rung = lowest_passing_rung(ladder, 0, required_, cheapest);
      if (!rung || *rung == std::ssize(ladder) || runs_.phases(ladder[*rung]) > cheapest) continue;
      passed.push_back(ladder[*rung]);
      const std::optional<int> higher = lowest_passing_rung(ladder, *rung, everything_, cheapest);
      if (!higher || *higher == std::ssize(ladder) || runs_.phases(ladder[*higher]) > cheapest) continue;
      within_limits.push_back(ladder[*higher]);
      cheapest = runs_.phases(ladder[*higher]);
    }
    if (!wanted_.empty()) return std::nullopt;

    const auto price = [&](const auto& design) {
      return std::pair(runs_.phases(design), -runs_.surplus(design, required_).value);
    };
    const bool met = !within_limits.empty();
    const std::string best = passed.empty() ? "" : std::ranges::min(met ? within_limits : passed, {}, price);
    if (!passed.empty()) known(best, met ? everything_ : required_);
    for (const auto& [design, requirements] : grounds_) {
      if (!met || runs_.phases(design) < kWorthSaving * runs_.phases(best)) known(design, requirements);
    }
    if (!wanted_.empty()) {
      // Any of them may overturn the choice and make the others' runs needless, so none runs ahead of the rest.
      const auto instances = [&](const std::string& design) { return runs_.instances(design); };
      const size_t fewest = instances(std::ranges::min(wanted_, {}, instances));
      std::erase_if(wanted_, [&](const std::string& design) { return instances(design) > fewest; });
      return std::nullopt;
    }
    return passed.empty() ? closest() : Choice{best, met, plain_share(runs_.used_without_faint(best))};
  }

  /// Adds the batches of the next round, and where their outcomes belong.
  void request(const TileBank& bank, std::vector<Batch>& batches, std::vector<std::vector<Outcome>*>& homes) {
    const auto depth = search_.scoring == Scoring::AnswersList ? decoders::CheckPlan::Depth::Status
                                                               : decoders::CheckPlan::Depth::ListOnly;
    for (const std::string& design : wanted_) {
      std::vector<DesignRuns::Run>& runs = runs_.of(design);
      for (size_t c = 0; c < runs.size(); ++c) {
        const DesignedMethod designed(*search_.method, design, bank, search_.conditions[c]);
        const auto add = [&](std::vector<Outcome>& home, int last, const std::vector<int>* numbers) {
          if (std::ssize(home) >= last) return;
          batches.push_back(
              {search_.conditions[c], designed, static_cast<int>(home.size()), last, search_.scoring, depth, numbers});
          homes.push_back(&home);
        };
        const int look = next_look(static_cast<int>(runs[c].plain.size()), c);
        add(runs[c].plain, look, nullptr);
        if (const FaintInstances* faint = runs_.faint(c))
          add(runs[c].faint, std::min(look, static_cast<int>(faint->numbers.size())), &faint->numbers);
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
      for (const auto& [design, runs] : runs_.all()) {
        const double each = kTrialSeconds + mean(measured(runs[c].plain, &Outcome::decoder_seconds));
        trials += static_cast<double>(runs[c].plain.size());
        seconds += each * static_cast<double>(runs[c].plain.size());
        dearest = std::max(dearest, each);
      }
      double next = 0;
      for (const std::string& design : wanted_) {
        const int done = runs_.all().contains(design) ? static_cast<int>(runs_.all().at(design)[c].plain.size()) : 0;
        next += next_look(done, c) - done;
      }
      const double searching = wanted_.empty() ? 0 : std::max(0.25 * total, kUsualRuns * total - trials - next);
      const double each = trials > 0 ? (seconds / trials + dearest) / 2 : dearest;
      effort.spent += seconds;
      effort.next_round += each * next;
      effort.later += each * (searching + total);
    }
  }

  void record(Table& trials) const {
    for (const auto& [design, runs] : runs_.all()) {
      for (size_t c = 0; c < runs.size(); ++c) {
        const std::vector<Outcome>& plain = runs[c].plain;
        trials.add_row({search_.method->name, search_.conditions[c].noise, search_.conditions[c].faults,
                        format_design(search_.method->parse_design(design)), mean(measured(plain, &Outcome::reads)),
                        mean(measured(plain, [](const Outcome& outcome) { return outcome.score.f1(); })),
                        runs_.escape_rate(runs[c], c), plain.size() + runs[c].faint.size(),
                        mean(measured(plain, &Outcome::all_phases))});
      }
    }
  }

 private:
  int next_look(int done, size_t condition) const {
    const int total = search_.instances[condition];
    // Beside as many faint instances, half as many plain ones say more.
    const int most_at_first = runs_.faint(condition) != nullptr ? 2 * kLeastLook : 4 * kLeastLook;
    return std::min(total, std::max(done + done / 2, std::clamp(total / 8, kLeastLook, most_at_first)));
  }

  /// Whether the design's verdict is sure. If not, it is to run on.
  bool known(const std::string& design, size_t requirements) {
    const Estimate estimate = runs_.surplus(design, requirements);
    if (estimate.low >= 0 || estimate.high < 0) return true;
    wanted_.insert(design);
    return false;
  }

  /// By the instances so far. A rung that costs more than `cheapest` cannot win, and ends the search as if it passed.
  /// Gives the ladder's length if no rung from `first` up passes, and nothing if it meets a design that has not run.
  std::optional<int> lowest_passing_rung(const Ladder& ladder, int first, size_t requirements, double cheapest) {
    const int rungs = static_cast<int>(ladder.size());
    const bool bisects = rungs > kShortLadder && !search_.rung_by_rung;
    int failed = first - 1;
    int passed = rungs;
    while (failed + 1 < passed) {
      int rung = failed + 1;
      if (bisects) rung = passed < rungs ? (failed + passed) / 2 : std::min(rungs - 1, 2 * (failed + 1) - first);
      if (!runs_.all().contains(ladder[rung])) {
        wanted_.insert(ladder[rung]);
        return std::nullopt;
      }
      const bool ends = runs_.phases(ladder[rung]) > cheapest || runs_.surplus(ladder[rung], requirements).value >= 0;
      // Dearer rungs are tried only once this one has surely failed, since they cost the most.
      if (!ends && passed == rungs && !known(ladder[rung], requirements)) return std::nullopt;
      (ends ? passed : failed) = rung;
    }
    if (failed >= first) grounds_.emplace(ladder[failed], requirements);
    return passed;
  }

  /// The design that does best on the first requirement, which is the target. A rival runs on while it may yet be
  /// clearly better.
  std::optional<Choice> closest() {
    const auto merit = [&](const auto& entry) {
      return std::pair(runs_.surplus(entry.first, 1).value, -runs_.phases(entry.first));
    };
    const std::string& best = std::ranges::max_element(runs_.all(), {}, merit)->first;
    for (const auto& [design, runs] : runs_.all()) {
      if (design == best || !runs_.may_beat(design, best)) continue;
      wanted_.insert(runs_.instances(design) <= runs_.instances(best) ? design : best);
    }
    return wanted_.empty() ? std::optional(Choice{best, false}) : std::nullopt;
  }

  const Search& search_;
  std::vector<Ladder> ladders_;
  DesignRuns runs_;
  size_t required_;               ///< the number of requirements
  size_t everything_;             ///< and with the side limits
  std::set<std::string> wanted_;  ///< several ladders may hold one design
  std::set<std::pair<std::string, size_t>>
      grounds_;  ///< the failures that the choice rests on, with their requirements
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
