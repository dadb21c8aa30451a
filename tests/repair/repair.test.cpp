#include <cmath>

#include "core/vector_math.hpp"
#include "repair/upkeep.hpp"
#include "sim/simulated_reader.hpp"
#include "sim/simulated_writer.hpp"
#include "tests/testing.hpp"

namespace fewread {
namespace {

Matrix normal_matrix(Shape shape, Stream stream, float deviation = 0.3F) {
  Matrix values(shape);
  stream.fill_normal(values.values());
  values *= deviation;
  return values;
}

chip::Chip pcm_pairs() {
  const auto& kind = *std::ranges::find(chip::device_kinds(), "pcm", &chip::DeviceKind::name);
  return {.layout = {.encoding = chip::Encoding::Pair},
          .devices = {.law = kind.read(FEWREAD_SOURCE_DIR "/data/pcm.yaml", "")},
          .noise = {.cell = 0.02}};
}

/// Of inputs that lie near a few directions.
Matrix second_moment(int inputs, Stream stream) {
  const Matrix directions = normal_matrix({inputs, 6}, stream, 1);
  return PackedMatrix(directions).multiply(Direction::Forward, directions);
}

double harm_of(Matrix weights, const Matrix& wanted, const Matrix& moment) {
  weights -= wanted;
  return dot(PackedMatrix(moment).multiply(Direction::Forward, weights).values(), weights.values());
}

}  // namespace

TEST_CASE("the nearest weights meet the conditions of a bounded optimum") {
  for (int seed = 0; seed < 20; ++seed) {
    Matrix moment = second_moment(24, Stream(seed));
    const repair::InputMetric metric(moment);
    const Matrix wanted = normal_matrix({1, 24}, Stream(seed).child(1));
    std::vector<float> low(24, -1);
    std::vector<float> high(24, 1);
    high[0] = high[1] = low[2] = low[3] = 0;
    low[4] = high[4] = 0.9F;
    Matrix error({1, 24}, metric.nearest(wanted.row(0), low, high));
    const Matrix aims = error;
    error -= wanted;
    for (int j = 0; j < 24; ++j) moment(j, j) = metric.harm(j);
    for (int j = 0; j < 24; ++j) {
      const float slope = dot(moment.row(j), error.row(0));
      if (aims(0, j) > low[j] + 1e-3) CHECK(slope < 2e-3);
      if (aims(0, j) < high[j] - 1e-3) CHECK(slope > -2e-3);
    }
  }
}

TEST_CASE("a cell's other devices bring it as near as any of their levels can") {
  for (const chip::Encoding encoding : {chip::Encoding::Pair, chip::Encoding::Offset}) {
    const repair::CellCode code({.encoding = encoding, .slices = 2, .cell_bits = 2}, 1);
    Draws draws{Stream(1)};
    for (const StuckMode& stuck : code.modes()) {
      for (int trial = 0; trial < 20; ++trial) {
        const auto wanted = static_cast<float>(2 * draws.uniform() - 1);
        repair::PlaneValues values{};
        float least = 9;
        for (int levels = 0; levels < 1 << 2 * code.planes(); ++levels) {
          for (int p = 0; p < code.planes(); ++p)
            values.at(p) = std::lerp(code.range().low, code.range().high, static_cast<float>(levels >> 2 * p & 3) / 3);
          least = std::min(least, std::abs(code.weight(values, stuck) - wanted));
        }
        code.solve(wanted, stuck, {}, values);
        CHECK(std::abs(code.weight(values, stuck) - wanted) == Approx(least).margin(1e-5));
      }
    }
  }
}

TEST_CASE("writing the same values with the tile's own draws changes nothing, at any age") {
  chip::Chip built = pcm_pairs();
  built.devices.flicker = true;
  const Matrix weights = normal_matrix({20, 30}, Stream(2));
  const auto blueprint = std::make_shared<chip::Blueprint>(weights, built);
  sim::Tile drawn(blueprint, Stream(3));
  sim::Tile written = drawn;
  sim::SimulatedWriter writer(written, Stream(3));
  for (const Cell cell : all_cells(weights.shape()))
    writer.write({&cell, 1}, Matrix({2, 1}, {std::max(weights[cell], 0.0F), std::max(-weights[cell], 0.0F)}));
  CHECK(writer.cells_written() == 600);
  for (const double age : {0.0, 1e6}) {
    if (age > 0) drawn.set_moment({age, 1}), written.set_moment({age, 1});
    Matrix difference = drawn.seen_weights();
    difference -= written.seen_weights();
    CHECK(difference.max_abs() < 1e-5);
  }
  // A later write has an error of its own, and has not yet drifted.
  const Cell cell{3, 4};
  writer.write({&cell, 1}, Matrix({2, 1}, {blueprint->top() / 2, 0}));
  const float fresh = written.weights()[cell] / blueprint->top();
  CHECK(fresh == Approx(0.5).margin(0.15));
  CHECK(fresh != Approx(0.5).margin(1e-4));
  written.set_moment({2e6, 2});
  CHECK(written.weights()[cell] / blueprint->top() < 0.85 * fresh);
}

TEST_CASE("two write patterns name every stuck device, behind wires and with the rails believed wrong") {
  for (const double ohms : {0.0, 2.0}) {
    chip::Chip believed = pcm_pairs();
    believed.wires.ohms = {ohms, ohms};
    chip::Chip built = believed;
    built.layout.high_rail = 1.2;
    const Matrix weights = normal_matrix({64, 64}, Stream(4));
    const chip::Blueprint model(weights, believed);
    sim::Tile tile(std::make_shared<chip::Blueprint>(weights, built), Stream(5));
    tile.stick(sim::draw_faults(weights.shape(), built.layout, 400, Stream(6)));
    sim::SimulatedReader reader(tile, model, Stream(7));
    sim::SimulatedWriter writer(tile, Stream(8));
    const repair::StuckDevices found = repair::map_stuck_devices(reader, writer, model);
    REQUIRE(found.size() == 400);
    for (const sim::Fault& fault : tile.faults()) {
      CHECK(found.at(fault.cell).plane == fault.device.plane);
      CHECK(found.at(fault.cell).rail / model.top() == Approx(fault.device.high ? 1.2 : 0).margin(0.05));
    }
    CHECK(reader.reads() == 16 + 2 * 2 * 64);
    CHECK(writer.cells_written() == 2 * 64 * 64);
  }
}

TEST_CASE("each further repair leaves less harm on typical inputs") {
  const Matrix weights = normal_matrix({48, 48}, Stream(9));
  const Matrix moment = second_moment(48, Stream(10));
  const repair::InputMetric metric(moment);
  const std::vector<float> outputs(48, 1);
  const auto blueprint = std::make_shared<chip::Blueprint>(weights, pcm_pairs());
  double before = INFINITY;
  for (const repair::Repairs& repairs : {repair::Repairs{},
                                         {.partner = true},
                                         {.partner = true, .rebalance = true},
                                         {.partner = true, .rebalance = true, .feedback = true}}) {
    sim::Tile tile(blueprint, Stream(11));
    tile.stick(sim::draw_faults(weights.shape(), blueprint->layout(), 200, Stream(12)));
    sim::SimulatedReader reader(tile, *blueprint, Stream(13));
    sim::SimulatedWriter writer(tile, Stream(14));
    repair::Upkeep upkeep(blueprint, repairs,
                          {[&]() -> const repair::InputMetric& { return metric; }, [&] { return std::span(outputs); }});
    for (const auto& [cell, mode] : repair::map_stuck_devices(reader, writer, *blueprint)) upkeep.learn(cell, mode);
    upkeep.repair(reader, writer, 0, true);
    const double harm = harm_of(tile.weights(), weights, moment);
    CHECK(harm < before / 2);
    before = harm;
  }
}

}  // namespace fewread
