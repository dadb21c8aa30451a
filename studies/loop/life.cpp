#include "studies/loop/life.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/recording_reader.hpp"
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

/// Returns the reader's reads.
double charge(const sim::SimulatedReader& reader, CheckRecord& record) {
  record.reads += static_cast<double>(reader.reads());
  record.transposed_phases += reader.phases().transposed;
  record.phases += reader.phases().forward + reader.phases().transposed;
  return static_cast<double>(reader.reads());
}

}  // namespace

TileLife::TileLife(const LoopPlan& plan, const Policy& policy, TileDesign design, Stream stream)
    : plan_(plan),
      policy_(policy),
      design_(std::move(design)),
      stream_(stream),
      tile_(design_.blueprints.built, stream.child("devices")),
      mender_(plan.setup, design_.blueprints, policy, plan.spare_kind, design_.stakes),
      rate_(own_fault_rate(plan.arrivals.rate_spread, stream.child("fault rate"))),
      arrivals_(draw_arrivals(plan, tile_.blueprint().shape(), rate_, policy.interval, stream)) {
  tile_.set_cell_noise(policy.noise);
  stick_arrivals();
  day_one_.setup_faults = static_cast<double>(visible().size());
  live_day_one();
  follow_drift();
  day_one_.setup_spares = mender_.spares().used();
}

void TileLife::live_day_one() {
  const TileSetup& setup = plan_.setup;
  repair::Upkeep* upkeep = mender_.upkeep();
  sim::SimulatedReader for_checks = reader("day one", true);
  sim::SimulatedReader of_weights = reader("day one weights", false);
  sim::SimulatedWriter patterns(tile_, stream_.child("patterns"));
  const bool maps = plan_.arrivals.initial > 0 && policy_.method != kNoMethod;
  if (maps && policy_.decoder == nullptr) {
    remap(tell_truth(), day_one_);
  } else if (maps && upkeep != nullptr) {
    remap(mender_.take(repair::map_stuck_devices(of_weights, patterns, *design_.blueprints.believed)), day_one_);
  } else if (maps) {
    static const Method every_cell = decoders::full_readout_method();
    const auto model = setup.baseline == Baseline::Commissioned ? setup.model_at_commissioning(design_.blueprints)
                                                                : mender_.reference();
    const Finding finding =
        FaultFinder(every_cell, 0, setup).find(for_checks, *model, nullptr, stream_.child("day one probes"));
    remap(mender_.take(mender_.in_weights(finding.map)), day_one_);
  }
  FirstWrite first(tile_, design_.blueprints, stream_);
  if (upkeep != nullptr && (maps || policy_.repairs.feedback)) {
    upkeep->repair(first.reader, first.writer, setup.believed.age + serve_at(), true);
    const std::int64_t cells =
        patterns.cells_written() + first.writer.cells_written() - tile_.blueprint().shape().cells();
    day_one_.setup_writes = static_cast<double>(cells * setup.built.layout.devices_in_cell());
  }
  // Where a check sees the weights too, one reader serves both, and its noise runs on.
  prepare_corrector(for_checks.separate_slices() > 0 ? of_weights : for_checks);
  if (setup.baseline == Baseline::Commissioned && policy_.decoder != nullptr) {
    if (setup.commissioning.age > 0) tile_.set_moment({setup.commissioning.age});
    mender_.set_time(setup.commissioning.age);
    mender_.commission(for_checks);
  }
  mender_.set_time(0);
  day_one_.setup_reads = static_cast<double>(for_checks.reads() + of_weights.reads() + first.reader.reads());
}

/// Drift goes with the logarithm of time, so a write that is to last from one interval to the end of the life is
/// planned for their geometric mean.
double TileLife::serve_at() const {
  if (!plan_.lifetime()) return 0;
  if (policy_.repairs.refresh) return policy_.interval / 2;
  const double left = plan_.arrivals.lifetime_seconds - plan_.elapsed(policy_, check_);
  return std::sqrt(policy_.interval * std::max(left, policy_.interval));
}

void TileLife::prepare_corrector(Reader& of_weights) {
  if (policy_.correction == nullptr) return;
  repair::MendedReader mended(of_weights, mender_.digital());
  corrector_ =
      prepare_correction(*policy_.correction, design_.correction_design, {design_.blueprints, &design_.inputs()},
                         mended, plan_.correction_reads, stream_.child("stored probes"));
}

