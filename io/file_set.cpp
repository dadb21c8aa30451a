#include "io/file_set.hpp"

#include <unistd.h>

#include <cstdlib>
#include <set>

#include "io/files.hpp"

namespace fewread::io {

FileSet::FileSet(std::filesystem::path folder) : folder_(std::move(folder)) {
  std::error_code error;
  std::filesystem::create_directories(folder_, error);
  std::string pattern = folder_ / ".fewread-XXXXXX";
  if (!error && mkdtemp(pattern.data()) == nullptr) error = {errno, std::generic_category()};
  if (error) fail_to_write(folder_, error);
  draft_ = pattern;
}

FileSet::~FileSet() {
  std::error_code ignored;
  std::filesystem::remove_all(draft_, ignored);
}

void FileSet::commit(const std::vector<std::string>& stale) {
  namespace fs = std::filesystem;
  std::set<fs::path> names(stale.begin(), stale.end());
  for (const auto& file : fs::directory_iterator(draft_)) names.insert(file.path().filename());
  for (const fs::path& name : names) {
    const fs::path target = folder_ / name;
    refuse_to_replace_input(target);
    if (is_directory(target)) fail_to_write(target, make_error_code(std::errc::is_a_directory));
    if (exists(target) && access(target.c_str(), W_OK) != 0) fail_to_write(target, {errno, std::generic_category()});
  }
  for (const fs::path& name : names) {
    const fs::path target = folder_ / name;
    if (!exists(draft_ / name)) {
      fs::remove(target);
      continue;
    }
    if (exists(target)) permissions(draft_ / name, status(target).permissions());
    fs::rename(draft_ / name, target);
  }
}

}  // namespace fewread::io
