#include <algorithm>
#include <cmath>

#include "core/statistics.hpp"
#include "core/vector_math.hpp"
#include "decoders/baselines/disjunct_matrix.hpp"
#include "decoders/builtin.hpp"
#include "decoders/evidence.hpp"
#include "decoders/probes.hpp"

namespace fewread::decoders {
namespace {

constexpr double kFalseAlarms = 0.1;

Matrix forward_residuals(Reader& reader, const Reference& reference, const Matrix& probes) {
  return residuals_of(read_all(reader, {.forward = probes}), reference).forward;
}

class Hybrid final : public Decoder {
 public:
  Hybrid(int dense_reads, DisjunctMatrix code)
      : dense_reads_(dense_reads), code_(std::move(code)), tests_(code_.rows()) {}

  FaultMap locate(Reader& reader, const Reference& reference, const Request& request, Stream stream) const override {
    const Noise noise = request.noise.value_or(Noise{});
    const std::vector<int> flagged = flag_rows(reader, reference, noise, stream);
    if (flagged.empty()) return {};

    const Matrix residuals = forward_residuals(reader, reference, tests_);
    const double z = two_sided_threshold(kFalseAlarms / static_cast<double>(flagged.size() * code_.tests()));
    std::vector<double> limits(code_.tests());
    for (int test = 0; test < code_.tests(); ++test)
      limits[test] = z * std::sqrt(noise.variance(energy(tests_.row(test))));

    FaultMap map;
    std::vector<bool> positive(code_.tests());
    for (const int row : flagged) {
      for (int test = 0; test < code_.tests(); ++test) positive[test] = std::abs(residuals(test, row)) > limits[test];
      for (const int col : code_.definite(positive)) {
        std::vector<double> seen;
        for (const int test : code_.tests_of(col)) seen.push_back(residuals(test, row));
        map.cells.push_back({{row, col}, static_cast<float>(median(std::move(seen)))});
      }
    }
    return map;
  }

  /// The row must be flagged, and each of the column's tests be positive.
  ListingChance listing_chance(const Reference& reference, const Request& request) const override {
    const Shape shape = reference.shape();
    const Noise noise = request.noise.value_or(Noise{});
    const double flag = std::sqrt(chi_square_threshold(dense_reads_, kFalseAlarms / shape.rows));
    const double z = two_sided_threshold(kFalseAlarms / (std::max(1, request.max_faults.value_or(1)) * code_.tests()));
    const double error = std::sqrt(noise.variance(energy(tests_.row(0))));
    const auto tests = static_cast<double>(code_.tests_of(0).size());
    return [=, reads = dense_reads_](Cell /*cell*/, double deviation) {
      // The root of a noncentral chi-square is nearly normal.
      const double root = std::sqrt(reads * deviation * deviation / noise.variance(shape.cols) + reads - 1);
      return normal_below(root - flag) * std::pow(normal_below(std::abs(deviation) / error - z), tests);
    };
  }

 private:
  std::vector<int> flag_rows(Reader& reader, const Reference& reference, const Noise& noise, Stream stream) const {
    const Shape shape = reader.shape();
    const Matrix residuals = forward_residuals(reader, reference, random_signs(dense_reads_, shape.cols, stream));
    const std::vector<float> energies = column_energies(residuals, shape.rows);
    const double limit = chi_square_threshold(dense_reads_, kFalseAlarms / shape.rows) * noise.variance(shape.cols);
    std::vector<int> flagged;
    for (int row = 0; row < shape.rows; ++row) {
      if (energies[row] > limit) flagged.push_back(row);
    }
    return flagged;
  }

  int dense_reads_;
  DisjunctMatrix code_;
  Matrix tests_;
};

/// The checks' own lines are taken to be faultless and noiseless, which favours the code.
class LineCode final : public Decoder {
 public:
  explicit LineCode(DisjunctMatrix code) : code_(std::move(code)), checks_(code_.rows()) {}

  FaultMap locate(Reader& reader, const Reference& reference, const Request& request, Stream stream) const override {
    const Shape shape = reader.shape();
    const Matrix residuals = forward_residuals(reader, reference, random_signs(1, shape.cols, stream));
    const double delta = noise_bound(shape, request);
    std::vector<bool> fired(code_.tests());
    for (int check = 0; check < code_.tests(); ++check) {
      fired[check] = std::abs(dot(checks_.row(check), residuals.row(0))) > energy(checks_.row(check)) * delta;
    }
    FaultMap map;
    for (const int row : code_.possible(fired)) map.lines.push_back({Direction::Forward, row});
    return map;
  }

  /// Each of the row's checks must fire.
  ListingChance listing_chance(const Reference& reference, const Request& request) const override {
    const double rows = energy(checks_.row(0));
    const double limit = rows * noise_bound(reference.shape(), request);
    const double error = std::sqrt(rows * request.noise.value_or(Noise{}).variance(reference.shape().cols));
    const auto checks = static_cast<double>(code_.tests_of(0).size());
    return [=](Cell /*cell*/, double deviation) {
      const double z = (std::abs(deviation) - limit) / error;
      return z < -6 ? 0 : std::pow(normal_below(z), checks);
    };
  }

 private:
  /// The code assumes noise bounded by delta; this delta holds on all outputs of nine tiles in ten.
  static double noise_bound(Shape shape, const Request& request) {
    return two_sided_threshold(kFalseAlarms / shape.rows) *
           std::sqrt(request.noise.value_or(Noise{}).variance(shape.cols));
  }

  DisjunctMatrix code_;
  Matrix checks_;
};

Option disjunct_option() {
  return option::integer("d", "faults that the code separates (default: from their number)", 1, 16);
}

/// The design's d, or else the one that the paper pairs with this many faults.
int disjunct_of(const Settings& design, int max_faults, std::initializer_list<std::pair<int, int>> up_to_faults,
                int beyond) {
  if (design.has("d")) return design.count("d");
  const auto* step = std::ranges::find_if(up_to_faults, [&](const auto& entry) { return max_faults <= entry.first; });
  return step == up_to_faults.end() ? beyond : step->second;
}

}  // namespace

Method wei_roth_method() {
  return {.name = "wei-roth",
          .summary = "dense probes flag rows, and group tests name the columns",
          .needs_noise = true,
          .needs_bound = true,
          .adaptive = true,
          .design_options = {option::integer("r", "dense probes", 1, kMaxLines).by_default("8"), disjunct_option()},
          .ladders = [](const DesignContext&) { return std::vector<Ladder>{{"r=2", "r=4", "r=8", "r=16"}}; },
          .make =
              [](const Settings& design, const DesignContext& context) {
                const int disjunct = disjunct_of(design, context.max_faults, {{4, 1}, {32, 2}}, 3);
                return std::make_shared<Hybrid>(design.count("r"), DisjunctMatrix(context.shape.cols, disjunct));
              }};
}

Method wei_roth_line_method() {
  return {.name = "wei-roth-line",
          .summary = "one read, and parity checks on redundant lines that name rows only",
          .needs_noise = true,
          .needs_bound = true,
          .names_rows = true,
          .design_options = {disjunct_option()},
          .ladders = [](const DesignContext&) { return std::vector<Ladder>(1, Ladder(1)); },
          .make =
              [](const Settings& design, const DesignContext& context) {
                const int disjunct = disjunct_of(design, context.max_faults, {{1, 1}, {4, 3}}, 5);
                return std::make_shared<LineCode>(DisjunctMatrix(context.shape.rows, disjunct));
              }};
}

}  // namespace fewread::decoders