void TileLife::stick_arrivals() {
  std::vector<sim::Fault> faults;
  fresh_.clear();
  for (; arrived_ < arrivals_.size() && arrivals_[arrived_].check == check_; ++arrived_) {
    faults.push_back(arrivals_[arrived_].fault);
    if (check_ > 0) fresh_.insert(faults.back().cell);
  }
  tile_.stick(faults);
}

void TileLife::follow_drift() {
  if (!corrector_ || plan_.setup.baseline == Baseline::Programmed) return;
  const double size = mender_.expected_size();
  for (GainPass& pass : correction_.passes) {
    if (size == 0 || model_size_ == 0) break;
    pass.rows.resize(tile_.blueprint().shape().rows, 1);
    for (float& gain : pass.rows) gain *= static_cast<float>(model_size_ / size);
  }
  model_size_ = size;
}

void TileLife::advance() {
  const double elapsed = plan_.elapsed(policy_, ++check_);
  tile_.set_moment({plan_.setup.built.age + elapsed, check_});
  mender_.set_time(plan_.setup.believed.age + elapsed);
  follow_drift();
  stick_arrivals();
}

sim::SimulatedReader TileLife::reader(std::string_view purpose, bool for_check) const {
  return {tile_, *design_.blueprints.believed, stream_.child(purpose).child(check_),
          for_check ? plan_.setup.slice_view().count() : 0};
}

std::vector<sim::Fault> TileLife::visible() const {
  return visible_faults(tile_.faults(), plan_.setup.visible * tile_.blueprint().top());
}

FaultMap TileLife::tell_truth() {
  const chip::Blueprint& built = tile_.blueprint();
  const std::optional<Direction> lines = plan_.setup.built.faults.lines();
  const bool by_device = mender_.upkeep() != nullptr && !(lines && policy_.repairs.spares);
  FaultMap map;
  repair::StuckDevices devices;
  for (const sim::Fault& fault : by_device&& check_ == 0 ? tile_.faults() : visible()) {
    if (lines && !by_device) {
      map.lines.push_back({*lines, fault.cell.output(*lines)});
    } else if (check_ == 0 || !mender_.knows(fault.cell)) {
      map.cells.push_back({fault.cell, fault.deviation});
      StuckMode& mode = devices[fault.cell] = built.layout().mode(fault.device, built.rails());
      mode.plane += fault.device.slice * built.layout().planes();
      mode.scale *= built.layout().slice_scale(fault.device.slice);
    }
  }
  return by_device ? mender_.take(devices) : mender_.take(map);
}

void TileLife::remap(const FaultMap& replaced, CheckRecord& record) {
  const auto replace = [&](const auto&... place) {
    const size_t before = tile_.faults().size();
    tile_.remap(place...);
    record.remaps += 1;
    record.false_remaps += tile_.faults().size() == before ? 1 : 0;
  };
  for (const Suspect& fault : replaced.cells) {
    if (std::ranges::none_of(replaced.lines, [&](Line line) { return line.holds(fault.cell); })) replace(fault.cell);
  }
  for (const Line line : replaced.lines) replace(line.sensed, line.index);
}

bool TileLife::repair(CheckRecord& record) {
  if (mender_.upkeep() == nullptr) return false;
  sim::SimulatedReader for_feedback = reader("repair", false);
  sim::SimulatedReader for_baseline = reader("commissioning", true);
  sim::SimulatedWriter writer(tile_, stream_.child("repair writes").child(check_));
  const std::vector<Cell> written = mender_.upkeep()->repair(for_feedback, writer, serve_at(), policy_.repairs.refresh);
  if (policy_.repairs.refresh && plan_.setup.baseline == Baseline::Commissioned && policy_.decoder != nullptr) {
    mender_.commission(for_baseline);
  } else {
    mender_.rewritten(written);
  }
  record.repair_reads = charge(for_feedback, record) + charge(for_baseline, record);
  record.writes = static_cast<double>(writer.cells_written() * plan_.setup.built.layout.devices_in_cell());
  return !written.empty();
}

