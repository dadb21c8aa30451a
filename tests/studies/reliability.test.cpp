#include "studies/trials/grid.hpp"
#include "tests/testing.hpp"

namespace fewread {

TEST_CASE("probabilities mean what they say") {
  const auto [name, noise, reads] =
      GENERATE(table<std::string, double, int>({{"bayes", 0.02, 4}, {"bayes", 0.04, 12}, {"bayes-forward", 0.04, 12}}));
  const studies::WeightSource weights;
  const studies::TileSetup setup;
  const studies::TileBank bank(weights, setup, studies::Split::Evaluation, 1);
  const studies::Condition condition{.faults = 16, .noise = noise};
  const Method method = studies::find_method(name, builtin_methods(), false);
  const studies::DesignedMethod designed(method, "reads=" + std::to_string(reads), bank, condition);

  struct Tenth {
    double cells = 0;
    double probability = 0;
    double stuck = 0;
  };
  constexpr int kInstances = 2400;
  std::array<Tenth, 10> tenths{};
  double f1 = 0;
  for (int number = 0; number < kInstances; ++number) {
    const studies::Instance instance(bank, condition, number);
    Answer answer;
    f1 += instance.run(instance.plan(designed), &answer).score.f1() / kInstances;
    for (const auto* suspects : {&answer.map.cells, &answer.map.doubtful}) {
      for (const Suspect& suspect : *suspects) {
        Tenth& tenth = tenths.at(std::min(9, static_cast<int>(suspect.probability * 10)));
        tenth.cells += 1;
        tenth.probability += suspect.probability;
        tenth.stuck += std::ranges::binary_search(instance.visible(), suspect.cell, {}, &sim::Fault::cell) ? 1 : 0;
      }
    }
  }
  CAPTURE(name, noise);
  CHECK(f1 == Approx(0.75).margin(0.15));
  CHECK(std::ranges::count_if(tenths, [](const Tenth& tenth) { return tenth.cells >= 1000; }) >= 5);
  for (const Tenth& tenth : tenths) {
    if (tenth.cells >= 1000) CHECK(std::abs(tenth.stuck - tenth.probability) / tenth.cells <= 0.05);
  }
}

}  // namespace fewread
