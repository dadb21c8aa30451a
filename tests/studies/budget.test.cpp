#include <cmath>

#include "api/verbs.hpp"
#include "decoders/probes.hpp"
#include "studies/budget/profile.hpp"
#include "tests/testing.hpp"

namespace fewread {
namespace {

using Script = std::function<void(int reads, FaultMap& map)>;

/// Reads as often as its design says, and answers as the script does. Its tiles are clean, so any line is a false
/// alarm.
class Scripted final : public Decoder {
 public:
  Scripted(int reads, Script script) : reads_(reads), script_(std::move(script)) {}

  FaultMap locate(Reader& reader, const Reference& /*reference*/, const Request& /*request*/,
                  Stream /*stream*/) const override {
    for (int read = 0; read < reads_; ++read) reader.read(Direction::Forward, hadamard(8).block({read % 8, 0}, {1, 8}));
    FaultMap map;
    script_(reads_, map);
    return map;
  }

 private:
  int reads_;
  Script script_;
};

studies::StudyResult scripted_budget(const std::map<std::string, std::string>& given, const Script& script) {
  api::Caller caller;
  caller.offer(
      {.name = "scripted",
       .design_options = {reads_option("2")},
       .ladders =
           [](const DesignContext&) {
             const Ladder ladder = every_read_count(60);
             return std::vector<Ladder>{{ladder.begin() + 6, ladder.end()}};  // from 8 reads, which decide
           },
       .make = [&](const Settings& design,
                   const DesignContext&) { return std::make_shared<Scripted>(design.count("reads"), script); }});
  const studies::Study study = api::budget_verb(caller.methods).study;
  Settings settings(study.options);
  settings.set("methods", "scripted");
  settings.set("tile", "8");
  settings.set("weights", "normal:0.3");
  for (const auto& [name, text] : given) settings.set(name, text);
  studies::Executor executor(1);
  return study.run(settings, 1, executor);
}

TEST_CASE("the limit on false alarms raises a budget to the first design that keeps it") {
  const studies::StudyResult result =
      scripted_budget({{"faults", "0"}, {"max-escape", "0.2"}}, [](int reads, FaultMap& map) {
        if (reads < 23) map.lines.push_back({});
      });
  CHECK(result.summary.number(0, "reads") == 23);
  CHECK(result.summary.number(0, "meets_bar") == 1);
  CHECK(result.summary.number(0, "use_full_readout") == 1);
}

TEST_CASE("a design that fails its test gives way to another, on new instances and at a higher confidence") {
  int calls = 0;
  const studies::StudyResult result =
      scripted_budget({{"faults", "0"}, {"max-instances", "240"}}, [&](int reads, FaultMap& map) {
        // Eight reads serve for as many calls as calibration can make, and never again.
        if (reads == 8 && ++calls > 240) map.lines.push_back({});
      });
  const Table& attempts = result.extras.at("attempts");
  CHECK(attempts.text(0, "design") == "reads=8");
  CHECK(attempts.number(0, "meets_bar") == 0);
  CHECK(result.summary.number(0, "reads") == 9);
  CHECK(result.summary.number(0, "confidence") == 0.99);
  CHECK(result.summary.number(0, "meets_bar") == 1);
  CHECK(result.instances.size() == 240);
  CHECK(result.instances.number(0, "instance") == 240);
}

TEST_CASE("a second attempt widens only the margin of the allowance that the first one exceeded") {
  std::map<int, int> calls;
  const studies::StudyResult result =
      scripted_budget({{"faults", "0"}, {"max-instances", "240"}, {"target-f1", "0.5"}, {"max-false-alarms", "1"}},
                      [&](int reads, FaultMap& map) {
                        // Under 20 reads the F1 is 2/3, which is between the two attempts' margins of 0.6 and 0.75.
                        if (reads >= 20 || ++calls[reads] % 3 != 0) return;
                        const int lines = reads == 8 && calls[reads] > 240 ? 8 : 1;
                        for (int line = 0; line < lines; ++line) map.lines.push_back({Direction::Forward, line});
                      });
  CHECK(result.extras.at("attempts").number(0, "meets_bar") == 0);
  CHECK(result.summary.number(0, "reads") == 9);
  CHECK(result.summary.number(0, "meets_bar") == 1);
}

TEST_CASE("a method that finds the tile not sparse is out of reach for that reason") {
  const studies::StudyResult result = scripted_budget({{"faults", "8"}, {"max-instances", "240"}},
                                                      [](int /*reads*/, FaultMap& map) { map.sparse = false; });
  CHECK(result.summary.number(0, "meets_bar") == 0);
  CHECK(mentions(result.summary.text(0, "reason"), "not-sparse on 100%"));
}

TEST_CASE("the smallest reliable size is where the chance of a find crosses 0.95") {
  Draws draws(Stream(GENERATE(1, 2, 3)));
  std::vector<studies::SizedFault> faults;
  for (int f = 0; f < 40'000; ++f) {
    const double size = draws.uniform();
    faults.push_back({static_cast<float>(size), draws.uniform() < 2 * size});
  }
  CHECK(studies::smallest_reliable_size(faults) == Approx(0.475).margin(0.015));
}

TEST_CASE("too few finds give no reliable size") {
  CHECK(std::isnan(studies::smallest_reliable_size({})));
  CHECK(std::isnan(studies::smallest_reliable_size(std::vector<studies::SizedFault>(59, {1, true}))));
  CHECK(std::isnan(studies::smallest_reliable_size(std::vector<studies::SizedFault>(500, {1, false}))));
  CHECK(studies::smallest_reliable_size(std::vector<studies::SizedFault>(60, {1, true})) == 1);
}

}  // namespace
}  // namespace fewread
