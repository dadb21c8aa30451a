// How drift varies over a tile. The patterns are assumed, not measured.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/matrix.hpp"
#include "core/random.hpp"

namespace fewread::chip {

struct Scenario {
  enum class Kind : std::uint8_t { Iid, Gradient, Cosine, Hotspot, Temperature };

  /// "iid", "temperature", or a pattern with its strength, such as "hotspot:2".
  static std::optional<Scenario> parse(std::string_view text);
  std::string name() const;

  /// For a pattern, what is added to each cell's standard normal draw of its drift exponent: mean 0, deviation rho.
  /// For temperature, each cell's share of the full rise, from 0 to 1. Empty for iid.
  Matrix field(Shape shape, Stream stream) const;

  Kind kind = Kind::Iid;
  double rho = 0;
};

inline constexpr double kMostRho = 10;

}  // namespace fewread::chip
