#include "drift/corrector.hpp"

#include <algorithm>

#include "drift/cosine_field.hpp"
#include "drift/line_gains.hpp"
#include "drift/subspace.hpp"

namespace fewread::drift {

const std::vector<DriftMethod>& drift_methods() {
  static const std::vector<DriftMethod> methods{
      {.name = "global-gain", .prepare = prepare_global_gain},
      {.name = "b8", .oracle = true, .transposed = true, .prepare = prepare_best_gains},
      {.name = "b8-least-squares",
       .oracle = true,
       .transposed = true,
       .on_request = true,
       .prepare = prepare_least_squares_gains},
      {.name = "m3", .needs_inputs = true, .on_request = true, .prepare = prepare_plain_subspace},
      {.name = "m4-ideal", .oracle = true, .transposed = true, .prepare = prepare_ideal_field},
      {.name = "m4-rank1", .transposed = true, .prepare = prepare_rank1_field},
      {.name = "m4-full", .transposed = true, .prepare = prepare_full_field},
      {.name = "subspace", .needs_inputs = true, .prepare = prepare_subspace},
  };
  return methods;
}

const DriftMethod* find_correction(std::string_view name, std::span<const DriftMethod> own) {
  for (const auto methods : {std::span(drift_methods()), own}) {
    if (const auto found = std::ranges::find(methods, name, &DriftMethod::name); found != methods.end()) return &*found;
  }
  return nullptr;
}

}  // namespace fewread::drift
