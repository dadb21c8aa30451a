#include "studies/loop/life.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/interrupt.hpp"
#include "core/recording_reader.hpp"
#include "core/vector_math.hpp"
#include "decoders/builtin.hpp"
#include "studies/own_tile/known.hpp"
#include "studies/setup/controller_needs.hpp"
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
  record_.setup_faults = static_cast<double>(visible().size());
  live_day_one();
  follow_drift();
  record_.setup_spares = mender_.spares().used();
}

void TileLife::live_day_one() {
  const TileSetup& setup = plan_.setup;
  repair::Upkeep* upkeep = mender_.upkeep();
  sim::SimulatedReader for_checks = reader("day one", true);
  sim::SimulatedReader of_weights = reader("day one weights", false);
  sim::SimulatedWriter patterns(tile_, stream_.child("patterns"));
  const bool maps = plan_.arrivals.initial > 0 && policy_.method != kNoMethod;
  if (maps && policy_.method == kOracleMethod) {
    remap(tell_truth());
  } else if (maps && upkeep != nullptr) {
    remap(mender_.take(repair::map_stuck_devices(of_weights, patterns, *design_.blueprints.believed)));
  } else if (maps) {
    static const Method every_cell = decoders::full_readout_method();
    const auto model = setup.baseline == Baseline::Commissioned ? setup.model_at_commissioning(design_.blueprints)
                                                                : mender_.reference();
    const Finding finding =
        FaultFinder(every_cell, 0, "", setup).find(for_checks, *model, nullptr, stream_.child("day one probes"));
    remap(mender_.take(mender_.in_weights(finding.map)));
  }
  FirstWrite first(tile_, design_.blueprints, stream_);
  if (upkeep != nullptr && (maps || policy_.repairs.feedback)) {
    upkeep->repair(first.reader, first.writer, setup.believed.age + serve_at(), true);
    const std::int64_t cells =
        patterns.cells_written() + first.writer.cells_written() - tile_.blueprint().shape().cells();
    record_.setup_writes = static_cast<double>(cells * setup.built.layout.devices_in_cell());
  }
  // Where a check sees the weights too, one reader serves both, and its noise runs on.
  prepare_corrector(for_checks.separate_slices() > 0 ? of_weights : for_checks);
  if (setup.baseline == Baseline::Commissioned && policy_.decoder != nullptr) {
    if (setup.commissioning.age > 0) tile_.set_moment({setup.commissioning.age});
    mender_.set_time(setup.commissioning.age);
    mender_.commission(for_checks);
  }
  mender_.set_time(0);
  record_.setup_reads = static_cast<double>(for_checks.reads() + of_weights.reads() + first.reader.reads());
  record_.setup_operations = record_.setup_reads * tile_.blueprint().shape().rows;
  if (plan_.fast_forward && policy_.light() && plan_.rows(policy_) < plan_.checks(policy_)) tile_.fast_forward();
  if (!policy_.watches()) return;
  if (setup.built.age > 0) tile_.set_moment({setup.built.age});
  watch_reader_.emplace(tile_, *design_.blueprints.believed, stream_.child("watch"));
  watch_.emplace(*design_.blueprints.believed, plan_.watch_reads, *watch_reader_);
  record_.setup_reads += static_cast<double>(watch_reader_->reads());
  record_.setup_operations += watch_->watcher().operations();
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
  const size_t first = arrived_;
  while (arrived_ < arrivals_.size() && arrivals_[arrived_].check == check_) ++arrived_;
  if (first == arrived_) return;
  const auto fresh = std::span(arrivals_).subspan(first, arrived_ - first);
  tile_.stick(each<sim::Fault>(fresh, &Arrival::fault));
  if (check_ == 0) return;
  record_.arrived += static_cast<double>(fresh.size());
  // A life's faults are in different cells, so these are the last on the tile's list.
  const float top = tile_.blueprint().top();
  for (size_t n = 0; const sim::Fault& fault : std::span(tile_.faults()).last(fresh.size())) {
    const double time = fresh[n++].time;
    if (!visible_faults({fault}, plan_.setup.visible * top).empty())
      log_.add(fault.cell, {time, 1.0 * check_, fault.deviation / top, fault.device.high ? 1.0 : 0.0});
  }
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
  const int last = plan_.last_check(policy_, ++rows_);
  for (age(); check_ < last; age()) {
    check_interrupt();
    check();
  }
}

