#include "studies/chip/chip.hpp"

#include <algorithm>
#include <cmath>

#include "core/vector_math.hpp"
#include "io/matrix_file.hpp"
#include "io/stored_map.hpp"
#include "studies/chip/known.hpp"
#include "studies/chip/readings_files.hpp"
#include "studies/result_files.hpp"
#include "studies/setup/option_lists.hpp"
#include "studies/setup/weight_source.hpp"

namespace fewread {
namespace {

/// In working units. Squares of larger values leave single precision in a decoder's sums.
constexpr float kLargestValue = 1e12F;
/// Drift stays within this factor of the reference. A change of units does not.
constexpr double kPlausibleGain = 4;
constexpr int kFewLines = 12;

Matrix divided(Matrix matrix, double divisor) {
  for (float& value : matrix.values()) value = static_cast<float>(value / divisor);
  return matrix;
}

Matrix read_weights(const Settings& settings) {
  const Shape expected = settings.has("tile") ? settings.shape("tile") : Shape{};
  const std::string source = settings.text("reference");
  Matrix weights = read_matrix(source, expected);
  if (std::max(weights.rows(), weights.cols()) > kMaxLines || std::min(weights.rows(), weights.cols()) < 2) {
    refuse("{}: is {} x {}. Give the weights of one tile, with 2 to {} rows and columns.", source, weights.rows(),
           weights.cols(), kMaxLines);
  }
  if (settings.has("tile") && weights.shape() != expected)
    settings.reject("tile", "{} is {} x {}. Give that shape, or the right file.", source, weights.rows(),
                    weights.cols());
  if (weights.max_abs() == 0) refuse("{}: every weight is 0. Give the values that the tile should hold.", source);
  return weights;
}

/// --previous stands for --baseline last-check, and a baseline that follows the cells' age for --cell pcm.
TileSetup setup_of(Settings settings) {
  if (settings.has("previous") && !settings.given("baseline")) settings.set("baseline", "last-check");
  if (!settings.has("baseline")) settings.set("baseline", settings.number("age") > 0 ? "drift-model" : "programmed");
  const std::string baseline = settings.text("baseline");
  if (settings.has("previous") != (baseline == "last-check"))
    settings.reject("baseline", "last-check, and no other, takes --previous DIR. Give --previous alone.");
  if (baseline == "programmed") {
    refuse_idle(settings, {"cell", "device", "age", "programming-error", "drift", "clamp", "flicker-noise"},
                "on your chip without --age or --baseline drift-model");
  } else if (!settings.given("cell") && (baseline == "drift-model" || settings.given("age"))) {
    settings.set("cell", "pcm");
  }
  TileSetup setup(settings);
  if (setup.periphery.adc_bits > 0 && setup.periphery.adc_range == 0)
    settings.reject("adc-bits", "needs your converter's --adc-range too.");
  return setup;
}

/// Least squares of outputs on their expected values.
struct Fit {
  double both = 0;
  double expected = 0;
  double seen = 0;

