#pragma once

#include "drift/corrector.hpp"
#include "studies/setup/tile_setup.hpp"

namespace fewread::studies {

/// A tile to try corrections on.
struct TuningTile {
  Blueprints blueprints;
  const drift::TileInputs* inputs = nullptr;
};

inline constexpr size_t kTuningTiles = 4;

/// The method's design that leaves the least error in the weights at this age, on devices that no study evaluates.
/// Returns its place among the designs, which is 0 for a method without any.
size_t tune_correction(const drift::DriftMethod& method, const std::vector<TuningTile>& tiles,
                       const chip::Scenario& scenario, double age, int reads, std::uint64_t seed);

/// Prepares the method on a tile as its array holds it. A caller's own method gets a sealed stream.
std::unique_ptr<drift::Corrector> prepare_correction(const drift::DriftMethod& method, size_t design,
                                                     const TuningTile& tile, Reader& reader, int reads, Stream stream);

}  // namespace fewread::studies
