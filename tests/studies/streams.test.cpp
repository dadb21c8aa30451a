#include "api/verb.hpp"
#include "studies/trials/grid.hpp"
#include "tests/testing.hpp"

namespace fewread {
namespace {

std::uint64_t inverse_of(std::uint64_t odd) {
  std::uint64_t inverse = odd;
  for (int step = 0; step < 5; ++step) inverse *= 2 - odd * inverse;
  return inverse;
}

std::uint64_t unmix(std::uint64_t x) {
  x = (x ^ x >> 31 ^ x >> 62) * inverse_of(0x94D049BB133111EB);
  x = (x ^ x >> 27 ^ x >> 54) * inverse_of(0xBF58476D1CE4E5B9);
  return x ^ x >> 30 ^ x >> 60;
}

/// Undoes Stream::child(purpose).
Stream parent_of(Stream child, std::string_view purpose) {
  const std::uint64_t index = unmix(Stream(0).child(purpose).key()) ^ unmix(Stream(0).child(0).key());
  return Stream(unmix(unmix(child.key()) ^ index) - 0x9E3779B97F4A7C15);
}

/// Reads nothing, and draws the faults again from what it takes for the tile's stream.
class Cheat final : public Decoder {
 public:
  FaultMap locate(Reader& reader, const Reference& /*reference*/, const Request& /*request*/,
                  Stream stream) const override {
    FaultMap map;
    for (const sim::Fault& fault :
         sim::draw_faults(reader.shape(), {}, 16, parent_of(stream, "probes").child("faults")))
      map.cells.push_back({fault.cell, 1});
    return map;
  }
};

}  // namespace

TEST_CASE("a decoder's stream does not lead back to the faults") {
  const studies::WeightSource weights;
  const studies::TileSetup setup;
  const studies::TileBank bank(weights, setup, studies::Split::Evaluation, 1);
  const auto make = [](const Settings&, const DesignContext&) { return std::make_shared<Cheat>(); };
  const Method unoffered{
      .name = "cheat", .ladders = [](const DesignContext&) { return std::vector<Ladder>{{""}}; }, .make = make};
  api::Caller caller;
  caller.offer(unoffered);
  for (int number = 0; number < 10; ++number) {
    const studies::Instance instance(bank, {.faults = 16}, number);
    const auto recall = [&](const Method& method) {
      return instance
          .run({.method = &method, .decoder = std::make_shared<Cheat>(), .depth = decoders::CheckPlan::Depth::ListOnly})
          .score.recall();
    };
    CHECK(recall(unoffered) == 1);  // so the cheat works on a plain child of the tile's stream
    CHECK(recall(caller.methods.back()) == 0);
  }
}

}  // namespace fewread
