#include "decoders/learning/linear_model.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

#include "core/vector_math.hpp"
#include "decoders/constants.hpp"
#include "decoders/learning/shared_terms.hpp"

namespace fewread::decoders {
namespace {

using Eigen::MatrixXd;
using Eigen::MatrixXf;
using Eigen::VectorXd;
using Eigen::VectorXf;
using RowMajor = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

constexpr int kBasis = kFieldDegree + 1;
/// On one line the shared terms act through this many regressors: each polynomial over the driven lines, times the
/// weights and alone, and the curve.
constexpr int kRegressors = 2 * kBasis + 1;

/// The place of entry (a, b) in a symmetric matrix of which one triangle is stored.
constexpr int in_triangle(int a, int b) { return a >= b ? a * (a + 1) / 2 + b : b * (b + 1) / 2 + a; }

Eigen::Map<const RowMajor> view(const Matrix& matrix) { return {matrix.values().data(), matrix.rows(), matrix.cols()}; }

/// What one line's reads say of one of its own terms, with its others summed out.
struct LineScore {
  double score = 0;
  double information = 0;
};

/// The variance that makes the lines' scores likeliest. They are taken as Student's t, for the sake of unknown faults.
void fit_variance(const std::vector<LineScore>& lines, ChannelTerms& terms) {
  const auto likelihood = [&](double variance) {
    double sum = 0;
    for (const auto [score, information] : lines) {
      const double wider = 1 + variance * information;
      sum -= (std::log(wider) +
              (kLineFreedom + 1) * std::log1p(score * score / (information * wider * kLineFreedom + 1e-30))) /
             2;
    }
    return sum;
  };
  double typical = 1e-30;
  for (const LineScore& line : lines) typical += line.information / static_cast<double>(lines.size());
  const double none = likelihood(0);
  terms.variance = terms.evidence = 0;
  for (double variance = 0.25 / typical; variance < 100; variance *= 1.5) {
    const double evidence = likelihood(variance) - none;
    if (evidence < terms.evidence) break;
    terms.evidence = evidence;
    terms.variance = variance;
  }
}

}  // namespace

/// The reads of one direction. Matrices have a column for each sensed line.
class LinearModel::Side {
 public:
  Side(Direction d, Reads reads, const PackedMatrix& weights, float top, ChipTerms& terms)
      : d_(d),
        reads_(std::move(reads)),
        weights_(weights),
        top_(top),
        terms_(terms),
        lines_(reads_.outputs.cols()),
        sensed_(view(legendre_basis(kBasis, lines_))),
        driven_(legendre_basis(kBasis, reads_.probes.cols())),
        outputs_(view(reads_.outputs)) {
    for (ChannelTerms& kind : terms_.channels[d]) kind.values.resize(lines_);
    find_regressors();
    predict();
  }

  /// Makes the noise white, although its fixed part ties the reads together.
  void whiten(const Noise& noise) {
    if (std::abs(terms_.shared.back() - curvature_) > 0.02) find_regressors();
    MatrixXd covariance = noise.fixed * (view(applied_) * view(applied_).transpose()).cast<double>();
    for (int p = 0; p < applied_.rows(); ++p) covariance(p, p) = noise.variance(energy(applied_.row(p)));
    whitener_ = covariance.llt().matrixL().solve(MatrixXd::Identity(applied_.rows(), applied_.rows())).cast<float>();
    faults_on_.assign(lines_, {});
    for (int f = 0; f < std::ssize(terms_.faults); ++f) faults_on_[terms_.faults[f].cell.output(d_)].push_back(f);
    predict();
  }

