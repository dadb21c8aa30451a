#include "chip/amended_reference.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace fewread::chip {
namespace {

/// Probes that were saved with five digits still match.
constexpr float kProbeTolerance = 1e-4F;

Matrix earlier_outputs(const Readings& previous, Direction direction, const Matrix& probes, int outputs) {
  const Matrix& stored = previous.probes[direction];
  Matrix expected(probes.rows(), outputs);
  for (int p = 0; p < probes.rows(); ++p) {
    // The search starts at the same place, so that a repeated probe meets its own read.
    const auto matches = [&](int step) {
      return std::ranges::equal(stored.row((p + step) % stored.rows()), probes.row(p),
                                [](float a, float b) { return std::abs(a - b) <= kProbeTolerance; });
    };
    int step = 0;
    while (step < stored.rows() && !matches(step)) ++step;
    if (step == stored.rows()) {
      refuse("--previous: {} probe {} (from 0) is not among that check's probes. Apply the same probes again.",
             name_of(direction), p);
    }
    std::ranges::copy(previous.outputs[direction].row((p + step) % stored.rows()), expected.row(p).begin());
  }
  return expected;
}

}  // namespace

AmendedReference::AmendedReference(std::shared_ptr<const Reference> healthy, std::vector<Change> known,
                                   std::optional<Readings> previous)
    : healthy_(std::move(healthy)), known_(std::move(known)), previous_(std::move(previous)) {
  std::erase_if(known_, [](const Change& fault) { return std::isnan(fault.by); });
  if (!known_.empty()) cells_ = healthy_->cells();
  for (const Change& fault : known_) {
    // The device that stuck is the one whose rail explains the deviation best.
    const StuckMode& mode = *std::ranges::min_element(cells_->modes, {}, [&](const StuckMode& candidate) {
      return std::abs(cells_->deviation(candidate, fault.cell) - fault.by);
    });
    for (const Direction d : kDirections) {
      float& value = cells_->planes[mode.plane][d](fault.cell.output(d), fault.cell.input(d));
      value += mode.scale / cells_->count(mode.plane) * (mode.rail - value);
    }
  }
}

Matrix AmendedReference::expected(Direction direction, const Matrix& probes) const {
  if (previous_) return earlier_outputs(*previous_, direction, probes, shape().outputs(direction));
  return with_changes(healthy_->expected(direction, probes), direction, probes, known_);
}

}  // namespace fewread::chip
