#include "sim/tile.hpp"

#include <functional>

#include "core/lists.hpp"
#include "core/vector_math.hpp"

namespace fewread::sim {

Tile::Tile(std::shared_ptr<const chip::Blueprint> blueprint, Stream stream, Moment moment,
           std::optional<chip::Scenario> scenario)
    : blueprint_(std::move(blueprint)),
      stream_(stream),
      scenario_(scenario.value_or(blueprint_->chip().scenario)),
      field_(scenario_.field(blueprint_->shape(), stream.child("field"))) {
  for (const auto& slice : blueprint_->slices())
    slices_.emplace_back(slice, stream.child("slice").child(slices_.size()), moment, scenario_);
  moment_ = moment;
  if (!slices_.empty()) return;
  draw_channels();
  set_moment(moment);
}

void Tile::draw_channels() {
  const chip::Converters& converters = blueprint_->chip().converters;
  for (const Direction d : kDirections) {
    const auto draw = [&](std::string_view purpose, float mean, double spread) {
      std::vector<float> errors(spread > 0 ? blueprint_->shape().outputs(d) : 0);
      if (!errors.empty()) stream_.child(purpose).child(name_of(d)).fill_normal(errors);
      for (size_t line = errors.size(); line-- > 0;)
        errors[line] = mean + static_cast<float>(spread) * errors[line / converters.outputs_per_adc];
      return errors;
    };
    channels_[d] = {draw("ADC gains", 1, converters.gain_spread),
                    draw("ADC offsets", 0, converters.offset_spread * blueprint_->converters(d).full_scale)};
  }
}

void Tile::set_cell_noise(double noise) {
  noise_.cell = noise;
  for (Tile& slice : slices_) slice.set_cell_noise(noise);
}

chip::Crossbar Tile::wired_devices(bool as_seen) const {
  std::vector<Matrix> planes;
  const Matrix weights = device_weights(as_seen, blueprint_->chip().wires.solved() ? &planes : nullptr);
  return blueprint_->wired(weights, std::move(planes));
}

void Tile::set_moment(Moment moment) {
  moment_ = moment;
  for (Tile& slice : slices_) slice.set_moment(moment);
  if (written_) written_->set_moment(devices(stream_));
  if (!blueprint_->ideal()) healthy_ = std::make_shared<chip::Crossbar>(wired_devices(true));
  update_faults(0);
}

void Tile::write(std::span<const Cell> cells, const Matrix& values, Stream stream) {
  ++writes_;
  const int planes = blueprint_->layout().planes();
  for (int slice = 0; slice < std::ssize(slices_); ++slice) {
    slices_[slice].write(cells, values.block({slice * planes, 0}, {planes, values.cols()}),
                         stream.child("slice").child(slice));
  }
  if (slices_.empty()) {
    if (!written_) written_.emplace(devices(stream_));
    written_->write(cells, values, devices(stream), stream.key());
    // A copy of the tile may share the crossbar.
    if (healthy_.use_count() != 1 || healthy_->arrays() || 8 * std::ssize(cells) > blueprint_->shape().cells()) {
      healthy_ = std::make_shared<chip::Crossbar>(wired_devices(true));
    } else {
      for (const Cell cell : cells) healthy_->set(cell, written_->weight(cell, true));
    }
  }
  update_faults(0, true);
}

void Tile::rewire() {
  if (healthy().arrays()) arrays_ = std::make_shared<chip::WiredArrays>(healthy().arrays(), changes_);
}

void Tile::update_faults(size_t first, bool only_written) {
  if (!slices_.empty()) {
    // Each slice has its own faults in the same order.
    std::vector<size_t> met(slices_.size());
    for (Fault& fault : faults_) {
      const int slice = fault.device.slice;
      fault.deviation = blueprint_->layout().slice_scale(slice) * slices_[slice].faults_[met[slice]++].deviation;
    }
    return;
  }
  const chip::CellLayout& layout = blueprint_->layout();
  std::optional<DeviceDraws> drawn;
  if (!blueprint_->ideal() && !written_) drawn.emplace(devices(stream_));
  changes_.resize(faults_.size());
  for (size_t f = first; f < faults_.size(); ++f) {
    Fault& fault = faults_[f];
    if (only_written && written_ && !written_->in_latest_write(fault.cell)) continue;
    const StuckMode mode = layout.mode(fault.device, blueprint_->rails());
    float held = layout.target(mode.plane, blueprint_->weights()[fault.cell]);
    float seen = held;
    if (written_) {
      held = written_->device(mode.plane, fault.device.index, fault.cell, false);
      seen = written_->device(mode.plane, fault.device.index, fault.cell, true);
    } else if (drawn) {
      drawn->compute(mode.plane, fault.device.index, fault.cell.row);
      held = drawn->held()[fault.cell.col];
      seen = drawn->seen()[fault.cell.col];
    }
    fault.deviation = mode.scale * (mode.rail - held);
    changes_[f] = {fault.cell, mode.scale * (mode.rail - seen), mode.plane};
  }
  rewire();
}

void Tile::stick(const std::vector<Fault>& faults) {
  const size_t before = faults_.size();
  std::vector<bool> stuck(before > 0 ? blueprint_->shape().cells() : 0);
  for (const Fault& fault : faults_) stuck[blueprint_->shape().place(fault.cell)] = true;
  for (const Fault& fault : faults) {
    if (before == 0 || !stuck[blueprint_->shape().place(fault.cell)]) faults_.push_back(fault);
  }
  for (int slice = 0; slice < std::ssize(slices_); ++slice) {
    std::vector<Fault> own = faults_;
    std::erase_if(own, [&](const Fault& fault) { return fault.device.slice != slice; });
    slices_[slice].stick(own);
  }
  update_faults(before);
}

void Tile::remove_faults(const auto& matches) {
  std::erase_if(faults_, [&](const Fault& fault) { return matches(fault.cell); });
  std::erase_if(changes_, [&](const chip::Change& change) { return matches(change.cell); });
  for (Tile& slice : slices_) slice.remove_faults(matches);
  rewire();
}

void Tile::remap(Cell cell) {
  remove_faults([&](Cell other) { return other == cell; });
}

void Tile::remap(Direction sensed, int line) {
  remove_faults([&](Cell cell) { return cell.output(sensed) == line; });
}

Matrix Tile::multiply(Direction direction, const Matrix& probes, std::int64_t earlier) const {
  return arrays_ ? arrays_->multiply(direction, probes, earlier) : healthy().multiply(direction, probes, changes_);
}

Matrix Tile::sum_of_slices(const auto& matrix_of) const {
  const chip::CellLayout& layout = blueprint_->layout();
  Matrix sum(blueprint_->shape(), layout.slice_bias() * blueprint_->top());
  for (int slice = 0; slice < std::ssize(slices_); ++slice)
    add_scaled(sum.values(), layout.slice_scale(slice), matrix_of(slices_[slice]).values());
  return sum;
}

Matrix Tile::weights() const {
  if (!slices_.empty()) return sum_of_slices(std::mem_fn(&Tile::weights));
  if (!blueprint_->chip().devices.flicker) return seen_weights();
  Matrix now = device_weights(false);
  for (const Fault& fault : faults_) now[fault.cell] += fault.deviation;
  return now;
}

Matrix Tile::seen_weights() const {
  if (!slices_.empty()) return sum_of_slices(std::mem_fn(&Tile::seen_weights));
  Matrix now = healthy().weights().unpacked();
  for (const chip::Change& change : changes_) now[change.cell] += change.by;
  return now;
}

Matrix Tile::inference_weights(bool as_seen) const {
  Matrix now;
  if (!slices_.empty()) {
    now = sum_of_slices([&](const Tile& slice) { return slice.inference_weights(as_seen); });
  } else if (!arrays_) {
    now = as_seen ? seen_weights() : weights();
    if (blueprint_->chip().wires.ir_drop > 0) now = blueprint_->wired(now).effective_weights();
  } else if (as_seen || !blueprint_->chip().devices.flicker) {
    now = arrays_->effective().unpacked();
  } else {
    const auto steady = each<chip::Change>(
        faults_, [](const Fault& fault) { return chip::Change{fault.cell, fault.deviation, fault.device.plane}; });
    now = chip::WiredArrays(wired_devices(false).arrays(), steady).effective().unpacked();
  }
  now.scale_rows(channels_.forward.gains);
  now.scale_rows(blueprint_->output_scales());
  return now;
}

}  // namespace fewread::sim