void TileLife::age() {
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

void TileLife::remap(const FaultMap& replaced) {
  const auto replace = [&](const auto&... place) {
    const size_t before = tile_.faults().size();
    tile_.remap(place...);
    record_.remaps += 1;
    record_.false_remaps += tile_.faults().size() == before ? 1 : 0;
  };
  for (const Suspect& fault : replaced.cells) {
    if (std::ranges::none_of(replaced.lines, [&](Line line) { return line.holds(fault.cell); })) replace(fault.cell);
  }
  for (const Line line : replaced.lines) replace(line.sensed, line.index);
}

double TileLife::charge(const sim::SimulatedReader& reader) {
  record_.reads += static_cast<double>(reader.reads());
  record_.transposed_phases += reader.phases().transposed;
  record_.phases += reader.phases().forward + reader.phases().transposed;
  return static_cast<double>(reader.reads());
}

std::vector<Cell> TileLife::repair(size_t located) {
  const repair::Repairs& repairs = policy_.repairs;
  if (mender_.upkeep() == nullptr || (located == 0 && !repairs.refresh)) return {};
  sim::SimulatedReader for_feedback = reader("repair", false);
  sim::SimulatedReader for_baseline = reader("commissioning", true);
  sim::SimulatedWriter writer(tile_, stream_.child("repair writes").child(check_));
  std::vector<Cell> written = mender_.upkeep()->repair(for_feedback, writer, serve_at(), repairs.refresh);
  if (repairs.refresh && plan_.setup.baseline == Baseline::Commissioned && policy_.decoder != nullptr) {
    mender_.commission(for_baseline);
  } else {
    mender_.rewritten(written);
  }
  record_.repair_reads += charge(for_feedback) + charge(for_baseline);
  record_.writes += static_cast<double>(writer.cells_written() * plan_.setup.built.layout.devices_in_cell());
  // A weight is a byte. Rebalancing takes a row of inv(H) for each new fault, and feedback half of a matrix, in 16
  // bits.
  const double inputs = tile_.blueprint().shape().cols;
  const auto cells = static_cast<double>(written.size());
  const double statistics =
      (repairs.rebalance ? static_cast<double>(located) * inputs : 0) + (repairs.feedback ? inputs * inputs / 2 : 0);
  record_.fetched_bytes +=
      (policy_.decoder == nullptr ? static_cast<double>(located) + cells : 0) + (cells > 0 ? 2 * statistics : 0);
  record_.operations += cells * (repairs.feedback ? inputs / 2 : 1);
  return written;
}

Finding TileLife::find_faults(const Readings* shared) {
  if (watch_ && watch_reader_) {
    const sim::SimulatedReader& own = *watch_reader_;
    const std::pair before(own.reads(), own.phases().forward);
    Finding finding = watch_->check(*watch_reader_, mender_);
    record_.reads += static_cast<double>(own.reads() - before.first);
    record_.phases += own.phases().forward - before.second;
    record_.operations += watch_->watcher().operations();
    record_.controller_bytes = static_cast<double>(watch_->watcher().bytes());
    return finding;
  }
  if (policy_.decoder == nullptr) return {};
  sim::SimulatedReader for_faults = reader("localization", true);
  const int limit = policy_.reads > 0 ? policy_.reads : kUsualReads;
  const FaultFinder finder(*policy_.decoder, std::max(2, static_cast<int>(std::lround(limit * design_.read_factor))),
                           policy_.design, plan_.setup);
  Finding finding = finder.find(for_faults, *mender_.reference(), shared, stream_.child("probes").child(check_));
  finding.map = mender_.in_weights(finding.map);
  const double reads = charge(for_faults);
  const double in_full = policy_.method == "full-readout" ? reads : finding.fallback_reads;
  const ControllerNeeds needs(plan_.setup, tile_.blueprint().shape(),
                              reads - in_full + (shared != nullptr ? shared->count() : 0), in_full);
  record_.operations += needs.operations;
  record_.controller_bytes = std::max(record_.controller_bytes, needs.bytes);
  record_.confirmation_reads += finding.confirmation_reads;
  record_.fallback_reads += finding.fallback_reads;
  return finding;
}

void TileLife::count_reports(const FaultMap& found) {
  log_.note_found(found, check_, tile_.blueprint().top());
  record_.reports += static_cast<double>(found.cells.size());
  for (const Suspect& suspect : found.cells)
    record_.false_reports +=
        std::ranges::find(tile_.faults(), suspect.cell, &sim::Fault::cell) == tile_.faults().end() ? 1 : 0;
}

void TileLife::check() {
  const double reads_before = record_.reads;
  sim::SimulatedReader for_drift = reader("correction", false);
  // A correction must not absorb faults that are about to be repaired. So it reads after the repair, unless its reads
  // are shared; then they come first, and are amended.
  const bool shares = corrector_ && !policy_.correction->transposed && policy_.decoder != nullptr &&
                      plan_.share_reads && plan_.setup.slice_view().count() == 0 && !policy_.repairs.refresh;
  Readings shared;
  if (shares) {
    RecordingReader recorder(for_drift, &shared);
    corrector_->correct(recorder);
  }

  Finding finding = find_faults(shares ? &shared : nullptr);
  const bool told = policy_.method == kOracleMethod;
  for (const sim::Fault& fault : told ? visible() : std::vector<sim::Fault>()) {
    if (!mender_.knows(fault.cell)) finding.map.cells.push_back({fault.cell, fault.deviation});
  }
  const size_t located = finding.map.cells.size() + finding.map.lines.size();
  count_reports(finding.map);
  const FaultMap replaced = located == 0 ? FaultMap() : told ? tell_truth() : mender_.take(finding.map);
  remap(replaced);
  const std::vector<Cell> written = repair(located);
  if (watch_) watch_->follow(replaced, written);
  if (located > 0) {
    const auto least = static_cast<float>(plan_.setup.visible * tile_.blueprint().top());
    log_.note_repairs(plan_.elapsed(policy_, check_), [&](Cell cell) {
      return std::ranges::count(replaced.cells, cell, &Suspect::cell) > 0 ||
             std::ranges::any_of(replaced.lines, [&](Line line) { return line.holds(cell); }) ||
             (mender_.upkeep() != nullptr && mender_.upkeep()->makes_up_for(cell, least));
    });
  }
  if (policy_.repairs.refresh && corrector_) {
    prepare_corrector(for_drift);
    model_size_ = mender_.expected_size();
  }
  if (corrector_) {
    // What a dead line or a write put into the shared reads is unknown, so the correction then reads again.
    AmendedReplay replay(shared, replaced.cells, tile_.blueprint().shape());
    const bool replays = shares && finding.map.lines.empty() && written.empty();
    repair::MendedReader mended(replays ? static_cast<Reader&>(replay) : for_drift, mender_.digital());
    correction_ = corrector_->correct(mended);
    record_.correction_reads += charge(for_drift);
    record_.operations += static_cast<double>(for_drift.reads()) * tile_.blueprint().shape().rows;
  }
  record_.checks += 1;
  record_.undecided += finding.undecided ? 1 : 0;
  record_.max_reads = std::max(record_.max_reads, record_.reads - reads_before);
}

CheckRecord TileLife::end_row() {
  check();
  CheckRecord record = std::exchange(record_, {});
  log_.add_to(record, check_ - static_cast<int>(record.checks), plan_.elapsed(policy_, check_));
  for (const auto count : kMeansOverChecks) record.*count /= record.checks;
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
  record.spares_used = mender_.spares().used();
  record.spares_left = mender_.spares().left();
  record.patches = upkeep != nullptr ? upkeep->patches() : 0;
  const bool table_full = policy_.repairs.patch && record.patches >= policy_.repairs.patches;
  record.ran_out = (policy_.repairs.spares ? mender_.spares().ran_out() : table_full) ? 1 : 0;
  record.repair_bytes = upkeep != nullptr ? upkeep->bytes() : 0;
  record.multiplications = record.patches + correction_.multiplications(shape);
  // Each number of the correction takes 16 bits.
  record.controller_bytes += record.repair_bytes + 2 * correction_.multiplications(shape);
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
