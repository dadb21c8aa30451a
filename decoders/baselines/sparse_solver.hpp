// What the rivals from compressed sensing share.
#pragma once

#include <functional>

#include "decoders/evidence.hpp"
#include "decoders/method.hpp"
#include "decoders/probe_plan.hpp"

namespace fewread::decoders {

/// Finds the faults in weighed residuals. Its deviations are in units of the largest weight.
using SparseSolver = std::function<FaultMap(Evidence evidence, const Reference& reference, const Request& request)>;

/// The solver on fixed probes, with the noise from the request or else from the residuals.
std::shared_ptr<const FixedDecoder> solving_decoder(ProbePlan plan, SparseSolver solver, bool learns_chip);

/// A method for a solver, with all the freedom that our own have: any read count, coded probes, and the learned chip.
/// It is also told the noise and a bound on the faults. Each of `settings`, such as "penalty=3", is tried with those.
Method tuned_method(std::string name, std::string summary, Sides sides, const Options& options,
                    const std::vector<std::string>& settings,
                    const std::function<SparseSolver(const Settings& design)>& solver_of);

/// In standard errors, what noise alone passes on one tile in twenty, as in the paper.
double listing_threshold(Shape shape);

/// Coordinate descent on |residuals|^2 / 2 + penalty * sum of |deviation| sqrt(strength). Cells that end at 0 are
/// dropped. The evidence lacks the cells' deviations, before and after.
void descend(std::vector<Suspect>& active, Evidence& evidence, double penalty);

/// The same without a penalty, while the cells under `z` standard errors leave, the weakest first.
void refit(std::vector<Suspect>& active, Evidence& evidence, double z);

}  // namespace fewread::decoders
