// The zip archives that .npz and .xlsx files are.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct zip;

namespace fewread::io {

/// The bytes begin as those of a zip archive do.
bool is_zip(std::string_view bytes);

class ZipArchive {
 public:
  /// `bytes` are those of `file`, and must outlive this. All reads together may unpack `limit_bytes`.
  ZipArchive(std::string_view bytes, std::string file, size_t limit_bytes);

  const std::string& file() const { return file_; }
  std::vector<std::string> names() const;
  /// Names are matched in any case, as those of a workbook's parts are.
  bool has(const std::string& name) const;
  std::string read(const std::string& name);

 private:
  [[noreturn]] void refuse_damage(std::string_view cause) const;

  std::string file_;
  std::shared_ptr<zip> archive_;
  size_t limit_bytes_;
  size_t unpacked_bytes_ = 0;
};

}  // namespace fewread::io
