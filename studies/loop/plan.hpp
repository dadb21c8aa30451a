#pragma once

#include <optional>

#include "drift/corrector.hpp"
#include "studies/harness/study.hpp"
#include "studies/loop/spares.hpp"
#include "studies/network/deployed_network.hpp"
#include "studies/network/score_loss.hpp"
#include "studies/setup/tile_setup.hpp"
#include "studies/setup/weight_source.hpp"

namespace fewread::studies {

inline constexpr const char* kNoMethod = "none";
inline constexpr const char* kOracleMethod = "oracle";
inline constexpr const char* kWatchMethod = "watch";

/// One way to look after a chip.
struct Policy {
  std::string method;
  const Method* decoder = nullptr;                 ///< null for none, oracle and watch
  const drift::DriftMethod* correction = nullptr;  ///< null for none
  double noise = 0;
  double interval = 0;  ///< seconds; 0 for waves without --check-interval
  int reads = 0;        ///< the decoder's limit; 0 for its default
  std::string design;   ///< what the user fixed of the decoder's design
  std::string spares_text;
  SpareCount spares;
  repair::Repairs repairs;
  bool spends_by_harm = false;  ///< `reads` is then the mean over the tiles

  bool watches() const { return method == kWatchMethod; }
  /// Its checks do so little that the tile can be simulated coarsely.
  bool light() const { return decoder == nullptr && correction == nullptr && !repairs.refresh; }
  /// Its entries for policy_columns() and for repair_columns().
  std::vector<Entry> entries() const { return {correction_name(), noise, interval, reads, spares_text}; }
  std::vector<Entry> repair_entries() const {
    return {repairs.name(), repairs.patches, repairs.feedback ? "feedback" : "plain", spends_by_harm ? "harm" : "even"};
  }
  std::string correction_name() const { return correction == nullptr ? kNoMethod : correction->name; }
};

/// When cells stick, as shares of a tile's cells.
struct FaultArrivals {
  double initial = 0;           ///< on day one
  std::vector<double> waves;    ///< before each check, unless there is a rate
  std::optional<double> rate;   ///< in a year, at random times
  double rate_spread = 0;       ///< over the tiles: its standard deviation over its mean
  double lifetime_seconds = 0;  ///< 0 without a rate
};

/// What the loop study is asked for. The methods that its policies point to must outlive it.
struct LoopPlan {
  static constexpr int kMostChecks = 1'000'000;
  /// A longer life is reported in kSpans spans of checks.
  static constexpr int kMostRows = 1000;
  static constexpr int kSpans = 100;
  static constexpr double kMostFaultShare = 0.5;

  /// Faults arrive at a rate over years, not in waves.
  bool lifetime() const { return arrivals.rate.has_value(); }
  int checks(const Policy& policy) const;
  /// The time from the start of the loop until a check. Checks count from 1.
  double elapsed(const Policy& policy, int check) const { return lifetime() ? check * policy.interval : 0; }
  bool scored() const { return network && network->scored(); }
  ScoreKind scoring() const { return scored() ? network->network().scoring.value_or(ScoreKind{}) : ScoreKind{""}; }
  int rows(const Policy& policy) const { return checks(policy) > kMostRows ? kSpans : checks(policy); }
  /// Of a row, which counts from 1 too.
  int last_check(const Policy& policy, int row) const {
    return static_cast<int>(std::int64_t{row} * checks(policy) / rows(policy));
  }
  bool takes_score(const Policy& policy, int row) const {
    return scored() && (row % accuracy_every == 0 || row == rows(policy));
  }
  /// Each fault's fate is reported where a method may take many checks to find it.
  bool lists_faults() const { return std::ranges::any_of(policies, &Policy::watches); }
  /// Of all the chips together.
  int all_tiles() const { return chips * simulated_tiles; }
  /// The tile at the end of its life.
  std::string describe_tile() const;
  /// Refuses a loop past the limits on checks.
  StudyLayout layout() const;

  TileSetup setup;  ///< its chip's age is that at the start
  std::shared_ptr<const DeployedNetwork> network;
  std::optional<WeightSource> weights;  ///< of a chip with no network
  int simulated_tiles = 0;              ///< of one chip
  int chips = 1;
  FaultArrivals arrivals;
  std::vector<Policy> policies;
  SpareKind spare_kind = SpareKind::Cells;
  std::optional<double> max_exhaustion;
  int correction_reads = 0;
  bool share_reads = true;
  std::optional<Margin> margin;
  int accuracy_every = 1;
  bool before_checks = false;
  int watch_reads = 1;
  bool fast_forward = true;  ///< as sim::Tile has it, for light policies in lives that are reported in spans
};

/// With `method`, these tell the policies apart.
Columns policy_columns();
Columns repair_columns();

}  // namespace fewread::studies
