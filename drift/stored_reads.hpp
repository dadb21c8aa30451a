#pragma once

#include "drift/corrector.hpp"

namespace fewread::drift {

/// Random +-1 probes with the responses that they gave right after programming.
class StoredProbes {
 public:
  StoredProbes(const Programming& programming, Both<int> counts);

  const Readings& then() const { return then_; }
  Both<Matrix> now(Reader& reader) const { return read_all(reader, then_.probes).outputs; }

 private:
  Readings then_;
};

/// The largest factor, at most `1 / max |probe|`, at which the probe's expected outputs stay inside the converter.
float probe_scale(std::span<const float> probe, const Matrix& targets, const OutputRange& range);

/// The response to the mean input, stored at programming. One later read gives the bias that restores it.
class MeanResponse {
 public:
  explicit MeanResponse(const Programming& programming);

  /// Sets the correction's bias. A correction of several passes takes this read once for each.
  void restore(Reader& reader, Correction& correction) const;

 private:
  std::vector<float> response(Reader& reader, const Correction& correction) const;

  std::vector<float> mean_;
  float scale_;
  std::vector<float> stored_;
};

}  // namespace fewread::drift
