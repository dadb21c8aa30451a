#include "health/screen/tile/tile_under_test.hpp"

#include <algorithm>
#include <cmath>

namespace fewread::health {
namespace {

class SimulatedUnderTest final : public TileUnderTest {
 public:
  explicit SimulatedUnderTest(studies::LoneSpec spec)
      : lone_(std::move(spec)),
        tile_(lone_.instance.tile()),
        noise_(healthy_noise(lone_.setup, lone_.instance.believed(), lone_.instance.model())),
        access_(lone_.instance.access(tile_, lone_.instance.stream())) {}

  const studies::TileSetup& setup() const override { return lone_.setup; }
  Reader& reader() override { return access_.reader(); }
  const Reference& reference() const override { return access_.reference(); }
  const HealthyNoise& noise() const override { return noise_; }

  std::vector<sim::Fault> appraise(std::vector<sim::Fault> faults) const override {
    sim::Tile copy = tile_;
    copy.stick(faults);
    return {copy.faults().begin() + std::ssize(tile_.faults()), copy.faults().end()};
  }
  void plant(const std::vector<sim::Fault>& faults) override { tile_.stick(faults); }
  bool plants_in_cells() const override { return true; }

 private:
  studies::LoneInstance lone_;
  sim::Tile tile_;  ///< with what was planted
  HealthyNoise noise_;
  sim::TileAccess access_;
};

/// Adds to a chip's outputs what stuck cells would. An output that was clipped stays so.
class PlantingReader final : public Reader {
 public:
  PlantingReader(const studies::HardwareSpec& hardware, const studies::OwnTile& chip)
      : Reader(chip.shape(), chip.setup().believed.forward_only), chip_(hardware, chip) {}

  OutputRange range(Direction direction) const override { return chip_.range(direction); }
  void plant(const std::vector<sim::Fault>& faults) { faults_.insert(faults_.end(), faults.begin(), faults.end()); }

 private:
  Matrix measure(Direction direction, const Matrix& probes, int repeats) override {
    Matrix outputs = chip_.read(direction, probes, repeats);
    chip_.take_record();  // a long screen would otherwise keep every read
    const OutputRange converters = range(direction);
    for (int p = 0; p < probes.rows(); ++p) {
      for (const sim::Fault& fault : faults_) {
        float& output = outputs(p, fault.cell.output(direction));
        const float moved = output + fault.deviation * probes(p, fault.cell.input(direction));
        if (!converters.clipped(output)) output = std::clamp(moved, -converters.limit, converters.limit);
      }
    }
    return outputs;
  }

  studies::OwnTileReader chip_;
  std::vector<sim::Fault> faults_;
};

class HardwareUnderTest final : public TileUnderTest {
 public:
  HardwareUnderTest(const studies::OwnTileSpec& spec, studies::HardwareSpec hardware)
      : hardware_(std::move(hardware)),
        chip_(spec),
        noise_(healthy_noise(chip_.setup(), chip_.blueprint(), chip_.reference())) {
    // A known deviation is an estimate, which is trusted to half of what is visible.
    const auto doubt = static_cast<float>(std::pow(setup().visible * chip_.reference().top() / 2, 2));
    for (const Suspect& known : chip_.known().cells)
      noise_.fixed[known.cell] += std::isnan(known.deviation) ? INFINITY : doubt;
    for (const Line line : chip_.known().lines) {
      for (int input = 0; input < chip_.shape().inputs(line.sensed); ++input)
        noise_.fixed[Cell::at(line.sensed, line.index, input)] = INFINITY;
    }
  }

  const studies::TileSetup& setup() const override { return chip_.setup(); }
  Reader& reader() override { return started(); }
  const Reference& reference() const override { return chip_.reference(); }
  const HealthyNoise& noise() const override { return noise_; }
  FaultMap known() const override { return chip_.known(); }

  std::vector<sim::Fault> appraise(std::vector<sim::Fault> faults) const override {
    std::erase_if(faults, [&](const sim::Fault& fault) {
      return std::isinf(noise_.fixed[fault.cell]) ||
             std::ranges::binary_search(chip_.known().cells, fault.cell, {}, &Suspect::cell);
    });
    const CellModel& cells = reference().cells();
    const auto [low, high] = std::ranges::minmax(cells.modes, {}, &StuckMode::rail);
    for (sim::Fault& fault : faults)
      fault.deviation = cells.deviation(setup().believed.layout.mode(fault.device, {low.rail, high.rail}), fault.cell);
    return faults;
  }
  void plant(const std::vector<sim::Fault>& faults) override { started().plant(faults); }
  bool plants_in_cells() const override { return false; }

 private:
  PlantingReader& started() { return reader_ ? *reader_ : reader_.emplace(hardware_, chip_); }

  studies::HardwareSpec hardware_;
  studies::OwnTile chip_;
  HealthyNoise noise_;
  std::optional<PlantingReader> reader_;
};

}  // namespace

HealthyNoise healthy_noise(const studies::TileSetup& setup, const chip::Blueprint& blueprint, const Reference& model) {
  const chip::Crossbar& wires = blueprint.crossbar();
  return {.cell = std::pow(setup.believed.noise.cell * blueprint.top(), 2),
          .output = std::pow(setup.believed.noise.output * blueprint.top(), 2),
          .fixed = setup.variances(blueprint, model),
          .least_kept = {wires.least_kept(Direction::Forward), wires.least_kept(Direction::Transposed)}};
}

std::unique_ptr<TileUnderTest> simulated_tile(studies::LoneSpec spec) {
  return std::make_unique<SimulatedUnderTest>(std::move(spec));
}

std::unique_ptr<TileUnderTest> tile_on_hardware(const studies::OwnTileSpec& tile,
                                                const studies::HardwareSpec& hardware) {
  return std::make_unique<HardwareUnderTest>(tile, hardware);
}

}  // namespace fewread::health
