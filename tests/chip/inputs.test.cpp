#include <algorithm>
#include <cmath>

#include "chip/chip.hpp"
#include "core/vector_math.hpp"
#include "tests/testing.hpp"

namespace fewread {

TEST_CASE("a probe's phases add up to it, and each keeps to the chip's limits") {
  using enum chip::InputKind;
  const chip::Inputs inputs{GENERATE(Signed, Unsigned, BitSerial), GENERATE(0, 7, 16),
                            GENERATE(std::optional<int>(), 1)};
  const chip::Quantiser dac = chip::Quantiser::of(GENERATE(2, 5, 16), 1);
  Draws draws(Stream(inputs.at_once + 1));
  std::vector<float> probe(50);
  for (float& entry : probe) entry = draws.uniform() < 0.3 ? 0 : dac(static_cast<float>(2 * draws.uniform() - 1));
  const chip::Phases phases = inputs.split(probe, dac.step);
  CHECK(phases.drives.rows() == inputs.count_phases(probe, dac.step));
  std::vector<float> sum(probe.size());
  for (int k = 0; k < phases.drives.rows(); ++k) {
    const std::span<const float> drive = phases.drives.row(k);
    add_scaled(sum, phases.factors[k], drive);
    CHECK(std::ranges::count_if(drive, [](float level) { return level != 0; }) <= inputs.limits().group(50));
    if (inputs.limits().one_sign) CHECK(std::ranges::min(drive) >= 0);
    if (inputs.kind == BitSerial)
      CHECK(std::ranges::all_of(drive, [](float level) { return level == std::round(level); }));
  }
  for (size_t j = 0; j < probe.size(); ++j) CHECK(sum[j] == Approx(probe[j]).margin(1e-6));
}

TEST_CASE("slices add up to the nearest weight that their bits can hold") {
  const chip::CellLayout layout{.encoding = GENERATE(chip::Encoding::Offset, chip::Encoding::Pair),
                                .slices = GENERATE(1, 3, 8),
                                .cell_bits = GENERATE(2, 3)};
  Matrix weights(1, 400);
  for (int j = 0; j < 400; ++j) weights(0, j) = 3 * std::sin(static_cast<float>(j * j));
  weights(0, 1) = -3;
  Matrix sum(weights.shape(), 3 * layout.slice_bias());
  const std::vector<Matrix> digits = layout.cut(weights, 3);
  for (int slice = 0; slice < layout.slices; ++slice)
    add_scaled(sum.values(), layout.slice_scale(slice), digits[slice].values());
  const double levels = std::ldexp(1.0, layout.slices * layout.cell_bits - (layout.planes() == 1 ? 1 : 0)) - 1;
  for (int j = 0; j < 400; ++j)
    CHECK(sum(0, j) == Approx(3 * std::nearbyint(double{weights(0, j)} / 3 * levels) / levels).margin(2e-6));
}

}  // namespace fewread
