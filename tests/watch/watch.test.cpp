#include <cmath>

#include "core/vector_math.hpp"
#include "sim/simulated_reader.hpp"
#include "tests/testing.hpp"
#include "watch/watcher.hpp"

namespace fewread {

TEST_CASE("the probes' words stay apart, and none is another's negative") {
  for (const auto& [inputs, most] : {std::pair(128, 4), {1024, 8}}) {
    int largest = 0;
    for (const auto [a, b] : all_cells({inputs, inputs})) {
      int overlap = 0;
      for (int probe = 0; probe < FRW_PROBES && b < a; ++probe) overlap += frw_drive(probe, a) * frw_drive(probe, b);
      largest = std::max(largest, std::abs(overlap));
    }
    CHECK(largest == most);
  }
}

TEST_CASE("a 256 x 256 tile takes at most 11 KB") { CHECK(watch::Watcher({.shape = {256, 256}}).bytes() <= 11 * 1024); }

TEST_CASE("fast-forward gives the reads of the plain tile, and the same memory in its noise") {
  const auto& kind = *std::ranges::find(chip::device_kinds(), "pcm", &chip::DeviceKind::name);
  Matrix weights(200, 64);
  Stream(1).fill_normal(weights.values());
  Matrix probe(1, 64);
  Stream(2).fill_signs(probe.values());
  for (const double memory : {0.0, 1e6}) {
    const chip::Chip built{
        .layout = {.encoding = chip::Encoding::Pair},
        .devices = {
            .law = kind.read(FEWREAD_SOURCE_DIR "/data/pcm.yaml", ""), .flicker = true, .flicker_memory = memory}};
    sim::Tile plain(std::make_shared<chip::Blueprint>(weights, built), Stream(3));
    plain.stick(sim::draw_faults(weights.shape(), built.layout, 20, Stream(4)));
    sim::Tile fast = plain;
    fast.fast_forward();
    std::array<double, 2> squares{};
    std::array<double, 2> steps{};
    std::array<Matrix, 2> last;
    for (int check = 1; check <= 150; ++check) {
      for (sim::Tile* tile : {&plain, &fast}) tile->set_moment({1e7 + 4e4 * check, check});
      const Matrix exact = PackedMatrix(plain.weights()).multiply(Direction::Forward, probe);
      for (const int n : {0, 1}) {
        Matrix noise = (n == 0 ? plain : fast).multiply(Direction::Forward, probe);
        noise -= exact;
        squares.at(n) += energy(noise.values());
        if (check > 1) steps.at(n) += dot(noise.values(), last.at(n).values());
        last.at(n) = noise;
      }
    }
    CHECK(std::sqrt(squares[1] / squares[0]) == Approx(1).margin(0.08));
    CHECK(steps[1] / squares[1] == Approx(steps[0] / squares[0]).margin(0.05));
    CHECK(steps[0] / squares[0] == Approx(memory > 0 ? 0.43 : 0).margin(0.07));
  }
}

}  // namespace fewread
