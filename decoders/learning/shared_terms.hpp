// The terms of a chip that all its lines share.
#pragma once

#include <Eigen/Core>
#include <vector>

#include "decoders/learning/linear_model.hpp"

namespace fewread::decoders {

/// One coefficient of a field.
struct FieldTerm {
  bool shift = false;  ///< of S, and not of F
  int down = 0;
  int across = 0;

  /// Its polynomial's degree over the lines that this direction senses.
  int sensed(Direction d) const { return d == Direction::Forward ? down : across; }
  int driven(Direction d) const { return sensed(opposite(d)); }
};

/// In the order of ChipTerms::shared, which ends with the curvature.
const std::vector<FieldTerm>& field_terms();

/// The log likelihood of the shared terms t is score . t - t . information t / 2.
struct Quadratic {
  Eigen::MatrixXd information;
  Eigen::VectorXd score;
};

/// Sets the shared terms to their posterior mean, with their priors' variances. Returns their degrees of freedom.
double fit_shared_terms(const Quadratic& likelihood, ChipTerms& terms);

}  // namespace fewread::decoders
