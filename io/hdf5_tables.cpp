#include "io/hdf5_tables.hpp"

#include <algorithm>
#include <cmath>

#include "io/files.hpp"
#include "io/hdf5_handle.hpp"

namespace fewread::io {
namespace {

constexpr size_t kDatasetChunkBytes = kMebibyte / 2;
constexpr size_t kSmallestCompressedBytes = 2048;  // below this, the index of chunks costs more than it saves
constexpr unsigned kDeflateLevel = 4;

/// A slash would start a subgroup.
std::string link_name(std::string_view name) {
  std::string link;
  for (const char c : name) link += c == '/' ? "%2F" : std::string(1, c);
  return link;
}

void make_text_type(hid_t type, size_t bytes) {
  hdf5_checked(H5Tset_size(type, bytes));
  hdf5_checked(H5Tset_cset(type, H5T_CSET_UTF8));
}

void write_attribute(hid_t object, const std::string& name, const std::string& value) {
  const Hdf5Handle type(H5Tcopy(H5T_C_S1));
  make_text_type(type, H5T_VARIABLE);
  const Hdf5Handle space(H5Screate(H5S_SCALAR));
  const Hdf5Handle attribute(H5Acreate2(object, name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT));
  const char* text = value.c_str();
  hdf5_checked(H5Awrite(attribute, type, static_cast<const void*>(&text)));
}

void write_dataset(hid_t group, const Column& column, hid_t type, const void* values, hsize_t rows) {
  const Hdf5Handle creation(H5Pcreate(H5P_DATASET_CREATE));
  hdf5_checked(H5Pset_obj_track_times(creation, false));
  const size_t bytes = H5Tget_size(type);
  if (rows * bytes >= kSmallestCompressedBytes) {
    const hsize_t chunk = std::clamp<hsize_t>(kDatasetChunkBytes / bytes, 1, rows);
    hdf5_checked(H5Pset_chunk(creation, 1, &chunk));
    if (column.type != ColumnType::Text) hdf5_checked(H5Pset_shuffle(creation));
    hdf5_checked(H5Pset_deflate(creation, kDeflateLevel));
  }
  const Hdf5Handle space(H5Screate_simple(1, &rows, nullptr));
  const Hdf5Handle dataset(
      H5Dcreate2(group, link_name(column.name).c_str(), type, space, H5P_DEFAULT, creation, H5P_DEFAULT));
  if (rows > 0) hdf5_checked(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
  if (!column.help.empty()) write_attribute(dataset, "help", column.help);
  // What the dataset's own name and type leave open.
  if (link_name(column.name) != column.name) write_attribute(dataset, "name", column.name);
  if (column.decimals >= 0) write_attribute(dataset, "decimals", std::to_string(column.decimals));
  if (column.type != ColumnType::Real && H5Tget_class(type) == H5T_FLOAT) {
    write_attribute(dataset, "type", column.type == ColumnType::Boolean ? "boolean" : "integer");
  }
}

/// Strings of one length, because those of variable length are stored outside the chunks and never compressed.
void write_text_column(hid_t group, const Table& table, const Column& column) {
  size_t width = 1;
  for (size_t row = 0; row < table.size(); ++row) width = std::max(width, table.text(row, column.name).size());
  std::string padded(width * table.size(), '\0');
  for (size_t row = 0; row < table.size(); ++row) table.text(row, column.name).copy(&padded[row * width], width);
  const Hdf5Handle type(H5Tcopy(H5T_C_S1));
  make_text_type(type, width);
  hdf5_checked(H5Tset_strpad(type, H5T_STR_NULLPAD));
  write_dataset(group, column, type, padded.data(), table.size());
}

/// The enumeration that h5py reads as bool.
void write_boolean_column(hid_t group, const Column& column, std::span<const double> numbers) {
  const Hdf5Handle type(H5Tenum_create(H5T_NATIVE_INT8));
  const std::int8_t no = 0;
  const std::int8_t yes = 1;
  hdf5_checked(H5Tenum_insert(type, "FALSE", &no));
  hdf5_checked(H5Tenum_insert(type, "TRUE", &yes));
  auto flags = each<std::int8_t>(numbers, [&](double value) { return value != 0 ? yes : no; });
  write_dataset(group, column, type, flags.data(), flags.size());
}

void write_number_column(hid_t group, const Column& column, std::span<const double> numbers) {
  const auto is_whole = [](double value) { return std::abs(value) < 0x1p63 && value == std::trunc(value); };
  if (column.type == ColumnType::Real || !std::ranges::all_of(numbers, is_whole)) {  // only a real can hold NaN
    write_dataset(group, column, H5T_NATIVE_DOUBLE, numbers.data(), numbers.size());
  } else if (column.type == ColumnType::Boolean) {
    write_boolean_column(group, column, numbers);
  } else {
    const std::vector<std::int64_t> integers(numbers.begin(), numbers.end());
    write_dataset(group, column, H5T_NATIVE_INT64, integers.data(), integers.size());
  }
}

void write_table(hid_t file, const std::string& name, const Table& table) {
  const Hdf5Handle creation(H5Pcreate(H5P_GROUP_CREATE));
  hdf5_checked(H5Pset_obj_track_times(creation, false));
  hdf5_checked(H5Pset_link_creation_order(creation, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED));
  const Hdf5Handle group(H5Gcreate2(file, link_name(name).c_str(), H5P_DEFAULT, creation, H5P_DEFAULT));
  if (link_name(name) != name) write_attribute(group, "name", name);
  for (const Column& column : table.columns()) {
    if (column.type == ColumnType::Text) {
      write_text_column(group, table, column);
    } else {
      write_number_column(group, column, table.numbers(column.name));
    }
  }
}

}  // namespace

void write_hdf5_tables(const std::filesystem::path& path, const std::map<std::string, const Table*>& tables,
                       const std::map<std::string, std::string>& attributes) {
  const auto lock = lock_hdf5();
  const Hdf5Handle creation(H5Pcreate(H5P_FILE_CREATE));
  hdf5_checked(H5Pset_obj_track_times(creation, false));
  // The file is built in memory, so that write_file can replace the old one in one step.
  const Hdf5Handle access(H5Pcreate(H5P_FILE_ACCESS));
  hdf5_checked(H5Pset_fapl_core(access, kMebibyte, false));
  const Hdf5Handle file(H5Fcreate("/dev/null/in-memory", H5F_ACC_TRUNC, creation, access));
  for (const auto& [name, value] : attributes) write_attribute(file, name, value);
  for (const auto& [name, table] : tables) write_table(file, name, *table);
  hdf5_checked(H5Fflush(file, H5F_SCOPE_GLOBAL));
  std::string image(hdf5_checked(H5Fget_file_image(file, nullptr, 0)), '\0');
  hdf5_checked(H5Fget_file_image(file, image.data(), image.size()));
  write_file(path, image);
}

}  // namespace fewread::io
