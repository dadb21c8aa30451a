// One method on one simulated tile. This is the only place where a decoder's answer meets the truth.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "chip/drift_model.hpp"
#include "decoders/check.hpp"
#include "sim/tile_access.hpp"
#include "studies/setup/tile_setup.hpp"
#include "studies/setup/weight_source.hpp"
#include "studies/trials/score.hpp"

namespace fewread::studies {

/// Stream::child can be undone, so a child of a tile's stream leads back to its faults. A caller's own decoder
/// therefore gets its stream through SHA-256. The built-in ones, which cannot name the simulator, keep the probes of
/// stored runs.
Stream stream_for(const Method& method, Stream stream);
Stream sealed(Stream stream);

/// A cell of a study's grid.
struct Condition {
  int faults = 0;
  double noise = 0;
  std::optional<double> age;  ///< in seconds, in place of the setup's; the faults and the devices stay the same

  auto operator<=>(const Condition&) const = default;
};

/// The tiles of one split, and the address of its instances. Instance i lies on tile i mod size().
class TileBank {
 public:
  /// The source and the setup must outlive the bank.
  TileBank(const WeightSource& source, const TileSetup& setup, Split split, std::uint64_t seed);

  const TileSetup& setup() const { return setup_; }
  Shape shape() const { return source_.shape(); }
  int size() const { return static_cast<int>(slots_.size()); }
  const TileOrigin& origin(int instance) const { return source_.origins(split_)[instance % size()]; }
  /// Instances on one tile are a cluster; on a lone tile, each is its own.
  int cluster(int instance) const { return size() > 1 ? instance % size() : instance; }
  const Blueprints& blueprints(int instance) const { return slot(instance).blueprints; }
  /// What the setup's baseline expects of the tile. Under last-check, the model that goes with the earlier reads.
  std::shared_ptr<const Reference> model(int instance, std::optional<double> age = {}) const;
  const Reference& model_at_commissioning(int instance) const { return *slot(instance).at_commissioning; }
  Stream stream(Condition condition, int instance) const;

 private:
  struct Slot {
    std::once_flag made;
    Blueprints blueprints;
    std::shared_ptr<const Reference> at_commissioning;
    std::mutex mutex;
    std::map<double, std::shared_ptr<const Reference>> models;  ///< by age
  };

  Slot& slot(int instance) const;

  const WeightSource& source_;
  const TileSetup& setup_;
  Split split_;
  Stream root_;
  mutable std::vector<Slot> slots_;
};

/// A method at one design, ready to run.
struct DesignedMethod {
  DesignedMethod(const Method& of_method, const std::string& design_text, const TileBank& bank, Condition condition);

  const Method* method;
  std::string design;  ///< with every key spelt out
  std::shared_ptr<const Decoder> decoder;
};

/// What a method's designs may depend on: the number of faults only if it declares that hint.
DesignContext design_context(const Method& method, const TileBank& bank, Condition condition);

struct Outcome {
  Score score;
  int reads = 0;
  int transposed_reads = 0;  ///< among `reads`
  int calibration_reads = 0;
  int commissioning_reads = 0;
  Both<double> phases;  ///< of `reads`
  double calibration_phases = 0;
  Status status = Status::Clean;
  double coverage = 0;         ///< to three places, which is more than its sample of faults gives
  double scored_share = 1;     ///< of the stuck cells, those that are visible
  double decoder_seconds = 0;  ///< outside the Reader
  double faintest = 0;         ///< as Instance::faintest

  double all_phases() const { return phases.forward + phases.transposed; }
};

/// Which list of an Answer is held against the truth.
enum class Scoring : std::uint8_t {
  MethodsList,  ///< with the cells that the check withheld, to compare methods
  AnswersList,  ///< what a user would get, to size a check
};

/// A tile with its faults. Every method meets the same faults, and its numbers do not depend on the other methods.
class Instance {
 public:
  Instance(const TileBank& bank, Condition condition, int number);

  const sim::Tile& tile() const { return tile_; }
  const std::vector<sim::Fault>& visible() const { return visible_; }

  /// The least deviation of those, as a share of the largest weight; infinite without any.
  float faintest() const;

  Stream stream() const { return stream_; }
  const chip::Blueprint& believed() const { return believed_; }
  /// What the baseline expects of the tile. Under last-check, the model that goes with the earlier reads.
  const Reference& model() const { return *model_; }
  /// A Reader and a Reference for this tile, or for a changed copy of it, with noise from this stream.
  sim::TileAccess access(const sim::Tile& tile, Stream noise, sim::StoredReadCount* asked = nullptr) const {
    return {tile, earlier_, believed_, *model_, noise, asked, setup_.slice_view().count()};
  }

  /// A study's check: the design's reads and no more, with the true number of faults as that hint.
  decoders::CheckPlan plan(const DesignedMethod& designed) const;
  /// `whole` receives the check's answer, for a caller that wants more than its Outcome.
  Outcome run(const decoders::CheckPlan& plan, Answer* whole = nullptr, Scoring scoring = Scoring::MethodsList) const;

 private:
  const TileSetup& setup_;
  Condition condition_;
  double age_;
  Stream stream_;
  const chip::Blueprint& believed_;
  std::shared_ptr<const Reference> model_;
  sim::Tile tile_;
  std::optional<sim::Tile> earlier_;  ///< at the last check, under that baseline
  std::vector<sim::Fault> visible_;
  int commissioning_reads_ = 0;
};

}  // namespace fewread::studies
