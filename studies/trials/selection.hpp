// Chooses designs on the calibration split.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/table.hpp"
#include "studies/trials/faint.hpp"

namespace fewread::studies {

/// The mean of `merit` over instances must reach `least`.
struct Requirement {
  std::function<double(const Outcome&)> merit;
  double least = 0;
  double unseen = 0.3;  ///< the merit that a short run may owe to rare failures it has not met yet, as a standard error
};

/// The mean F1 must reach `least`.
Requirement f1_at_least(double least);

/// The search for one method's design, which must meet every requirement under every condition.
struct Search {
  const Method* method = nullptr;
  std::vector<Condition> conditions;
  std::vector<int> instances;  ///< for each condition
  std::vector<Requirement> requirements;
  /// For each condition, or empty. With them, the first requirement is a limit on escapes.
  std::vector<const FaintInstances*> faint;
  /// Requirements that more reads may break, such as a limit on false alarms. They are sought from the cheapest design
  /// that meets the others upwards, and that design is the closest if none meets them.
  std::vector<Requirement> side_limits;
  Scoring scoring = Scoring::MethodsList;  ///< under which no check is reviewed, so no outcome is undecided
  bool rung_by_rung = false;               ///< never bisect, for a ladder whose rungs do not each improve on the last
};

struct Choice {
  std::string design;
  bool met = false;        ///< otherwise this is the design that came closest
  double plain_share = 1;  ///< of a plain run's instances, those that this design needs beside the faint ones
};

struct Selection {
  std::vector<Choice> choices;  ///< for each search
  Table trials;                 ///< every design that was tried, with its means
  double share_done = 0;        ///< of the work, the later runs included; for progress only
};

/// For each search, the design with the fewest mean phases that meets the requirements, or else the closest.
/// Each design that the search meets runs on a few dozen instances. Only those on which the choice rests run on, until
/// their remaining instances could hardly change their verdict.
Selection select_designs(const std::vector<Search>& searches, const TileBank& calibration, Executor& executor);

}  // namespace fewread::studies
