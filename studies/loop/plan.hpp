#pragma once

#include <optional>

#include "drift/corrector.hpp"
#include "studies/loop/spares.hpp"
#include "studies/setup/deployed_network.hpp"
#include "studies/setup/tile_setup.hpp"
#include "studies/setup/weight_source.hpp"
#include "studies/study.hpp"

namespace fewread {

inline constexpr const char* kNoMethod = "none";
inline constexpr const char* kOracleMethod = "oracle";

/// One way to look after a chip.
struct Policy {
  std::string method;
  const Method* decoder = nullptr;          ///< null for none and oracle
  const DriftMethod* correction = nullptr;  ///< null for none
  double noise = 0;
  double interval = 0;  ///< seconds; 0 for waves without --check-interval
  int reads = 0;        ///< the decoder's limit; 0 for its default
  std::string spares_text;
  SpareCount spares;
};

/// The checked settings of the loop study.
struct LoopPlan {
  static constexpr int kMostChecks = 10000;
  static constexpr double kMostFaultShare = 0.5;

  static Options options(const std::vector<Method>& offered);
  /// `offered` must outlive the plan.
  LoopPlan(const Settings& given, const std::vector<Method>& offered);

  /// Faults arrive at a rate over years, not in waves.
  bool lifetime() const { return settings.has("fault-rate"); }
  double rate_spread() const { return settings.has("fault-rate-spread") ? settings.number("fault-rate-spread") : 0; }
  int checks(const Policy& policy) const;
  /// Checks count from 1.
  double age(const Policy& policy, int check) const;
  bool takes_accuracy(const Policy& policy, int check) const;
  bool has_images() const { return network && network->has_images(); }
  int simulated_tiles() const;
  int chip_tiles() const { return network ? simulated_tiles() : settings.count("tiles"); }

  Settings settings;
  TileSetup setup;
  std::optional<DeployedNetwork> network;
  std::optional<WeightSource> weights;  ///< of a chip with no network
  std::vector<Policy> policies;
};

}  // namespace fewread
