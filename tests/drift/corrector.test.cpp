#include "drift/corrector.hpp"

#include <cmath>

#include "core/packed_matrix.hpp"
#include "core/vector_math.hpp"
#include "tests/testing.hpp"

namespace fewread {
namespace {

constexpr Shape kShape{48, 80};

class ExactReader final : public Reader {
 public:
  explicit ExactReader(const Matrix& weights) : Reader(weights.shape(), false), weights_(weights) {}

 private:
  Matrix measure(Direction direction, const Matrix& probes, int /*repeats*/) override {
    return weights_.multiply(direction, probes);
  }

  PackedMatrix weights_;
};

struct Drifted {
  explicit Drifted(const std::function<double(double, double)>& gain) {
    Stream(1).fill_normal(targets.values());
    for (int i = 0; i < kShape.rows; ++i) {
      for (int j = 0; j < kShape.cols; ++j)
        now(i, j) = targets(i, j) * static_cast<float>(gain((i + 0.5) / kShape.rows, (j + 0.5) / kShape.cols));
    }
  }

  Matrix error_of(const drift::Correction& correction) const {
    Matrix error = correction.applied_to(now);
    return error -= targets;
  }
  double relative_error(const drift::Correction& correction) const {
    return std::sqrt(energy(error_of(correction).values()) / energy(targets.values()));
  }

  drift::Correction correct(const std::string& name) {
    ExactReader before(targets);
    ExactReader after(now);
    const auto corrector = std::ranges::find(drift::drift_methods(), name, &drift::DriftMethod::name)
                               ->prepare({targets, inputs, before, 16, Stream(2)});
    const drift::Correction correction =
        corrector->correct(after, [&](const drift::Correction& candidate) { return relative_error(candidate); });
    reads = after.reads();
    return correction;
  }

  Matrix targets{kShape};
  Matrix now{kShape};
  drift::TileInputs inputs{kShape.cols};
  std::int64_t reads = 0;
};

}  // namespace

TEST_CASE("every method undoes a uniform drift within its reads, and restores the mean response") {
  for (const drift::DriftMethod& method : drift::drift_methods()) {
    if (method.name == "m3") continue;  // it has no gain, and mends its own directions alone
    CAPTURE(method.name);
    Drifted tile([](double, double) { return 0.5; });
    const drift::Correction correction = tile.correct(method.name);
    CHECK(tile.relative_error(correction) < 1e-3);
    CHECK(tile.reads == (method.name.starts_with("b8") ? 17 : 16));
    CHECK(max_abs(correction.bias) < 0.01);
    CHECK(correction.extra_passes() == (method.name == "m4-full" ? 3 : 0));
  }
}

TEST_CASE("the cosine forms rank as their freedom does on a smooth field") {
  Drifted tile([](double y, double x) {
    return 0.6 + 0.1 * std::cos(3.14159265 * y) + 0.1 * std::cos(3.14159265 * y) * std::cos(6.2831853 * x);
  });
  const auto error = [&](const char* name) { return tile.relative_error(tile.correct(name)); };
  CHECK(error("m4-ideal") < 1e-3);
  CHECK(error("m4-full") < error("m4-rank1") / 2);
  CHECK(error("m4-rank1") < error("global-gain"));
}

TEST_CASE("subspace and m3 remove any error along the inputs' leading directions") {
  for (const char* name : {"subspace", "m3"}) {
    Draws draws{Stream(3)};
    Drifted tile([&](double, double) { return 0.5 + 0.1 * draws.normal(); });
    const drift::Correction correction = tile.correct(name);
    CHECK(PackedMatrix(tile.error_of(correction)).multiply(Direction::Forward, correction.directions).max_abs() < 1e-4);
    CHECK(correction.full_patch.empty());
    CHECK(tile.reads == 16);
  }
}

TEST_CASE("the gains of least squared error are smaller, and leave less error") {
  Draws draws{Stream(3)};
  Drifted tile([&](double, double) { return 0.5 + 0.25 * draws.normal(); });
  const drift::Correction restoring = tile.correct("b8");
  const drift::Correction least = tile.correct("b8-least-squares");
  CHECK(least.applied_to(tile.now).max_abs() < 0.9 * restoring.applied_to(tile.now).max_abs());
  CHECK(tile.relative_error(least) < tile.relative_error(restoring));
}

TEST_CASE("subspace undoes a smooth change along the rows in every direction") {
  Drifted tile([](double y, double) { return 0.6 + 0.25 * std::cos(3.14159265 * y); });
  CHECK(tile.relative_error(tile.correct("subspace")) < 0.02);
  CHECK(tile.relative_error(tile.correct("global-gain")) > 0.2);
}

TEST_CASE("the leading directions are those of the second moment") {
  const drift::TileInputs inputs({0, 0}, Matrix({2, 2}, {2, 1, 1, 2}));
  CHECK(inputs.energies == std::vector<float>{3, 1});
  CHECK(inputs.directions(0, 0) * inputs.directions(0, 1) == Approx(0.5));
}

}  // namespace fewread
