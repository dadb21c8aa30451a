#pragma once

#include <memory>
#include <optional>

#include "chip/blueprint.hpp"

namespace fewread::chip {

/// An earlier measurement of a tile, from which its change is reckoned.
struct Earlier {
  double age = 0;
  bool forecast = false;  ///< the controller carries it forward by the law, and does not just subtract it
};

/// What a controller expects of cells at an age, from their targets and the device law alone. It knows nothing
/// of the scenario.
class DriftModel final : public Reference {
 public:
  struct Forecast {
    CellModel cells;
    float spread = 0;
  };

  /// With `earlier`, spread() is instead the root mean square of a cell's change since then, less any forecast of it.
  /// `shared` is as in Blueprint::Use. The weights must not be sliced.
  DriftModel(const std::shared_ptr<const Blueprint>& blueprint, double age, std::optional<Earlier> earlier = {},
             bool shared = false);
  /// For a tile whose devices hold other values than the blueprint's, or have other ages.
  DriftModel(std::shared_ptr<const Blueprint> blueprint, Forecast expected, bool shared = false);

  const PackedMatrix& weights() const { return crossbar_.weights(); }

  Shape shape() const override { return blueprint_->shape(); }
  float top() const override { return blueprint_->top(); }
  Matrix expected(Direction direction, const Matrix& probes) const override {
    return crossbar_.multiply(direction, blueprint_->driven(direction, probes));
  }
  const CellModel& cells() const override { return forecast_.cells; }
  /// 1/f noise included.
  float spread() const override { return forecast_.spread; }

 private:
  static Forecast forecast(const Blueprint& blueprint, double age, std::optional<Earlier> earlier);

  std::shared_ptr<const Blueprint> blueprint_;
  Forecast forecast_;
  Crossbar crossbar_;
};

/// For each cell, a variance v that bounds its healthy departure d from a baseline in the tails too: E exp(t d) is at
/// most exp(t^2 v / 2), where d is taken with a random sign. Drift is skewed, so v exceeds the mean square.
/// The baseline is the cell itself at `earlier_age`, or else its expected value if `drift_known`, or else its target.
Matrix departure_variances(const Blueprint& blueprint, double age, std::optional<double> earlier_age, bool drift_known);

}  // namespace fewread::chip
