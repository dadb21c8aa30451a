#include "io/stored_map.hpp"

#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "io/files.hpp"
#include "io/stored_json.hpp"

namespace fewread::io {
namespace {

constexpr const char* kCureOfMap = "Give the output of 'fewread locate --format json', or a CSV with row and col.";

/// A map without the key whole_tile shows that it is of changes only by the settings beside it.
bool checked_against_previous(const std::filesystem::path& map) {
  const std::filesystem::path run = map.parent_path() / "run.json";
  if (map.filename() != "fault-map.json" || !is_regular_file(run)) return false;
  return parse_stored_json(read_text_file(run, 16 * kMebibyte), run, "Restore it from a copy.")
      .contains(nlohmann::ordered_json::json_pointer("/settings/previous"));
}

}  // namespace

StoredMap read_stored_map(const std::filesystem::path& path) {
  return parse_stored_map(read_text_file(path, kLargestMapBytes), path);
}

StoredMap parse_stored_map(const std::string& text, const std::filesystem::path& path) {
  const std::string name = path;
  const auto map = parse_stored_json(text, name, kCureOfMap);
  if (map.contains("format") && map["format"] != 1)
    refuse("{}: its format is unknown to this release. Upgrade fewread.", name);
  const auto is_list = [&](const char* key) { return map.contains(key) && map[key].is_array(); };
  const auto status_is = [&](const char* status) { return map.contains("status") && map["status"] == status; };
  if (!is_list("cells") || std::ranges::none_of(std::array{"clean", "located", "not-sparse", "undecided"}, status_is))
    refuse("{}: this JSON lacks a fault map's status or cells. {}", name, kCureOfMap);
  const auto total = [&](const char* listed, const char* known) {
    if (map.contains(known) && !(map[known].is_number_unsigned() && map[known] <= 1U << 30))
      refuse("{}: {} is not a count. {}", name, known, kCureOfMap);
    return (is_list(listed) ? map[listed].size() : 0) + map.value(known, size_t{0});
  };
  return {map["status"].get<std::string>(), total("cells", "known_cells"), total("lines", "known_lines"),
          map.contains("whole_tile") ? map["whole_tile"] != true : checked_against_previous(path)};
}

}  // namespace fewread::io
