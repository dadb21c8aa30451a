#include "chip/inputs.hpp"

#include <algorithm>
#include <cmath>

#include "core/vector_math.hpp"

namespace fewread::chip {
namespace {

/// The levels of one group of lines in one phase.
struct Part {
  size_t first = 0;
  std::vector<float> levels;
  float factor = 1;
};

void add_bits(const Part& whole, float step, std::vector<Part>& parts) {
  const auto earlier = std::ssize(parts);
  const long top = std::lrint(1 / step);
  std::vector<long> codes;
  for (const float level : whole.levels) codes.push_back(std::lrint(std::abs(level) * static_cast<double>(top)));
  std::vector<float> levels(codes.size());
  for (long bit = 1; bit <= top; bit *= 2) {
    for (size_t j = 0; j < codes.size(); ++j)
      levels[j] = (codes[j] & bit) != 0 ? std::copysign(1.0F, whole.levels[j]) : 0;
    if (max_abs(levels) == 0) continue;
    auto same = std::ranges::find(parts.begin() + earlier, parts.end(), levels, &Part::levels);
    if (same == parts.end()) same = parts.insert(parts.end(), {whole.first, levels, 0});
    same->factor += whole.factor * static_cast<float>(bit) * step;
  }
}

std::vector<Part> parts_of(const Inputs& inputs, std::span<const float> probe, float step, bool by_sign) {
  std::vector<Part> parts;
  const size_t group = inputs.limits().group(static_cast<int>(probe.size()));
  for (size_t first = 0; first < probe.size(); first += group) {
    const std::span<const float> entries = probe.subspan(first, std::min(group, probe.size() - first));
    if (max_abs(entries) == 0) continue;
    for (const float sign : {1.0F, -1.0F}) {
      Part part{first, {entries.begin(), entries.end()}, sign};
      if (by_sign) {
        for (float& level : part.levels) level = std::max(sign * level, 0.0F);
      }
      if (max_abs(part.levels) == 0 || (!by_sign && sign < 0)) continue;
      if (inputs.kind == InputKind::BitSerial) {
        add_bits(part, step, parts);
      } else {
        parts.push_back(std::move(part));
      }
    }
  }
  if (parts.empty()) parts.emplace_back();
  return parts;
}

}  // namespace

InputLimits Inputs::limits() const {
  return {splits_signs() || signed_phases > 1, kind == InputKind::BitSerial || curvature != 0, at_once};
}

bool Inputs::splits(int lines) const {
  return splits_signs() || kind == InputKind::BitSerial || limits().group(lines) < lines;
}

Phases Inputs::split(std::span<const float> probe, float step) const {
  const std::vector<Part> parts = parts_of(*this, probe, step, splits_signs());
  Phases phases{Matrix(static_cast<int>(parts.size()), static_cast<int>(probe.size()))};
  for (int k = 0; k < std::ssize(parts); ++k) {
    std::ranges::copy(parts[k].levels, phases.drives.row(k).subspan(parts[k].first).begin());
    phases.factors.push_back(parts[k].factor);
  }
  return phases;
}

int Inputs::count_phases(std::span<const float> probe, float step) const {
  // Two phases for the two signs are carried out. Any other figure is a price that the user states.
  const bool stated = signed_phases > (splits_signs() ? 2 : 1) && std::ranges::min(probe) < 0;
  const size_t parts =
      splits(static_cast<int>(probe.size())) ? parts_of(*this, probe, step, splits_signs() && !stated).size() : 1;
  return static_cast<int>(parts) * (stated ? signed_phases.value_or(1) : 1);
}

Matrix Inputs::curved(Matrix drives) const {
  if (curvature == 0) return drives;
  const auto cubic = static_cast<float>(curvature);
  for (float& x : drives.values()) x = (x + cubic * x * x * x) / (1 + cubic);
  return drives;
}

}  // namespace fewread::chip
