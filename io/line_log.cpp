#include "io/line_log.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <tuple>

namespace fewread::io {

LineLog::LineLog(const std::filesystem::path& path)
    : file_(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666)) {
  if (file_ < 0) throw std::system_error(errno, std::generic_category());
}

LineLog::~LineLog() { close(file_); }

void LineLog::append(std::string_view line) {
  while (!line.empty()) {
    const ssize_t written = write(file_, line.data(), line.size());
    if (written < 0 && errno != EINTR) throw std::system_error(errno, std::generic_category());
    if (written > 0) line.remove_prefix(written);
  }
}

void LineLog::sync() {
  if (fdatasync(file_) != 0) throw std::system_error(errno, std::generic_category());
  synced_bytes_ = lseek(file_, 0, SEEK_END);
}

void LineLog::take_back() const noexcept { std::ignore = ftruncate(file_, synced_bytes_); }

}  // namespace fewread::io
