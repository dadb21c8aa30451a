#include "decoders/bayes/line_noise.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/statistics.hpp"
#include "decoders/constants.hpp"

namespace fewread::decoders {
namespace {

/// Compares two low quantiles with chi-square's, so that lines with faults do not count.
bool overdispersed(std::vector<float> energies, int reads) {
  const auto quantile = [&](double share) {
    const auto at = energies.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(energies.size()));
    std::ranges::nth_element(energies, at);
    return *at;
  };
  const double spread = std::log(quantile(0.6) / quantile(0.1)) /
                        std::log(chi_square_threshold(reads, 0.4) / chi_square_threshold(reads, 0.9));
  // Among like lines this ratio is 1, with a standard error near 1.3 / sqrt(lines); faults not yet found add a little.
  return std::isfinite(spread) && spread > 1.1 + kSignScore / std::sqrt(energies.size());
}

}  // namespace

Both<std::vector<float>> line_variances(const Evidence& evidence, bool uneven) {
  Both<std::vector<float>> variances;
  for (const Direction d : kDirections) {
    const int reads = evidence.residuals[d].rows();
    std::vector<float> energies = column_energies(evidence.residuals[d], evidence.shape.outputs(d));
    if (reads < kLeastReadsOfLine || std::ssize(energies) < 4 * kLinesForTypical) continue;
    for (int line = 0; line < std::ssize(energies); ++line)
      energies[line] /= std::pow(evidence.precision(d, line), 2.0F);
    if (!uneven && !overdispersed(energies, reads)) continue;
    const float usual =
        std::max(1.0F, std::reduce(energies.begin(), energies.end()) / static_cast<float>(energies.size() * reads));
    for (float& energy : energies) energy = (energy + kPriorReads * usual) / (static_cast<float>(reads) + kPriorReads);
    variances[d] = std::move(energies);
  }
  return variances;
}

}  // namespace fewread::decoders