CheckRecord TileLife::check() {
  CheckRecord record = std::exchange(day_one_, {});
  sim::SimulatedReader for_drift = reader("correction", false);
  sim::SimulatedReader for_faults = reader("localization", true);
  // A correction must not absorb faults that are about to be repaired. So it reads after the repair, unless its reads
  // are shared; then they come first, and are amended.
  const bool shares = corrector_ && !policy_.correction->transposed && policy_.decoder != nullptr &&
                      plan_.share_reads && for_faults.separate_slices() == 0 && !policy_.repairs.refresh;
  Readings shared;
  if (shares) {
    RecordingReader recorder(for_drift, &shared);
    corrector_->correct(recorder);
  }

  Finding finding;
  if (policy_.decoder != nullptr) {
    const int limit = policy_.reads > 0 ? policy_.reads : kUsualReads;
    const FaultFinder finder(*policy_.decoder, std::max(2, static_cast<int>(std::lround(limit * design_.read_factor))),
                             plan_.setup);
    finding = finder.find(for_faults, *mender_.reference(), shares ? &shared : nullptr,
                          stream_.child("probes").child(check_));
    finding.map = mender_.in_weights(finding.map);
  }
  const bool told = policy_.method == kOracleMethod;
  for (const sim::Fault& fault : visible()) {
    if (!fresh_.contains(fault.cell)) continue;
    record.new_faults += 1;
    const bool found = told || std::ranges::count(finding.map.cells, fault.cell, &Suspect::cell) > 0 ||
                       std::ranges::any_of(finding.map.lines, [&](Line line) { return line.holds(fault.cell); });
    record.new_faults_found += found ? 1 : 0;
  }
  const FaultMap replaced = told ? tell_truth() : mender_.take(finding.map);
  remap(replaced, record);
  const bool wrote = repair(record);
  if (policy_.repairs.refresh && corrector_) {
    prepare_corrector(for_drift);
    model_size_ = mender_.expected_size();
  }

  // What a dead line or a write put into the shared reads is unknown, so the correction then reads again.
  AmendedReplay replay(shared, replaced.cells, tile_.blueprint().shape());
  const bool replays = shares && finding.map.lines.empty() && !wrote;
  repair::MendedReader mended(replays ? static_cast<Reader&>(replay) : for_drift, mender_.digital());
  if (corrector_) correction_ = corrector_->correct(mended);

  record.correction_reads = charge(for_drift, record);
  charge(for_faults, record);
  record.confirmation_reads = finding.confirmation_reads;
  record.fallback_reads = finding.fallback_reads;
  record.undecided = finding.undecided ? 1 : 0;
  add_state(record);
  return record;
}

void TileLife::add_state(CheckRecord& record) const {
  const Shape shape = tile_.blueprint().shape();
  const repair::Upkeep* upkeep = mender_.upkeep();
  const auto least = static_cast<float>(plan_.setup.visible * tile_.blueprint().top());
  record.full_readout_reads = shape.cols;
  record.full_readout_phases = record.full_readout_reads * plan_.setup.built.converters.turns(shape.rows);
  for (const sim::Fault& fault : visible())
    record.faults_left += upkeep != nullptr && upkeep->makes_up_for(fault.cell, least) ? 0 : 1;
  record.rate = rate_;
  record.arrived = static_cast<double>(fresh_.size());
  record.spares_used = mender_.spares().used();
  record.spares_left = mender_.spares().left();
  record.patches = upkeep != nullptr ? upkeep->patches() : 0;
  const bool table_full = policy_.repairs.patch && record.patches >= policy_.repairs.patches;
  record.ran_out = (policy_.repairs.spares ? mender_.spares().ran_out() : table_full) ? 1 : 0;
  record.repair_bytes = upkeep != nullptr ? upkeep->bytes() : 0;
  record.multiplications = record.patches + correction_.multiplications(shape);
  record.cells = static_cast<double>(shape.cells());
  if (check_ < plan_.checks(policy_)) return;
  Matrix targets = design_.blueprints.believed->weights().unpacked();
  targets.scale_rows(design_.blueprints.believed->output_scales());
  record.weight_squares = energy(targets.values());
  targets -= acting().weights;
  record.error_squares = energy(targets.values());
}

Acting TileLife::acting() const {
  const std::vector<float>& scales = design_.blueprints.believed->output_scales();
  return corrected(mender_.digital().applied_to(tile_.inference_weights(false), scales), correction_.behind(scales));
}

}  // namespace fewread::studies
