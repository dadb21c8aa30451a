#include "sim/last_check.hpp"

#include <algorithm>
#include <string>

#include "sim/reading.hpp"

namespace fewread::sim {

void StoredReadCount::note(std::uint64_t probe, std::int64_t times_read) {
  std::int64_t& most = by_probe_[probe];
  reads_ += std::max(most, times_read) - most;
  most = std::max(most, times_read);
}

Matrix LastCheck::expected(Direction direction, const Matrix& probes) const {
  const Matrix applied = earlier_.blueprint().converters(direction).applied(probes);
  std::vector<NoiseAddress> noise;
  const Stream reads = stream_.child(name_of(direction));
  const int repeats = now_.repeats(direction);
  std::map<std::uint64_t, std::int64_t> times_read;
  for (int p = 0; p < applied.rows(); ++p) {
    // The noise is addressed by the probe itself, so it does not depend on the order of the questions.
    const std::span<const float> probe = applied.row(p);
    const Stream stream =
        reads.child(std::string_view(reinterpret_cast<const char*>(probe.data()), probe.size_bytes()));
    noise.push_back({stream, times_read[stream.key()]++ * repeats});
    if (asked_ != nullptr) asked_->note(stream.key(), times_read[stream.key()] * repeats);
  }
  return read_tile(earlier_, probes, {direction, repeats, noise, now_.separate_slices()});
}

}  // namespace fewread::sim
