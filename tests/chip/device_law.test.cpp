#include <cmath>

#include <algorithm>
#include "chip/device_law.hpp"
#include "io/csv_table.hpp"
#include "io/files.hpp"
#include "tests/io/scratch_folder.hpp"
#include "tests/testing.hpp"

namespace fewread {
namespace {

auto pcm_law(const std::string& own = "") {
  return chip::device_kinds().front().read(io::bundled_file("pcm.yaml"), own);
}

/// The error of a device that is programmed one standard deviation above its target.
double programming_spread(const chip::DeviceLaw& law, float target) {
  std::array<float, 1> programmed{};
  law.program(std::array{target}, std::array{1.0F}, programmed);
  return programmed[0] - target;
}

}  // namespace

TEST_CASE("the built-in PCM law gives AIHWKit's values") {
  const auto law = pcm_law();
  const Table table = io::read_csv_table(io::bundled_file("pcm-reference.csv"));
  REQUIRE(table.size() == 25);
  for (size_t r = 0; r < table.size(); ++r) {
    const auto listed = [&](const char* column) { return table.number(r, column); };
    const std::vector<float> g(2, static_cast<float>(listed("g_uS")));
    const double age = listed("t_inference_s");
    std::vector<float> held(2);
    std::vector<float> noise(2);
    law->drift({g, g, g, std::array{0.0F, 1.0F}}, age, held);
    law->flicker(g, age, noise);
    // The spread is a difference of two floats, so it has the rounding of the larger.
    CHECK(programming_spread(*law, g[0]) == Approx(listed("sigma_prog_uS")).margin(1e-7 * (g[0] + 1)).epsilon(1e-6));
    CHECK(held[0] == Approx(listed("g_drift_uS")).epsilon(1e-6));
    CHECK(held[1] == Approx(g[0] * std::pow(1 + age / 20, -listed("mu_nu") - listed("sigma_nu"))).epsilon(1e-6));
    CHECK(noise[0] == Approx(listed("Q_s") * listed("F")).epsilon(1e-6));
    CHECK(held[0] * noise[0] == Approx(listed("sigma_read_uS")).epsilon(1e-6));
  }
}

TEST_CASE("the built-in programming error scales with g_max, and a user's own does not") {
  const ScratchFolder folder;
  const auto spread = [&](const std::string& more) {
    return programming_spread(*pcm_law(folder.file("d.yaml", "conductance: {g_max: 40 uS}\n" + more)), 20);
  };
  const double scaled = programming_spread(*pcm_law(), 12.5) * 40 / 25;
  CHECK(spread("") == Approx(scaled));
  CHECK(spread("programming_error: {constant: 0.26348 uS, linear: 1.965 uS}") == Approx(scaled));
  CHECK(spread("programming_error: {constant: 1 uS, linear: 0 uS, quadratic: 0 uS}") == 1);
}

TEST_CASE("the HERMES and RRAM laws give the values of AIHWKit's fits") {
  const auto law_of = [](const char* name) {
    const chip::DeviceKind& kind = *std::ranges::find(chip::device_kinds(), name, &chip::DeviceKind::name);
    return kind.read(io::bundled_file(kind.builtin_file), "");
  };
  const auto hermes = law_of("hermes");
  const std::array g{0.207F, 5.175F};  // 0.02 and 0.5 of g_max, on either side of each knee
  std::array<float, 2> held{};
  CHECK(programming_spread(*hermes, g[1]) == Approx(0.15781817 + 2.32443916 / 2 - 2.16310839 / 4 + 0.68841818 / 8));
  hermes->drift({g, g, g, std::array{1.0F, 1.0F}}, 1800, held);
  CHECK(held[0] == Approx(g[0] * std::pow(10, -(0.13 + 0.04))));
  CHECK(held[1] == Approx(g[1] * std::pow(10, -(0.0564 + 0.012075))));
  hermes->flicker(g, 0, held);
  CHECK(held[1] == Approx(0.0217 * std::sqrt(std::log(200 / 1024e-9))));

  const auto rram = law_of("rram");
  const double first = 0.348 + 16.03 / 2 - 43.853 / 4 + 45.393 / 8 - 16.815 / 16;
  const double after_a_day = 0.701 + 22.086 / 2 - 50.773 / 4 + 47.095 / 8 - 16.458 / 16;
  CHECK(programming_spread(*rram, 20) == Approx(first));
  const std::array targets{20.0F, 20.0F};
  rram->drift(
      {targets, std::array{20 + static_cast<float>(first), 20.0F}, std::array{1.0F, 0.0F}, std::array{0.0F, 1.0F}},
      86400, held);
  CHECK(held[0] == Approx(20 + first));  // the error of programming stays, and relaxation adds to it
  CHECK(std::hypot(first, held[1] - 20) == Approx(after_a_day));
}

}  // namespace fewread
