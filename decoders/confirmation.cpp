#include "decoders/confirmation.hpp"

#include <algorithm>
#include <cmath>

#include "core/vector_math.hpp"
#include "decoders/noise.hpp"

namespace fewread::decoders {
namespace {

/// In nats. A decoder's word counts for less than confirmation takes, so no cell passes without a read in its favour.
constexpr double kMostTrust = 3;
constexpr double kConfirmed = 3.5;
constexpr double kRejected = -3;
/// A suspect that is still open after the last read is kept if it is this likely.
constexpr double kLikelyEnough = 2;

struct Case {
  Suspect suspect;
  double log_odds = 0;

  bool open() const { return log_odds > kRejected && log_odds < kConfirmed; }
};

}  // namespace

std::vector<Suspect> confirm(Reader& reader, const Reference& reference, const std::vector<Suspect>& suspects,
                             int most_reads, Stream stream) {
  std::vector<Case> cases;
  for (const Suspect& suspect : suspects) {
    const double p = suspect.probability;
    cases.push_back({suspect, std::isnan(p) ? 0 : std::min(kMostTrust, std::log(p / (1 - p + 1e-9)))});
  }
  for (int read = 0; read < most_reads && std::ranges::any_of(cases, &Case::open); ++read) {
    Matrix signs(1, reader.shape().cols);
    stream.child(read).fill_signs(signs.values());
    Matrix probe(signs.shape());
    for (const Case& own : cases) {
      if (own.open()) probe(0, own.suspect.cell.col) = signs(0, own.suspect.cell.col);
    }
    const Readings readings = read_all(reader, {.forward = probe});
    Matrix left = residuals_of(readings, reference).forward;
    for (const Case& own : cases) {
      if (own.log_odds > kRejected)
        left(0, own.suspect.cell.row) -= own.suspect.deviation * probe(0, own.suspect.cell.col);
    }
    // Most outputs hold no fault, so they give this read's noise, a wrong gain included.
    const double variance =
        noise_of_residuals(readings.probes, {.forward = left}, reference).variance(energy(probe.values())) +
        std::pow(readings.range.forward.step, 2) / 12;
    for (Case& own : cases) {
      if (!own.open()) continue;
      const double signal = own.suspect.deviation * probe(0, own.suspect.cell.col);
      const double with = left(0, own.suspect.cell.row);
      // The deviation is known only to about a fifth.
      const double wider = variance + std::pow(0.2 * signal, 2);
      own.log_odds += (std::pow(with + signal, 2) / variance - with * with / wider - std::log(wider / variance)) / 2;
    }
  }
  std::vector<Suspect> confirmed;
  for (const Case& own : cases) {
    if (own.log_odds >= kLikelyEnough) confirmed.push_back(own.suspect);
  }
  return confirmed;
}

}  // namespace fewread::decoders
