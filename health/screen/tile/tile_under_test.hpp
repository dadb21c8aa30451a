// The tile that a screen is given: simulated, or a user's own behind an instrument.
#pragma once

#include <functional>
#include <memory>

#include "decoders/fault_map.hpp"
#include "health/screen/tile/tile_bound.hpp"
#include "studies/own_tile/reader.hpp"
#include "studies/trials/lone_instance.hpp"

namespace fewread::health {

class TileUnderTest {
 public:
  virtual ~TileUnderTest() = default;

  virtual const studies::TileSetup& setup() const = 0;
  /// An instrument starts at the first call.
  virtual Reader& reader() = 0;
  virtual const Reference& reference() const = 0;
  virtual const HealthyNoise& noise() const = 0;
  /// What earlier checks found, which is not reported again.
  virtual FaultMap known() const { return {}; }

  /// The same faults, with the deviations that they would have. Those in cells that are stuck already are left out.
  virtual std::vector<sim::Fault> appraise(std::vector<sim::Fault> faults) const = 0;
  /// Later reads show these appraised faults.
  virtual void plant(const std::vector<sim::Fault>& faults) = 0;
  /// False where a planted fault is only added to the outputs.
  virtual bool plants_in_cells() const = 0;
};

/// What a controller expects of a healthy tile, from the blueprint as believed.
HealthyNoise healthy_noise(const studies::TileSetup& setup, const chip::Blueprint& blueprint, const Reference& model);

std::unique_ptr<TileUnderTest> simulated_tile(studies::LoneSpec spec);
std::unique_ptr<TileUnderTest> tile_on_hardware(const studies::OwnTileSpec& tile,
                                                const studies::HardwareSpec& hardware);

}  // namespace fewread::health
