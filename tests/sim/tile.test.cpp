#include "sim/tile.hpp"

#include <set>

#include "core/vector_math.hpp"
#include "sim/simulated_reader.hpp"
#include "tests/testing.hpp"

namespace fewread {
namespace {

sim::Tile tile_of(Shape shape, const chip::Chip& chip) {
  Matrix weights(shape);
  Stream(1).fill_normal(weights.values());
  return sim::Tile(std::make_shared<chip::Blueprint>(weights, chip));
}

}  // namespace

TEST_CASE("a stuck device puts its cell where the encoding says") {
  const Matrix weights({2, 2}, {0.5F, -0.25F, 2, 0});
  const auto stuck_value = [&](chip::Encoding encoding, Cell cell, chip::StuckDevice device) {
    sim::Tile tile(std::make_shared<chip::Blueprint>(weights, chip::Chip{.layout = {.encoding = encoding}}));
    tile.stick({{cell, device}});
    return tile.weights()[cell];
  };
  CHECK(stuck_value(chip::Encoding::Offset, {0, 0}, {.high = true}) == 2);
  CHECK(stuck_value(chip::Encoding::Offset, {0, 1}, {.high = false}) == -2);
  CHECK(stuck_value(chip::Encoding::Pair, {0, 0}, {.plane = 0, .high = false}) == 0);
  CHECK(stuck_value(chip::Encoding::Pair, {0, 0}, {.plane = 1, .high = false}) == 0.5F);
  CHECK(stuck_value(chip::Encoding::Pair, {0, 0}, {.plane = 1, .high = true}) == -1.5F);
  CHECK(stuck_value(chip::Encoding::Pair, {0, 1}, {.plane = 0, .high = true}) == 1.75F);
}

TEST_CASE("a device sticks at the chip's rails, which need not be the ends of its range") {
  sim::Tile tile(std::make_shared<chip::Blueprint>(Matrix({2, 2}, {0.5F, -0.25F, 2, 0}),
                                                   chip::Chip{.layout = {.low_rail = -0.5, .high_rail = 3}}));
  tile.stick({{{0, 0}, {.high = true}}, {{0, 1}, {.high = false}}});
  CHECK(tile.weights() == Matrix({2, 2}, {6, -1, 2, 0}));
}

TEST_CASE("faults fall on different cells, up to all of them") {
  for (const int count : {0, 5, 60, 63}) {
    std::set<Cell> cells;
    for (const sim::Fault& fault : sim::draw_faults({7, 9}, {}, count, Stream(count))) cells.insert(fault.cell);
    CHECK(cells.size() == count);
  }
}

TEST_CASE("reads are products with the faulty weights, in both directions") {
  sim::Tile tile = tile_of({24, 40}, {.layout = {chip::Encoding::Pair}});
  tile.stick(sim::draw_faults({24, 40}, tile.blueprint().layout(), 30, Stream(2)));
  sim::SimulatedReader reader(tile, tile.blueprint(), Stream(3));
  for (const Direction d : kDirections) {
    Matrix probes(3, reader.shape().inputs(d));
    Stream(4).fill_signs(probes.values());
    Matrix error = reader.read(d, probes);
    error -= PackedMatrix(tile.weights()).multiply(d, probes);
    CHECK(error.max_abs() < 1e-4);
  }
  CHECK(reader.reads() == 6);
}

TEST_CASE("noise follows the driven lines, the outputs and the repeats, and every repeat is counted") {
  const sim::Tile tile = tile_of({400, 64}, {.noise = {.cell = 0.02, .output = 0.05}});
  sim::SimulatedReader reader(tile, tile.blueprint(), Stream(5));
  for (const auto& [driven, repeats] : {std::pair(64, 1), std::pair(4, 1), std::pair(64, 16)}) {
    Matrix probes(100, 64);
    for (int p = 0; p < probes.rows(); ++p) std::fill_n(probes.row(p).begin(), driven, 1);
    const auto before = reader.reads();
    Matrix noise = reader.read(Direction::Forward, probes, repeats);
    noise -= tile.multiply(Direction::Forward, probes);
    noise *= 1 / tile.blueprint().top();
    CHECK(energy(noise.values()) / 40000 == Approx((0.02 * 0.02 * driven + 0.05 * 0.05) / repeats).epsilon(0.03));
    CHECK(reader.reads() - before == 100 * repeats);
  }
}

TEST_CASE("batching changes no read") {
  const sim::Tile tile = tile_of({20, 30}, {.noise = {.cell = 0.1}});
  sim::SimulatedReader together(tile, tile.blueprint(), Stream(6));
  sim::SimulatedReader apart(tile, tile.blueprint(), Stream(6));
  Matrix one_by_one;
  for (int p = 0; p < 5; ++p) one_by_one.append(apart.read(Direction::Forward, Matrix(1, 30, 1)));
  CHECK(together.read(Direction::Forward, Matrix(5, 30, 1)) == one_by_one);
}

TEST_CASE("a Reader refuses what hardware could not do") {
  const sim::Tile tile = tile_of({20, 30}, {.forward_only = true});
  sim::SimulatedReader reader(tile, tile.blueprint(), Stream(7));
  CHECK(mentions(refusal([&] { reader.read(Direction::Transposed, Matrix(1, 20, 1)); }), "cannot be read transposed"));
  CHECK(mentions(refusal([&] { reader.read(Direction::Forward, Matrix(1, 20, 1)); }), "30 lines"));
  CHECK(mentions(refusal([&] { reader.read(Direction::Forward, Matrix(1, 30, 2)); }), "outside -1 .. 1"));
  CHECK(reader.reads() == 0);
}

}  // namespace fewread
