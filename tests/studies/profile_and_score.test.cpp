#include <cmath>
#include <filesystem>

#include "io/csv_table.hpp"
#include "studies/setup/device_file.hpp"
#include "studies/trials/score.hpp"
#include "tests/io/scratch_folder.hpp"
#include "tests/testing.hpp"

namespace fewread {

TEST_CASE("the built-in profile gives AIHWKit's values") {
  const DeviceProfile device = read_device_profile("");
  const Table table =
      read_csv_table(std::filesystem::path(builtin_device_file()).replace_filename("pcm-reference.csv"));
  REQUIRE(table.size() == 25);
  for (size_t r = 0; r < table.size(); ++r) {
    const auto listed = [&](const char* column) { return Approx(table.number(r, column)).epsilon(1e-6); };
    const auto g = static_cast<float>(table.number(r, "g_uS"));
    const double age = table.number(r, "t_inference_s");
    const double exponent = device.exponent_mean(device.log_ratio(g));
    const double drifted = g * std::exp(-exponent * device.log_time(age));
    CHECK(device.programming_spread(g) == listed("sigma_prog_uS"));
    CHECK(exponent == listed("mu_nu"));
    CHECK(device.exponent_spread(device.log_ratio(g)) == listed("sigma_nu"));
    CHECK(device.flicker_level(g) == listed("Q_s"));
    CHECK(device.flicker_growth(age) == listed("F"));
    CHECK(drifted == listed("g_drift_uS"));
    CHECK(drifted * device.flicker_level(g) * device.flicker_growth(age) == listed("sigma_read_uS"));
  }
}

TEST_CASE("a dead line is one item, whether it is named whole or by its cells") {
  std::vector<Fault> visible;
  for (int row = 0; row < 3; ++row) {
    for (int col = 0; col < 4; ++col) visible.push_back({{row, col}, {.high = row == 0}, row == 0 ? 1.5F : -0.2F});
  }
  const FaultMap map{.cells = {{{1, 0}}, {{1, 1}}, {{2, 0}}, {{5, 5}}},
                     .lines = {{Direction::Forward, 0}, {Direction::Transposed, 0}}};
  const Score lines = score_lines(map, visible, 1, Direction::Forward);
  CHECK(lines.visible == 3);
  CHECK(lines.hits == 2);
  CHECK(lines.false_alarms() == 2);
  std::vector<std::pair<int, int>> tallies;
  for (const Tally tally : lines.classes) tallies.emplace_back(tally.hits, tally.visible);
  CHECK(tallies == std::vector<std::pair<int, int>>{{1, 1}, {1, 2}, {1, 2}, {0, 0}, {0, 0}, {1, 1}});
  CHECK(score_cells(map, visible, 1).false_alarms() == 3);
}

TEST_CASE("the built-in programming error scales with g_max, and a user's own does not") {
  const ScratchFolder folder;
  const auto spread = [&](const std::string& more) {
    return read_device_profile(folder.file("d.yaml", "conductance: {g_max: 40 uS}\n" + more)).programming_spread(20);
  };
  const float scaled = read_device_profile("").programming_spread(12.5) * 40 / 25;
  CHECK(spread("") == Approx(scaled));
  CHECK(spread("programming_error: {constant: 0.26348 uS, linear: 1.965 uS}") == Approx(scaled));
  CHECK(spread("programming_error: {constant: 1 uS, linear: 0 uS, quadratic: 0 uS}") == 1);
}

}  // namespace fewread
