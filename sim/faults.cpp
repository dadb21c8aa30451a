#include "sim/faults.hpp"

#include <cmath>

#include "core/error.hpp"

namespace fewread::sim {
namespace {

constexpr int kClusterFaults = 8;
constexpr double kClusterWidth = 2;

std::vector<std::int64_t> clustered_places(Shape shape, int count, Draws& draws) {
  std::vector<bool> taken(shape.cells());
  std::vector<std::int64_t> places;
  std::int64_t centre = 0;
  const auto near = [&](std::int64_t line, int lines, double width) {
    return line + std::lround(std::min<double>(width, lines) * draws.normal());
  };
  for (int f = 0; f < count; ++f) {
    if (f % kClusterFaults == 0) centre = draws.below(shape.cells());
    // The cluster widens with each miss, so that a crowded tile fills up too.
    for (int misses = 0; std::ssize(places) == f; ++misses) {
      const double width = kClusterWidth * (1 + misses / 16.0);
      const std::int64_t row = near(centre / shape.cols, shape.rows, width);
      const std::int64_t col = near(centre % shape.cols, shape.cols, width);
      if (row < 0 || row >= shape.rows || col < 0 || col >= shape.cols || taken[row * shape.cols + col]) continue;
      places.push_back(row * shape.cols + col);
      taken[places.back()] = true;
    }
  }
  return places;
}

}  // namespace

std::vector<Fault> draw_faults(Shape shape, const chip::CellLayout& layout, int count, Stream stream,
                               const chip::FaultModel& model) {
  const std::optional<Direction> sensed = model.lines();
  const std::int64_t room = sensed ? shape.outputs(*sensed) : shape.cells();
  if (count > room) refuse("{} faults do not fit a tile with room for {}. Give fewer faults.", count, room);

  Draws draws(stream);
  const auto draw_device = [&] {
    return chip::StuckDevice{.plane = static_cast<int>(draws.below(layout.planes())),
                             .high = draws.uniform() < model.high_share,
                             .index = layout.devices > 1 ? static_cast<int>(draws.below(layout.devices)) : 0,
                             .slice = layout.slices > 1 ? static_cast<int>(draws.below(layout.slices)) : 0};
  };
  std::vector<Fault> faults;
  faults.reserve(count);
  if (model.own.place) {
    for (const chip::PlacedFault& placed : model.own.place(shape, count, stream.child("places"))) {
      chip::StuckDevice device = draw_device();
      const int number = placed.device.value_or(device.plane + layout.planes() * device.slice);
      if (number >= layout.planes() * layout.slices) {
        refuse("{}: a fault is in device {}, but a cell's devices count from 0 to {}. Describe the chip that it is of.",
               model.own.name, number, layout.planes() * layout.slices - 1);
      }
      faults.push_back(
          {placed.cell,
           {number % layout.planes(), placed.high.value_or(device.high), device.index, number / layout.planes()}});
    }
    return faults;
  }
  const std::vector<std::int64_t> places = model.pattern == chip::FaultPattern::Clustered
                                               ? clustered_places(shape, count, draws)
                                               : draws.distinct(count, room);
  for (const std::int64_t place : places) {
    const chip::StuckDevice device = draw_device();
    if (!sensed) {
      faults.push_back({{static_cast<int>(place / shape.cols), static_cast<int>(place % shape.cols)}, device});
      continue;
    }
    for (int input = 0; input < shape.inputs(*sensed); ++input)
      faults.push_back({Cell::at(*sensed, static_cast<int>(place), input), device});
  }
  return faults;
}

}  // namespace fewread::sim
