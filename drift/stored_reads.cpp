#include "drift/stored_reads.hpp"

#include <algorithm>
#include <cmath>

#include "core/vector_math.hpp"

namespace fewread::drift {

StoredProbes::StoredProbes(const Programming& programming, Both<int> counts) {
  Probes probes;
  for (const Direction d : kDirections) {
    probes[d] = Matrix(counts[d], programming.targets.shape().inputs(d));
    programming.stream.child(name_of(d)).fill_signs(probes[d].values());
  }
  then_ = read_all(programming.reader, std::move(probes));
}

float probe_scale(std::span<const float> probe, const Matrix& targets, const OutputRange& range) {
  constexpr float kHeadroom = 0.9F;
  float largest = std::max(max_abs(probe), 1e-20F);
  for (int i = 0; i < targets.rows(); ++i)
    largest = std::max(largest, std::abs(dot(targets.row(i), probe)) / (kHeadroom * range.limit));
  return 1 / largest;
}

MeanResponse::MeanResponse(const Programming& programming)
    : mean_(programming.inputs.mean),
      scale_(probe_scale(mean_, programming.targets, programming.reader.range(Direction::Forward))),
      stored_(response(programming.reader, {})) {}

std::vector<float> MeanResponse::response(Reader& reader, const Correction& correction) const {
  std::vector<float> sums(reader.shape().rows);
  for (const GainPass& pass : correction.passes) {
    Matrix probe({1, reader.shape().cols}, mean_);
    for (size_t j = 0; j < pass.cols.size(); ++j) probe.row(0)[j] *= pass.cols[j];
    const float scale = scale_ / (pass.cols.empty() ? 1 : std::max(max_abs(pass.cols), 1e-20F));
    for (float& entry : probe.values()) entry = std::clamp(entry * scale, -1.0F, 1.0F);
    const Matrix outputs = reader.read(Direction::Forward, probe);
    for (int i = 0; i < outputs.cols(); ++i) sums[i] += outputs(0, i) / scale * (pass.rows.empty() ? 1 : pass.rows[i]);
  }
  for (int i = 0; i < correction.full_patch.rows(); ++i) sums[i] += dot(correction.full_patch.row(i), mean_);
  return sums;
}

void MeanResponse::restore(Reader& reader, Correction& correction) const {
  correction.bias = stored_;
  add_scaled(correction.bias, -1, response(reader, correction));
}

}  // namespace fewread::drift
