#include "decoders/check/channel_regression.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/statistics.hpp"
#include "core/vector_math.hpp"
#include "decoders/constants.hpp"
#include "decoders/line_kernels.hpp"
#include "decoders/probes.hpp"

namespace fewread::decoders {

ChannelRegression::ChannelRegression(ChannelError error, Direction d, const Readings& readings, const Leftover& left,
                                     const Matrix& residuals)
    : reads(residuals.rows()), correlations(residuals.cols()), strengths(residuals.cols()), energies(residuals.cols()) {
  const int lines = residuals.cols();
  std::vector<float> regressor(lines, 1);
  const auto regressor_of = [&](int p) -> std::span<const float> {
    if (error == ChannelError::Gain) left.fitted_outputs(d, p, readings, regressor);
    return regressor;
  };
  // Like probes meet the same fixed errors, which would pass for the channel's. Long designs are orthogonal.
  constexpr int kMostWhitenedReads = 128;
  if (left.fit.noise.fixed == 0 || reads > kMostWhitenedReads) {
    for (int p = 0; p < reads; ++p)
      add(regressor_of(p), residuals.row(p),
          static_cast<float>(1 / left.fit.noise.variance(energy(readings.probes[d].row(p)))));
    return;
  }
  const auto whitened = [&](Matrix values) {
    Probes probes;
    probes[d] = readings.probes[d];
    Both<Matrix> both;
    both[d] = std::move(values);
    return whiten(std::move(probes), std::move(both), left.fit.noise, *left.reference).residuals[d];
  };
  Matrix regressors(residuals.shape());
  for (int p = 0; p < reads; ++p) std::ranges::copy(regressor_of(p), regressors.row(p).begin());
  regressors = whitened(std::move(regressors));
  const Matrix values = whitened(residuals);
  for (int p = 0; p < reads; ++p) add(regressors.row(p), values.row(p), 1);
}

void ChannelRegression::add(std::span<const float> regressor, std::span<const float> values, float weight) {
  add_products(correlations, weight, regressor, values);
  add_products(strengths, weight, regressor, regressor);
  add_products(energies, weight, values, values);
}

double ChannelRegression::excess() const {
  // Noise of any symmetric law lets the error explain one read's share of a line's energy, on average. The medians
  // below need a normal law, which a converter that rounds most of the noise away does not leave.
  const int lines = static_cast<int>(energies.size());
  double shares = 0;
  for (int line = 0; line < lines; ++line)
    shares += energies[line] > 0 ? 1.0 * reads * explained(line) / energies[line] : 1;
  if (shares < lines + kSignificance * std::sqrt(2.0 * lines * (reads - 1) / (reads + 2))) return 1;
  int above = 0;
  for (int line = 0; line < lines; ++line) above += explained(line) > kMedianOfSquaredNormal ? 1 : 0;
  // Without such an error, about half of the lines explain less than noise's median.
  if (above < 0.58 * lines) return 1;
  std::vector<double> by_error;
  std::vector<double> rest;
  for (int line = 0; line < lines; ++line) {
    by_error.push_back(explained(line));
    rest.push_back(unexplained(line));
  }
  // Reads with next to no noise would make any rounding look like an error of the channels.
  const double noise = std::max(0.02, median(rest) / chi_square_threshold(reads - 1, 0.5));
  return median(by_error) / kMedianOfSquaredNormal / noise;
}

double ChannelRegression::smoothness() const {
  const int lines = static_cast<int>(energies.size());
  std::vector<double> errors(lines);
  for (int line = 0; line < lines; ++line) errors[line] = error(line);
  const double middle = median(errors);
  double alike = 0;
  for (int line = 1; line < lines; ++line) alike += (errors[line] > middle) == (errors[line - 1] > middle) ? 1 : -1;
  return std::sin(std::numbers::pi / 2 * alike / (lines - 1));  // Sheppard's formula, for normal errors
}

bool shifts_lines(const Matrix& probes, const Matrix& residuals, const std::vector<float>& weights) {
  constexpr int kMostReads = 12;
  constexpr int kBlock = 8;
  const std::vector<int> dense = dense_among(probes, kMostReads);
  if (dense.size() < 3) return false;
  std::vector<int> quiet;
  for (int line = 0; line < residuals.cols(); ++line) {
    if (weights[line] > 0) quiet.push_back(line);
  }
  const int blocks = static_cast<int>(quiet.size()) / kBlock;
  if (blocks < 3) return false;
  // Each line's mean goes first, since a channel's offset would count again in every read.
  std::vector<float> means(residuals.cols());
  for (const int p : dense) add_scaled(means, 1 / static_cast<float>(dense.size()), residuals.row(p));

  // An analysis of variance: between blocks of neighbours, against within them.
  double between = 0;
  double within = 0;
  for (const int p : dense) {
    double total = 0, of_blocks = 0, squares = 0;
    for (int block = 0; block < blocks; ++block) {
      float sum = 0, square = 0;
      for (const int line : std::span(quiet).subspan(block * kBlock, kBlock)) {
        const float value = residuals(p, line) - means[line];
        sum += value;
        square += value * value;
      }
      total += sum;
      of_blocks += sum * sum / kBlock;
      squares += square;
    }
    between += (of_blocks - total * total / (blocks * kBlock)) / (blocks - 1);
    within += (squares - of_blocks) / (blocks * (kBlock - 1));
  }
  // The cube root of such a ratio is nearly normal. At 1.8, the field is a tenth of the variance.
  const double freedom = (static_cast<double>(dense.size()) - 1) * (blocks - 1);
  return between >
         within * std::max(1.8, std::pow(1 + 4.5 * std::sqrt(2 / (9 * freedom) * (1 + 1.0 / (kBlock - 1))), 3));
}

}  // namespace fewread::decoders
