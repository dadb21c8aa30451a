#include "drift/inputs.hpp"

#include <cmath>
#include <numbers>

#include "drift/algebra.hpp"

namespace fewread::drift {
namespace {

constexpr int kDirectionsKept = 16;

}  // namespace

TileInputs::TileInputs(std::vector<float> input_mean, const Matrix& second_moment) : mean(std::move(input_mean)) {
  Eigenpairs pairs = leading_eigenpairs(second_moment, kDirectionsKept);
  directions = std::move(pairs.vectors);
  energies = std::move(pairs.values);
}

TileInputs::TileInputs(int inputs)
    : mean(inputs, 1), directions(std::min(inputs, kDirectionsKept), inputs), energies(directions.rows(), 1) {
  // Any orthonormal set that starts with the constant vector serves; these are the cosines.
  energies[0] += static_cast<float>(inputs);
  for (int k = 0; k < directions.rows(); ++k) {
    for (int j = 0; j < inputs; ++j) {
      directions(k, j) = static_cast<float>(std::sqrt((k == 0 ? 1.0 : 2.0) / inputs) *
                                            std::cos(std::numbers::pi * k * (j + 0.5) / inputs));
    }
  }
}

}  // namespace fewread::drift
