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

chip::Crossbar Tile::wired_devices(bool as_seen, Matrix* squares) const {
  std::vector<Matrix> planes;
  const Matrix weights = device_weights(as_seen, blueprint_->chip().wires.solved() ? &planes : nullptr, squares);
  return blueprint_->wired(weights, std::move(planes));
}

void Tile::update_healthy() {
  Matrix variances(fast_ && blueprint_->chip().devices.flicker ? blueprint_->shape() : Shape{});
  healthy_ = std::make_shared<chip::Crossbar>(wired_devices(!fast_, variances.empty() ? nullptr : &variances));
  if (variances.empty()) return;
  flicker_variances_ = std::make_shared<PackedMatrix>(variances);
  for (const Direction d : kDirections)
    line_variances_[d] = flicker_variances_->multiply(d, Matrix(1, blueprint_->shape().inputs(d), 1));
}

void Tile::fast_forward() {
  fast_ = true;
  worked_out_at_ = -1;
  for (Tile& slice : slices_) slice.fast_forward();
  set_moment(moment_);
}

void Tile::set_moment(Moment moment) {
  moment_ = moment;
  for (Tile& slice : slices_) slice.set_moment(moment);
  const double step =
      std::min(0.04 * worked_out_at_, written_ ? 0.25 * (worked_out_at_ - written_->latest_write()) : INFINITY);
  const bool steady = slices_.empty() ? blueprint_->ideal() : slices_[0].worked_out_at_ != moment.age;
  if (fast_ && (steady || (slices_.empty() && std::abs(moment.age - worked_out_at_) <= step))) return;
  worked_out_at_ = moment.age;
  if (written_) written_->set_moment(devices(stream_));
  if (!blueprint_->ideal()) update_healthy();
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
      update_healthy();
    } else {
      for (const Cell cell : cells) healthy_->set(cell, written_->weight(cell, !fast_));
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
    changes_[f] = {fault.cell, mode.scale * (mode.rail - (fast_ ? held : seen)), mode.plane};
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
  Matrix outputs =
      arrays_ ? arrays_->multiply(direction, probes, earlier) : healthy().multiply(direction, probes, changes_);
  if (flicker_variances_) add_flicker(outputs, direction, probes);
  return outputs;
}

void Tile::add_flicker(Matrix& outputs, Direction direction, const Matrix& probes) const {
  const Flicker flicker(stream_.child("flicker of outputs").child(name_of(direction)), moment_,
                        blueprint_->chip().devices.flicker_memory);
  std::vector<float> z(outputs.cols());
  for (int p = 0; p < probes.rows(); ++p) {
    Matrix squares = probes.block({p, 0}, {1, probes.cols()});
    // The noise is addressed by the probe, so a repeat meets the same.
    flicker.fill(std::hash<std::string_view>()(
                     {reinterpret_cast<const char*>(squares.values().data()), squares.values().size_bytes()}),
                 z);
    for (float& entry : squares.values()) entry *= entry;
    const bool full = std::ranges::count(squares.values(), 1.0F) == probes.cols();
    const Matrix variances = full ? line_variances_[direction] : flicker_variances_->multiply(direction, squares);
    for (int i = 0; i < outputs.cols(); ++i) outputs(p, i) += std::sqrt(variances(0, i)) * z[i];
  }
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
