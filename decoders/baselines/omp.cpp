#include <algorithm>

#include "decoders/baselines/pursuit.hpp"
#include "decoders/baselines/sparse_solver.hpp"
#include "decoders/builtin.hpp"

namespace fewread::decoders {
namespace {

/// Past this many picks the refit, which is quadratic in their number, takes seconds.
constexpr int kMostPicks = 1024;

FaultMap solve_by_pursuit(Evidence evidence, const Reference& /*reference*/, const Request& request) {
  const double z = listing_threshold(evidence.shape);
  const int cap = std::min(2 * request.max_faults.value_or(kMostPicks) + 4, kMostPicks);
  FaultMap map;
  for (const Pick& pick : pursue(evidence, z, cap))
    (pick.score() > z * z ? map.cells : map.doubtful).push_back({pick.cell, static_cast<float>(pick.deviation)});
  return map;
}

std::vector<Ladder> published_ladders(const DesignContext& /*context*/) {
  std::vector<Ladder> ladders;
  for (const char* family : {"dense", "sparse"}) {
    Ladder& ladder = ladders.emplace_back();
    for (const int reads : {4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192}) {
      ladder.push_back(fmt::format("reads={} probes={}", reads, family));
    }
  }
  return ladders;
}

}  // namespace

Method omp_method(Sides sides) {
  const bool both = sides == Sides::Both;
  return {.name = both ? "omp" : "omp-forward",
          .summary = both ? "the published pursuit, on forward and transposed reads" : "the same on forward reads",
          .forward_form = both ? "omp-forward" : "",
          .needs_noise = true,
          .needs_bound = true,
          .design_options = {reads_option("16"), probe_family_option("dense")},
          .ladders = published_ladders,
          .make =
              [sides](const Settings& design, const DesignContext& context) {
                return solving_decoder(ProbePlan(design, sides, context.inputs), solve_by_pursuit, false);
              },
          .for_any_probes = solving_decoder(ProbePlan({}, "dense"), solve_by_pursuit, false)};
}

Method tuned_omp_method(Sides sides) {
  Method method = tuned_method("omp", "the published pursuit, with any read count, coded probes and the learned chip",
                               sides, {}, {""}, [](const Settings&) { return solve_by_pursuit; });
  method.name += "-tuned";
  if (sides == Sides::Both) method.forward_form += "-tuned";
  method.revision = 2;
  return method;
}

}  // namespace fewread::decoders