  /// Adds the likelihood of a step in the shared terms. A line that its own terms leave loud counts for less, as it
  /// would if its noise were Student's t.
  void add_likelihood(Quadratic& sum) const {
    const MatrixXf regressors = whitener_ * regressors_;
    MatrixXd informations(in_triangle(kRegressors, 0), lines_);
    MatrixXf scores(kRegressors, lines_);
    MatrixXf both(whitener_.rows(), kRegressors + 1);
    for (int line = 0; line < lines_; ++line) {
      both << regressors.middleCols(Eigen::Index{line} * kRegressors, kRegressors) *
                  (1 + terms_.channels[d_][0].values[line]),
          white_residuals_.col(line);
      // With own terms u of unit prior, the line's covariance is I + u u^T. Each turn takes out its root for one term.
      MatrixXf own = own_regressors(line);
      for (int t = 0; t < own.cols(); ++t) {
        const VectorXf u = own.col(t) * static_cast<float>(std::sqrt(own_variance(t)));
        if (const float length = u.squaredNorm(); length > 0) {
          const VectorXf taken = u * ((1 - 1 / std::sqrt(1 + length)) / length);
          both -= taken * (u.transpose() * both).eval();
          own -= taken * (u.transpose() * own).eval();
        }
      }
      const auto weight = static_cast<float>(line_weight(both.col(kRegressors).squaredNorm()));
      for (int a = 0; a < kRegressors; ++a) {
        scores(a, line) = weight * both.col(a).dot(both.col(kRegressors));
        for (int b = 0; b <= a; ++b) informations(in_triangle(a, b), line) = weight * both.col(a).dot(both.col(b));
      }
    }
    // A term is one regressor times one polynomial over the sensed lines, so these products hold every sum.
    MatrixXd pairs(lines_, in_triangle(kBasis, 0));
    for (const auto [a, b] : all_cells({kBasis, kBasis}))
      pairs.col(in_triangle(a, b)) = sensed_.row(a).cwiseProduct(sensed_.row(b)).cast<double>();
    const MatrixXd information = informations * pairs;
    const MatrixXf score = scores * sensed_.transpose();
    for (int s = 0; s < sum.score.size(); ++s) {
      const auto [regressor, degree] = place_of(s);
      sum.score[s] += score(regressor, degree);
      for (int t = 0; t < sum.score.size(); ++t) {
        const auto [other, other_degree] = place_of(t);
        sum.information(s, t) += information(in_triangle(regressor, other), in_triangle(degree, other_degree));
      }
    }
  }

  /// Given the shared terms. Adds to each fault's score, and returns the degrees of freedom.
  double fit_own_terms(std::vector<LineScore>& faults, Matrix& left) {
    predict();
    std::vector<MatrixXd> grams(lines_);
    for (int line = 0; line < lines_; ++line) {
      MatrixXd both(whitener_.rows(), 3 + faults_on_[line].size());
      both << own_regressors(line).cast<double>(), white_residuals_.col(line).cast<double>();
      grams[line] = both.transpose() * both;
    }
    std::vector<LineScore> scores(lines_);
    for (const int kind : {1, 0}) {
      for (int line = 0; line < lines_; ++line) scores[line] = score_of(grams[line], kind);
      fit_variance(scores, terms_.channels[d_].at(kind));
    }
    double freedom = 0;
    left = Matrix(reads_.outputs.shape());
    for (int line = 0; line < lines_; ++line) {
      VectorXf rest = outputs_.col(line) - predicted_.col(line);
      float gain = 1;
      for (int t = 0; t + 1 < grams[line].rows(); ++t) {
        const auto [score, information] = score_of(grams[line], t);
        const auto value = static_cast<float>(score * own_variance(t) / (1 + information * own_variance(t)));
        rest -= value * own_regressor(line, t);
        freedom += 1 - 1 / (1 + information * own_variance(t));
        if (t < 2) terms_.channels[d_].at(t).values[line] = value;
        if (t == 0) gain += value;
        if (t < 2) continue;
        LineScore& fault = faults[faults_on_[line][t - 2]];
        fault = {fault.score + score * gain, fault.information + information * gain * gain};
      }
      for (int p = 0; p < left.rows(); ++p) {
        // A clipped output says only that the true one lay beyond it, so it follows a fit that lies there.
        const float output = reads_.outputs(p, line);
        const float fitted = outputs_(p, line) - rest[p];
        if (reads_.range.clipped(output)) outputs_(p, line) = (fitted - output) * output > 0 ? fitted : output;
        left(p, line) = outputs_(p, line) - fitted;
      }
    }
    return freedom;
  }

  Matrix residuals() const {
    Matrix left(reads_.outputs.shape());
    Eigen::Map<RowMajor>(left.values().data(), left.rows(), left.cols()) = outputs_ - predicted_;
    return left;
  }

 private:
  /// A shared term's regressor, and its degree over the sensed lines.
  std::pair<int, int> place_of(int term) const {
    if (term == std::ssize(field_terms())) return {kRegressors - 1, 0};
    const FieldTerm& own = field_terms()[term];
    return {(own.shift ? kBasis : 0) + own.driven(d_), own.sensed(d_)};
  }

  void find_regressors() {
    curvature_ = terms_.shared.back();
    applied_ = bent(reads_.probes, static_cast<float>(curvature_));
    regressors_.resize(applied_.rows(), Eigen::Index{lines_} * kRegressors);
    const auto all_lines = [&](int regressor) {
      return regressors_(Eigen::all, Eigen::seqN(regressor, lines_, kRegressors));
    };
    for (int degree = 0; degree < kBasis; ++degree) {
      Matrix shaped = applied_;
      for (int p = 0; p < shaped.rows(); ++p)
        std::ranges::transform(shaped.row(p), driven_.row(degree), shaped.row(p).begin(), std::multiplies<>());
      all_lines(degree) = view(weights_.multiply(d_, shaped));
      all_lines(kBasis + degree) = (top_ * view(shaped).rowwise().sum()).eval().replicate(1, lines_);
    }
    Matrix curve = bent(reads_.probes, 1);
    curve -= reads_.probes;
    all_lines(kRegressors - 1) = view(weights_.multiply(d_, curve));
  }

