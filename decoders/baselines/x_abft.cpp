#include <algorithm>
#include <cmath>

#include "core/statistics.hpp"
#include "core/vector_math.hpp"
#include "decoders/builtin.hpp"

namespace fewread::decoders {
namespace {

constexpr int kBlockOutputs = 16;
constexpr int kMostMoments = 4;
constexpr double kChecksumFalseAlarms = 0.1;

/// A block's signatures. Faults of size e at input u and output v, both counted from 1, give
/// plain[t] = sum of e u^t and weighted[t] = sum of e v u^t.
struct Signatures {
  int moments = 0;
  Shape block;
  std::array<double, kMostMoments> plain{};
  std::array<double, kMostMoments> weighted{};
  std::array<double, kMostMoments> output_variance{};

  /// The paper takes the two sums for independent, which they are not, and so flags about one healthy block a tile.
  /// Centring the weights 1 .. rows makes them independent.
  double chi_square(bool centre) const {
    const double rows = block.rows;
    const double middle = centre && block.rows > 1 ? (rows + 1) / 2 : 0;
    const double squared_weights = rows * (rows + 1) * (2 * rows + 1) / 6 - rows * middle * middle;
    double sum = 0;
    for (int t = 0; t < moments; ++t) {
      const double second = weighted[t] - plain[t] * middle;
      sum += (plain[t] * plain[t] / rows + second * second / squared_weights) / output_variance[t];
    }
    return sum;
  }

  /// The fault at the nearest indices, counted from 0, if those lie in the block.
  std::optional<Suspect> fault_at(double output, double input, double deviation) const {
    if (!(output > 0.5 && output < block.rows + 0.5 && input > 0.5 && input < block.cols + 0.5)) return std::nullopt;
    return Suspect{{static_cast<int>(std::lround(output)) - 1, static_cast<int>(std::lround(input)) - 1},
                   static_cast<float>(deviation)};
  }

  bool fits_one_fault() const {
    const double u = plain[1] / plain[0];
    for (int t = 1; t + 1 < moments; ++t) {
      const double slack =
          0.02 * std::abs(plain[t + 1]) + 3 * std::sqrt(block.rows * output_variance[t + 1] * (1 + u * u));
      if (!(std::abs(plain[t + 1] - u * plain[t]) <= slack)) return false;
    }
    return true;
  }

  /// Prony's method: the two inputs are the roots of u^2 - sum u + product.
  std::vector<Suspect> two_faults() const {
    const double determinant = plain[0] * plain[2] - plain[1] * plain[1];
    const double sum = (plain[0] * plain[3] - plain[1] * plain[2]) / determinant;
    const double product = (plain[1] * plain[3] - plain[2] * plain[2]) / determinant;
    const double gap = std::sqrt(sum * sum - 4 * product);
    const std::array inputs{std::round((sum - gap) / 2), std::round((sum + gap) / 2)};
    if (!(inputs[0] < inputs[1])) return {};
    std::vector<Suspect> faults;
    for (const int f : {0, 1}) {
      const double other = inputs.at(1 - f);
      const double own = plain[1] - other * plain[0];
      const auto fault =
          fault_at((weighted[1] - other * weighted[0]) / own, inputs.at(f), own / (inputs.at(f) - other));
      if (!fault) return {};
      faults.push_back(*fault);
    }
    return faults;
  }

  std::vector<Suspect> faults() const {
    if (fits_one_fault()) {
      const double input = std::clamp<double>(plain[1] / plain[0], 1, block.cols);
      if (const auto fault = fault_at(weighted[0] / plain[0], input, plain[0])) return {*fault};
    }
    return moments == kMostMoments ? two_faults() : std::vector<Suspect>{};
  }
};

class XAbft final : public Decoder {
 public:
  explicit XAbft(const Settings& design)
      : width_(design.count("r")),
        moments_(design.count("M")),
        repeats_(design.count("R")),
        centred_(design.text("sums") == "centred") {}

