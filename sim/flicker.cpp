#include "sim/flicker.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/vector_math.hpp"

namespace fewread::sim {

Flicker::Flicker(Stream stream, Moment moment, double memory) {
  constexpr int kParts = 5;
  if (memory == 0) parts_.emplace_back(stream.child(moment.check), 1);
  for (int part = 0; part < kParts && memory > 0; ++part, memory /= 5) {
    double turns = 0;
    const double angle = std::modf(moment.age / memory + part / double{kParts}, &turns) * std::numbers::pi / 2;
    const Stream own = stream.child("memory").child(part);
    const auto turn = static_cast<std::uint64_t>(std::min(turns, 1e18));
    parts_.emplace_back(own.child(turn), std::cos(angle) / std::sqrt(kParts));
    parts_.emplace_back(own.child(turn + 1), std::sin(angle) / std::sqrt(kParts));
  }
}

void Flicker::fill(std::uint64_t place, std::span<float> z) const {
  if (parts_.size() == 1) return parts_[0].first.child(place).fill_normal(z);
  std::ranges::fill(z, 0);
  std::vector<float> draws(z.size());
  for (const auto& [stream, weight] : parts_) {
    stream.child(place).fill_normal(draws);
    add_scaled(z, weight, draws);
  }
}

}  // namespace fewread::sim
