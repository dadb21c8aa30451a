#include "drift/subspace.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/packed_matrix.hpp"
#include "core/vector_math.hpp"
#include "drift/algebra.hpp"
#include "drift/stored_reads.hpp"

namespace fewread::drift {
namespace {

/// The patch may cost this share of a tile's multiplications. A small tile is a small share of a network's, so its
/// rank is free.
constexpr double kDigitalShare = 0.088;
constexpr std::int64_t kSmallTile = 4096;
constexpr int kMostCosines = 4;
constexpr int kRowsPerCosine = 12;
constexpr float kVoteOfTile = 0.02F;
constexpr float kLeastSlope = 0.1F;

/// Each read goes where it removes the most error, taken as energy / (1 + reads).
std::vector<int> share_reads(const std::vector<float>& energies, Shape shape, int reads) {
  size_t rank = energies.size();
  if (shape.cells() > kSmallTile) {
    rank = std::clamp<size_t>(
        static_cast<size_t>(kDigitalShare * static_cast<double>(shape.cells()) / (shape.rows + shape.cols)), 1, rank);
  }
  std::vector<int> counts(rank);
  std::vector<float> gains(rank);
  for (int read = 0; read < reads; ++read) {
    for (size_t k = 0; k < rank; ++k) gains[k] = energies[k] / static_cast<float>((1 + counts[k]) * (2 + counts[k]));
    ++counts[arg_max(gains)];
  }
  std::erase(counts, 0);
  return counts;
}

/// The tile's outputs along a direction, a row for each read. The probe is `scale` times the direction.
Matrix read_along(Reader& reader, std::span<const float> direction, float scale, int reads) {
  Matrix probes(reads, static_cast<int>(direction.size()));
  for (int read = 0; read < reads; ++read)
    std::ranges::transform(direction, probes.row(read).begin(),
                           [&](float entry) { return std::clamp(entry * scale, -1.0F, 1.0F); });
  Matrix outputs = reader.read(Direction::Forward, probes);
  outputs *= 1 / scale;
  return outputs;
}

std::vector<float> scales_along(const Matrix& directions, const Programming& programming) {
  std::vector<float> scales(directions.rows());
  for (int k = 0; k < directions.rows(); ++k)
    scales[k] = probe_scale(directions.row(k), programming.targets, programming.reader.range(Direction::Forward));
  return scales;
}

class PlainSubspace final : public Corrector {
 public:
  explicit PlainSubspace(const Programming& programming)
      : directions_(programming.inputs.directions.block(
            {}, {std::min(programming.reads, programming.inputs.directions.rows()), programming.targets.cols()})),
        scales_(scales_along(directions_, programming)),
        then_(responses(programming.reader)) {}

  Correction correct(Reader& reader, const OracleError& /*oracle*/) const override {
    Matrix change = then_;
    add_scaled(change.values(), -1, responses(reader).values());
    return {.patch = change.transposed(), .directions = directions_};
  }

 private:
  Matrix responses(Reader& reader) const {
    Matrix seen(directions_.rows(), reader.shape().rows);
    for (int k = 0; k < directions_.rows(); ++k)
      add_scaled(seen.row(k), 1, read_along(reader, directions_.row(k), scales_[k], 1).row(0));
    return seen;
  }

  Matrix directions_;
  std::vector<float> scales_;
  Matrix then_;
};

class Subspace final : public Corrector {
 public:
  explicit Subspace(const Programming& programming)
      : counts_(share_reads(programming.inputs.energies, programming.targets.shape(), programming.reads)),
        directions_(
            programming.inputs.directions.block({}, {static_cast<int>(counts_.size()), programming.targets.cols()})),
        wanted_(PackedMatrix(programming.targets).multiply(Direction::Forward, directions_)),
        scales_(scales_along(directions_, programming)) {}

  Correction correct(Reader& reader, const OracleError& /*oracle*/) const override {
    Matrix seen(wanted_.shape());
    double scatter = 0;
    double freedom = 0;
    for (int k = 0; k < directions_.rows(); ++k) {
      Matrix outputs = read_along(reader, directions_.row(k), scales_[k], counts_[k]);
      for (int read = 0; read < counts_[k]; ++read)
        add_scaled(seen.row(k), 1.0F / static_cast<float>(counts_[k]), outputs.row(read));
      for (int read = 0; read < counts_[k]; ++read) add_scaled(outputs.row(read), -1, seen.row(k));
      scatter += energy(outputs.values());
      freedom += counts_[k] - 1;
    }
    const double noise = freedom > 0 ? scatter / freedom : 0;  // of one read, summed over the outputs

    const std::vector<float> gains = row_gains(seen);
    const double mean_square_gain = energy(gains) / static_cast<double>(gains.size());
    Matrix errors = wanted_;
    for (int k = 0; k < directions_.rows(); ++k) {
      for (int i = 0; i < errors.cols(); ++i) errors(k, i) -= gains[i] * seen(k, i);
      const double trust = 1 - mean_square_gain * noise / counts_[k] / (energy(errors.row(k)) + 1e-30);
      for (float& error : errors.row(k)) error *= static_cast<float>(std::max(trust, 0.0));
    }
    return {.passes = {{.rows = gains}}, .patch = errors.transposed(), .directions = directions_};
  }

 private:
  /// One over the slope of the present outputs on the wanted ones, as a smooth function of the row. The gains serve the
  /// directions that are not read, so each that is counts alike, whatever its energy.
  std::vector<float> row_gains(const Matrix& seen) const {
    const int rows = wanted_.cols();
    std::vector<float> products(rows);
    std::vector<float> squares(rows);
    for (int k = 0; k < directions_.rows(); ++k) {
      const float size = std::sqrt(energy(wanted_.row(k)));
      for (int i = 0; i < rows && size > 0; ++i) {
        products[i] += wanted_(k, i) * seen(k, i) / size;
        squares[i] += wanted_(k, i) * wanted_(k, i) / size;
      }
    }
    std::vector<float> gains(rows, 1);
    if (max_abs(squares) == 0) return gains;

    // Rows of small weights say little, so every row also votes for the whole tile's slope.
    const float product_vote = kVoteOfTile * std::reduce(products.begin(), products.end()) / static_cast<float>(rows);
    const float square_vote = kVoteOfTile * std::reduce(squares.begin(), squares.end()) / static_cast<float>(rows);
    const Matrix basis = cosine_basis(std::clamp(rows / kRowsPerCosine, 1, kMostCosines), rows);
    Matrix regressors = basis;
    for (int i = 0; i < rows; ++i) {
      const float weight = std::sqrt(squares[i] + square_vote);
      products[i] = (products[i] + product_vote) / weight;
      for (int term = 0; term < basis.rows(); ++term) regressors(term, i) *= weight;
    }
    const std::vector<float> terms = least_squares(regressors, products);
    std::vector<float> slopes(rows);
    for (int term = 0; term < basis.rows(); ++term) add_scaled(slopes, terms[term], basis.row(term));
    std::ranges::transform(slopes, gains.begin(), [](float slope) { return 1 / std::max(slope, kLeastSlope); });
    return gains;
  }

  std::vector<int> counts_;
  Matrix directions_;
  Matrix wanted_;  ///< the target weights' outputs along each direction
  std::vector<float> scales_;
};

}  // namespace

std::unique_ptr<Corrector> prepare_plain_subspace(const Programming& programming) {
  return std::make_unique<PlainSubspace>(programming);
}

std::unique_ptr<Corrector> prepare_subspace(const Programming& programming) {
  return std::make_unique<Subspace>(programming);
}

}  // namespace fewread::drift
