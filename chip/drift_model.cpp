#include "chip/drift_model.hpp"

#include <cmath>
#include <numbers>

#include "core/lists.hpp"
#include "core/vector_math.hpp"

namespace fewread::chip {
namespace {

/// Of the table over targets. It is even in the square root of the target, since the laws bend most near g_min.
constexpr int kIntervals = 96;
/// Normal variables are summed over a grid from -4.5 to 4.5. The clamps' corners would defeat a Gauss rule.
constexpr int kNodes = 37;
constexpr double kNodeStep = 0.25;

double node(int index) { return (index - (kNodes - 1) / 2.0) * kNodeStep; }

double density(double z) { return std::exp(-z * z / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2; }

struct Moments {
  double mean = 0;
  double square = 0;

  double variance() const { return square - mean * mean; }
};

/// Of max(0, 1 + s z).
Moments flicker_factor(double s) {
  if (s == 0) return {1, 1};
  const double positive = std::erfc(-1 / (s * std::numbers::sqrt2)) / 2;
  const double edge = s * density(1 / s);
  return {positive + edge, (1 + s * s) * positive + edge};
}

/// The devices of one target at one age: one for each pair of a programming node and a drift node.
struct NodeDevices {
  NodeDevices(const Devices& devices, float target, double age) : held(kNodes * kNodes), flicker(kNodes) {
    std::vector<float> z_programming;
    std::vector<float> z_drift;
    for (int pair = 0; pair < kNodes * kNodes; ++pair) {
      z_programming.push_back(static_cast<float>(node(pair % kNodes)));
      z_drift.push_back(static_cast<float>(node(pair / kNodes)));
    }
    std::vector<float> programmed(held.size());
    devices.hold(std::vector(held.size(), target), z_programming, z_drift, age, programmed, held);
    if (devices.flicker) devices.law->flicker(std::span(programmed).first(kNodes), age, flicker);
  }

  std::vector<float> held;
  std::vector<float> flicker;  ///< by programming node
};

/// What is expected of the devices of one target.
struct Expectation {
  double mean = 0;        ///< less the target, which interpolates exactly where nothing moves
  double change = 0;      ///< of the mean since the earlier age; 0 without one
  double variance = 0;    ///< of a device, or of its change since the earlier age
  double unforeseen = 0;  ///< the variance that is left once the device's earlier value is known
  double tails = 0;       ///< the variance of a normal law whose tails cover that one's, where it is asked for
};

/// One pair of a programmed value and an exponent.
struct Atom {
  double chance;
  double value;
  double flicker;  ///< variance
};

/// The largest 2 ln E exp(t (X - mean)) / t^2, over the t that weigh values up to 4 standard deviations out.
double tail_variance(const std::vector<Atom>& atoms, double mean, double variance) {
  double largest = variance;
  if (variance < 1e-12) return largest;
  for (const double reach : {-4, -2, -1, 1, 2, 4}) {
    const double t = reach / std::sqrt(variance);
    double sum = 0;
    for (const Atom& atom : atoms) sum += atom.chance * std::exp(t * (atom.value - mean) + t * t * atom.flicker / 2);
    largest = std::max(largest, 2 * std::log(sum) / (t * t));
  }
  return largest;
}

Expectation expectation(const Devices& devices, float target, double age, std::optional<double> earlier_age,
                        const std::vector<double>& chances, bool with_tails) {
  const NodeDevices now(devices, target, age);
  const NodeDevices before = earlier_age ? NodeDevices(devices, target, *earlier_age) : now;
  Moments sum;
  double earlier_mean = 0;
  double earlier_square = 0;
  double product = 0;
  std::vector<Atom> atoms;
  for (int p = 0; p < kNodes; ++p) {
    const Moments noise = flicker_factor(now.flicker[p]);
    const Moments earlier_noise = earlier_age ? flicker_factor(before.flicker[p]) : Moments{};
    for (int n = 0; n < kNodes; ++n) {
      const double g = now.held[n * kNodes + p];
      const double h = before.held[n * kNodes + p];
      const double chance = chances[p] * chances[n];
      sum.mean += chance * g * noise.mean;
      earlier_mean += chance * h * earlier_noise.mean;
      earlier_square += chance * h * h * earlier_noise.square;
      product += chance * g * h * noise.mean * earlier_noise.mean;
      sum.square +=
          chance * (g * g * noise.square - 2 * g * h * noise.mean * earlier_noise.mean + h * h * earlier_noise.square);
      if (with_tails) {
        atoms.push_back({chance, g * noise.mean - h * earlier_noise.mean,
                         g * g * noise.variance() + h * h * earlier_noise.variance()});
      }
    }
  }
  const double change = sum.mean - earlier_mean;
  const double variance = std::max(0.0, sum.square - change * change);
  // The change's covariance with the earlier value is the part that a forecast from that value explains.
  const double earlier_variance = earlier_square - earlier_mean * earlier_mean;
  const double covariance = product - sum.mean * earlier_mean - earlier_variance;
  const double explained = earlier_variance > 1e-12 ? covariance * covariance / earlier_variance : 0;
  return {sum.mean - target, earlier_age ? change : 0, variance, std::max(0.0, variance - explained),
          with_tails ? tail_variance(atoms, change, variance) : 0};
}

std::vector<Expectation> expectations(const Devices& devices, double age, std::optional<double> earlier_age,
                                      bool with_tails = false) {
  std::vector<double> chances(kNodes);
  double total = 0;
  for (int n = 0; n < kNodes; ++n) total += chances[n] = density(node(n));
  for (double& chance : chances) chance /= total;
  std::vector<Expectation> table;
  for (int i = 0; i <= kIntervals; ++i) {
    const float root = static_cast<float>(i) / kIntervals;
    const float target = std::lerp(devices.law->g_min, devices.law->g_max, root * root);
    table.push_back(expectation(devices, target, age, earlier_age, chances, with_tails));
  }
  return table;
}

/// One part of the expectation of a target that lies `above` g_min.
float interpolate(const std::vector<Expectation>& table, const DeviceLaw& device, float above,
                  double Expectation::* part) {
  const float place = std::sqrt(above / (device.g_max - device.g_min)) * kIntervals;
  const int i = std::min(static_cast<int>(place), kIntervals - 1);
  return static_cast<float>(table[i].*part + (double{place} - i) * (table[i + 1].*part - table[i].*part));
}

/// Several devices average their own errors, but not the change that they share.
double share_in_cell(const CellLayout& layout) {
  double share = 0;
  for (int index = 0; index < layout.devices; ++index) share += std::pow(layout.scale(0, index), 2);
  return share;
}

}  // namespace

DriftModel::Forecast DriftModel::forecast(const Blueprint& blueprint, double age, std::optional<Earlier> earlier) {
  if (blueprint.ideal()) return {blueprint.cells()};
  const bool foreseen = earlier && earlier->forecast;
  const DeviceLaw& device = blueprint.law();
  const CellLayout& layout = blueprint.layout();
  const std::vector<Expectation> table = earlier ? expectations(blueprint.chip().devices, age, earlier->age)
                                                 : expectations(blueprint.chip().devices, age, {});
  const float slope = blueprint.weight_per_conductance();
  const float low = blueprint.lowest_value();

  std::vector<Matrix> planes;
  Matrix changes(blueprint.shape());
  double variances = 0;
  for (int plane = 0; plane < layout.planes(); ++plane) {
    planes.push_back(blueprint.targets(plane));
    const std::span<float> values = planes.back().values();
    for (size_t c = 0; c < values.size(); ++c) {
      const float above = std::max(values[c] - device.g_min, 0.0F);
      const auto between = [&](double Expectation::* part) { return interpolate(table, device, above, part); };
      variances += between(foreseen ? &Expectation::unforeseen : &Expectation::variance);
      if (!foreseen) changes.values()[c] += plane == 0 ? between(&Expectation::change) : -between(&Expectation::change);
      values[c] = low + slope * (above + between(&Expectation::mean));
    }
  }
  const double squares = share_in_cell(layout) * variances + energy(changes.values());
  return {layout.model(planes, blueprint.rails()),
          slope * static_cast<float>(std::sqrt(squares / static_cast<double>(blueprint.shape().cells())))};
}

DriftModel::DriftModel(std::shared_ptr<const Blueprint> blueprint, double age, std::optional<Earlier> earlier,
                       bool shared)
    : blueprint_(std::move(blueprint)),
      forecast_(forecast(*blueprint_, age, earlier)),
      crossbar_(blueprint_->wired(cell_values(forecast_.cells),
                                  each<Matrix>(forecast_.cells.planes, &Both<Matrix>::forward), shared)) {
  if (crossbar_.arrays()) forecast_.cells.reach = crossbar_.arrays()->reach();
}

Matrix departure_variances(const Blueprint& blueprint, double age, std::optional<double> earlier_age,
                           bool drift_known) {
  Matrix variances(blueprint.shape());
  for (int slice = 0; slice < std::ssize(blueprint.slices()); ++slice) {
    add_scaled(variances.values(), std::pow(blueprint.layout().slice_scale(slice), 2.0F),
               departure_variances(*blueprint.slices()[slice], age, earlier_age, drift_known).values());
  }
  if (blueprint.ideal()) return variances;
  const DeviceLaw& device = blueprint.law();
  const std::vector<Expectation> table = expectations(blueprint.chip().devices, age, earlier_age, true);
  const auto share = static_cast<float>(share_in_cell(blueprint.layout()));
  for (size_t c = 0; c < variances.values().size(); ++c) {
    float shift = 0;
    for (int plane = 0; plane < blueprint.layout().planes(); ++plane) {
      const float above = std::max(blueprint.targets(plane).values()[c] - device.g_min, 0.0F);
      variances.values()[c] += share * interpolate(table, device, above, &Expectation::tails);
      // Without an earlier age the change is 0.
      const float moved =
          interpolate(table, device, above, earlier_age || drift_known ? &Expectation::change : &Expectation::mean);
      shift += plane == 0 ? moved : -moved;
    }
    variances.values()[c] += shift * shift;
  }
  variances *= blueprint.weight_per_conductance() * blueprint.weight_per_conductance();
  return variances;
}

}  // namespace fewread::chip
