#pragma once

#include <span>
#include <vector>

#include "core/random.hpp"

namespace fewread::sim {

struct Moment {
  double age = 0;          ///< seconds since programming
  std::int64_t check = 0;  ///< each check number has 1/f noise of its own, unless that has a memory
};

/// The standard normal draws of 1/f noise at one moment.
///
/// Noise with a memory T is the sum of five equal parts, which change over T, T/5, ... T/625. Each turns from one
/// independent draw to the next as cos(a) z0 + sin(a) z1, so any moment can be had without those before it.
class Flicker {
 public:
  Flicker(Stream stream, Moment moment, double memory);

  void fill(std::uint64_t place, std::span<float> z) const;

 private:
  std::vector<std::pair<Stream, float>> parts_;  ///< with their weights
};

}  // namespace fewread::sim
