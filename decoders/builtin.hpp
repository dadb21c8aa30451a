// The built-in methods. They are defined in bayes/methods.cpp and in baselines/.
#pragma once

#include "decoders/method.hpp"
#include "decoders/probe_plan.hpp"

namespace fewread::decoders {

// Our own methods use the rails, and learn the noise and the number of faults from their reads.

/// Fixed probes in, a probability for each suspect cell out.
Method bayes_method(Sides sides);

/// Chooses each probe from the posterior so far, and stops when it is sure enough.
Method adaptive_method(Sides sides);

/// The published decoder: orthogonal matching pursuit on forward and transposed reads together.
Method omp_method(Sides sides);

/// The same decoder with all the freedom that our own methods have: any read count, coded probes and the learned chip.
Method tuned_omp_method(Sides sides);

// Rivals from compressed sensing and group testing, with the same freedom.

/// The LASSO (Tibshirani, 1996), with a least-squares refit of the cells that it chooses.
Method lasso_method(Sides sides);

/// Generalised approximate message passing (Donoho, Maleki and Montanari, 2009; Rangan, 2011).
Method amp_method(Sides sides);

/// Binary splitting, for all the faulty rows at once.
Method bisection_method(Sides sides);

// Baselines from the analog error-correcting codes of Wei and Roth (arXiv:2402.13503).

/// The published hybrid: dense probes flag rows, then group tests name the columns.
Method wei_roth_method();

/// The code on its own terms: one read, and parity checks over the outputs that name rows.
Method wei_roth_line_method();

/// Checksums over small blocks (Liu, Xia, Wang and Chakrabarty, ACM TODAES 25(3), 2020). It is exact for at most two
/// faults a block and negligible noise.
Method x_abft_method();

/// Measures every cell, by one-hot or Hadamard probes, and tests each alone. It needs no sparsity.
Method full_readout_method();

/// One-hot probes would lose over a twentieth of the visible faults in the noise of the outputs, which Hadamard probes
/// average away.
bool needs_hadamard(const Noise& noise, const Reference& reference, double visible);

}  // namespace fewread::decoders
