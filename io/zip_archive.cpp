#include "io/zip_archive.hpp"

#include <zip.h>

#include "core/error.hpp"
#include "io/files.hpp"

namespace fewread::io {
namespace {

constexpr zip_int64_t kMostMembers = 100'000;

}  // namespace

bool is_zip(std::string_view bytes) { return bytes.starts_with("PK\3\4") || bytes.starts_with("PK\5\6"); }

ZipArchive::ZipArchive(std::string_view bytes, std::string file, size_t limit_bytes)
    : file_(std::move(file)), limit_bytes_(limit_bytes) {
  zip_source_t* const source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
  if (source == nullptr) throw std::bad_alloc();
  zip_t* const archive = zip_open_from_source(source, ZIP_RDONLY, nullptr);
  if (archive == nullptr) {
    zip_source_free(source);
    refuse_damage("its list of contents cannot be read");
  }
  archive_.reset(archive, zip_discard);
  if (zip_get_num_entries(archive, 0) > kMostMembers)
    refuse("{}: has more than {} members, the limit. Save only what you need.", file_, kMostMembers);
}

void ZipArchive::refuse_damage(std::string_view cause) const {
  refuse("{}: {}, so the file is cut short or damaged. Copy or save it again.", file_, cause);
}

std::vector<std::string> ZipArchive::names() const {
  std::vector<std::string> names;
  for (zip_int64_t index = 0; index < zip_get_num_entries(archive_.get(), 0); ++index) {
    if (const char* name = zip_get_name(archive_.get(), index, 0)) names.emplace_back(name);
  }
  return names;
}

bool ZipArchive::has(const std::string& name) const {
  return zip_name_locate(archive_.get(), name.c_str(), ZIP_FL_NOCASE) >= 0;
}

std::string ZipArchive::read(const std::string& name) {
  // An exact name comes first: the arrays w and W of an npz differ.
  zip_int64_t index = zip_name_locate(archive_.get(), name.c_str(), 0);
  if (index < 0) index = zip_name_locate(archive_.get(), name.c_str(), ZIP_FL_NOCASE);
  zip_stat_t member{};
  if (index < 0 || zip_stat_index(archive_.get(), index, 0, &member) != 0)
    refuse_damage(fmt::format("it lacks {}", excerpt(name)));
  if (member.size > limit_bytes_ - unpacked_bytes_) {
    refuse("{}: unpacks to more than {} MiB, the limit for this kind of file. Save only what you need.", file_,
           limit_bytes_ / kMebibyte);
  }
  unpacked_bytes_ += member.size;
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> stream(zip_fopen_index(archive_.get(), index, 0),
                                                                  zip_fclose);
  if (!stream) {
    refuse("{}: {} cannot be unpacked ({}). Save the file again, without a password.", file_, excerpt(name),
           zip_strerror(archive_.get()));
  }
  std::string bytes(member.size, '\0');
  char beyond = 0;  // the checksum is tested on reaching the end
  if (zip_fread(stream.get(), bytes.data(), bytes.size()) != std::ssize(bytes) ||
      zip_fread(stream.get(), &beyond, 1) != 0)
    refuse_damage(fmt::format("{} does not match its size or checksum", excerpt(name)));
  return bytes;
}

}  // namespace fewread::io
