#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include "core/options.hpp"

namespace fewread::studies {

/// The finished units of one run, on disk, so that the same run can resume. The file is named by a hash of the
/// description and by its vector level, and both enter each checksum. Nothing is written before the first unit
/// finishes.
class Journal {
 public:
  /// A stage's number in the run, and a unit's in the stage.
  using Key = std::pair<std::uint64_t, std::uint64_t>;
  using Tell = std::function<void(const std::string&)>;

  /// `description` holds all that the results depend on. Reads what an earlier attempt left, and tells of it.
  Journal(const std::filesystem::path& folder, const TextMap& description, Tell tell);

  std::uint64_t next_stage() { return stages_++; }
  /// Hands over what an earlier attempt made of this unit. Several threads may take and append at once.
  std::optional<std::string> take(Key key);
  /// A journal that cannot be written says so once, and the run goes on without it.
  void append(Key key, const std::string& bytes);
  /// For when the results are safe. Attempts at other vector levels go too.
  void remove();

 private:
  std::string checksum(const std::string& entry) const;
  void read();

  std::string identity_;
  std::filesystem::path path_;
  std::map<std::string, std::filesystem::path> attempts_;  ///< earlier ones, by vector level
  Tell tell_;
  std::uint64_t stages_ = 0;
  std::uint64_t sound_bytes_ = 0;  ///< of the file as it was found
  std::map<Key, std::string> found_;
  std::mutex mutex_;
  std::ofstream file_;
};

/// While it lives, the process computes at the vector level at which an interrupted run began, if it has that level.
class ResumedLevel {
 public:
  /// Also puts the level into the description. Make the Journal afterwards.
  ResumedLevel(const std::filesystem::path& folder, TextMap& description);
  ResumedLevel(const ResumedLevel&) = delete;
  ResumedLevel& operator=(const ResumedLevel&) = delete;
  ~ResumedLevel();

 private:
  std::string before_;
};

}  // namespace fewread::studies
