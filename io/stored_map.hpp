// The fault-map.json of `locate`, as a later check or a certificate reads it.
#pragma once

#include <filesystem>
#include <string>

namespace fewread::io {

struct StoredMap {
  std::string status;
  size_t cells = 0;  ///< those that earlier checks found included
  size_t lines = 0;
  bool changes_alone = false;  ///< it is of the changes since a check whose own faults are unknown

  /// It stands for all the faults that the tile has.
  bool is_whole() const { return (status == "clean" || status == "located") && !changes_alone; }
};

inline constexpr size_t kLargestMapBytes = size_t{256} << 20;

StoredMap read_stored_map(const std::filesystem::path& path);
/// The same from the file's text.
StoredMap parse_stored_map(const std::string& text, const std::filesystem::path& path);

}  // namespace fewread::io
