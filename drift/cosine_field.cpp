#include "drift/cosine_field.hpp"

#include <algorithm>
#include <cmath>

#include "core/packed_matrix.hpp"
#include "drift/algebra.hpp"
#include "drift/stored_reads.hpp"

namespace fewread::drift {
namespace {

constexpr int kOrder = 4;
constexpr float kLeastGain = 0.1F;

/// left right.
Matrix product(const Matrix& left, const Matrix& right) {
  return PackedMatrix(right).multiply(Direction::Transposed, left);
}

std::vector<float> row_of(const Matrix& matrix, int row) { return {matrix.row(row).begin(), matrix.row(row).end()}; }

class CosineField final : public Corrector {
 public:
  /// `rank` 0 is the ideal form.
  CosineField(const Programming& programming, int rank)
      : rank_(rank),
        targets_(programming.targets),
        basis_{cosine_basis(kOrder, targets_.rows()), cosine_basis(kOrder, targets_.cols())},
        probes_(programming, probe_counts(programming.reads - std::max(1, rank))),
        mean_(programming) {
    // Term (a, b) changes a probe's outputs by f_a o W (g_b o x), and likewise transposed.
    const PackedMatrix packed(targets_);
    std::vector<std::vector<float>> terms(size_t{1} * basis_.forward.rows() * basis_.transposed.rows());
    for (const Direction d : kDirections) {
      const Matrix& driven = basis_[opposite(d)];
      for (int in = 0; in < driven.rows(); ++in) {
        Matrix shaped = probes_.then().probes[d];
        for (size_t n = 0; n < shaped.values().size(); ++n) shaped.values()[n] *= driven.row(in)[n % shaped.cols()];
        const Matrix outputs = packed.multiply(d, shaped);
        for (int out = 0; out < basis_[d].rows(); ++out) {
          const Cell term = Cell::at(d, out, in);
          std::vector<float>& values = terms[term.row * basis_.transposed.rows() + term.col];
          for (size_t n = 0; n < outputs.values().size(); ++n)
            values.push_back(outputs.values()[n] * basis_[d].row(out)[n % outputs.cols()]);
        }
      }
    }
    for (std::vector<float>& term : terms) {
      const Shape shape{1, static_cast<int>(term.size())};
      regressors_.append(Matrix(shape, std::move(term)));
    }
  }

  Correction correct(Reader& reader, const OracleError& /*oracle*/) const override {
    Both<Matrix> changes = probes_.now(reader);
    std::vector<float> target;
    for (const Direction d : kDirections) {
      changes[d] -= probes_.then().outputs[d];
      target.insert(target.end(), changes[d].values().begin(), changes[d].values().end());
    }
    const Matrix coefficients({basis_.forward.rows(), basis_.transposed.rows()}, least_squares(regressors_, target));
    Matrix field = product(product(basis_.forward.transposed(), coefficients), basis_.transposed);

    Correction correction;
    if (rank_ == 0) {
      for (size_t n = 0; n < field.values().size(); ++n) field.values()[n] *= -targets_.values()[n];
      correction.full_patch = std::move(field);
    } else {
      for (float& value : field.values()) value = 1 / std::max(1 + value, kLeastGain);
      correction.passes = separable_passes(product(product(basis_.forward, field), basis_.transposed.transposed()));
    }
    mean_.restore(reader, correction);
    return correction;
  }

 private:
  static Both<int> probe_counts(int reads) { return {(reads + 1) / 2, reads / 2}; }

  /// The singular value decomposition of the coefficients, by the eigenvectors of their Gram matrix.
  std::vector<GainPass> separable_passes(const Matrix& coefficients) const {
    const Matrix right = leading_eigenpairs(product(coefficients.transposed(), coefficients), rank_).vectors;
    const Matrix rows = product(product(right, coefficients.transposed()), basis_.forward);
    const Matrix cols = product(right, basis_.transposed);
    std::vector<GainPass> passes;
    for (int k = 0; k < right.rows(); ++k) {
      // Input gains peak at +1, so that they neither overdrive the DAC nor waste its range.
      GainPass& pass = passes.emplace_back(GainPass{row_of(rows, k), row_of(cols, k)});
      const float peak = std::ranges::max(pass.cols, {}, [](float gain) { return std::abs(gain); });
      for (float& gain : pass.cols) gain /= peak;
      for (float& gain : pass.rows) gain *= peak;
    }
    return passes;
  }

  int rank_;
  Matrix targets_;
  Both<Matrix> basis_;  ///< over the lines that each direction senses
  StoredProbes probes_;
  MeanResponse mean_;
  Matrix regressors_;
};

}  // namespace

std::unique_ptr<Corrector> prepare_ideal_field(const Programming& programming) {
  return std::make_unique<CosineField>(programming, 0);
}
std::unique_ptr<Corrector> prepare_full_field(const Programming& programming) {
  return std::make_unique<CosineField>(programming, kOrder);
}
std::unique_ptr<Corrector> prepare_rank1_field(const Programming& programming) {
  return std::make_unique<CosineField>(programming, 1);
}

}  // namespace fewread::drift
