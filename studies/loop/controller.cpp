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

decoders::CheckPlan FaultFinder::plan(const Method& method, const Settings& design, const Reader& reader,
                                      Request request) const {
  decoders::CheckPlan plan = setup_.check_plan();
  plan.method = &method;
  plan.decoder = method.make(
      design,
      {.shape = reader.shape(), .forward_only = reader.forward_only(), .inputs = setup_.believed.inputs.limits()});
  plan.request = request;
  plan.request.visible = setup_.slice_view().visible();
  return plan;
}

Answer FaultFinder::read_every_cell(Reader& reader, const Reference& reference, std::optional<Noise> noise,
                                    Stream stream) const {
  static const Method method = decoders::full_readout_method();
  if (!noise) noise = measure_noise(reader, reference, setup_.check_plan().noisy_outputs, stream.child("calibration"));
  Settings design = method.parse_design(method_.name == method.name ? design_ : "");
  if (!design.given("test")) design.set("test", "rails");
  if (!design.given("probes") && decoders::needs_hadamard(*noise, reference, setup_.slice_view().visible()))
    design.set("probes", "hadamard");
  return decoders::check(plan(method, design, reader, {.noise = noise}), reader, reference,
                         {stream, stream.child("calibration")});
}

Finding FaultFinder::find(Reader& reader, const Reference& reference, const Readings* shared, Stream stream) const {
  stream = stream_for(method_, stream);
  if (method_.name == "full-readout") {
    const Answer answer = read_every_cell(reader, reference, {}, stream);
    return {.map = answer.map, .undecided = answer.map.status() == Status::Undecided};
  }
  Settings design = method_.parse_design(design_);
  design.set("reads", std::to_string(reads_ > 0 ? reads_ : kUsualReads));
  if (method_.adaptive && lists_option(method_.design_options, "doubt") && !design.given("doubt"))
    design.set("doubt", kAdaptiveDoubt);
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
