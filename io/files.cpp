#include "io/files.hpp"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <boost/locale/utf.hpp>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <system_error>
#include <vector>

#include <map>
#include <mutex>
#include "core/error.hpp"

namespace fewread::io {
namespace {

namespace fs = std::filesystem;

constexpr unsigned kChunkBytes = 1U << 18;

thread_local std::vector<fs::path> guarded_inputs;
std::mutex held_mutex;
std::multimap<std::string, std::weak_ptr<const std::string>> held_inputs;

std::error_code last_error() { return {errno, std::generic_category()}; }

[[noreturn]] void refuse_size(const fs::path& path, size_t limit_bytes) {
  refuse("{}: holds more than {:g} MiB, the limit for this kind of file. Check that it is the right file.",
         path.string(), static_cast<double>(limit_bytes) / kMebibyte);
}

/// Counts the bytes, and appends them to `kept` if there is one.
size_t unpack_rest(gzFile file, const fs::path& path, size_t limit_bytes, std::string* kept) {
  std::vector<char> chunk(kChunkBytes);
  size_t total = 0;
  int status = Z_OK;
  // Since zlib 1.3.2 each read clears the last one's report of a cut stream, so every read is checked.
  for (int count = 1; count > 0 && status == Z_OK;) {
    count = std::max(0, gzread(file, chunk.data(), kChunkBytes));
    gzerror(file, &status);
    total += count;
    if (total > limit_bytes) refuse_size(path, limit_bytes);
    if (kept != nullptr) kept->append(chunk.data(), count);
  }
  if (status == Z_ERRNO) refuse("{}: cannot be read: {}.", path.string(), last_error().message());
  if (status != Z_OK) refuse("{}: the gzip data is cut short or damaged. Copy or pack the file again.", path.string());
  return total;
}

std::error_code write_bytes(const fs::path& path, std::string_view bytes, bool durable) {
  std::FILE* file = std::fopen(path.c_str(), "wb");
  if (file == nullptr) return last_error();
  const bool written = (bytes.empty() || std::fwrite(bytes.data(), bytes.size(), 1, file) == 1) &&
                       std::fflush(file) == 0 && (!durable || fsync(fileno(file)) == 0);
  const std::error_code error = written ? std::error_code{} : last_error();
  return std::fclose(file) == 0 || error ? error : last_error();
}

std::error_code replace_file(const fs::path& path, std::string_view bytes) {
  static std::atomic<unsigned> serial;
  std::error_code error;
  const fs::path target = fs::weakly_canonical(fs::absolute(path, error), error);  // a link keeps pointing at its file
  if (!error) fs::create_directories(target.parent_path(), error);
  if (error) return error;
  std::error_code ignored;
  const fs::file_status old = fs::status(target, ignored);
  if (fs::exists(old) && access(target.c_str(), W_OK) != 0) return last_error();
  const fs::path draft = target.parent_path() / fmt::format(".fewread-{}-{}.part", getpid(), serial++);
  error = write_bytes(draft, bytes, true);
  if (!error && fs::exists(old)) fs::permissions(draft, old.permissions(), ignored);
  if (!error) fs::rename(draft, target, error);
  if (error) fs::remove(draft, ignored);
  return error;
}

/// The folder of the executable, shared library or Python module that holds this code, with links followed.
fs::path find_code_folder() {
  Dl_info symbol{};
  void* object = nullptr;
  dladdr1(&kChunkBytes, &symbol, &object, RTLD_DL_LINKMAP);
  const char* const library = object == nullptr ? "" : static_cast<const link_map*>(object)->l_name;
  std::error_code ignored;
  return fs::canonical(*library == '\0' ? "/proc/self/exe" : library, ignored).parent_path();
}

// Found on loading, since the loader's path may be relative to a working folder that the program then leaves.
const fs::path kCodeFolder = find_code_folder();

std::vector<fs::path> data_folders() {
  if (const char* chosen = std::getenv("FEWREAD_DATA"); chosen != nullptr && *chosen != '\0') return {chosen};
  const fs::path prefix = kCodeFolder.parent_path();
  return {prefix / "share/fewread",                 // from bin/ or lib/
          prefix / "data",                          // from build/
          kCodeFolder / "share/fewread",            // from a Python package
          prefix.parent_path() / "share/fewread"};  // from lib/x86_64-linux-gnu/
}

}  // namespace

std::shared_ptr<const std::string> hold_input(const std::string& name, std::string bytes) {
  const auto held = std::make_shared<const std::string>(std::move(bytes));
  const std::scoped_lock lock(held_mutex);
  std::erase_if(held_inputs, [](const auto& entry) { return entry.second.expired(); });
  return held_inputs.emplace(name, held)->second.lock();
}

std::shared_ptr<const std::string> held_input(const std::string& name) {
  const std::scoped_lock lock(held_mutex);
  for (auto [entry, end] = held_inputs.equal_range(name); entry != end; ++entry) {
    if (auto held = entry->second.lock()) return held;
  }
  return nullptr;
}

void check_input_file(const fs::path& path) {
  if (held_input(path)) return;
  if (access(path.c_str(), R_OK) != 0) {
    refuse("{}: cannot be read: {}. Check the path.", path.string(), last_error().message());
  }
  if (fs::is_directory(path)) refuse("{}: is a folder. Name a file in it.", path.string());
}

std::string read_file(const fs::path& path, size_t limit_bytes) {
  if (const auto held = held_input(path)) {
    if (held->size() > limit_bytes) refuse_size(path, limit_bytes);
    return *held;
  }
  check_input_file(path);
  const bool regular = fs::is_regular_file(path);
  if (regular && fs::file_size(path) > limit_bytes) refuse_size(path, limit_bytes);
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(gzopen(path.c_str(), "rb"), gzclose);
  if (!file) refuse("{}: cannot be read: {}. Check the path.", path.string(), last_error().message());
  std::string bytes;
  if (regular && gzdirect(file.get()) != 0) {
    bytes.reserve(fs::file_size(path));
  } else if (regular) {  // measured first, so that a small file that unpacks to a huge one takes no memory
    bytes.reserve(unpack_rest(file.get(), path, limit_bytes, nullptr));
    gzrewind(file.get());
  }
  unpack_rest(file.get(), path, limit_bytes, &bytes);
  return bytes;
}

std::string_view as_text(std::string_view bytes, const std::string& name) {
  namespace utf = boost::locale::utf;
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
  for (const auto* at = bytes.begin(); at != bytes.end();) {
    const auto* const start = at;
    const utf::code_point point = utf::utf_traits<char>::decode(at, bytes.end());
    if (point == 0 || point == utf::illegal || point == utf::incomplete) {
      refuse("{}:{}: this is not UTF-8 text. Save the file as plain text in UTF-8.", name,
             1 + std::count(bytes.begin(), start, '\n'));
    }
  }
  return bytes;
}

std::string read_text_file(const fs::path& path, size_t limit_bytes) {
  std::string bytes = read_file(path, limit_bytes);
  bytes.erase(0, bytes.size() - as_text(bytes, path.string()).size());
  return bytes;
}

void write_file(const fs::path& path, std::string_view bytes) {
  refuse_to_replace_input(path);
  std::error_code error;
  // A pipe or a device, such as /dev/stdout, must be written to and not replaced.
  error = fs::is_other(path, error) ? write_bytes(path, bytes, false) : replace_file(path, bytes);
  if (error) fail_to_write(path, error);
}

void fail_to_write(const fs::path& path, std::error_code error) {
  if (std::ranges::count(std::array{ENOSPC, EDQUOT, EFBIG, EIO}, error.value()) > 0)
    throw std::system_error(error, path.string() + " cannot be written");
  refuse("{}: cannot be written: {}. Choose another place.", path.string(), error.message());
}

bool same_file(const fs::path& first, const fs::path& second) {
  std::error_code absent;
  return fs::equivalent(first, second, absent);
}

InputGuard::InputGuard(const std::vector<fs::path>& inputs) : guarded_before_(guarded_inputs.size()) {
  guarded_inputs.insert(guarded_inputs.end(), inputs.begin(), inputs.end());
}

InputGuard::~InputGuard() { guarded_inputs.resize(guarded_before_); }

bool is_guarded_input(const fs::path& path) {
  std::error_code absent;
  return fs::is_regular_file(path, absent) &&
         std::ranges::any_of(guarded_inputs, [&](const fs::path& input) { return same_file(input, path); });
}

void refuse_to_replace_input(const fs::path& path) {
  if (is_guarded_input(path))
    refuse("{}: is an input of this command, which would replace it. Write to another place.", path.string());
}

void check_output_folder(const fs::path& folder) {
  std::error_code ignored;
  fs::path existing = fs::absolute(folder.empty() ? "." : folder);
  while (!fs::exists(fs::symlink_status(existing, ignored)) && existing.has_relative_path()) {
    existing = existing.parent_path();
  }
  if (!fs::is_directory(existing, ignored)) {
    refuse("{}: cannot hold results, because {} is not a folder. Choose another place.", folder.string(),
           existing.string());
  }
  if (access(existing.c_str(), W_OK | X_OK) != 0) {
    refuse("{}: cannot be written: {}. Choose another place.", folder.string(), last_error().message());
  }
}

fs::path bundled_file(std::string_view name) {
  const std::vector<fs::path> folders = data_folders();
  std::error_code ignored;
  for (const fs::path& folder : folders) {
    if (fs::exists(folder / name, ignored)) return folder / name;
  }
  refuse("The bundled file {} is not in {}. Set FEWREAD_DATA to the folder that holds it.", name,
         folders.front().string());
}

}  // namespace fewread::io
