#include "sim/simulated_reader.hpp"

#include <utility>

#include "sim/reading.hpp"

namespace fewread::sim {

Matrix SimulatedReader::measure(Direction direction, const Matrix& probes, int repeats) {
  repeats_[direction] = repeats;
  const chip::Blueprint& built = tile_.blueprint();
  phases_[direction] += static_cast<double>(repeats * built.chip().count_phases(direction, probes, built.shape()));
  std::vector<NoiseAddress> noise;
  noise.reserve(probes.rows());
  for (int p = 0; p < probes.rows(); ++p) noise.push_back({stream_, reads() + std::int64_t{p} * repeats});
  if (std::exchange(writes_seen_, tile_.writes()) != tile_.writes()) probes_read_ = 0;
  probes_read_ += probes.rows();
  return read_tile(tile_, probes, {direction, repeats, noise, separate_slices_, probes_read_ - probes.rows()});
}

}  // namespace fewread::sim
