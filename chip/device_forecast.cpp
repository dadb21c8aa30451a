#include "chip/device_forecast.hpp"

#include <cmath>
#include <map>
#include <mutex>
#include <numbers>

namespace fewread::chip {
namespace {

constexpr int kIntervals = DeviceForecast::kIntervals;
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
                                      bool with_tails) {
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

}  // namespace

class ForecastMemo {
 public:
  using Table = std::shared_ptr<const std::vector<Expectation>>;

  Table find(const Devices& devices, double age, std::optional<double> earlier_age, bool with_tails) {
    const Key key{devices.law,
                  age,
                  earlier_age,
                  {devices.programming_error, devices.drift, devices.clamp, devices.flicker, with_tails}};
    std::unique_lock lock(mutex_);
    if (const auto found = tables_.find(key); found != tables_.end()) return found->second;
    lock.unlock();  // a law in Python waits for the interpreter's lock
    Table table = std::make_shared<std::vector<Expectation>>(expectations(devices, age, earlier_age, with_tails));
    lock.lock();
    if (tables_.size() >= kMostTables) tables_.clear();
    return tables_[key] = std::move(table);
  }

 private:
  /// Of 4 kB each; a year of hourly checks fits.
  static constexpr size_t kMostTables = 10'000;
  using Key = std::tuple<std::shared_ptr<const DeviceLaw>, double, std::optional<double>, std::array<bool, 5>>;

  std::mutex mutex_;
  std::map<Key, Table> tables_;
};

std::shared_ptr<ForecastMemo> make_forecast_memo() { return std::make_shared<ForecastMemo>(); }

DeviceForecast::DeviceForecast(const Devices& devices, double age, std::optional<double> earlier_age, bool with_tails)
    : range_(devices.law->g_max - devices.law->g_min),
      table_(devices.forecasts->find(devices, age, earlier_age, with_tails)) {}

}  // namespace fewread::chip