  /// From the shared terms alone.
  void predict() {
    MatrixXf by_degree = MatrixXf::Zero(kRegressors, kBasis);
    for (int term = 0; term < std::ssize(terms_.shared); ++term)
      by_degree(place_of(term).first, place_of(term).second) = static_cast<float>(terms_.shared[term]);
    const MatrixXf by_line = by_degree * sensed_;
    predicted_ = view(reads_.expected);
    for (int line = 0; line < lines_; ++line)
      predicted_.col(line) += regressors_.middleCols(Eigen::Index{line} * kRegressors, kRegressors) * by_line.col(line);
    if (whitener_.size() > 0) white_residuals_ = whitener_ * (outputs_ - predicted_);
  }

  /// A line's own terms are its gain, its offset, and then its faults.
  VectorXf own_regressor(int line, int term) const {
    if (term == 0) return predicted_.col(line);
    if (term == 1) return VectorXf::Constant(applied_.rows(), top_);
    return top_ * view(applied_).col(terms_.faults[faults_on_[line][term - 2]].cell.input(d_));
  }
  double own_variance(int term) const {
    return term < 2 ? terms_.channels[d_].at(term).variance : kOffRailRange * kOffRailRange;
  }
  MatrixXf own_regressors(int line) const {
    MatrixXf own(applied_.rows(), 2 + faults_on_[line].size());
    for (int t = 0; t < own.cols(); ++t) own.col(t) = own_regressor(line, t);
    return whitener_ * own;
  }

  /// `gram` is of a line's own regressors and, last, its residuals. Sweeping a term's pivot sums that term out.
  LineScore score_of(MatrixXd gram, int term) const {
    const Eigen::Index last = gram.rows() - 1;
    for (int t = 0; t < last; ++t) {
      if (t == term || own_variance(t) == 0) continue;
      const VectorXd pivot = gram.col(t);
      gram.noalias() -= pivot * (pivot.transpose() / (pivot[t] + 1 / own_variance(t)));
    }
    return {gram(term, last), std::max(0.0, gram(term, term))};
  }

  double line_weight(double energy) const {
    return std::min(1.0, (kLineFreedom + applied_.rows()) / (kLineFreedom + energy));
  }

  Direction d_;
  Reads reads_;
  const PackedMatrix& weights_;
  float top_;
  ChipTerms& terms_;
  int lines_;
  MatrixXf sensed_;
  Matrix driven_;
  MatrixXf outputs_;
  double curvature_ = 0;  ///< of the applied probes
  Matrix applied_;
  MatrixXf regressors_;  ///< each line's are side by side
  MatrixXf whitener_;
  MatrixXf predicted_;
  MatrixXf white_residuals_;
  std::vector<std::vector<int>> faults_on_;
};

LinearModel::LinearModel(Both<Reads> reads, const PackedMatrix& weights, float top, ChipTerms& terms) : terms_(terms) {
  terms.shared.resize(field_terms().size() + 1);
  for (const Direction d : kDirections) {
    if (reads[d].probes.rows() == 0) continue;
    sides_[d] = std::make_unique<Side>(d, std::move(reads[d]), weights, top, terms);
    left_[d] = sides_[d]->residuals();
  }
}

LinearModel::~LinearModel() = default;

void LinearModel::fit(const Noise& noise) {
  const auto size = std::ssize(terms_.shared);
  Quadratic likelihood{MatrixXd::Zero(size, size), VectorXd::Zero(size)};
  for (const Direction d : kDirections) {
    if (!sides_[d]) continue;
    sides_[d]->whiten(noise);
    sides_[d]->add_likelihood(likelihood);
  }
  // That was for a step from the last terms, but their priors are about 0.
  likelihood.score += likelihood.information * Eigen::Map<VectorXd>(terms_.shared.data(), size);
  double freedom = fit_shared_terms(likelihood, terms_);

  std::vector<LineScore> faults(terms_.faults.size());
  for (const Direction d : kDirections) freedom += sides_[d] ? sides_[d]->fit_own_terms(faults, left_[d]) : 0;
  for (size_t f = 0; f < faults.size(); ++f) {
    terms_.faults[f].variance = 1 / (faults[f].information + 1e-9);
    terms_.faults[f].deviation = faults[f].score * terms_.faults[f].variance;
  }
  share_fitted_ = freedom / static_cast<double>(left_.forward.values().size() + left_.transposed.values().size());
}

}  // namespace fewread::decoders
