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

}  // namespace fewread::decoders
