#include "studies/own_tile/reader.hpp"

#include <algorithm>

namespace fewread::studies {

OwnTileReader::OwnTileReader(const HardwareSpec& spec, const OwnTile& tile, ReadJournal* journal)
    : Reader(tile.shape(), tile.setup().believed.forward_only),
      tile_(tile),
      amplitude_(tile.amplitude_for(spec.amplitude.value_or(tile.previous_amplitude()))),
      most_reads_(spec.max_reads),
      instrument_(spec.instrument),
      journal_(journal) {}

Matrix OwnTileReader::measure(Direction direction, const Matrix& probes, int repeats) {
  const std::int64_t total = reads() + std::int64_t{probes.rows()} * repeats;
  if (most_reads_ && total > *most_reads_)
    refuse("--max-reads: the method needs at least {} reads. Allow more, or use adaptive.", total);
  Matrix outputs;
  for (int p = 0; p < probes.rows(); ++p) {
    Readings one;
    one.repeats = repeats;
    one.probes[direction] = tile_.blueprint().converters(direction).applied(probes.block({p, 0}, {1, probes.cols()}));
    for (float& entry : one.probes[direction].values()) entry = static_cast<float>(entry * amplitude_);
    const int width = shape().outputs(direction);
    std::vector<double> sums(width);
    for (int repeat = 0; repeat < repeats; ++repeat) {
      one.outputs[direction] = {{1, width}, instrument_.read(direction, one.probes[direction].values(), width)};
      if (journal_ != nullptr) journal_->add(direction, one.probes[direction], one.outputs[direction]);
      std::ranges::transform(sums, one.outputs[direction].values(), sums.begin(), std::plus{});
    }
    std::ranges::transform(sums, one.outputs[direction].values().begin(),
                           [&](double sum) { return static_cast<float>(sum / repeats); });
    record_.append(one);
    one = tile_.to_working_units(std::move(one), amplitude_);
    if (reads(direction) == 0 && p == 0) tile_.check_fit(one);
    outputs.append(one.outputs[direction]);
  }
  return outputs;
}

}  // namespace fewread::studies
