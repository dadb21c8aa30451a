#include "sim/written_devices.hpp"

#include <map>
#include <utility>

#include "core/lists.hpp"
#include "core/vector_math.hpp"

namespace fewread::sim {
namespace {

/// So many devices are worked out at once, which keeps them in the first cache.
constexpr size_t kBatchDevices = 1024;

std::vector<float> gathered(std::span<const float> values, std::span<const size_t> places) {
  std::vector<float> some(values.empty() ? 0 : places.size());
  for (size_t n = 0; n < some.size(); ++n) some[n] = values[places[n]];
  return some;
}

}  // namespace

WrittenDevices::WrittenDevices(DeviceDraws original)
    : shape_(original.blueprint().shape()), layout_(original.blueprint().layout()), write_of_(shape_.cells()) {
  const chip::Blueprint& blueprint = original.blueprint();
  const std::vector<Matrix> values =
      blueprint.ideal() ? layout_.targets(blueprint.weights().unpacked()) : std::vector<Matrix>();
  for (int plane = 0; plane < layout_.planes(); ++plane) {
    for (int index = 0; index < layout_.devices; ++index) {
      Array& array = arrays_.emplace_back(Array{.plane = plane, .index = index});
      array.held = blueprint.ideal() ? values[plane] : Matrix(shape_);
      if (blueprint.ideal()) continue;
      array.targets = blueprint.targets(plane);
      array.z_programming = array.z_drift = array.fresh_programming = array.fresh_drift = array.held;
      if (blueprint.chip().devices.flicker) array.z_flicker = array.seen = array.held;
      for (int row = 0; row < shape_.rows; ++row)
        original.draw(plane, index, row, array.z_programming.row(row), array.z_drift.row(row), {});
    }
  }
  set_moment(std::move(original));
}

void WrittenDevices::settle(std::span<const size_t> places, double written, DeviceDraws& now) {
  for (Array& array : arrays_) {
    for (size_t first = 0; first < places.size(); first += kBatchDevices) {
      const auto some = places.subspan(first, std::min(kBatchDevices, places.size() - first));
      const auto of = [&](const Matrix& all) { return gathered(all.values(), some); };
      now.settle({of(array.targets), of(array.z_programming), of(array.z_drift), of(array.z_flicker),
                  gathered(now.rise(), some)},
                 std::max(now.age() - written, 0.0));
      for (size_t n = 0; n < some.size(); ++n) array.held.values()[some[n]] = now.held()[n];
      for (size_t n = 0; n < some.size() && !array.seen.empty(); ++n) array.seen.values()[some[n]] = now.seen()[n];
    }
  }
}

void WrittenDevices::set_moment(DeviceDraws now) {
  if (now.blueprint().ideal()) return;
  for (Array& array : arrays_) {
    for (int row = 0; row < array.z_flicker.rows(); ++row)
      now.draw(array.plane, array.index, row, {}, {}, array.z_flicker.row(row));
  }
  std::map<double, std::vector<size_t>> by_age;
  auto group = by_age.end();
  for (size_t place = 0; place < write_of_.size(); ++place) {
    const double written = write_ages_[write_of_[place]];
    if (group == by_age.end() || group->first != written) group = by_age.try_emplace(written).first;
    group->second.push_back(place);
  }
  for (const auto& [written, places] : by_age) settle(places, written, now);
}

void WrittenDevices::write(std::span<const Cell> cells, const Matrix& values, DeviceDraws fresh, std::uint64_t key) {
  const chip::Blueprint& blueprint = fresh.blueprint();
  if (std::exchange(fresh_key_, key) != key || fresh_rows_.empty()) fresh_rows_.assign(shape_.rows, false);
  for (const Cell cell : cells) {
    write_of_[shape_.place(cell)] = write_ages_.size();
    if (blueprint.ideal() || fresh_rows_[cell.row]) continue;
    fresh_rows_[cell.row] = true;
    for (Array& array : arrays_) {
      fresh.draw(array.plane, array.index, cell.row, array.fresh_programming.row(cell.row),
                 array.fresh_drift.row(cell.row), {});
    }
  }
  write_ages_.push_back(fresh.age());
  const auto [low, high] = layout_.range(blueprint.top());
  for (Array& array : arrays_) {
    for (size_t n = 0; n < cells.size(); ++n) {
      const Cell cell = cells[n];
      const float value = std::clamp(values.row(array.plane)[n], low, high);
      if (blueprint.ideal()) {
        array.held[cell] = value;
        continue;
      }
      array.targets[cell] = blueprint.conductance(value);
      array.z_programming[cell] = array.fresh_programming[cell];
      array.z_drift[cell] = array.fresh_drift[cell];
    }
  }
  if (!blueprint.ideal())
    settle(each<size_t>(cells, [&](Cell cell) { return shape_.place(cell); }), fresh.age(), fresh);
}

float WrittenDevices::weight(Cell cell, bool as_seen) const {
  float sum = 0;
  for (const Array& array : arrays_) sum += layout_.scale(array.plane, array.index) * array.values(as_seen)[cell];
  return sum;
}

Matrix WrittenDevices::weights(bool as_seen, std::vector<Matrix>* planes, Matrix* squares) const {
  Matrix cells(shape_);
  if (planes != nullptr) planes->assign(layout_.planes(), cells);
  for (const Array& array : arrays_) {
    const std::span<const float> values = array.values(as_seen).values();
    add_scaled(cells.values(), layout_.scale(array.plane, array.index), values);
    if (squares != nullptr)
      add_squared_differences(squares->values(), layout_.scale(array.plane, array.index), array.values(true).values(),
                              array.held.values());
    if (planes != nullptr) add_scaled((*planes)[array.plane].values(), layout_.scale(0, array.index), values);
  }
  return cells;
}

}  // namespace fewread::sim
