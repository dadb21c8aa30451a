#include "studies/trials/trial.hpp"
#include "chip/commissioning.hpp"
#include "io/hash.hpp"

#include <algorithm>
#include <bit>

namespace fewread::studies {
namespace {

/// Refuses a decoder that asks the last check for more reads than it takes itself.
class ChargedForStoredReads final : public Decoder {
 public:
  ChargedForStoredReads(const decoders::CheckPlan& plan, const sim::StoredReadCount& stored)
      : plan_(plan), stored_(stored) {}

  FaultMap locate(Reader& reader, const Reference& reference, const Request& request, Stream stream) const override {
    FaultMap map = plan_.decoder->locate(reader, reference, request, stream);
    if (stored_.reads() <= reader.reads()) return map;
    refuse(
        "--baseline last-check: {} used {} stored reads, but is charged {}. Ask the reference only for the probes that "
        "you read.",
        plan_.method->name, stored_.reads(), reader.reads());
  }
  ListingChance listing_chance(const Reference& reference, const Request& request) const override {
    return plan_.decoder->listing_chance(reference, request);
  }

 private:
  const decoders::CheckPlan& plan_;
  const sim::StoredReadCount& stored_;
};

}  // namespace

Stream sealed(Stream stream) {
  return Stream(std::stoull(io::sha256(std::to_string(stream.key())).substr(0, 16), nullptr, 16));
}

Stream stream_for(const Method& method, Stream stream) { return method.callers_own ? sealed(stream) : stream; }

TileBank::TileBank(const WeightSource& source, const TileSetup& setup, Split split, std::uint64_t seed)
    : source_(source), setup_(setup), split_(split), root_(seed), slots_(source.origins(split).size()) {}

TileBank::Slot& TileBank::slot(int instance) const {
  const int tile = instance % size();
  Slot& slot = slots_[tile];
  std::call_once(slot.made, [&] {
    slot.blueprints = setup_.blueprints(source_, split_, tile, root_.child("weights"));
    if (setup_.baseline == Baseline::Commissioned)
      slot.at_commissioning = setup_.model_at_commissioning(slot.blueprints);
  });
  return slot;
}

std::shared_ptr<const Reference> TileBank::model(int instance, std::optional<double> age) const {
  Slot& own = slot(instance);
  const std::scoped_lock turn(own.mutex);
  std::shared_ptr<const Reference>& model = own.models[age.value_or(setup_.built.age)];
  if (!model) model = setup_.model(own.blueprints, age ? setup_.believed_age_at(*age) : setup_.believed.age);
  return model;
}

Stream TileBank::stream(Condition condition, int instance) const {
  return root_.child(name_of(split_))
      .child(condition.faults)
      .child(std::bit_cast<std::uint64_t>(condition.noise))
      .child(instance);
}

DesignContext design_context(const Method& method, const TileBank& bank, Condition condition) {
  DesignContext context = bank.setup().design_context(bank.shape());
  context.max_faults = method.needs_bound ? condition.faults : 0;
  return context;
}

DesignedMethod::DesignedMethod(const Method& of_method, const std::string& design_text, const TileBank& bank,
                               Condition condition)
    : method(&of_method) {
  bank.setup().require_usable(*method);
  const auto settings = method->parse_design(design_text);
  design = format_design(settings);
  decoder = method->make(settings, design_context(*method, bank, condition));
}

Instance::Instance(const TileBank& bank, Condition condition, int number)
    : setup_(bank.setup()),
      condition_(condition),
      age_(condition.age.value_or(setup_.built.age)),
      stream_(bank.stream(condition, number)),
      believed_(*bank.blueprints(number).believed),
      model_(bank.model(number, condition.age)),
      tile_(
          bank.blueprints(number).built, stream_.child("devices"),
          setup_.baseline == Baseline::Commissioned ? sim::Moment{setup_.commissioning.age, 0} : sim::Moment{age_, 1}) {
  tile_.set_cell_noise(condition.noise);
  if (setup_.baseline == Baseline::Commissioned) {
    sim::SimulatedReader reader(tile_, believed_, stream_.child("commissioning"), setup_.slice_view().count());
    const chip::Commissioning measured = chip::commission(reader, setup_.believed, setup_.commissioning.repeats);
    commissioning_reads_ = measured.reads;
    model_ = std::make_shared<chip::CommissionedReference>(measured, bank.model_at_commissioning(number), model_,
                                                           setup_.believed);
    if (age_ > setup_.commissioning.age || setup_.built.devices.flicker) tile_.set_moment({age_, 1});
  }
  if (setup_.baseline == Baseline::LastCheck) {
    earlier_ = tile_;
    earlier_->set_moment({.age = std::max(0.0, age_ - setup_.since_last_check), .check = 0});
  }
  tile_.stick(sim::draw_faults(bank.shape(), setup_.built.layout, condition.faults, stream_.child("faults"),
                               setup_.built.faults));
  visible_ = visible_faults(tile_.faults(), setup_.visible * tile_.blueprint().top());
}

float Instance::faintest() const {
  double least = INFINITY;
  for (const sim::Fault& fault : visible_) least = std::min<double>(least, std::abs(fault.deviation));
  return static_cast<float>(least / tile_.blueprint().top());
}

decoders::CheckPlan Instance::plan(const DesignedMethod& designed) const {
  decoders::CheckPlan plan = setup_.check_plan();
  plan.method = designed.method;
  plan.decoder = designed.decoder;
  plan.request.max_faults = condition_.faults;
  return plan;
}

Outcome Instance::run(const decoders::CheckPlan& plan, Answer* whole, Scoring scoring) const {
  const SliceView slices = setup_.slice_view();
  sim::StoredReadCount stored;
  sim::TileAccess reads = access(tile_, stream_, &stored);
  sim::SimulatedReader& simulated = reads.reader();
  const Reference& reference = reads.reference();
  sim::SimulatedReader calibration(tile_, believed_, stream_.child("calibration noise"), slices.count());
  decoders::CheckPlan charged = plan;
  charged.request.visible = slices.visible();
  if (earlier_) charged.decoder = std::make_shared<ChargedForStoredReads>(plan, stored);
  Answer answer = decoders::check(charged, simulated, reference,
                                  decoders::CheckStreams(stream_for(*plan.method, stream_)), &calibration);
  answer = slices.of_weights(std::move(answer), reference);
  const size_t stuck = tile_.faults().size();
  Outcome outcome{.reads = answer.reads,
                  .transposed_reads = static_cast<int>(simulated.reads(Direction::Transposed)),
                  .calibration_reads = answer.calibration_reads,
                  .commissioning_reads = commissioning_reads_,
                  .phases = simulated.phases(),
                  .calibration_phases = calibration.phases().forward,
                  .status = answer.map.status(),
                  .coverage = std::isnan(answer.coverage) ? 0 : std::round(answer.coverage * 1e3) / 1e3,
                  .scored_share = stuck == 0 ? 1 : static_cast<double>(visible_.size()) / static_cast<double>(stuck),
                  .decoder_seconds = answer.decoder_seconds,
                  .faintest = faintest()};
  const FaultMap listed = scoring == Scoring::MethodsList ? answer.as_the_method_listed() : answer.map;
  if (plan.method->names_rows) {
    outcome.score = score_rows(listed, visible_, reference.top());
  } else if (const auto sensed = setup_.built.faults.lines()) {
    outcome.score = score_lines(listed, visible_, reference.top(), *sensed);
  } else {
    outcome.score = score_cells(listed, visible_, reference.top());
  }
  if (whole != nullptr) *whole = std::move(answer);
  return outcome;
}

}  // namespace fewread::studies
