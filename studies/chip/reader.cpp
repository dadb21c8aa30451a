#include "studies/chip/reader.hpp"

#include <algorithm>

namespace fewread {

Options ChipReader::options() {
  return {{.name = "hardware",
           .value_name = "COMMAND",
           .help = "a shell command that answers each line 'forward x0 x1 ...' or 'transposed x0 x1 ...' with a line "
                   "of outputs"},
          {.name = "amplitude",
           .kind = OptionKind::Number,
           .value_name = "X",
           .help = "the largest probe entry sent to the instrument (default: 1, or that of --previous)",
           .min = 1e-15,
           .max = 1e15},
          {.name = "read-timeout",
           .kind = OptionKind::Duration,
           .value_name = "T",
           .help = "the time that the instrument has for each read",
           .fallback = "30s",
           .min = 1e-3},
          {.name = "max-reads",
           .kind = OptionKind::Integer,
           .value_name = "N",
           .help = "the most reads, those for calibration included; a method with fixed probes takes them all",
           .min = 1,
           .max = 1e9}};
}

ChipReader::ChipReader(const Settings& settings, const UserChip& chip, ReadJournal* journal)
    : Reader(chip.shape(), settings.flag("forward-only")),
      chip_(chip),
      amplitude_(settings.has("amplitude") ? settings.number("amplitude") : chip.previous_amplitude()),
      most_reads_(settings.has("max-reads") ? std::optional(settings.integer("max-reads")) : std::nullopt),
      instrument_({settings.text("hardware"), amplitude_, settings.number("read-timeout")}, shape(), forward_only()),
      journal_(journal) {}

Matrix ChipReader::measure(Direction direction, const Matrix& probes, int repeats) {
  const std::int64_t total = reads() + std::int64_t{probes.rows()} * repeats;
  if (most_reads_ && total > *most_reads_)
    refuse("--max-reads: the method needs at least {} reads. Allow more, or use adaptive.", total);
  Matrix outputs;
  for (int p = 0; p < probes.rows(); ++p) {
    Readings one;
    const Matrix probe = through_dac(probes.block({p, 0}, {1, probes.cols()}), chip_.range());
    one.repeats = repeats;
    one.probes[direction] = probe;
    for (float& entry : one.probes[direction].values()) entry = static_cast<float>(entry * amplitude_);
    std::vector<double> sums(shape().outputs(direction));
    for (int repeat = 0; repeat < repeats; ++repeat) {
      one.outputs[direction] = instrument_.read(direction, probe);
      if (journal_ != nullptr) journal_->add(direction, one.probes[direction], one.outputs[direction]);
      std::ranges::transform(sums, one.outputs[direction].values(), sums.begin(), std::plus{});
    }
    std::ranges::transform(sums, one.outputs[direction].values().begin(),
                           [&](double sum) { return static_cast<float>(sum / repeats); });
    record_.append(one);
    one = chip_.to_working_units(std::move(one), amplitude_);
    if (reads(direction) == 0 && p == 0) chip_.check_fit(one);
    outputs.append(one.outputs[direction]);
  }
  return outputs;
}

}  // namespace fewread
