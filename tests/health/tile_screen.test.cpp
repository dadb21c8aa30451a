#include <cmath>

#include "api/read_chip.hpp"
#include "core/text.hpp"
#include "health/screen/tile/tile_under_test.hpp"
#include "health/tensor_cores/tensor_core.hpp"
#include "studies/trials/grid.hpp"
#include "tests/testing.hpp"

namespace fewread {
namespace {

/// From "name=value name=value".
Settings tile_settings(const std::string& flags) {
  Settings settings(api::amended(api::lone_options(), "noise", "1%"));
  for (const std::string& flag : split(flags, ' ')) settings.set(split(flag, '=').at(0), split(flag, '=').at(1));
  return settings;
}

/// Healthy tiles of one kind.
struct Lot {
  explicit Lot(const std::string& flags)
      : settings(tile_settings(flags)),
        setup(api::read_setup(settings)),
        weights(settings.text("weights"), setup.built.shape),
        bank(weights, setup, studies::Split::Evaluation, 1),
        condition{.noise = settings.number("noise")} {
    for (int tile = 0; tile < bank.size(); ++tile)
      noises.push_back(health::healthy_noise(setup, *bank.blueprints(tile).believed, *bank.model(tile)));
  }

  /// With `faulty`, the tile first gets the faintest of 400 faults that the test claims to rule out.
  bool fails(int number, int reads, double rate, bool faulty = false) const {
    const studies::Instance instance(bank, condition, number);
    const Stream stream = bank.stream(condition, number);
    sim::Tile tile = instance.tile();
    sim::TileAccess access = instance.access(tile, stream);
    Reader& reader = access.reader();
    const Reference& reference = access.reference();
    health::BoundTest test(reader, reference, noises[number % bank.size()], reads, rate, stream.child("probes"));
    if (faulty) {
      sim::Tile all = tile;
      all.stick(sim::draw_faults(bank.shape(), setup.built.layout, 400, stream.child("candidates")));
      // A pass speaks of distances from the reference, since nobody knows what a stuck cell would hold if healthy.
      Matrix off = all.weights();
      off -= chip::cell_values(instance.model().cells());
      const auto margin = [&](const sim::Fault& fault) {
        return std::abs(off[fault.cell]) / test.ruled_out(fault.cell);
      };
      std::vector<sim::Fault> large = all.faults();
      std::erase_if(large, [&](const sim::Fault& fault) { return margin(fault) < 1; });
      REQUIRE(!large.empty());
      tile.stick({std::ranges::min(large, {}, margin)});
    }
    const bool alarm = test.run(reader) > 1;
    REQUIRE(reader.reads() == reads);
    return alarm;
  }

  int failures(int tiles, int reads, double rate, bool faulty = false) const {
    int count = 0;
    for (int number = 0; number < tiles; ++number) count += fails(number, reads, rate, faulty) ? 1 : 0;
    return count;
  }

  Settings settings;
  studies::TileSetup setup;
  studies::WeightSource weights;
  studies::TileBank bank;
  studies::Condition condition;
  std::vector<health::HealthyNoise> noises;
};

constexpr const char* kAgedTile = "tile=64 cell=pcm age=1y baseline=drift-model";

}  // namespace

TEST_CASE("the false-alarm rate is exact on ideal tiles") {
  const Lot lot("tile=48x100");
  // 3.3 standard deviations of a binomial count about 4000 (1 - exp(-0.05)).
  CHECK(lot.failures(4000, 16, 0.05) == Approx(195).margin(45));
  CHECK(lot.failures(1000, 16, 0.001) <= 4);
}

TEST_CASE("the false-alarm rate holds on tiles that are not ideal") {
  const std::string aged = kAgedTile;
  const std::string flags = GENERATE_COPY(
      as<std::string>(), aged, aged + " encoding=pair forward-only=true dac-bits=6 adc-bits=6 flicker-noise=true",
      "tile=64 cell=pcm age=1d", "tile=64 cell=pcm age=1y baseline=last-check check-interval=30d encoding=pair",
      "tile=64 adc-bits=3 noise=0.1%", "tile=64 adc-bits=8 adc-range=1 output-noise=10% ir-drop=20",
      "tile=64 noise=0 reference-arithmetic=H100:e4m3 ir-drop=20");
  const int reads = GENERATE(16, 64);
  CAPTURE(flags, reads);
  CHECK(Lot(flags).failures(500, reads, 0.05) <= 41);  // a rate of 0.05 gives more once in 1,000 times
}

TEST_CASE("a fault of the size that a pass rules out is caught") {
  const std::string flags =
      GENERATE(as<std::string>(), "tile=64 weights=normal:0.5 noise=4%", kAgedTile, "tile=64 adc-bits=5 ir-drop=200");
  CAPTURE(flags);
  CHECK(Lot(flags).failures(300, 64, 0.001, true) >= 298);
}

TEST_CASE("a narrow reference is the unit's product with the rounded weights, and knows its spread") {
  const std::string format = GENERATE(as<std::string>(), "bf16", "fp16", "tf32", "e4m3", "e5m2");
  CAPTURE(format);
  const Lot lot("tile=40x96 weights=normal:0.3 reference-arithmetic=H100:" + format);
  const std::shared_ptr<const Reference> reference = lot.bank.model(0);
  const Matrix stored = chip::cell_values(reference->cells());
  const Matrix exact = lot.bank.blueprints(0).built->weights().unpacked();
  double squares = 0;
  for (size_t c = 0; c < stored.values().size(); ++c) squares += std::pow(stored.values()[c] - exact.values()[c], 2);
  CHECK(std::sqrt(squares / (40 * 96)) == Approx(reference->spread()).epsilon(0.06));

  // The plain form, on words. Weights just under 1 are scaled by 2^8, and probes by 2^7, in e4m3.
  const health::TensorCore core = health::tensor_core("H100", health::float_format(format));
  for (const Direction d : kDirections) {
    Matrix probes(2, exact.shape().inputs(d));
    Stream(3).fill_normal(probes.values());
    probes *= 1 / probes.max_abs();
    const Matrix outputs = reference->expected(d, probes);
    const int shift = format == "e4m3" ? 8 : 15;
    for (int line = 0; line < outputs.cols(); ++line) {
      std::vector<std::uint32_t> a;
      std::vector<std::uint32_t> b;
      for (int input = 0; input < probes.cols(); ++input) {
        a.push_back(core.input.encode(std::ldexp(probes(1, input), shift - 1)));
        b.push_back(core.input.encode(std::ldexp(exact[Cell::at(d, line, input)], shift)));
      }
      CHECK(outputs(1, line) == std::ldexp(health::kFp32.decode(core.dot(a, b, 0)), 1 - 2 * shift));
    }
  }
}

}  // namespace fewread
