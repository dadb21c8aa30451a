#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace fewread::io {

/// Files that change together. They are written to a hidden folder, and take their places only once all are whole, so
/// a full disk leaves the old set.
class FileSet {
 public:
  /// Makes the folder.
  explicit FileSet(std::filesystem::path folder);
  FileSet(const FileSet&) = delete;
  FileSet& operator=(const FileSet&) = delete;
  ~FileSet();

  /// Where to write the files, under their final names.
  const std::filesystem::path& draft() const { return draft_; }
  /// Moves them into the folder, and removes its files that `stale` names and the set lacks. Refuses, with nothing
  /// changed, if one of those files is an input or may not be written.
  void commit(const std::vector<std::string>& stale = {});

 private:
  std::filesystem::path folder_;
  std::filesystem::path draft_;
};

}  // namespace fewread::io
