#include "studies/loop/controller.hpp"

#include "decoders/builtin.hpp"
#include "decoders/confirmation.hpp"
#include "studies/trials/trial.hpp"

namespace fewread::studies {
namespace {

/// The published controller has a bound on the faults that caps the pursuit at 64 cells.
constexpr int kPublishedBound = 30;
constexpr size_t kPublishedCap = 2 * kPublishedBound + 4;
constexpr const char* kAdaptiveDoubt = "0.02";
constexpr int kConfirmationReads = 2;

}  // namespace

decoders::CheckPlan FaultFinder::plan(const Method& method, const std::string& design, const Reader& reader,
                                      Request request) const {
  decoders::CheckPlan plan = setup_.check_plan();
  plan.method = &method;
  plan.decoder = method.make(
      method.parse_design(design),
      {.shape = reader.shape(), .forward_only = reader.forward_only(), .inputs = setup_.believed.inputs.limits()});
  plan.request = request;
  plan.request.visible = setup_.slice_view().visible();
  return plan;
}

Answer FaultFinder::read_every_cell(Reader& reader, const Reference& reference, std::optional<Noise> noise,
                                    Stream stream) const {
  static const Method method = decoders::full_readout_method();
  if (!noise) noise = measure_noise(reader, reference, setup_.check_plan().noisy_outputs, stream.child("calibration"));
  const bool hadamard = decoders::needs_hadamard(*noise, reference, setup_.slice_view().visible());
  const std::string design = method.complete_design(method_.name == method.name ? design_ : "", std::nullopt,
                                                    {{"test", "rails"}, {"probes", hadamard ? "hadamard" : "one-hot"}});
  return decoders::check(plan(method, design, reader, {.noise = noise}), reader, reference,
                         {stream, stream.child("calibration")});
}

Finding FaultFinder::find(Reader& reader, const Reference& reference, const Readings* shared, Stream stream) const {
  stream = stream_for(method_, stream);
  if (method_.name == "full-readout") {
    const Answer answer = read_every_cell(reader, reference, {}, stream);
    return {.map = answer.map, .undecided = answer.map.status() == Status::Undecided};
  }
  const std::string design = method_.complete_design(design_, reads_ > 0 ? reads_ : kUsualReads,
                                                     method_.adaptive ? TextMap{{"doubt", kAdaptiveDoubt}} : TextMap{});
  const Answer answer =
      decoders::check(plan(method_, design, reader, {.max_faults = kPublishedBound, .earlier = shared}), reader,
                      reference, {stream.child("probes"), stream.child("calibration")});
  Finding finding{.map = answer.as_the_method_listed(), .undecided = answer.map.status() == Status::Undecided};

  const auto before = reader.reads();
  const bool capped = method_.needs_bound && answer.map.cells.size() + answer.map.doubtful.size() >= kPublishedCap;
  if (capped || !finding.map.sparse) {
    finding.map = read_every_cell(reader, reference, answer.noise_hint, stream).map;
    finding.fallback_reads = static_cast<int>(reader.reads() - before);
  } else if (!method_.needs_bound) {  // the published controller remaps on its decoder's word
    finding.map.cells =
        decoders::confirm(reader, reference, finding.map.cells, kConfirmationReads, stream.child("confirmation"));
    finding.confirmation_reads = static_cast<int>(reader.reads() - before);
  }
  return finding;
}

}  // namespace fewread::studies
