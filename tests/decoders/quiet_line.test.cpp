#include <algorithm>

#include "core/matrix.hpp"
#include "core/random.hpp"
#include "decoders/bayes/kernels.hpp"
#include "tests/testing.hpp"
#include "tests/vector_levels.hpp"

namespace fewread::decoders {
namespace {

TEST_CASE("a quiet line in one pass is its rails' odds, closed") {
  const int cells = GENERATE(5, 64, 77);
  const int count = GENERATE(1, 2, 4);
  const bool loud = GENERATE(false, true);
  Matrix draws(4 + count, cells);
  Stream(cells + count).fill_normal(draws.values());
  std::vector<float> drives, precisions, strengths, mask;
  for (int j = 0; j < cells; ++j) {
    drives.push_back(4 + std::abs(draws(1, j)));
    precisions.push_back(1 + std::abs(draws(2, j)));
    strengths.push_back(1.5F * drives[j] + 2 * precisions[j]);
    mask.push_back(j % 4 == 1 ? 0 : 1);
  }
  draws(0, 1) = 90;  // masked
  if (loud) draws(0, 3) = 40;

  at_every_vector_level([&] {
    std::vector<LoneRail> rails;
    CellOdds odds;
    odds.reset(cells);
    for (int r = 0; r < count; ++r) {
      const LoneRail& rail =
          rails.emplace_back(LoneRail{-5, r % 2 == 0 ? 1.0F : -1.0F, -0.3F, draws.row(4 + r).data()});
      add_lone_odds(odds, rail.log_prior, rail.offset, rail.slope, draws.row(4 + r), {draws.row(0), strengths}, 0.8F);
    }
    Doubts before(cells);
    std::ranges::fill(before.faults, 1e-3F);
    Doubts plain = before;
    double any = 0;
    const Doubt expected = close_cells(odds, mask, plain, any);

    Doubts after(cells);
    const QuietSums sums = weigh_quiet_line(
        {rails, draws.row(0), 1.5F, drives.data(), 2, precisions.data(), mask.data(), 0.8F, 20, 0.5F}, before, after);
    CHECK(sums.loudest == (loud ? 3 : -1));
    const auto near = [](double value) { return Approx(value).epsilon(1e-3).margin(1e-6); };
    CHECK(sums.any_faults == near(any));
    CHECK(sums.doubt.faults == near(expected.faults));
    CHECK(sums.doubt.variance == near(expected.variance));
    CHECK(sums.doubt.power == near(expected.power));
    for (const auto sum : {&Doubts::faults, &Doubts::variance, &Doubts::power}) {
      for (int j = 0; j < cells; ++j) CHECK((after.*sum)[j] == near((plain.*sum)[j]));
    }
  });
}

}  // namespace
}  // namespace fewread::decoders
