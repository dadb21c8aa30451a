#include "decoders/learning/learner.hpp"

#include <algorithm>
#include <cmath>

#include "core/vector_math.hpp"
#include "decoders/constants.hpp"
#include "decoders/evidence.hpp"
#include "decoders/line_kernels.hpp"
#include "decoders/noise.hpp"

namespace fewread::decoders {

void Learner::find_lost_reads(Direction d, int first) {
  const Matrix& outputs = readings_.outputs[d];
  for (int p = first; p < outputs.rows() && outputs.cols() >= kLinesForTypical; ++p) {
    if (count_equal(outputs.row(p), outputs(p, 0)) < outputs.cols()) continue;
    const auto [least, most] = extremes(expected_[d].row(p));
    // An instrument that loses many reads is broken, and that is for the review to say.
    const bool rare = 4 * std::ssize(chip_.lost[d]) < outputs.rows() - 1;
    if (rare && most - least > std::max(4 * readings_.range[d].step * std::abs(unit_), 0.1F * reference_.top()))
      chip_.lost[d].insert(p);
  }
}

void Learner::find_pin(Direction d) {
  const std::span<const float> outputs = readings_.outputs[d].values();
  const auto [least, most] = extremes(outputs);
  OutputRange pin = readings_.range[d];
  pin.side = least == -most ? 0 : count_equal(outputs, most) >= count_equal(outputs, least) ? 1 : -1;
  pin.limit = pin.side < 0 ? -least : most;
  // One side's limit serves for both until an output passes it.
  if (max_abs(outputs) == pin.limit) pin.side = 0;
  const int pinned =
      (pin.side >= 0 ? count_equal(outputs, pin.limit) : 0) + (pin.side <= 0 ? count_equal(outputs, -pin.limit) : 0);
  chip_.pinned_share[d] = 0;
  if (pinned < 3 || pin.limit <= 0 || 4 * pinned > std::ssize(outputs) || readings_.range[d].may_clip(pin.limit))
    return;
  // A coarse converter leaves ties too, but only clipping leaves them short of what was expected, and on many lines.
  std::set<size_t> lines;
  double shortfall = 0;
  double scatter = 0;
  for (size_t n = 0; n < outputs.size(); ++n) {
    const double wanted = expected_[d].values()[n] / unit_;
    if (!pin.clipped(outputs[n])) {
      scatter += std::abs(wanted - outputs[n]) / static_cast<double>(outputs.size());
      continue;
    }
    lines.insert(n % readings_.outputs[d].cols());
    shortfall += outputs[n] > 0 ? wanted - pin.limit : -pin.limit - wanted;
  }
  if (lines.size() < 3 || shortfall < scatter * std::max(1.0 * pinned, 5 * std::sqrt(pinned))) return;
  chip_.pin[d] = pin;
  chip_.pinned_share[d] = static_cast<float>(pinned) / static_cast<float>(outputs.size());
}

void Learner::add(const Readings& readings, const Both<Matrix>& expected) {
  if (reference_.measured()) return;
  const Both<int> first{readings_.probes.forward.rows(), readings_.probes.transposed.rows()};
  readings_.append(readings);
  for (const Direction d : kDirections) {
    if (readings.probes[d].rows() > 0) expected_[d].append(expected[d]);
  }
  if (unit_ == 0) unit_ = unit_of_outputs(readings_.outputs, expected_);
  for (const Direction d : kDirections) {
    if (readings.probes[d].rows() == 0) continue;
    find_lost_reads(d, first[d]);
    find_pin(d);
  }
  // The directions take turns, so that each knows of the other's reads.
  for (int n = 0; !fit_ && n < std::max(readings.probes.forward.rows(), readings.probes.transposed.rows()); ++n) {
    for (const Direction d : kDirections) {
      const int p = first[d] + n;
      if (p >= readings_.probes[d].rows() || chip_.lost[d].contains(p)) continue;
      std::vector<float> outputs(expected_[d].cols());
      add_scaled(outputs, unit_, readings_.outputs[d].row(p));
      signs_.add(d, readings_.probes[d].row(p), outputs, expected_[d].row(p));
    }
  }
  if (!fit_ && signs_.any()) fit_.emplace(reference_);
  if (fit_) fit_->refit(readings_, expected_, unit_, chip_);
}

}  // namespace fewread::decoders
