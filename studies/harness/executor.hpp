#pragma once

#include <cstring>
#include <functional>
#include <string>
#include <type_traits>
#include <vector>

#include "studies/harness/progress.hpp"

namespace fewread::studies {

class Journal;
class StageSharing;
class StageWork;

/// A set of independent, numbered units.
struct Stage {
  std::string label;  ///< shown as progress; consecutive stages may share one
  size_t units = 0;
  double share_before = 0;  ///< of the whole study, as far as it can be foreseen, done before this stage
  double share_after = 1;
  bool wide = false;  ///< a process runs one unit at a time, which spreads its own work with Executor::for_each
};

/// Runs the units of a study. It alone owns threads, ranks, progress, cancellation and errors.
class Executor {
 public:
  /// 0 threads means one for each core.
  explicit Executor(int threads = 0);

  /// One with the same threads that skips the units which the journal holds, and adds the others to it. So a unit may
  /// have no effect but its records, and a study's stages may depend only on its settings, seed and earlier records.
  Executor resuming(Journal& journal) const { return {threads_, &journal, sharing_}; }
  /// One that runs each stage together with other ranks. See studies/harness/ranks/ranks.hpp.
  Executor sharing(StageSharing& others) const { return {threads_, journal_, &others}; }

  /// Put before each stage's label, such as "2 of 3: ".
  void set_heading(std::string heading) { progress_.heading = std::move(heading); }
  /// As it was asked for, so 0 for the default.
  int threads() const { return threads_; }

  /// The records of unit(0), unit(1), ... in that order, whichever thread made them. If units fail, the error of the
  /// lowest of them is thrown.
  template <typename Record>
    requires std::is_trivially_copyable_v<Record>
  std::vector<std::vector<Record>> map(const Stage& stage, const std::function<std::vector<Record>(size_t)>& unit) {
    std::vector<std::vector<Record>> results;
    const auto as_bytes = [&](size_t index) {
      const std::vector<Record> records = unit(index);
      return std::string(reinterpret_cast<const char*>(records.data()), records.size() * sizeof(Record));
    };
    for (const std::string& bytes : run(stage, as_bytes)) {
      std::vector<Record>& records = results.emplace_back(bytes.size() / sizeof(Record));
      if (!records.empty()) std::memcpy(static_cast<void*>(records.data()), bytes.data(), bytes.size());
    }
    return results;
  }

  /// For a unit: calls item(0) .. item(count - 1), on all threads if the stage is wide and they may run
  /// `at_once`. The items take the unit from
  /// `from` to `to` of its way, and the error of the lowest that fails is thrown.
  void for_each(size_t count, const std::function<void(size_t)>& item, double from = 0, double to = 1,
                bool at_once = true);
  /// Whether a stage of so many units should be wide, since they are too few for the threads.
  bool too_few(size_t units) const;

 private:
  Executor(int threads, Journal* journal, StageSharing* others)
      : threads_(threads), journal_(journal), sharing_(others) {}

  std::vector<std::string> run(const Stage& stage, const std::function<std::string(size_t)>& unit);

  int threads_;
  Journal* journal_ = nullptr;
  StageSharing* sharing_ = nullptr;
  Progress progress_;
  bool wide_ = false;           ///< the stage that is running
  StageWork* shown_ = nullptr;  ///< that stage, if its progress is shown from its units' thread
};

}  // namespace fewread::studies
