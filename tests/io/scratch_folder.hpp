#pragma once

#include <unistd.h>

#include <filesystem>
#include <string>

#include "io/files.hpp"

namespace fewread {

/// A folder that is removed with its contents at the end of a test.
struct ScratchFolder {
  ScratchFolder() = default;
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }

  std::string file(const std::string& name, std::string_view bytes) const {
    io::write_file(path / name, bytes);
    return path / name;
  }

  std::filesystem::path path = std::filesystem::temp_directory_path() / ("fewread-io-" + std::to_string(getpid()));
};

}  // namespace fewread
