#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace fewread::io {

inline constexpr size_t kMebibyte = size_t{1} << 20;

/// While the result lives, the readers of files take `name` for a file with these bytes.
std::shared_ptr<const std::string> hold_input(const std::string& name, std::string bytes);
/// Null for a name that is not held.
std::shared_ptr<const std::string> held_input(const std::string& name);

/// Refuses a path that is missing, a folder or not readable.
void check_input_file(const std::filesystem::path& path);

/// A file's bytes, unpacked if it is gzipped. Refuses a missing file, a folder, and more than `limit_bytes`.
std::string read_file(const std::filesystem::path& path, size_t limit_bytes);

/// The text of a file without its byte order mark. Refuses what read_file does, and anything but UTF-8.
std::string read_text_file(const std::filesystem::path& path, size_t limit_bytes);

/// `bytes` without a byte order mark. Refuses anything but UTF-8 text, naming the line of `name`.
std::string_view as_text(std::string_view bytes, const std::string& name);

/// Replaces the file in one step, so that a crash or a full disk leaves the old contents. Makes missing folders.
void write_file(const std::filesystem::path& path, std::string_view bytes);

/// A full or failing disk is a std::system_error. Any other cause is the user's to mend, and is refused.
[[noreturn]] void fail_to_write(const std::filesystem::path& path, std::error_code error);

/// Both exist, and are one file or folder under any names.
bool same_file(const std::filesystem::path& first, const std::filesystem::path& second);

/// While it lives, nothing that this thread writes replaces these files.
class InputGuard {
 public:
  explicit InputGuard(const std::vector<std::filesystem::path>& inputs);
  InputGuard(const InputGuard&) = delete;
  InputGuard& operator=(const InputGuard&) = delete;
  ~InputGuard();

 private:
  size_t guarded_before_;
};

bool is_guarded_input(const std::filesystem::path& path);
/// Every writer calls it. A verb calls it earlier too, so that the refusal comes before its work.
void refuse_to_replace_input(const std::filesystem::path& path);

/// Refuses, without writing anything, a folder that could not be made or written to.
void check_output_folder(const std::filesystem::path& folder);

/// A file of data/, found relative to the executable, or in the folder that FEWREAD_DATA names.
std::filesystem::path bundled_file(std::string_view name);

}  // namespace fewread::io
