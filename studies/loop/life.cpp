#include "studies/loop/life.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "chip/amended_reference.hpp"
#include "core/quantities.hpp"
#include "core/recording_reader.hpp"
#include "core/statistics.hpp"
#include "core/vector_math.hpp"
#include "decoders/builtin.hpp"
#include "studies/own_tile/known.hpp"
#include "studies/setup/correction_tuning.hpp"
#include "studies/trials/score.hpp"

namespace fewread::studies {
namespace {

/// Gives a correction the forward reads that it took before a repair, less what the remapped cells put into them.
class AmendedReplay final : public Reader {
 public:
  AmendedReplay(const Readings& taken, const std::vector<Suspect>& removed, Shape shape)
      : Reader(shape, true), taken_(taken), removed_(changes_of(removed, -1)) {}

 private:
  Matrix measure(Direction /*direction*/, const Matrix& probes, int /*repeats*/) override {
    return chip::with_changes(
        taken_.outputs.forward.block({static_cast<int>(reads()), 0}, {probes.rows(), shape().rows}), Direction::Forward,
        probes, removed_);
  }

  const Readings& taken_;
  std::vector<chip::Change> removed_;
};

/// A tile's rate of faults over the mean. A gamma rate makes the tiles' counts negative binomial.
double own_fault_rate(double spread, Stream stream) {
  if (spread < 1e-4) return 1;
  const double freedom = 2 / (spread * spread);
  return chi_square_threshold(freedom, Draws(stream).uniform()) / freedom;
}

}  // namespace

TileLife::TileLife(const LoopPlan& plan, const Policy& policy, const TileDesign& design, Stream stream)
    : plan_(plan),
      policy_(policy),
      blueprints_(design.blueprints),
      stream_(stream),
      tile_(blueprints_.built, stream.child("devices")),
      spares_(plan.spare_kind, policy.spares, tile_.blueprint().shape()),
      rate_(own_fault_rate(plan.arrivals.rate_spread, stream.child("fault rate"))) {
  tile_.set_cell_noise(policy.noise);
  schedule_faults();
  stick_arrivals();
  day_one_.setup_faults = static_cast<double>(visible().size());
  update_model();
  sim::SimulatedReader day_one = reader("day one", true);
  if (plan.arrivals.initial > 0 && policy.method != kNoMethod) {
    static const Method every_cell = decoders::full_readout_method();
    const FaultFinder finder(every_cell, 0, plan.setup);
    const auto model =
        plan.setup.baseline == Baseline::Commissioned ? plan.setup.model_at_commissioning(blueprints_) : model_;
    repair(policy.decoder == nullptr
               ? oracle_map()
               : take_in(finder.find(day_one, *model, nullptr, stream_.child("day one probes")).map),
           day_one_);
  }
  // Where a check sees the weights too, one reader serves both, and its noise runs on.
  sim::SimulatedReader of_weights = reader("day one weights", false);
  if (policy.correction != nullptr) {
    corrector_ = prepare_correction(*policy.correction, design.correction_design, {blueprints_, &design.inputs()},
                                    day_one.separate_slices() > 0 ? of_weights : day_one, plan.correction_reads,
                                    stream_.child("stored probes"));
  }
  if (plan.setup.baseline == Baseline::Commissioned && policy.decoder != nullptr) {
    if (plan.setup.commissioning.age > 0) tile_.set_moment({plan.setup.commissioning.age});
    commissioning_ = chip::commission(day_one, plan.setup.believed, plan.setup.commissioning.repeats);
    commissioning_->remove(waiting_changes());
    at_commissioning_ = plan.setup.model_at_commissioning(blueprints_);
  }
  day_one_.setup_spares = spares_.used();
  day_one_.setup_reads = static_cast<double>(day_one.reads() + of_weights.reads());
}

void TileLife::schedule_faults() {
  const Shape shape = tile_.blueprint().shape();
  const std::optional<Direction> lines = plan_.setup.built.faults.lines();
  const int cells_each = lines ? shape.inputs(*lines) : 1;
  const double items = static_cast<double>(shape.cells()) / cells_each;
  Draws draws(stream_.child("arrivals"));
  // Rounding at random keeps the mean count right where it is below one.
  const auto about = [&](double share) { return static_cast<size_t>(share * items + draws.uniform()); };

  std::vector<int> checks(about(plan_.arrivals.initial), 0);
  if (plan_.lifetime()) {
    // The times are a Poisson process that does not depend on the policy.
    const double per_second = *plan_.arrivals.rate * rate_ * items / kSecondsPerYear;
    const double end = plan_.arrivals.lifetime_seconds;
    for (double time = 0; (time -= std::log(draws.uniform()) / per_second) < end;)
      checks.push_back(1 + static_cast<int>(time / policy_.interval));
  } else {
    int wave = 0;
    for (const double share : plan_.arrivals.waves) checks.insert(checks.end(), about(share), ++wave);
  }
  checks.resize(std::min(checks.size(), static_cast<size_t>(items)));
  const std::vector<sim::Fault> faults =
      sim::draw_faults(shape, plan_.setup.built.layout, static_cast<int>(checks.size()), stream_.child("faults"),
                       plan_.setup.built.faults);
  for (size_t f = 0; f < faults.size(); ++f) arrivals_.push_back({faults[f], checks[f / cells_each]});
}

void TileLife::stick_arrivals() {
  std::vector<sim::Fault> faults;
  fresh_.clear();
  for (const Arrival& arrival : arrivals_) {
    if (arrival.check != check_) continue;
    faults.push_back(arrival.fault);
    fresh_.insert(arrival.fault.cell);
  }
  tile_.stick(faults);
}

void TileLife::update_model() {
  model_ = blueprints_.believed;
  if (policy_.decoder == nullptr && policy_.correction == nullptr) return;
  model_ = plan_.setup.model(blueprints_, check_ > 0 ? plan_.setup.believed.age + plan_.elapsed(policy_, check_) : 0);
  if (plan_.setup.baseline == Baseline::Programmed) return;
  // Between checks, a controller can still follow the mean drift that its model predicts.
  const Matrix expected = chip::cell_values(model_->cells());
  if (commissioning_)
    model_ = std::make_shared<chip::CommissionedReference>(*commissioning_, *at_commissioning_, model_,
                                                           plan_.setup.believed);
  const double size = std::sqrt(energy(expected.values()));
  if (corrector_ && size > 0) {
    for (GainPass& pass : correction_.passes) {
      pass.rows.resize(expected.rows(), 1);
      for (float& gain : pass.rows) gain *= static_cast<float>(model_size_ / size);
    }
  }
  model_size_ = size;
}

void TileLife::advance(int check) {
  check_ = check;
  tile_.set_moment({plan_.setup.built.age + plan_.elapsed(policy_, check), check});
  update_model();
  stick_arrivals();
}

sim::SimulatedReader TileLife::reader(std::string_view purpose, bool for_check) const {
  return {tile_, *blueprints_.believed, stream_.child(purpose).child(check_),
          for_check ? plan_.setup.slice_view().count() : 0};
}

std::vector<chip::Change> TileLife::waiting_changes() const {
  return changes_of(each<Suspect>(spares_.waiting().cells, [&](const Suspect& fault) {
    return in_slices_.contains(fault.cell) ? in_slices_.at(fault.cell) : fault;
  }));
}

FaultMap TileLife::take_in(const FaultMap& found) {
  const SliceView slices = plan_.setup.slice_view();
  for (const Suspect& suspect : slices.count() > 0 ? std::span(found.cells) : std::span<const Suspect>()) {
    if (const auto of_weight = slices.of_weights(suspect, *model_)) in_slices_[of_weight->cell] = suspect;
  }
  return slices.of_weights(found, *model_);
}

std::vector<sim::Fault> TileLife::visible() const {
  return visible_faults(tile_.faults(), plan_.setup.visible * tile_.blueprint().top());
}

FaultMap TileLife::oracle_map() const {
  FaultMap map;
  const std::optional<Direction> lines = plan_.setup.built.faults.lines();
  for (const sim::Fault& fault : visible()) {
    if (lines) {
      map.lines.push_back({*lines, fault.cell.output(*lines)});
    } else if (std::ranges::count(spares_.waiting().cells, fault.cell, &Suspect::cell) == 0) {
      map.cells.push_back({fault.cell, fault.deviation});
    }
  }
  return map;
}

FaultMap TileLife::repair(const FaultMap& found, CheckRecord& record) {
  std::vector<Suspect> known = spares_.waiting().cells;
  known.insert(known.end(), found.cells.begin(), found.cells.end());
  FaultMap remapped = spares_.allot(found);
  const auto remap = [&](const auto&... place) {
    const size_t before = tile_.faults().size();
    tile_.remap(place...);
    record.remaps += 1;
    record.false_remaps += tile_.faults().size() == before ? 1 : 0;
  };
  for (const Suspect& fault : remapped.cells) remap(fault.cell);
  for (const Line line : remapped.lines) {
    remap(line.sensed, line.index);
    std::ranges::copy_if(known, std::back_inserter(remapped.cells),
                         [&](const Suspect& fault) { return line.holds(fault.cell); });
    std::erase_if(known, [&](const Suspect& fault) { return line.holds(fault.cell); });
  }
  return remapped;
}

CheckRecord TileLife::check() {
  CheckRecord record = std::exchange(day_one_, {});
  sim::SimulatedReader for_drift = reader("correction", false);
  sim::SimulatedReader for_faults = reader("localization", true);
  // A correction must not absorb faults that are about to be remapped. So it reads after the repair, unless its reads
  // are shared; then they come first, and are amended.
  const bool shares = corrector_ && !policy_.correction->transposed && policy_.decoder != nullptr &&
                      plan_.share_reads && for_faults.separate_slices() == 0;
  Readings shared;
  if (shares) {
    RecordingReader recorder(for_drift, &shared);
    corrector_->correct(recorder);
  }

  Finding finding;
  if (policy_.method == kOracleMethod) finding.map = oracle_map();
  if (policy_.decoder != nullptr) {
    const FaultFinder finder(*policy_.decoder, policy_.reads, plan_.setup);
    finding = finder.find(for_faults, chip::AmendedReference(model_, waiting_changes()), shares ? &shared : nullptr,
                          stream_.child("probes").child(check_));
    finding.map = take_in(finding.map);
  }
  for (const sim::Fault& fault : visible()) {
    if (!fresh_.contains(fault.cell)) continue;
    record.new_faults += 1;
    const bool found = std::ranges::count(finding.map.cells, fault.cell, &Suspect::cell) > 0 ||
                       std::ranges::any_of(finding.map.lines, [&](Line line) { return line.holds(fault.cell); });
    record.new_faults_found += found ? 1 : 0;
  }
  const FaultMap removed = repair(finding.map, record);

  // What a dead line put into the shared reads is unknown, so the correction then reads again.
  if (shares && finding.map.lines.empty()) {
    AmendedReplay replay(shared, removed.cells, tile_.blueprint().shape());
    correction_ = corrector_->correct(replay);
  } else if (corrector_) {
    correction_ = corrector_->correct(for_drift);
  }

  record.reads = static_cast<double>(for_drift.reads() + for_faults.reads());
  record.transposed_phases = for_drift.phases().transposed + for_faults.phases().transposed;
  record.phases = record.transposed_phases + for_drift.phases().forward + for_faults.phases().forward;
  record.confirmation_reads = finding.confirmation_reads;
  record.fallback_reads = finding.fallback_reads;
  record.correction_reads = static_cast<double>(for_drift.reads());
  record.full_readout_reads = tile_.blueprint().shape().cols;
  record.full_readout_phases =
      record.full_readout_reads * plan_.setup.built.converters.turns(tile_.blueprint().shape().rows);
  record.faults_left = static_cast<double>(visible().size());
  record.spares_used = spares_.used();
  record.rate = rate_;
  record.undecided = finding.undecided ? 1 : 0;
  record.arrived = static_cast<double>(fresh_.size());
  record.spares_left = spares_.left();
  record.ran_out = spares_.ran_out() ? 1 : 0;
  return record;
}

}  // namespace fewread::studies
