#include "core/reader.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/vector_math.hpp"

namespace fewread {

Matrix Reader::read(Direction direction, const Matrix& probes, int repeats) {
  if (probes.rows() == 0) return {0, shape_.outputs(direction)};
  if (direction == Direction::Transposed && forward_only_) {
    refuse("this tile cannot be read transposed. Use a forward method, such as omp-forward.");
  }
  if (probes.cols() != shape_.inputs(direction)) {
    refuse("a {} probe has {} entries, but the tile has {} lines to drive.", name_of(direction), probes.cols(),
           shape_.inputs(direction));
  }
  if (probes.max_abs() > 1 || std::isnan(energy(probes.values())))
    refuse("a probe has an entry outside -1 .. 1. Scale it into that range.");
  if (repeats < 1) refuse("a probe cannot be read {} times.", repeats);

  Matrix outputs = measure(direction, probes, repeats);
  reads_[direction] += std::int64_t{probes.rows()} * repeats;
  return outputs;
}

void Readings::append(const Readings& later) {
  for (const Direction direction : kDirections) {
    if (later.probes[direction].rows() == 0) continue;
    probes[direction].append(later.probes[direction]);
    outputs[direction].append(later.outputs[direction]);
    range[direction] = later.range[direction];
    repeats = later.repeats;
  }
}

Readings read_all(Reader& reader, Probes probes, int repeats) {
  Readings readings{.probes = std::move(probes), .repeats = repeats};
  for (const Direction direction : kDirections) {
    readings.range[direction] = reader.range(direction);
    if (const float step = readings.range[direction].input_step; step > 0) {
      for (float& entry : readings.probes[direction].values())
        entry = std::clamp(std::round(entry / step) * step, -1.0F, 1.0F);
    }
    readings.outputs[direction] = reader.read(direction, readings.probes[direction], repeats);
  }
  return readings;
}

}  // namespace fewread
