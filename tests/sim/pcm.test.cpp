#include <cmath>
#include <set>

#include "chip/drift_model.hpp"
#include "core/quantities.hpp"
#include "core/vector_math.hpp"
#include "io/files.hpp"
#include "sim/last_check.hpp"
#include "tests/testing.hpp"

namespace fewread {
namespace {

constexpr double kYear = kSecondsPerYear;

Matrix normal(Shape shape, float deviation = 1) {
  Matrix values(shape);
  Stream(1).fill_normal(values.values());
  return values *= deviation;
}

Matrix less(Matrix a, const Matrix& b) { return a -= b; }

double rms(const Matrix& m) { return std::sqrt(energy(m.values()) / static_cast<double>(m.values().size())); }

auto blueprint_of(chip::CellLayout layout, chip::Wires wires = {}) {
  const chip::Devices noisy_pcm{.law = chip::device_kinds().front().read(io::bundled_file("pcm.yaml"), ""),
                                .flicker = true};
  return std::make_shared<chip::Blueprint>(normal({150, 210}),
                                           chip::Chip{.layout = layout, .devices = noisy_pcm, .wires = wires});
}

}  // namespace

TEST_CASE("the drift model gives the mean and the spread of simulated cells") {
  for (const chip::CellLayout layout :
       {chip::CellLayout{}, {chip::Encoding::Pair}, {chip::Encoding::Pair, 4}, {chip::Encoding::Offset, 3, true}}) {
    const auto blueprint = blueprint_of(layout);
    sim::Tile tile(blueprint, Stream(2), {.age = kYear, .check = 1});
    const chip::DriftModel model(blueprint, kYear);
    const Matrix now = tile.seen_weights();
    const Matrix expected = model.weights().unpacked();
    const Matrix error = less(now, expected);
    CHECK(rms(error) == Approx(model.spread()).epsilon(0.02));
    CHECK(std::abs(dot(error.values(), expected.values()) / energy(expected.values())) < 0.005);
    tile.set_moment({.age = kYear / 2, .check = 0});
    CHECK(rms(less(now, tile.seen_weights())) ==
          Approx(chip::DriftModel(blueprint, kYear, chip::Earlier{kYear / 2}).spread()).epsilon(0.02));
  }
}

TEST_CASE("a tile keeps its devices through time, and 1/f noise is no part of the truth") {
  sim::Tile tile(blueprint_of({chip::Encoding::Pair}), Stream(2), {.age = kYear});
  tile.stick(sim::draw_faults({150, 210}, {chip::Encoding::Pair}, 50, Stream(3)));
  const sim::Tile first = tile;
  tile.set_moment({.age = 60});
  CHECK(rms(tile.weights()) > 1.3 * rms(first.weights()));
  tile.set_moment({.age = kYear, .check = 1});
  CHECK(tile.weights() == first.weights());
  CHECK(rms(less(tile.seen_weights(), first.seen_weights())) > 0.01);
}

TEST_CASE("a stuck device neither drifts nor flickers, and a spare restores its cell") {
  sim::Tile tile(blueprint_of({}), Stream(2));
  sim::Tile healthy = tile;
  tile.stick({{{3, 4}, {.high = true}}, {{3, 9}, {}}, {{5, 9}, {}}, {{6, 1}, {}}});
  tile.stick({{{3, 4}, {.high = false}}});
  for (sim::Tile* each : {&tile, &healthy}) each->set_moment({.age = kYear, .check = 7});
  const float top = tile.blueprint().top();
  CHECK(tile.seen_weights()(3, 4) == Approx(top));
  CHECK(tile.faults()[0].deviation == Approx(top - healthy.weights()(3, 4)));
  tile.remap({6, 1});
  tile.remap(Direction::Transposed, 9);
  CHECK(tile.faults().size() == 1);
  tile.remap(Direction::Forward, 3);
  CHECK(tile.seen_weights() == healthy.seen_weights());
}

TEST_CASE("one of several devices moves its cell by its own share") {
  for (const bool binary : {false, true}) {
    sim::Tile tile(std::make_shared<chip::Blueprint>(Matrix({1, 2}, {1, 0}),
                                                     chip::Chip{.layout = {chip::Encoding::Offset, 4, binary}}));
    tile.stick({{{0, 1}, {.high = true, .index = 1}}});
    CHECK(tile.weights()(0, 1) == Approx(binary ? 4.0 / 15 : 0.25));
    float shares = 0;
    for (const StuckMode& mode : tile.blueprint().cells().modes) shares += mode.share;
    CHECK(shares == Approx(1));
  }
}

TEST_CASE("a pattern has mean 0 and its stated strength, and shows in the drift") {
  const auto blueprint = blueprint_of({chip::Encoding::Pair});
  const Matrix plain = sim::Tile(blueprint, Stream(2), {.age = kYear}).weights();
  for (const char* name : {"gradient:2", "cosine:2", "hotspot:2"}) {
    const chip::Scenario scenario = chip::Scenario::parse(name).value_or(chip::Scenario{});
    const Matrix field = scenario.field({30, 70}, Stream(4));
    CHECK(rms(field) == Approx(2).epsilon(1e-4));
    CHECK(std::abs(dot(field.values(), Matrix(30, 70, 1).values())) < 0.01);
    CHECK(rms(less(sim::Tile(blueprint, Stream(2), {.age = kYear}, scenario).weights(), plain)) > 0.05);
  }
}

TEST_CASE("IR drop follows the length of the sensed line, in both directions") {
  const auto drop_of_ones = [](Shape shape, Direction d) {
    return chip::Crossbar(Matrix(shape, 1), 1, {1}).multiply(d, Matrix(1, shape.inputs(d), 1))(0, 0);
  };
  CHECK(drop_of_ones({40, 256}, Direction::Forward) == Approx(246.676815));
  CHECK(drop_of_ones({256, 40}, Direction::Transposed) == Approx(246.676815));

  sim::Tile tile(blueprint_of({chip::Encoding::Pair}, {.ir_drop = 30}), Stream(2));
  tile.stick(sim::draw_faults({150, 210}, {chip::Encoding::Pair}, 500, Stream(3)));
  const chip::Crossbar turned(tile.seen_weights().transposed(), tile.blueprint().top(), {30});
  for (const Direction d : kDirections) {
    const Matrix probes = normal({2, tile.blueprint().shape().inputs(d)}, 0.2F);
    CHECK(less(tile.multiply(d, probes), turned.multiply(opposite(d), probes)).max_abs() < 1e-3);
  }
}

TEST_CASE("inference meets the wires that a probe at full drive meets") {
  sim::Tile tile(blueprint_of({chip::Encoding::Pair}, {.ir_drop = 30}), Stream(2));
  tile.stick(sim::draw_faults({150, 210}, {chip::Encoding::Pair}, 500, Stream(3)));
  Matrix probes(4, 210);
  Stream(4).fill_signs(probes.values());
  const Matrix read = tile.multiply(Direction::Forward, probes);
  CHECK(less(read, PackedMatrix(tile.inference_weights(true)).multiply(Direction::Forward, probes)).max_abs() < 1e-3);
  CHECK(less(read, PackedMatrix(tile.seen_weights()).multiply(Direction::Forward, probes)).max_abs() > 0.5);
}

TEST_CASE("a Reader tells of the converters as believed, and reads through those as built") {
  const sim::Tile tile(std::make_shared<chip::Blueprint>(normal({400, 30}), chip::Chip{.converters = {0, 3, 1.5}}));
  const chip::Blueprint believed(normal({400, 30}), {.converters = {0, 8, 3}});
  sim::SimulatedReader reader(tile, believed, Stream(3));
  CHECK(reader.range(Direction::Forward).limit == Approx(3 * believed.top()));
  CHECK(reader.read(Direction::Forward, Matrix(1, 30, 1)).max_abs() == Approx(1.5 * believed.top()));
}

TEST_CASE("converters have 2^b - 1 levels over a fixed range, and a Reference does not clip") {
  const auto blueprint = std::make_shared<chip::Blueprint>(normal({400, 30}), chip::Chip{.converters = {2, 3, 1.5}});
  const sim::Tile tile(blueprint);
  sim::SimulatedReader reader(tile, tile.blueprint(), Stream(3));
  const Matrix outputs = reader.read(Direction::Forward, Matrix(1, 30, 0.6F), 3);
  CHECK(std::set(outputs.values().begin(), outputs.values().end()).size() == 7);
  CHECK(outputs.max_abs() == reader.range(Direction::Forward).limit);
  CHECK(outputs.max_abs() == Approx(1.5 * blueprint->top()));
  CHECK(blueprint->expected(Direction::Forward, Matrix(1, 30, 0.6F)) ==
        tile.multiply(Direction::Forward, Matrix(1, 30, 1)));
  CHECK(reader.read(Direction::Forward, Matrix(1, 30, 0.4F)).max_abs() == 0);
}

TEST_CASE("the last check has noise of its own, averaged over the same repeats") {
  const sim::Tile tile(std::make_shared<chip::Blueprint>(normal({400, 64}), chip::Chip{.noise = {.cell = 0.02}}));
  sim::SimulatedReader reader(tile, tile.blueprint(), Stream(3));
  const sim::LastCheck last(tile, tile.blueprint(), reader, Stream(4));
  const Matrix probes(50, 64, 1);
  const Matrix now = reader.read(Direction::Forward, probes, 4);
  const Matrix before = last.expected(Direction::Forward, probes);
  CHECK(rms(less(now, before)) / last.top() == Approx(0.02 * std::sqrt(2 * 64 / 4)).epsilon(0.02));
  CHECK(before == last.expected(Direction::Forward, probes));
  CHECK(reader.reads() == 200);
}

TEST_CASE("each fault pattern puts its faults where it says") {
  const auto cells_of = [](Shape shape, int count, chip::FaultPattern pattern) {
    std::set<Cell> cells;
    for (const sim::Fault& fault : sim::draw_faults(shape, {}, count, Stream(5), {pattern, 1})) {
      if (fault.device.high) cells.insert(fault.cell);
    }
    return cells;
  };
  CHECK(cells_of({7, 9}, 2, chip::FaultPattern::DeadRows).size() == 18);
  CHECK(cells_of({7, 9}, 2, chip::FaultPattern::DeadColumns).size() == 14);
  CHECK(cells_of({7, 9}, 63, chip::FaultPattern::Clustered).size() == 63);
  const std::set<Cell> cluster = cells_of({500, 500}, 8, chip::FaultPattern::Clustered);
  CHECK(cluster.rbegin()->row - cluster.begin()->row < 16);
}

}  // namespace fewread
