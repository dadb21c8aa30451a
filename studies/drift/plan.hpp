#pragma once

#include "drift/corrector.hpp"
#include "studies/harness/study.hpp"
#include "studies/network/resnet.hpp"
#include "studies/setup/tile_setup.hpp"

namespace fewread::studies {

inline constexpr const char* kProgrammed = "programmed";

/// One entry of --methods. `programmed` and `none` have neither a corrector nor images.
struct DriftEntry {
  std::string name;
  const drift::DriftMethod* corrector = nullptr;
  nn::Images training;  ///< of recalibrate:N

  bool oracle() const { return corrector != nullptr && corrector->oracle; }
};

/// What the drift study is asked for.
struct DriftPlan {
  /// Every method that can run on this chip with this data.
  std::vector<std::string> usual_methods() const;
  /// Refuses a name that is unknown, listed already, or of a method that cannot run.
  void add_method(const std::string& name);
  /// Refuses a study past the limit on images.
  StudyLayout layout() const;
  const Network& network() const { return deployed->network(); }
  /// Null for any other network.
  const Resnet* resnet() const { return dynamic_cast<const Resnet*>(&network()); }
  bool with_converters() const { return resnet() != nullptr && resnet()->spec().converters.any(); }

  TileSetup setup;
  std::shared_ptr<const DeployedNetwork> deployed;
  std::vector<chip::Scenario> scenarios;
  std::vector<double> ages;
  int reads = 0;  ///< of a tile, for one recalibration
  bool published = false;
  bool feedback = false;                    ///< as in repair::Repairs
  int chips = 1;                            ///< for each scenario
  std::span<const drift::DriftMethod> own;  ///< the caller's, which must outlive this
  std::vector<DriftEntry> methods;
};

std::string published_drift_file();

}  // namespace fewread::studies
