// An entry is a Header in the machine's byte order, the unit's bytes, and a checksum of both.
#include "studies/harness/journal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "core/vector_level.hpp"
#include "io/hash.hpp"

namespace fewread::studies {
namespace {

namespace fs = std::filesystem;

constexpr size_t kChecksumDigits = 16;

struct Header {
  std::uint64_t stage = 0;
  std::uint64_t unit = 0;
  std::uint64_t bytes = 0;
};

std::string identity_of(const TextMap& description) {
  std::string text;
  for (const auto& [key, value] : description) text += fmt::format("{} {} {}{}", key.size(), value.size(), key, value);
  return io::sha256(text);
}

/// A journal's name up to its vector level.
std::string stem_of(TextMap description) {
  description.erase("vector_level");
  return identity_of(description).substr(0, kChecksumDigits) + "-";
}

std::map<std::string, fs::path> attempts_in(const fs::path& folder, const std::string& stem) {
  std::map<std::string, fs::path> attempts;
  std::error_code missing;
  for (const auto& entry : fs::directory_iterator(folder, missing)) {
    const fs::path& file = entry.path();
    const std::string name = file.stem();
    if (name.starts_with(stem) && file.extension() == ".journal") attempts[name.substr(stem.size())] = file;
  }
  return attempts;
}

}  // namespace

ResumedLevel::ResumedLevel(const fs::path& folder, TextMap& description) : before_(vector_level()) {
  std::uintmax_t longest = 0;
  for (const auto& [level, file] : attempts_in(folder, stem_of(description))) {
    std::error_code unreadable;
    const std::uintmax_t size = fs::file_size(file, unreadable);
    if (unreadable || size <= longest || std::ranges::count(vector_levels(), level) == 0) continue;
    longest = size;
    use_vector_level(level);
  }
  description["vector_level"] = vector_level();
}

ResumedLevel::~ResumedLevel() { use_vector_level(before_); }

Journal::Journal(const fs::path& folder, const TextMap& description, Tell tell)
    : identity_(identity_of(description)),
      path_(folder / (stem_of(description) + vector_level() + ".journal")),
      attempts_(attempts_in(folder, stem_of(description))),
      tell_(std::move(tell)) {
  if (!attempts_.empty() && !attempts_.contains(vector_level())) {
    tell_(fmt::format("{} was begun at vector level {}, and this run computes at {}, so it starts again.",
                      attempts_.begin()->second.string(), attempts_.begin()->first, vector_level()));
  }
  read();
}

std::string Journal::checksum(const std::string& entry) const {
  return io::sha256(identity_ + entry).substr(0, kChecksumDigits);
}

void Journal::read() {
  std::error_code missing;
  const std::uint64_t size = fs::file_size(path_, missing);
  if (missing) return;
  std::ifstream file(path_, std::ios::binary);
  const auto next = [&](size_t count) {
    std::string bytes(count, '\0');
    file.read(bytes.data(), static_cast<std::streamsize>(count));
    return bytes;
  };
  constexpr size_t kFrame = sizeof(Header) + kChecksumDigits;
  while (size - sound_bytes_ >= kFrame) {
    const std::string head = next(sizeof(Header));
    Header header;
    std::memcpy(static_cast<void*>(&header), head.data(), sizeof header);
    if (header.bytes > size - sound_bytes_ - kFrame) break;
    std::string bytes = next(header.bytes);
    if (next(kChecksumDigits) != checksum(head + bytes)) break;
    found_[{header.stage, header.unit}] = std::move(bytes);
    sound_bytes_ += kFrame + header.bytes;
  }
  tell_(fmt::format("resuming from {}; finished units: {}.{}", path_.string(), found_.size(),
                    sound_bytes_ < size ? " Its end is torn or damaged, so that part runs again." : ""));
}

std::optional<std::string> Journal::take(Key key) {
  const std::scoped_lock lock(mutex_);
  auto entry = found_.extract(key);
  return entry ? std::optional(std::move(entry.mapped())) : std::nullopt;
}

void Journal::append(Key key, const std::string& bytes) {
  const Header header{key.first, key.second, bytes.size()};
  std::string entry = std::string(reinterpret_cast<const char*>(&header), sizeof header) + bytes;
  entry += checksum(entry);

  const std::scoped_lock lock(mutex_);
  if (file_.fail()) return;
  if (!file_.is_open()) {
    std::error_code shows_in_the_write;
    fs::create_directories(path_.parent_path(), shows_in_the_write);
    fs::resize_file(path_, sound_bytes_, shows_in_the_write);
    file_.open(path_, std::ios::binary | std::ios::app);
  }
  if (!(file_ << entry << std::flush))
    tell_(fmt::format("{} cannot be written, so an interruption will lose the work from here on.", path_.string()));
}

void Journal::remove() {
  file_.close();
  std::error_code harmless;
  fs::remove(path_, harmless);
  for (const auto& [level, file] : attempts_) fs::remove(file, harmless);
}

}  // namespace fewread::studies
