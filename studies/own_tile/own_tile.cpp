#include "studies/own_tile/own_tile.hpp"

#include <algorithm>
#include <cmath>

#include "core/quantities.hpp"
#include "core/vector_math.hpp"
#include "io/matrix_file.hpp"
#include "io/stored_map.hpp"
#include "studies/harness/result_files.hpp"
#include "studies/own_tile/commissioned.hpp"
#include "studies/own_tile/known.hpp"
#include "studies/own_tile/readings_files.hpp"

namespace fewread::studies {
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

Matrix read_weights(const OwnTileSpec& spec) {
  const Shape expected = spec.setup.believed.shape.value_or(Shape{});
  const std::string& source = spec.reference;
  Matrix weights = read_matrix(source, expected);
  if (std::max(weights.rows(), weights.cols()) > kMaxLines || std::min(weights.rows(), weights.cols()) < 2) {
    refuse("{}: is {} x {}. Give the weights of one tile, with 2 to {} rows and columns.", source, weights.rows(),
           weights.cols(), kMaxLines);
  }
  const bool within = spec.may_be_smaller && weights.rows() <= expected.rows && weights.cols() <= expected.cols;
  if (spec.setup.believed.shape && weights.shape() != expected && !within)
    refuse_option("tile", "{} is {} x {}. Give that shape, or the right file.", source, weights.rows(), weights.cols());
  if (weights.max_abs() == 0) refuse("{}: every weight is 0. Give the values that the tile should hold.", source);
  return weights;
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

std::vector<std::string> place_rails(chip::CellLayout& layout, const StatedRails& stated, const Matrix& weights) {
  const bool pair = layout.encoding == chip::Encoding::Pair;
  layout.plain =
      !pair && !layout.sliced() && std::ranges::min(weights.values()) >= 0 && (!stated || stated->first >= 0);
  if (!stated) {
    // Weights of one sign are conductances, which cannot stick below 0.
    if (layout.plain && !layout.low_rail) layout.low_rail = 0;
    return {};
  }
  const auto [low, high] = *stated;
  if (pair && low != -high && low != 0)
    refuse_option("rails", "a pair of devices spans -HIGH to HIGH. Give {},{}.", -high, high);
  const double slack = (high - low) / 4;  // a measured reference overshoots a little
  const auto beyond = std::ranges::count_if(
      weights.values(), [&](float weight) { return weight < (pair ? -high : low) - slack || weight > high + slack; });
  // Other units move most cells, where a measurement leaves a few outliers.
  const auto [least, most] = std::ranges::minmax(weights.values());
  if (beyond > std::ssize(weights.values()) / 200 || slack > 1e3 * weights.max_abs()) {
    refuse_option("rails", "the reference runs from {:.4g} to {:.4g}. Give the rails in the same units.", least, most);
  }
  layout.low_rail = pair ? 0 : low / weights.max_abs();
  layout.high_rail = high / weights.max_abs();
  if (beyond == 0) return {};
  return {
      fmt::format("The reference runs from {:.4g} to {:.4g}, with {} of its cells far beyond the rails. Sizes such "
                  "as --visible are shares of its largest weight.",
                  least, most, beyond)};
}

double amplitude_of(const Probes& probes) { return std::max(probes.forward.max_abs(), probes.transposed.max_abs()); }

OwnTile::OwnTile(const OwnTileSpec& spec)
    : setup_(spec.setup),
      weights_(read_weights(spec)),
      unit_(std::ldexp(1.0, std::ilogb(weights_.max_abs()))),
      gain_(spec.gain) {
  setup_.shares_tiles = false;
  remarks_ = place_rails(setup_.believed.layout, spec.rails, weights_);
  blueprint_ = std::make_shared<chip::Blueprint>(divided(weights_, unit_), setup_.believed);
  FaultMap day_one;
  if (spec.commissioned.empty()) {
    healthy_ = setup_.model({.believed = blueprint_}, setup_.believed.age);
  } else {
    day_one = take_commissioning(spec.commissioned);
  }
  range_ = blueprint_->range(Direction::Forward);
  if (!spec.known.empty()) known_ = read_fault_map(spec.known, weights_.shape());
  if (!spec.previous.empty()) {
    // Its faults cancel in the reads, so only its map still knows of them.
    const std::filesystem::path folder = spec.previous;
    refuse_other_run_format(folder);
    knows_earlier_faults_ = exists(folder / "faults.csv") && exists(folder / "fault-map.json") &&
                            io::read_stored_map(folder / "fault-map.json").is_whole();
    if (exists(folder / "faults.csv")) {
      FaultMap earlier = read_fault_map(folder / "faults.csv", weights_.shape());
      std::erase_if(known_.cells, [&](const Suspect& own) {
        return std::ranges::binary_search(earlier.cells, own.cell, {}, &Suspect::cell);
      });
      std::erase_if(known_.lines, [&](Line line) { return std::ranges::count(earlier.lines, line) > 0; });
      known_ = with_known(known_, std::move(earlier));
    }
  }
  std::vector<chip::Change> known = changes_of(known_.cells, 1 / unit_);
  // The measured weights hold the day-one faults, so only a later change of such a cell is still to be added.
  for (Suspect& first : day_one.cells) {
    const auto again = std::ranges::find(known, first.cell, &chip::Change::cell);
    if (again == known.end()) continue;
    again->by -= static_cast<float>(first.deviation / unit_);
    first.deviation = 0;
  }
  std::erase_if(day_one.lines, [&](Line line) { return std::ranges::count(known_.lines, line) > 0; });
  known_ = with_known(day_one, std::move(known_));
  for (chip::Change& fault : known) fault.by /= scale_of(fault.cell.row);
  if (std::ranges::any_of(known, [](const chip::Change& fault) { return std::abs(fault.by) > 1e4; }))
    refuse_option("known", "a deviation is thousands of times the largest weight. Use the reference's units.");

  std::optional<Readings> previous;
  if (!spec.previous.empty()) {
    previous = read_readings(readings_in(spec.previous), weights_.shape());
    if (previous->count() == 0) {
      refuse_option("previous", "{} holds no forward-out.csv or transposed-out.csv. Give the --out of a check.",
                    excerpt(spec.previous));
    }
    previous_amplitude_ = amplitude_of(previous->probes);
    previous = to_working_units(*previous, previous_amplitude_);
  }
  reference_ = std::make_unique<chip::AmendedReference>(healthy_, std::move(known), std::move(previous));
}

FaultMap OwnTile::take_commissioning(const std::filesystem::path& folder) {
  const CommissionedTile stored = read_commissioned(folder, weights_);
  if (stored.gain != gain_ || stored.scales_outputs != setup_.believed.layout.scales_outputs) {
    refuse_option("commissioned", "the tile was commissioned with --gain {} and --scaling {}. Give the same.",
                  stored.gain, stored.scales_outputs ? "output" : "tile");
  }
  if (setup_.believed.age < stored.age)
    refuse_option("age", "the tile was commissioned at {}. Give its age now.", format_duration(stored.age));
  setup_.commissioning.age = stored.age;
  setup_.believed.forward_only |= stored.measured.weights.transposed.empty();
  previous_amplitude_ = stored.amplitude;
  commissioning_reads_ = stored.measured.reads;
  knows_earlier_faults_ = io::read_stored_map(folder / "fault-map.json").is_whole();
  const Blueprints tile{.believed = blueprint_};
  healthy_ = std::make_shared<chip::CommissionedReference>(stored.measured, *setup_.model_at_commissioning(tile),
                                                           setup_.model(tile, setup_.believed.age), setup_.believed);
  return read_fault_map(folder / "faults.csv", weights_.shape());
}

double OwnTile::amplitude_for(double largest) const {
  if (commissioning_reads_ == 0) return largest;
  if (std::abs(largest / previous_amplitude_ - 1) > 0.01) {
    refuse_option("commissioned",
                  "the tile was commissioned with probes of up to {:g}, and these reach {:g}. Use the same amplitude.",
                  previous_amplitude_, largest);
  }
  return std::max(largest, previous_amplitude_);
}

Readings OwnTile::to_working_units(Readings readings, double amplitude) const {
  for (const Direction d : kDirections) {
    readings.probes[d] = divided(std::move(readings.probes[d]), amplitude);
    readings.outputs[d] = divided(std::move(readings.outputs[d]), gain_ * amplitude * unit_);
    // An output's scale comes after the array in a forward read, and before it in a transposed one.
    Matrix& by_output = d == Direction::Forward ? readings.outputs[d] : readings.probes[d];
    for (int p = 0; p < by_output.rows() && !blueprint_->output_scales().empty(); ++p) {
      for (int row = 0; row < by_output.cols(); ++row)
        by_output(p, row) *= d == Direction::Forward ? 1 / scale_of(row) : scale_of(row);
    }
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

FaultMap OwnTile::to_user_units(FaultMap map) const {
  for (auto* suspects : {&map.cells, &map.doubtful}) {
    for (Suspect& suspect : *suspects)
      suspect.deviation = static_cast<float>(suspect.deviation * unit_ * scale_of(suspect.cell.row));
  }
  std::ranges::sort(map.cells, {}, &Suspect::cell);
  return without_known(std::move(map), known_);
}

void OwnTile::check_fit(const Readings& readings) const {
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

}  // namespace fewread::studies