  FaultMap locate(Reader& reader, const Reference& reference, const Request& request,
                  Stream /*stream*/) const override {
    const Shape shape = reader.shape();
    const Readings readings = read_all(reader, {.forward = probes(shape.cols)}, repeats_);
    const Matrix residuals = residuals_of(readings, reference).forward;
    const double limit = flag_limit(shape);

    FaultMap map;
    for (int col = 0, first = 0; col < shape.cols; col += width_, first += moments_) {
      Signatures block{.moments = moments_};
      std::array<double, kMostMoments> scales{};
      for (int t = 0; t < moments_; ++t) {
        scales[t] = std::pow(width_, t);
        const double drive = energy(readings.probes.forward.row(first + t));
        block.output_variance[t] = scales[t] * scales[t] * request.noise.value_or(Noise{}).variance(drive, repeats_);
      }
      for (int row = 0; row < shape.rows; row += kBlockOutputs) {
        block.block = {std::min(kBlockOutputs, shape.rows - row), std::min(width_, shape.cols - col)};
        for (int t = 0; t < moments_; ++t) {
          float plain = 0;
          float weighted = 0;  // summing the running sum from the far end weights output v by v
          const float* outputs = residuals.row(first + t).data() + row;
          for (int v = block.block.rows - 1; v >= 0; --v) weighted += plain += outputs[v];
          block.plain[t] = scales[t] * plain;
          block.weighted[t] = scales[t] * weighted;
        }
        if (block.chi_square(centred_) <= limit) continue;
        for (const Suspect& fault : block.faults())
          map.cells.push_back({{row + fault.cell.row, col + fault.cell.col}, fault.deviation});
      }
    }
    return map;
  }

  /// The block must be flagged, and both ratios of its sums round to the right line.
  ListingChance listing_chance(const Reference& reference, const Request& request) const override {
    const double flag = std::sqrt(flag_limit(reference.shape()));
    const Matrix levels = probes(width_);
    std::array<double, kMostMoments> variances{};
    for (int t = 0; t < moments_; ++t)
      variances[t] = request.noise.value_or(Noise{}).variance(energy(levels.row(t)), repeats_);
    return [=, width = width_, moments = moments_](Cell cell, double deviation) {
      constexpr double kRows = kBlockOutputs;
      constexpr double kSpread = kRows * (kRows * kRows - 1) / 12;  // of the outputs' numbers about their middle
      const double off_middle = std::pow(cell.row % kBlockOutputs - (kRows - 1) / 2, 2);
      const int input = cell.col % width;
      double signal = 0;
      for (int t = 0; t < moments; ++t) signal += std::pow(deviation * levels(t, input), 2) / variances[t];
      const auto within_half = [&](double variance) {
        return normal_below(std::abs(deviation) / 2 / std::sqrt(variance));
      };
      const double column =
          within_half(kRows * width * width * (variances[1] + std::pow(levels(1, input), 2) * variances[0]));
      return normal_below(std::sqrt(signal * (1 / kRows + off_middle / kSpread) + 2 * moments - 1) - flag) *
             (2 * within_half((kSpread + kRows * off_middle) * variances[0]) - 1) *
             (input == 0 || input == width - 1 ? column : 2 * column - 1);
    };
  }

 private:
  double flag_limit(Shape shape) const {
    const int blocks = groups(shape.cols) * ((shape.rows + kBlockOutputs - 1) / kBlockOutputs);
    return chi_square_threshold(2 * moments_, kChecksumFalseAlarms / blocks);
  }

  int groups(int inputs) const { return (inputs + width_ - 1) / width_; }

  /// Probe t of a group puts (u / r)^t on its input u.
  Matrix probes(int inputs) const {
    Matrix result(groups(inputs) * moments_, inputs);
    for (int j = 0; j < inputs; ++j) {
      const float base = static_cast<float>(j % width_ + 1) / static_cast<float>(width_);
      float power = 1;
      for (int t = 0; t < moments_; ++t, power *= base) result(j / width_ * moments_ + t, j) = power;
    }
    return result;
  }

  int width_;
  int moments_;
  int repeats_;
  bool centred_;
};

std::vector<Ladder> x_abft_ladders(const DesignContext& /*context*/) {
  std::vector<Ladder> result;
  for (const int width : {4, 8, 16}) {
    for (const int moments : {2, 4}) {
      Ladder& ladder = result.emplace_back();
      for (const int repeats : {1, 4, 16})
        ladder.push_back(fmt::format("r={} M={} R={} centred", width, moments, repeats));
    }
  }
  return result;
}

}  // namespace

Method x_abft_method() {
  return {.name = "x-abft",
          .summary = "checksums over blocks of 16 outputs",
          .needs_noise = true,
          .design_options = {option::integer("r", "inputs in a block", 2, 64).by_default("4"),
                             option::choice("M", "probes for each block", {"2", "4"}).by_default("2"),
                             option::integer("R", "repeats of each probe", 1, 1024).by_default("16"),
                             option::choice(
                                 "sums",
                                 "flag blocks as the paper does, or by centred sums, which raise fewer false alarms",
                                 {"published", "centred"})
                                 .by_default("published")},
          .ladders = x_abft_ladders,
          .make = [](const Settings& design, const DesignContext&) { return std::make_shared<XAbft>(design); }};
}

}  // namespace fewread::decoders
