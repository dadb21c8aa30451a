// Vector loops over the hypotheses of one line. A hypothesis is a cell with a deviation e, in units of the largest
// weight. Against reads with correlation c and strength g, its log-likelihood ratio is e (c - e g / 2).
#pragma once

#include <span>
#include <vector>

namespace fewread::decoders {

/// Correlations and strengths of a line's cells.
struct Signal {
  std::span<const float> correlations;
  std::span<const float> strengths;
};

/// For each cell of a line, sums of its hypotheses' odds against the cell being healthy.
struct CellOdds {
  std::vector<float> any;
  std::vector<float> visible;
  std::vector<float> squared;  ///< the visible ones, times e^2

  void reset(size_t cells);
};

/// Sums over cells, of the probability p of a visible fault.
struct Doubt {
  float faults = 0;    ///< p
  float variance = 0;  ///< p (1 - p)
  float power = 0;     ///< p (1 - p) e^2
};

/// The same for each of many lines.
struct Doubts {
  std::vector<float> faults;
  std::vector<float> variance;
  std::vector<float> power;

  explicit Doubts(size_t lines = 0) : faults(lines), variance(lines), power(lines) {}

  void add(int line, Doubt doubt) {
    faults[line] += doubt.faults;
    variance[line] += doubt.variance;
    power[line] += doubt.power;
  }
};

/// out = base + log_weights + the log-likelihood ratios. Returns the largest.
float weigh_hypotheses(std::span<float> out, float base, std::span<const float> log_weights,
                       std::span<const float> deviations, const Signal& signal);

/// sums += exp(logs + shift). Returns the total that was added.
float add_exponentials(std::span<float> sums, std::span<const float> logs, float shift);

/// Adds hypotheses of known odds.
void add_odds(CellOdds& cells, std::span<const float> odds, std::span<const float> deviations, float visible);

/// Adds the hypotheses e = offset + slope * plane, each as if it were alone on its lines.
void add_lone_odds(CellOdds& cells, float log_prior, float offset, float slope, std::span<const float> plane,
                   const Signal& signal, float visible);

/// Turns odds into probabilities, times `mask`, and adds each cell's doubt to its crossing line. Returns the line's
/// own.
Doubt close_cells(CellOdds& cells, std::span<const float> mask, Doubts& crossing, double& any_faults);

/// The hypotheses e = offset + slope * plane of a line's cells.
struct LoneRail {
  float log_prior = 0;
  float offset = 0;
  float slope = 0;
  const float* plane = nullptr;
};

/// A line whose cells are each weighed as if alone on their lines. Cell j has the strength
/// own * drives[j] + crossing * precisions[j].
struct QuietLine {
  std::span<const LoneRail> rails;
  std::span<const float> correlations;
  float own = 0;
  const float* drives = nullptr;
  float crossing = 0;
  const float* precisions = nullptr;
  const float* mask = nullptr;
  float visible = 0;
  float loud_score = 0;  ///< a cell stands out if its correlation^2 / strength is above this,
  float loud_odds = 0;   ///< or its visible hypotheses' odds are above this
};

struct QuietSums {
  Doubt doubt;
  float any_faults = 0;
  int loudest = -1;  ///< the cell that stands out most, if any does
};

/// What add_lone_odds for each rail and then close_cells give, in one pass. `after` gets `before` with the cells'
/// doubts.
QuietSums weigh_quiet_line(const QuietLine& line, const Doubts& before, Doubts& after);

}  // namespace fewread::decoders
