#pragma once

#include <filesystem>
#include <string_view>

namespace fewread::io {

/// A file that grows by whole lines. Its calls throw std::system_error.
class LineLog {
 public:
  /// Makes the file, or empties it.
  explicit LineLog(const std::filesystem::path& path);
  LineLog(const LineLog&) = delete;
  LineLog& operator=(const LineLog&) = delete;
  ~LineLog();

  /// The line outlasts the process from here on.
  void append(std::string_view line);
  /// The lines so far outlast the machine too, and are no longer taken back.
  void sync();
  /// Takes back what was appended since the last sync.
  void take_back() const noexcept;

 private:
  int file_;
  off_t synced_bytes_ = 0;
};

}  // namespace fewread::io