  void add(const Matrix& expectation, const Matrix& outputs) {
    for (size_t i = 0; i < outputs.values().size(); ++i) {
      const double x = expectation.values()[i];
      const double y = outputs.values()[i];
      both += x * y;
      expected += x * x;
      seen += y * y;
    }
  }
  /// The share of the outputs' energy that the best gain leaves.
  double unexplained() const { return expected * seen > 0 ? 1 - both * both / (expected * seen) : 1; }
};

}  // namespace

CellModel cells_at_rails(const Settings& settings, const Reference& healthy, const CellLayout& layout,
                         const Matrix& weights, double unit, std::vector<std::string>* remarks) {
  const bool pair = layout.encoding == Encoding::Pair;
  // Weights of one sign are conductances, which cannot stick below 0.
  if (!settings.has("rails") && (pair || std::ranges::min(weights.values()) < 0)) return healthy.cells();
  const std::vector<double> rails =
      settings.has("rails") ? settings.numbers("rails") : std::vector<double>{0, weights.max_abs()};
  if (rails.size() != 2 || rails[0] >= rails[1]) settings.reject("rails", "give LOW,HIGH with LOW below HIGH.");
  if (pair && rails[0] != -rails[1] && rails[0] != 0)
    settings.reject("rails", "a pair of devices spans -HIGH to HIGH. Give {},{}.", -rails[1], rails[1]);
  const double slack = (rails[1] - rails[0]) / 4;  // a measured reference overshoots a little
  const auto beyond = std::ranges::count_if(weights.values(), [&](float weight) {
    return weight < (pair ? -rails[1] : rails[0]) - slack || weight > rails[1] + slack;
  });
  // Other units move most cells, where a measurement leaves a few outliers.
  const auto [least, most] = std::ranges::minmax(weights.values());
  if (beyond > std::ssize(weights.values()) / 200 || slack > 1e3 * weights.max_abs()) {
    settings.reject("rails", "the reference runs from {:.4g} to {:.4g}. Give the rails in the same units.", least,
                    most);
  }
  if (beyond > 0 && remarks != nullptr) {
    remarks->push_back(
        fmt::format("The reference runs from {:.4g} to {:.4g}, with {} of its cells far beyond the rails. Sizes such "
                    "as --visible are shares of its largest weight.",
                    least, most, beyond));
  }
  std::vector<Matrix> planes;
  for (const Both<Matrix>& plane : healthy.cells().planes) planes.push_back(plane.forward);
  return layout.model(planes, {pair ? 0 : static_cast<float>(rails[0] / unit), static_cast<float>(rails[1] / unit)});
}

double amplitude_of(const Probes& probes) { return std::max(probes.forward.max_abs(), probes.transposed.max_abs()); }

Options UserChip::options() {
  constexpr double kAny = 1e30;
  return {{.name = "reference",
           .kind = OptionKind::Input,
           .value_name = "FILE",
           .help = "the weights that your tile should hold, outputs x inputs, in any unit"},
          {.name = "gain",
           .kind = OptionKind::Number,
           .value_name = "X",
           .help = "the output for a weight of 1 and a probe entry of 1, where your units make it other than 1",
           .min = -kAny,
           .max = kAny},
          {.name = "rails",
           .kind = OptionKind::Number,
           .value_name = "LOW,HIGH",
           .help = "the values at which your cells stick (default: minus and plus the largest weight, or 0 and it "
                   "where none is negative)",
           .list = true,
           .min = -kAny,
           .max = kAny},
          {.name = "known",
           .kind = OptionKind::Input,
           .value_name = "FILE",
           .help = "an earlier map of your tile, whose faults are not reported again"},
          {.name = "previous",
           .kind = OptionKind::Input,
           .value_name = "DIR",
           .help = "the saved reads of your last check, to subtract from new reads of the same probes"}};
}

Options UserChip::tile_options() {
  return options_named(WeightSource::options() + TileSetup::options(), {"tile",
                                                                        "encoding",
                                                                        "devices-per-cell",
                                                                        "device-weights",
                                                                        "cell",
                                                                        "device",
                                                                        "programming-error",
                                                                        "drift",
                                                                        "clamp",
                                                                        "flicker-noise",
                                                                        "age",
                                                                        "forward-only",
                                                                        "dac-bits",
                                                                        "adc-bits",
                                                                        "adc-range",
                                                                        "ir-drop",
                                                                        "visible",
                                                                        "stuck-high-share",
                                                                        "baseline",
                                                                        "check-interval"});
}

UserChip::UserChip(const Settings& settings)
    : setup_(setup_of(settings)),
      weights_(read_weights(settings)),
      unit_(std::ldexp(1.0, std::ilogb(weights_.max_abs()))),
      gain_(settings.has("gain") ? settings.number("gain") : 1) {
  if (gain_ == 0) settings.reject("gain", "0 would leave no signal. Give the output for a weight and a probe of 1.");
  blueprint_ = setup_.blueprint(divided(weights_, unit_));
  healthy_ = setup_.model(blueprint_);
  range_ = blueprint_->range(Direction::Forward);

  if (settings.has("known")) known_ = read_fault_map(settings.text("known"), weights_.shape());
  if (settings.has("previous")) {
    // Its faults cancel in the reads, so only its map still knows of them.
    const std::filesystem::path folder = settings.text("previous");
    refuse_other_run_format(folder);
    knows_earlier_faults_ = exists(folder / "faults.csv") && exists(folder / "fault-map.json") &&
                            read_stored_map(folder / "fault-map.json").is_whole();
    if (exists(folder / "faults.csv")) {
      FaultMap earlier = read_fault_map(folder / "faults.csv", weights_.shape());
      std::erase_if(known_.cells, [&](const Suspect& own) {
        return std::ranges::binary_search(earlier.cells, own.cell, {}, &Suspect::cell);
      });
      std::erase_if(known_.lines, [&](Line line) { return std::ranges::count(earlier.lines, line) > 0; });
      known_ = with_known(known_, std::move(earlier));
    }
  }
  std::vector<Suspect> known = known_.cells;
  for (Suspect& suspect : known) suspect.deviation = static_cast<float>(suspect.deviation / unit_);
  if (std::ranges::any_of(known, [](const Suspect& suspect) { return std::abs(suspect.deviation) > 1e4; }))
    settings.reject("known", "a deviation is thousands of times the largest weight. Use the reference's units.");

  std::optional<Readings> previous;
  if (settings.has("previous")) {
    previous = read_readings(readings_in(settings.text("previous")), weights_.shape());
    if (previous->count() == 0) {
      settings.reject("previous", "{} holds no forward-out.csv or transposed-out.csv. Give the --out of a check.",
                      excerpt(settings.text("previous")));
    }
    previous_amplitude_ = amplitude_of(previous->probes);
    previous = to_working_units(*previous, previous_amplitude_);
  }
  reference_ = std::make_unique<ChipReference>(
      healthy_, cells_at_rails(settings, *healthy_, setup_.layout, weights_, unit_, &remarks_), std::move(known),
      std::move(previous));
}

Readings UserChip::to_working_units(Readings readings, double amplitude) const {
  for (const Direction d : kDirections) {
    readings.probes[d] = divided(std::move(readings.probes[d]), amplitude);
    readings.outputs[d] = divided(std::move(readings.outputs[d]), gain_ * amplitude * unit_);
    readings.range[d] = range_;
    // Decoders know a clipped output by its being at the limit exactly, which scaling and printing do not keep.
    for (float& output : readings.outputs[d].values()) {
      if (std::abs(output) >= range_.limit - range_.step / 2) output = std::copysign(range_.limit, output);
    }
    if (readings.outputs[d].max_abs() > kLargestValue) {
      refuse("a {} output is over {:g} times a weight times a probe entry. Remove overload marks, or give --gain.",
             name_of(d), kLargestValue);
    }
  }
  return readings;
}

FaultMap UserChip::to_user_units(FaultMap map) const {
  for (auto* suspects : {&map.cells, &map.doubtful}) {
    for (Suspect& suspect : *suspects) suspect.deviation = static_cast<float>(suspect.deviation * unit_);
  }
  std::ranges::sort(map.cells, {}, &Suspect::cell);
  return without_known(std::move(map), known_);
}

void UserChip::check_fit(const Readings& readings) const {
  for (const Direction d : kDirections) {
    // A few outputs fit anything by chance, and one stuck cell can dominate a few driven lines.
    if (readings.outputs[d].values().size() < kFewLines || energy(readings.probes[d].values()) < kFewLines) continue;
    Fit fit;
    fit.add(healthy_->expected(d, readings.probes[d]), readings.outputs[d]);
    if (shape().rows == shape().cols) {
      Fit turned;
      turned.add(healthy_->expected(opposite(d), readings.probes[d]), readings.outputs[d]);
      if (turned.unexplained() < 0.3 && 3 * std::max(turned.unexplained(), 1e-6) < fit.unexplained()) {
        refuse(
            "the {} reads fit the transposed reference, and not the one given. Its rows must be outputs: transpose it.",
            name_of(d));
      }
    }
    const double gain = fit.both / fit.expected;
    if (fit.unexplained() < 0.3 && (gain > kPlausibleGain || gain < 1 / kPlausibleGain)) {
      refuse(
          "the {} reads are about {:.3g} times the reference times the probes. If their units differ, give the "
          "exact factor as --gain.",
          name_of(d), gain * gain_);
    }
  }
}

}  // namespace fewread
