// A user's own tile, as far as files and flags describe it. Decoders see it in working units, in which the largest
// weight is about 1 and probes lie within +-1, whatever the user's units are.
#pragma once

#include <memory>

#include <filesystem>
#include "chip/amended_reference.hpp"
#include "studies/setup/tile_setup.hpp"

namespace fewread::studies {

/// The values at which cells stick, in the units of the weights.
using StatedRails = std::optional<std::pair<double, double>>;

struct OwnTileSpec {
  TileSetup setup;              ///< a real tile is as it was built, so only the believed chip counts
  std::string reference;        ///< the file of its weights
  bool may_be_smaller = false;  ///< than the chip's shape, like a tile at a layer's edge
  double gain = 1;
  StatedRails rails;
  std::string known;         ///< a file with an earlier map; empty for none
  std::string previous;      ///< the folder of the last check; empty for none
  std::string commissioned;  ///< the folder of the tile's commissioning; empty for none
};

class OwnTile {
 public:
  explicit OwnTile(const OwnTileSpec& spec);

  const chip::AmendedReference& reference() const { return *reference_; }
  /// In working units.
  const chip::Blueprint& blueprint() const { return *blueprint_; }
  const TileSetup& setup() const { return setup_; }
  Shape shape() const { return reference_->shape(); }
  /// In the user's units.
  const Matrix& weights() const { return weights_; }
  /// On what is odd about the reference.
  const std::vector<std::string>& remarks() const { return remarks_; }
  /// Those of --known, and of the map in --previous.
  const FaultMap& known() const { return known_; }
  /// A check's faults and the known ones are all that the tile has. Under --previous that needs a decided map of it.
  bool knows_earlier_faults() const { return knows_earlier_faults_; }
  /// The largest probe entry of the previous check or of the commissioning; 1 without one.
  double previous_amplitude() const { return previous_amplitude_; }
  /// The amplitude that scales probes whose largest entry is this. Refuses one that the commissioning does not hold
  /// for.
  double amplitude_for(double largest) const;
  /// 0 for a tile that has not been commissioned.
  int commissioning_reads() const { return commissioning_reads_; }

  /// Readings as the user has them, in working units. A probe entry of `amplitude` becomes 1.
  Readings to_working_units(Readings readings, double amplitude) const;
  /// The converters, in working units.
  OutputRange range() const { return range_; }
  /// A decoder's map, in order, in the user's units and without the known faults.
  FaultMap to_user_units(FaultMap map) const;
  /// Refuses readings, in working units, that plainly come from the transposed reference or are in other units.
  void check_fit(const Readings& readings) const;

 private:
  /// Takes the measured weights as the healthy ones. Returns the faults that they hold.
  FaultMap take_commissioning(const std::filesystem::path& folder);
  float scale_of(int row) const { return blueprint_->output_scales().empty() ? 1 : blueprint_->output_scales()[row]; }

  TileSetup setup_;
  Matrix weights_;
  double unit_ = 1;  ///< the user's value of a working weight of 1; a power of two, so that scaling is exact
  double gain_ = 1;
  OutputRange range_;
  std::vector<std::string> remarks_;
  FaultMap known_;
  bool knows_earlier_faults_ = true;
  double previous_amplitude_ = 1;
  int commissioning_reads_ = 0;
  std::shared_ptr<const chip::Blueprint> blueprint_;
  std::shared_ptr<const Reference> healthy_;
  std::unique_ptr<const chip::AmendedReference> reference_;
};

/// Gives the layout these rails, or 0 as the low rail of plain conductances. Returns remarks on what is odd.
std::vector<std::string> place_rails(chip::CellLayout& layout, const StatedRails& stated, const Matrix& weights);

/// The largest entry of any probe.
double amplitude_of(const Probes& probes);

}  // namespace fewread::studies
