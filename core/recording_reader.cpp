#include "core/recording_reader.hpp"

#include "core/error.hpp"

namespace fewread {

Matrix RecordingReader::measure(Direction direction, const Matrix& probes, int repeats) {
  if (const std::int64_t total = reads() + std::int64_t{probes.rows()} * repeats; most_reads_ && total > *most_reads_)
    refuse("--max-reads: the method needs at least {} reads for its probes. Allow more, or use adaptive.", total);
  const Clock::time_point before = Clock::now();
  Matrix outputs = inner_.read(direction, probes, repeats);
  if (record_ != nullptr) {
    record_->repeats = repeats;
    record_->range[direction] = range(direction);
    record_->probes[direction].append(probes);
    record_->outputs[direction].append(outputs);
  }
  reading_ += Clock::now() - before;
  return outputs;
}

}  // namespace fewread
