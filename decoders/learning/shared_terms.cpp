#include "decoders/learning/shared_terms.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

#include "decoders/constants.hpp"

namespace fewread::decoders {
namespace {

/// Terms of one field and one total degree share a variance. Those of degree 0, the tile's gain and shift, are free.
constexpr int kGroups = 2 * (kFieldDegree + 1) + 1;
enum class Part : std::uint8_t { Level, Gain, Shift, Curve };

int group_of(int term) {
  if (term == std::ssize(field_terms())) return kGroups - 1;
  const FieldTerm& own = field_terms()[term];
  return (own.shift ? kFieldDegree + 1 : 0) + own.down + own.across;
}

Part part_of(int group) {
  if (group == kGroups - 1) return Part::Curve;
  return group % (kFieldDegree + 1) == 0 ? Part::Level : group > kFieldDegree ? Part::Shift : Part::Gain;
}

struct Solution {
  Eigen::VectorXd mean;
  Eigen::VectorXd determined;  ///< for each term, the share of its prior variance that the reads take away
  double evidence = 0;         ///< the log of the likelihood, with the terms summed out
};

/// In units of each prior's deviation, so that a variance of 0 needs no special case.
Solution solve(const Quadratic& likelihood, const std::vector<double>& variances, bool with_determined) {
  const Eigen::Index size = likelihood.score.size();
  Eigen::VectorXd scales(size);
  for (int term = 0; term < size; ++term) scales[term] = std::sqrt(variances[group_of(term)]);
  Eigen::MatrixXd precision = scales.asDiagonal() * likelihood.information * scales.asDiagonal();
  precision.diagonal().array() += 1;
  const Eigen::LLT<Eigen::MatrixXd> factor(precision);
  if (factor.info() != Eigen::Success) return {Eigen::VectorXd::Zero(size), Eigen::VectorXd::Zero(size)};
  const Eigen::VectorXd score = scales.cwiseProduct(likelihood.score);
  const Eigen::VectorXd mean = factor.solve(score);
  Solution solution{.mean = scales.cwiseProduct(mean),
                    .evidence = score.dot(mean) / 2 - factor.matrixLLT().diagonal().array().log().sum()};
  if (with_determined)
    solution.determined =
        1 - factor.matrixL().solve(Eigen::MatrixXd::Identity(size, size)).colwise().squaredNorm().transpose().array();
  return solution;
}

}  // namespace

const std::vector<FieldTerm>& field_terms() {
  static const std::vector<FieldTerm> terms = [] {
    std::vector<FieldTerm> all;
    for (const bool shift : {false, true}) {
      for (int down = 0; down <= kFieldDegree; ++down) {
        for (int across = 0; down + across <= kFieldDegree; ++across) all.push_back({shift, down, across});
      }
    }
    return all;
  }();
  return terms;
}

double fit_shared_terms(const Quadratic& likelihood, ChipTerms& terms) {
  // MacKay's fixed point: a group's variance is its terms' sum of squares over how many of them the reads determine.
  // It starts from the last fit, and a little more, so that a group which had vanished can come back.
  constexpr int kSteps = 3;
  std::vector<double>& variances = terms.variances;
  for (int group = 0; group < kGroups; ++group) {
    if (std::ssize(variances) == group) variances.push_back(std::pow(0.1, 1 + group % (kFieldDegree + 1)));
    variances[group] = part_of(group) == Part::Level ? 1 : variances[group] + 1e-6;
  }
  for (int step = 0; step < kSteps; ++step) {
    const Solution solution = solve(likelihood, variances, true);
    std::array<double, kGroups> squares{};
    std::array<double, kGroups> determined{};
    for (int term = 0; term < solution.mean.size(); ++term) {
      squares.at(group_of(term)) += solution.mean[term] * solution.mean[term];
      determined.at(group_of(term)) += solution.determined[term];
    }
    for (int group = 0; group < kGroups; ++group) {
      if (part_of(group) != Part::Level)
        variances[group] = std::min(1.0, squares.at(group) / (determined.at(group) + 1e-9));
    }
  }

  std::vector<double> kept = variances;
  double evidence = solve(likelihood, kept, false).evidence;
  terms.field = false;
  for (const Part part : {Part::Curve, Part::Shift, Part::Gain}) {
    std::vector<double> without = kept;
    for (int group = 0; group < kGroups; ++group) without[group] = part_of(group) == part ? 0 : kept[group];
    if (const double rest = solve(likelihood, without, false).evidence; evidence - rest < kProof) {
      kept = without;
      evidence = rest;
    } else if (part != Part::Curve) {
      terms.field = true;
    }
  }
  const Solution solution = solve(likelihood, kept, true);
  terms.shared.assign(solution.mean.begin(), solution.mean.end());
  return solution.determined.sum();
}

void ChipTerms::describe(LearnedChip& chip) const {
  chip.gain_terms = chip.shift_terms = field ? Matrix(kFieldDegree + 1, kFieldDegree + 1) : Matrix();
  for (size_t t = 0; field && t < field_terms().size(); ++t) {
    const FieldTerm& term = field_terms()[t];
    (term.shift ? chip.shift_terms : chip.gain_terms)(term.down, term.across) = static_cast<float>(shared[t]);
  }
  // Past these, the curve would no longer rise all the way.
  chip.curvature = std::clamp(static_cast<float>(shared.back()), -0.5F, 1.0F);
  for (const Direction d : kDirections) {
    const auto set = [](const ChannelTerms& terms, std::vector<float>& values, float& spread) {
      values = terms.evidence > kProof ? terms.values : std::vector<float>();
      spread = values.empty() ? 0 : static_cast<float>(std::sqrt(terms.variance));
    };
    set(channels[d][0], chip.gains[d], chip.gain_spread[d]);
    set(channels[d][1], chip.offsets[d], chip.offset_spread[d]);
  }
}

}  // namespace fewread::decoders
