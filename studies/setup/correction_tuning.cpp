#include "studies/setup/correction_tuning.hpp"

#include <algorithm>

#include "core/vector_math.hpp"
#include "sim/simulated_reader.hpp"
#include "studies/trials/trial.hpp"

namespace fewread::studies {

std::unique_ptr<drift::Corrector> prepare_correction(const drift::DriftMethod& method, size_t design,
                                                     const TuningTile& tile, Reader& reader, int reads, Stream stream) {
  const Matrix targets = tile.blueprints.believed->weights().unpacked();
  if (method.designs.empty()) return method.prepare({targets, *tile.inputs, reader, reads, stream});
  return method.prepare({targets, *tile.inputs, reader, reads, sealed(stream), method.designs[design]});
}

size_t tune_correction(const drift::DriftMethod& method, const std::vector<TuningTile>& tiles,
                       const chip::Scenario& scenario, double age, int reads, std::uint64_t seed) {
  if (method.designs.size() < 2) return 0;
  std::vector<double> errors(method.designs.size());
  for (size_t index = 0; index < tiles.size(); ++index) {
    const auto& [built, believed] = tiles[index].blueprints;
    const Stream stream = Stream(seed).child(name_of(Split::Calibration)).child("corrections").child(index);
    const sim::Tile fresh(built, stream.child("devices"), {}, scenario);
    const sim::Tile aged(built, stream.child("devices"), {age, 1}, scenario);
    const Matrix held = aged.inference_weights(true);
    Matrix targets = believed->weights().unpacked();
    targets.scale_rows(believed->output_scales());
    for (size_t design = 0; design < errors.size(); ++design) {
      sim::SimulatedReader then(fresh, *believed, stream.child("programming"));
      sim::SimulatedReader now(aged, *believed, stream.child("check"));
      const auto corrector = prepare_correction(method, design, tiles[index], then, reads, stream.child("probes"));
      Matrix error = corrector->correct(now).behind(believed->output_scales()).applied_to(held);
      error -= targets;
      errors[design] += energy(error.values());
    }
  }
  return std::ranges::min_element(errors) - errors.begin();
}

}  // namespace fewread::studies
