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
    const chip::CellLayout& layout = setup().believed.layout;
    for (sim::Fault& fault : faults) {
      StuckMode mode = layout.mode(fault.device, {low.rail, high.rail});
      mode.plane += fault.device.slice * layout.planes();
      mode.scale *= layout.slice_scale(fault.device.slice);
      fault.deviation = cells.deviation(mode, fault.cell);
    }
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
  const chip::Chip& chip = setup.believed;
  const chip::Blueprint& array = blueprint.slices().empty() ? blueprint : *blueprint.slices()[0];
  HealthyNoise noise{.cell = std::pow(chip.noise.cell * blueprint.top(), 2),
                     .output = std::pow(chip.noise.output * blueprint.top(), 2),
                     .fixed = setup.variances(blueprint, model)};
  double of_slices = 0;
  double in_size = 0;
  for (int slice = 0; slice < chip.layout.slices; ++slice) {
    of_slices += std::pow(chip.layout.slice_scale(slice), 2);
    in_size += chip.layout.slice_scale(slice) / chip.layout.slice_scale(0);
  }
  // Each phase has noise and rounding of its own.
  const int phases = chip.inputs.splits(std::max(blueprint.shape().rows, blueprint.shape().cols))
                         ? chip.inputs.limits().dense_phases(std::max(blueprint.shape().rows, blueprint.shape().cols))
                         : 1;
  noise.cell *= of_slices;
  noise.output *= of_slices * phases;
  noise.conversions = in_size * phases;
  for (const Direction d : kDirections) noise.least_kept[d] = array.crossbar().least_kept(d);
  // A channel's gain scales all that it senses, and lies within this many standard deviations.
  constexpr double kWidestGain = 5;
  const Matrix values = chip.converters.gain_spread > 0 ? chip::cell_values(model.cells()) : Matrix();
  for (size_t c = 0; c < values.values().size(); ++c)
    noise.fixed.values()[c] +=
        static_cast<float>(std::pow(kWidestGain * chip.converters.gain_spread * values.values()[c], 2));
  if (chip.converters.offset_spread > 0)
    refuse_option("adc-offset-spread",
                  "the screen has no bound for a channel's offset. Give 0 for a chip that subtracts them.");
  return noise;
}

std::unique_ptr<TileUnderTest> simulated_tile(studies::LoneSpec spec) {
  return std::make_unique<SimulatedUnderTest>(std::move(spec));
}

std::unique_ptr<TileUnderTest> tile_on_hardware(const studies::OwnTileSpec& tile,
                                                const studies::HardwareSpec& hardware) {
  return std::make_unique<HardwareUnderTest>(tile, hardware);
}

}  // namespace fewread::health
