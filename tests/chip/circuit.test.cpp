#include <cmath>

#include "chip/wired_arrays.hpp"
#include "core/random.hpp"
#include "core/vector_level.hpp"
#include "core/vector_math.hpp"
#include "tests/testing.hpp"

namespace fewread {
namespace {

Matrix uniform(Shape shape, float low, float high, Stream stream) {
  Matrix values(shape);
  Draws draws(stream);
  for (float& value : values.values()) value = std::lerp(low, high, static_cast<float>(draws.uniform()));
  return values;
}

/// Kirchhoff's law at every node, by Gaussian elimination in doubles. `g` has a row for each sensed line.
std::vector<double> nodal_currents(const Matrix& g, std::span<const float> drive, double driven_ohms,
                                   double sensed_ohms) {
  const int nodes = 2 * static_cast<int>(g.shape().cells());
  std::vector system(nodes, std::vector<double>(nodes + 1));
  const auto join = [&](int a, int b, double conductance) {
    system[a][a] += conductance;
    if (b < 0) return;
    system[b][b] += conductance;
    system[a][b] -= conductance;
    system[b][a] -= conductance;
  };
  const auto driven = [&](int i, int j) { return i < 0 ? -1 : 2 * (i * g.cols() + j); };
  const auto sensed = [&](int i, int j) { return j < 0 ? -1 : 2 * (i * g.cols() + j) + 1; };
  for (int i = 0; i < g.rows(); ++i) {
    for (int j = 0; j < g.cols(); ++j) {
      join(driven(i, j), sensed(i, j), g(i, j));
      join(driven(i, j), driven(i - 1, j), 1 / driven_ohms);
      join(sensed(i, j), sensed(i, j - 1), 1 / sensed_ohms);
      if (i == 0) system[driven(i, j)][nodes] = drive[j] / driven_ohms;
    }
  }
  for (int pivot = 0; pivot < nodes; ++pivot) {
    for (int row = 0; row < nodes; ++row) {
      const double factor = row == pivot ? 0 : system[row][pivot] / system[pivot][pivot];
      for (int col = pivot; col <= nodes && factor != 0; ++col) system[row][col] -= factor * system[pivot][col];
    }
  }
  std::vector<double> currents;
  for (int i = 0; i < g.rows(); ++i)
    currents.push_back(system[sensed(i, 0)][nodes] / system[sensed(i, 0)][sensed(i, 0)] / sensed_ohms);
  return currents;
}

double relative_error(Matrix values, const Matrix& expected) {
  values -= expected;
  return values.max_abs() / std::sqrt(energy(expected.values()) / static_cast<double>(expected.values().size()));
}

}  // namespace

TEST_CASE("a circuit's currents are those of a nodal solve, in both directions and at every vector level") {
  const Shape shape = GENERATE(Shape{5, 37}, Shape{34, 4});
  const Both<float> segments = GENERATE(Both<float>{1e-4F, 3e-3F}, Both<float>{0.4F, 0.05F});
  const Matrix g = uniform(shape, 0, 1, Stream(1));
  const chip::Circuit circuit(g, segments);
  for (const Direction d : kDirections) {
    const Matrix probe = uniform({1, shape.inputs(d)}, -1, 1, Stream(2));
    const auto exact =
        nodal_currents(d == Direction::Forward ? g : g.transposed(), probe.row(0), segments[opposite(d)], segments[d]);
    const Matrix expected({1, shape.outputs(d)}, {exact.begin(), exact.end()});
    for (const std::string& level : vector_levels()) {
      use_vector_level(level);
      CHECK(relative_error(circuit.multiply(d, probe), expected) < 1e-4);
    }
    use_vector_level(vector_levels().front());
  }
}

TEST_CASE("a wire without resistance is the limit of a short one") {
  const Matrix g = uniform({20, 45}, 0, 1, Stream(1));
  const Matrix probes = uniform({3, 45}, -1, 1, Stream(2));
  CHECK(relative_error(chip::Circuit(g, {0, 1e-2F}).multiply(Direction::Forward, probes),
                       chip::Circuit(g, {1e-9F, 1e-2F}).multiply(Direction::Forward, probes)) < 1e-5);
}

TEST_CASE("the effective matrix, and its update for faults, give the products of a direct solve") {
  const int seed = GENERATE(1, 2, 3, 4);
  const Shape shape = seed % 2 == 0 ? Shape{40, 70} : Shape{66, 31};
  const bool pair = seed > 2;
  std::vector planes{uniform(shape, pair ? 0 : -1, 1, Stream(seed))};
  if (pair) planes.push_back(uniform(shape, 0, 1, Stream(seed + 10)));
  chip::WiredArrays::Wiring wiring{pair ? 0.1F : 1.1F, {2e-3F, 5e-4F}};
  std::vector<chip::Change> changes;
  for (const auto place : Draws(Stream(seed)).distinct(12, shape.cells())) {
    // Many share a row, so that they feel each other.
    const Cell cell{static_cast<int>(changes.size() % 3), static_cast<int>(changes.size() * 2 + place % 2)};
    const int plane = pair ? static_cast<int>(place % 2) : 0;
    changes.push_back({cell, (plane == 0 ? 1.0F : -1.0F) * (5 - planes[plane][cell]), plane});
  }
  const chip::WiredArrays direct(std::make_shared<chip::WiredArrays>(planes, wiring), changes);
  wiring.much_read = true;
  const chip::WiredArrays updated(std::make_shared<chip::WiredArrays>(planes, wiring), changes);
  for (const Direction d : kDirections) {
    const Matrix probes = uniform({4, shape.inputs(d)}, -1, 1, Stream(5));
    const Matrix expected = direct.multiply(d, probes);
    CHECK(relative_error(direct.effective().multiply(d, probes), expected) < 1e-4);
    CHECK(relative_error(updated.multiply(d, probes, 100), expected) < 1e-4);
  }
}

TEST_CASE("reach is the share of a change that its output gets") {
  const Matrix g = uniform({64, 48}, 0, 1, Stream(1));
  const Both<float> segments{3e-4F, 2e-4F};
  const Matrix reach = chip::Circuit(g, segments).reach();
  for (const Cell cell : {Cell{0, 0}, Cell{63, 47}, Cell{20, 40}}) {
    Matrix changed = g;
    changed[cell] += 1;
    Matrix probe(1, 48);
    probe(0, cell.col) = 1;
    const auto output = [&](const Matrix& cells) {
      return chip::Circuit(cells, segments).multiply(Direction::Forward, probe)(0, cell.row);
    };
    CHECK(output(changed) - output(g) == Approx(reach[cell]).epsilon(0.04));
  }
  CHECK(reach(63, 47) < 0.75);
}

}  // namespace fewread
