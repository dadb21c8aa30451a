#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "chip/arithmetic.hpp"
#include "chip/drift_model.hpp"
#include "decoders/check.hpp"
#include "studies/setup/slice_view.hpp"
#include "studies/setup/weight_source.hpp"

namespace fewread::studies {

/// What is subtracted from a tile's reads.
enum class Baseline : std::uint8_t { Programmed, DriftModel, LastCheck, Commissioned };

/// One tile's weights on both chips. They are one object where the belief is right.
struct Blueprints {
  std::shared_ptr<const chip::Blueprint> built;
  std::shared_ptr<const chip::Blueprint> believed;
};

/// A chip, what its controller believes of it, and what the controller holds its reads against.
struct TileSetup {
  /// "offset encoding", and whatever else differs from the paper's tile.
  std::string describe() const;

  Blueprints blueprints(const Matrix& weights) const;
  /// The same for one tile of a source, which holds the `measured` values if there are any.
  Blueprints blueprints(const WeightSource& source, Split split, size_t tile, Stream stream) const;
  /// How a check sees the tile's slices.
  SliceView slice_view() const { return {believed.layout, visible}; }
  /// The baseline's Reference, for a tile that is believed to have this age. Under last-check and commissioned, the
  /// model that goes with the earlier reads.
  std::shared_ptr<const Reference> model(const Blueprints& tile, double believed_age) const;
  std::shared_ptr<const Reference> model_at_commissioning(const Blueprints& tile) const;
  /// The same as model() for a tile that has been written to, from what is expected of each slice.
  std::shared_ptr<const Reference> model_of_written(
      const Blueprints& tile, const std::function<chip::DriftModel::Forecast(int slice)>& forecast) const;
  /// The youngest age at which the baseline can serve.
  double first_age() const { return baseline == Baseline::Commissioned ? commissioning.age : since_last_check; }
  DesignContext design_context(Shape tile) const;
  /// How far each healthy cell is believed to lie from the baseline, as departure_variances() gives it, with the
  /// reference's rounding.
  Matrix variances(const chip::Blueprint& blueprint, const Reference& model) const;
  /// At another age, the controller misjudges it by the same factor.
  double believed_age_at(double age) const { return built.age > 0 ? believed.age * age / built.age : believed.age; }
  /// A plan without a decoder, which holds what the controller believes of the chip.
  decoders::CheckPlan check_plan() const;

  /// Refuses a tile on which no fault can be visible, for a study that sizes something.
  void require_visible_faults() const;
  bool serves(const Method& method) const { return baseline != Baseline::LastCheck || !method.adaptive; }
  /// Refuses a method that the baseline cannot serve.
  void require_usable(const Method& method) const;
  /// Refuses more faults than the tile has cells, or more dead lines than it has lines.
  void require_room(int faults, Shape shape) const;

  chip::Chip built;
  chip::Chip believed;
  std::string belief;  ///< the keys on which they differ, the age aside, with their values; empty for none
  double visible = 0.1;
  Baseline baseline = Baseline::Programmed;
  double since_last_check = 0;                         ///< in seconds, where that matters to the baseline; otherwise 0
  std::shared_ptr<const chip::Arithmetic> arithmetic;  ///< null for fp32
  std::vector<std::string> inputs;                     ///< the files that were read
  struct {
    double age = 0;
    int repeats = 0;
  } commissioning;
  std::shared_ptr<const WeightSource> measured;  ///< what the healthy tiles hold, in place of a device law
  bool shares_tiles = true;                      ///< as Blueprint::Use::shared
};

}  // namespace fewread::studies
