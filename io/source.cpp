#include "io/source.hpp"

#include "core/error.hpp"
#include "io/files.hpp"
#include "io/workbook.hpp"
#include "io/zip_archive.hpp"

namespace fewread::io {

std::filesystem::path file_of(const std::string& source) {
  std::error_code ignored;
  for (size_t end = source.size(); end != std::string::npos && end > 0; end = source.rfind(':', end - 1)) {
    if (std::filesystem::exists(source.substr(0, end), ignored)) return source.substr(0, end);
  }
  return source;
}

std::string name_in(const std::string& source) {
  return source.substr(std::min(source.size(), file_of(source).string().size() + 1));
}

std::string delimited_text(std::string bytes, const std::string& source) {
  const std::string file = file_of(source);
  const std::string wanted = name_in(source);
  if (is_workbook(bytes, file)) return sheet_as_csv(bytes, wanted, file);
  if (is_zip(bytes)) refuse("{}: is an archive, but no .xlsx workbook. Save the values as CSV or .xlsx.", file);
  if (bytes.starts_with("\xD0\xCF\x11\xE0"))
    refuse("{}: is an .xls workbook, or one with a password. Save it as .xlsx, without one.", file);
  if (!wanted.empty()) refuse("{}: has no named tensors or sheets. Leave out {}.", file, excerpt(":" + wanted));
  bytes.erase(0, bytes.size() - as_text(bytes, file).size());
  return bytes;
}

std::string read_delimited_text(const std::string& source, size_t limit_bytes) {
  return delimited_text(read_file(file_of(source), limit_bytes), source);
}

}  // namespace fewread::io
