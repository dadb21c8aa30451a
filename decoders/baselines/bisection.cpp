#include <algorithm>
#include <cmath>
#include <map>

#include <optional>
#include "core/vector_math.hpp"
#include "decoders/builtin.hpp"
#include "decoders/probes.hpp"

namespace fewread::decoders {
namespace {

/// A row with several faults gives up at most one in a pass.
constexpr int kMostBisections = 4;

/// One search of one tile. A dense read flags the rows, and a transposed one the columns. Each further read splits
/// every flagged row's remaining columns in two, with opposite signs, and rests the columns that no row has left.
class Halving {
 public:
  Halving(Reader& reader, const Reference& reference, const Request& request, int repeats, double threshold)
      : reader_(reader), reference_(reference), request_(request), repeats_(repeats), threshold_(threshold) {}

  FaultMap run(Sides sides, Stream stream) {
    const Shape shape = reader_.shape();
    const Measured dense = measure(Direction::Forward, random_signs(1, shape.cols, stream), repeats_);
    std::optional<Measured> across;
    for (int pass = 0; pass < kMostBisections; ++pass) {
      const std::map<int, float> rows = flagged(dense);
      if (rows.empty()) break;
      if (sides == Sides::Both && !across)
        across = measure(Direction::Transposed, random_signs(1, shape.rows, stream.child("transposed")), repeats_);
      std::vector<int> columns;
      const std::map<int, float> loud = across ? flagged(*across) : std::map<int, float>();
      for (const auto col : Draws(stream.child(pass)).distinct(shape.cols, shape.cols)) {
        if (!across || loud.contains(static_cast<int>(col))) columns.push_back(static_cast<int>(col));
      }
      const size_t before = map_.cells.size();
      if (!columns.empty()) confirm(bisect(rows, columns, dense.probe), stream.child("confirm").child(pass));
      if (map_.cells.size() == before) break;
    }
    return map_;
  }

 private:
  struct Measured {
    Direction direction;
    Matrix probe;
    std::vector<float> residuals;
    double error;
  };

  Measured measure(Direction d, const Matrix& probe, int repeats) {
    Probes probes;
    for (int repeat = 0; repeat < repeats; ++repeat) probes[d].append(probe);
    const Matrix each = residuals_of(read_all(reader_, std::move(probes)), reference_)[d];
    Measured measured{d, probe, std::vector<float>(each.cols()),
                      std::sqrt(request_.noise->variance(energy(probe.values()), repeats))};
    for (int repeat = 0; repeat < repeats; ++repeat)
      add_scaled(measured.residuals, 1.0F / static_cast<float>(repeats), each.row(repeat));
    return measured;
  }

  /// As often as gives a probe of fewer lines `times` the variance of the dense reads.
  Measured measure_alike(const Matrix& probe, double times) {
    const double wanted = times * request_.noise->variance(reader_.shape().cols, repeats_);
    int repeats = 1;
    while (repeats < repeats_ && request_.noise->variance(energy(probe.values()), repeats) > wanted) ++repeats;
    return measure(Direction::Forward, probe, repeats);
  }

  /// Less the faults that are found.
  std::vector<float> left(const Measured& read) const {
    std::vector<float> residuals = read.residuals;
    for (const Suspect& found : map_.cells)
      residuals[found.cell.output(read.direction)] -= found.deviation * read.probe(0, found.cell.input(read.direction));
    return residuals;
  }

  std::map<int, float> flagged(const Measured& read) const {
    const std::vector<float> residuals = left(read);
    std::map<int, float> lines;
    for (int line = 0; line < std::ssize(residuals); ++line) {
      if (std::abs(residuals[line]) > threshold_ * read.error) lines[line] = residuals[line];
    }
    return lines;
  }

  std::vector<Cell> bisect(const std::map<int, float>& rows, const std::vector<int>& columns, const Matrix& signs) {
    std::map<int, std::span<const int>> kept;
    for (const auto& [row, output] : rows) kept[row] = columns;
    while (std::ranges::any_of(kept, [](const auto& own) { return own.second.size() > 1; })) {
      Matrix probe(signs.shape());
      for (const auto& [row, own] : kept) {
        for (size_t n = 0; n < own.size() && own.size() > 1; ++n)
          probe(0, own[n]) = signs(0, own[n]) * (n < own.size() / 2 ? 1.0F : -1.0F);
      }
      // Only a sign is asked for, which needs less signal than a flag.
      const std::vector<float> outputs = left(measure_alike(probe, 2));
      for (auto& [row, own] : kept) {
        if (own.size() > 1)
          own = outputs[row] * rows.at(row) > 0 ? own.first(own.size() / 2) : own.subspan(own.size() / 2);
      }
    }
    std::vector<Cell> cells;
    cells.reserve(kept.size());
    for (const auto& [row, own] : kept) cells.push_back({row, own.front()});
    return cells;
  }

  void confirm(const std::vector<Cell>& cells, Stream stream) {
    const Matrix signs = random_signs(1, reader_.shape().cols, stream);
    Matrix probe(signs.shape());
    for (const Cell cell : cells) probe(0, cell.col) = signs(0, cell.col);
    const Measured read = measure_alike(probe, 1);
    const std::vector<float> outputs = left(read);
    for (const Cell cell : cells) {
      const float deviation = outputs[cell.row] * probe(0, cell.col);
      if (std::abs(deviation) > std::max(threshold_ * read.error, request_.visible * reference_.top() / 2) &&
          std::ranges::count(map_.cells, cell, &Suspect::cell) == 0)
        map_.cells.push_back({cell, deviation});
    }
  }

  Reader& reader_;
  const Reference& reference_;
  const Request& request_;
  int repeats_;
  double threshold_;
  FaultMap map_;
};

class Bisection final : public Decoder {
 public:
  Bisection(const Settings& design, Sides sides)
      : repeats_(design.count("repeats")), threshold_(design.number("threshold")), sides_(sides) {}

  FaultMap locate(Reader& reader, const Reference& reference, const Request& request, Stream stream) const override {
    return Halving(reader, reference, request, repeats_, threshold_).run(sides_, stream);
  }

 private:
  int repeats_;
  double threshold_;
  Sides sides_;
};

}  // namespace

Method bisection_method(Sides sides) {
  const bool both = sides == Sides::Both;
  return {
      .name = both ? "bisection" : "bisection-forward",
      .summary = both ? "adaptive group testing, which halves each faulty row's columns" : "the same on forward reads",
      .forward_form = both ? "bisection-forward" : "",
      .needs_noise = true,
      .adaptive = true,
      .calibration_f1 = kOwnCalibrationF1,
      .design_options =
          {option::integer("repeats", "reads of each dense probe", 1, 1024).by_default("4"),
           option::number("threshold", "that flags a line, in standard errors", 1, 100).by_default("3.5")},
      .ladders =
          [](const DesignContext&) {
            std::vector<Ladder> ladders;
            for (const double threshold : {2.5, 3.0, 3.5, 4.0}) {
              Ladder& ladder = ladders.emplace_back();
              for (int repeats = 1; repeats <= 128; repeats += 1 + repeats / 8)
                ladder.push_back(fmt::format("repeats={} threshold={}", repeats, threshold));
            }
            return ladders;
          },
      .make = [sides](const Settings& design,
                      const DesignContext&) { return std::make_shared<Bisection>(design, sides); }};
}

}  // namespace fewread::decoders
