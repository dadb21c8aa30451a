
#include "studies/trials/score.hpp"
#include "tests/testing.hpp"

namespace fewread {

TEST_CASE("a dead line is one item, whether it is named whole or by its cells") {
  std::vector<sim::Fault> visible;
  for (int row = 0; row < 3; ++row) {
    for (int col = 0; col < 4; ++col) visible.push_back({{row, col}, {.high = row == 0}, row == 0 ? 1.5F : -0.2F});
  }
  const FaultMap map{.cells = {{{1, 0}}, {{1, 1}}, {{2, 0}}, {{5, 5}}},
                     .lines = {{Direction::Forward, 0}, {Direction::Transposed, 0}}};
  const studies::Score lines = studies::score_lines(map, visible, 1, Direction::Forward);
  CHECK(lines.visible == 3);
  CHECK(lines.hits == 2);
  CHECK(lines.false_alarms() == 2);
  std::vector<std::pair<int, int>> tallies;
  for (const studies::Tally tally : lines.classes) tallies.emplace_back(tally.hits, tally.visible);
  CHECK(tallies == std::vector<std::pair<int, int>>{{1, 1}, {1, 2}, {1, 2}, {0, 0}, {0, 0}, {1, 1}});
  CHECK(studies::score_cells(map, visible, 1).false_alarms() == 3);
}

}  // namespace fewread
