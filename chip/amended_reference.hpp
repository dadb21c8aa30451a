#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "chip/wires.hpp"
#include "core/reader.hpp"
#include "core/reference.hpp"

namespace fewread::chip {

/// A healthy tile's Reference, with what earlier checks of the tile have shown.
class AmendedReference final : public Reference {
 public:
  /// `known` are stuck cells with their deviations. With `previous`, the expected outputs are those reads.
  AmendedReference(std::shared_ptr<const Reference> healthy, std::vector<Change> known,
                   std::optional<Readings> previous = {});

  Shape shape() const override { return healthy_->shape(); }
  float top() const override { return healthy_->top(); }
  /// Refuses a probe that the previous check did not apply.
  Matrix expected(Direction direction, const Matrix& probes) const override;
  /// The device of a known fault lies at its rail, so it cannot stick there again.
  const CellModel& cells() const override { return cells_ ? *cells_ : healthy_->cells(); }
  float spread() const override { return healthy_->spread(); }
  bool measured() const override { return previous_.has_value(); }
  const std::optional<Readings>& previous() const { return previous_; }

 private:
  std::shared_ptr<const Reference> healthy_;
  std::vector<Change> known_;
  std::optional<CellModel> cells_;  ///< none without known faults
  std::optional<Readings> previous_;
};

}  // namespace fewread::chip
