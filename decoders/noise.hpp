#pragma once

#include "core/random.hpp"
#include "core/reference.hpp"

namespace fewread {

/// Variances of what disturbs one output, in squared units of the weights.
struct Noise {
  double cell = 0;    ///< from each driven cell, fresh at every read
  double output = 0;  ///< from the output itself, fresh at every read
  double fixed = 0;   ///< from each driven cell, the same at every read

  /// Of one output of a probe with this squared length, averaged over `repeats` reads.
  double variance(double probe_energy, int repeats = 1) const {
    return (cell * probe_energy + output) / repeats + fixed * probe_energy;
  }
};

/// Rounding in single precision leaves about this much in a residual, per cell and in units of the largest weight.
inline constexpr double kRoundingNoise = 1e-5;

/// The published calibration: four dense probes, each read twice, for 8 reads. With `sense_output`, two of the probes
/// drive a single line, which tells the outputs' noise from the cells'.
Noise measure_noise(Reader& reader, const Reference& reference, bool sense_output, Stream stream);

/// From the residuals alone, for recorded reads. More than half of the outputs must be free of faults.
Noise noise_of_residuals(const Probes& probes, const Both<Matrix>& residuals, const Reference& reference);

/// The reference's outputs in each direction that has probes.
Both<Matrix> expected_of(const Probes& probes, const Reference& reference);

/// Outputs less what the reference expects. A clipped output is a bound, so an expected value beyond it leaves nothing.
Both<Matrix> residuals_of(const Readings& readings, const Reference& reference);
Both<Matrix> residuals_of(const Readings& readings, const Both<Matrix>& expected);

}  // namespace fewread
