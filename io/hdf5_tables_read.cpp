#include <charconv>

#include "core/error.hpp"
#include "io/files.hpp"
#include "io/hdf5_handle.hpp"
#include "io/hdf5_tables.hpp"

namespace fewread::io {
namespace {

constexpr size_t kMostValueBytes = 2048 * kMebibyte;

constexpr size_t kMostTablesOrColumns = 300;  // so that their product is within the limit on objects
constexpr int kMostDecimals = 30;

void expect(bool as_written) {
  if (!as_written) throw Hdf5Error();
}

std::string attribute_or(hid_t object, const char* name, std::string absent) {
  if (hdf5_checked(H5Aexists(object, name)) == 0) return absent;
  const Hdf5Handle attribute(H5Aopen(object, name, H5P_DEFAULT));
  const Hdf5Handle type(H5Aget_type(attribute));
  expect(H5Tis_variable_str(type) > 0 && H5Sget_simple_extent_npoints(Hdf5Handle(H5Aget_space(attribute))) == 1);
  char* text = nullptr;
  hdf5_checked(H5Aread(attribute, type, static_cast<void*>(&text)));
  std::string value = text == nullptr ? "" : text;
  H5free_memory(text);
  return value;
}

std::vector<std::string> link_names(hid_t group, H5_index_t order) {
  std::vector<std::string> names;
  const auto add = [](hid_t, const char* name, const H5L_info_t* link, void* list) -> herr_t {
    auto& found = *static_cast<std::vector<std::string>*>(list);
    found.emplace_back(name);
    // Any other kind of link may lead out of the file.
    return link->type == H5L_TYPE_HARD && found.size() <= kMostTablesOrColumns ? 0 : -1;
  };
  hdf5_checked(H5Literate(group, order, H5_ITER_INC, nullptr, add, &names));
  return names;
}

struct StoredColumn {
  Column column;
  size_t rows = 0;
  size_t width = sizeof(double);
  std::string padded_text;
  std::vector<double> numbers;

  Entry at(size_t row) const {
    if (column.type != ColumnType::Text) return numbers[row];
    const std::string_view text = std::string_view(padded_text).substr(row * width, width);
    return std::string(text.substr(0, text.find_last_not_of('\0') + 1));
  }
};

ColumnType column_type(hid_t dataset, hid_t type) {
  const H5T_class_t kind = H5Tget_class(type);
  if (kind == H5T_STRING && H5Tis_variable_str(type) == 0) return ColumnType::Text;
  if (kind == H5T_ENUM) return ColumnType::Boolean;
  if (kind == H5T_INTEGER) return ColumnType::Integer;
  expect(kind == H5T_FLOAT);
  const std::string declared = attribute_or(dataset, "type", "");
  if (declared == "boolean") return ColumnType::Boolean;
  return declared == "integer" ? ColumnType::Integer : ColumnType::Real;
}

StoredColumn read_column(hid_t group, const std::string& link, size_t& bytes_left) {
  const Hdf5Handle dataset(H5Dopen2(group, link.c_str(), H5P_DEFAULT));
  const Hdf5Handle type(H5Dget_type(dataset));
  const Hdf5Handle space(H5Dget_space(dataset));
  expect(H5Sget_simple_extent_ndims(space) == 1);
  const Hdf5Handle creation(H5Dget_create_plist(dataset));
  expect(H5Pget_external_count(creation) == 0 && H5Pget_layout(creation) != H5D_VIRTUAL);
  StoredColumn stored;
  stored.column = {attribute_or(dataset, "name", link), column_type(dataset, type), attribute_or(dataset, "help", "")};
  const std::string decimals = attribute_or(dataset, "decimals", "-1");
  std::from_chars(decimals.data(), decimals.data() + decimals.size(), stored.column.decimals);
  expect(stored.column.decimals <= kMostDecimals);
  const bool text = stored.column.type == ColumnType::Text;
  if (text) stored.width = H5Tget_size(type);
  stored.rows = hdf5_checked(H5Sget_simple_extent_npoints(space));
  expect(stored.width > 0 && stored.rows <= bytes_left / stored.width);
  bytes_left -= stored.rows * stored.width;
  if (stored.rows == 0) return stored;
  expect(H5Dget_storage_size(dataset) > 0);  // a shape alone costs the file nothing
  if (text) {
    stored.padded_text.resize(stored.rows * stored.width);
    hdf5_checked(H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, stored.padded_text.data()));
  } else {
    stored.numbers.resize(stored.rows);
    hdf5_checked(H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, stored.numbers.data()));
  }
  return stored;
}

Table read_table(hid_t group, size_t& bytes_left) {
  std::vector<StoredColumn> stored;
  Columns columns;
  for (const std::string& link : link_names(group, H5_INDEX_CRT_ORDER)) {
    stored.push_back(read_column(group, link, bytes_left));
    expect(stored.back().rows == stored.front().rows);
    columns.push_back(stored.back().column);
  }
  Table table(std::move(columns));
  std::vector<Entry> entries;
  for (size_t row = 0; !stored.empty() && row < stored.front().rows; ++row) {
    entries.clear();
    for (const StoredColumn& column : stored) entries.push_back(column.at(row));
    table.add_row(entries);
  }
  return table;
}

}  // namespace

std::map<std::string, Table> read_hdf5_tables(const std::filesystem::path& path) {
  check_input_file(path);
  const auto lock = lock_hdf5();
  try {
    const Hdf5Handle file(open_hdf5(path));
    if (attribute_or(file, "format", "1") != "1")
      refuse("{}: its format is unknown to this release. Upgrade fewread.", path.string());
    std::map<std::string, Table> tables;
    size_t bytes_left = kMostValueBytes;
    for (const std::string& link : link_names(file, H5_INDEX_NAME)) {
      const Hdf5Handle group(H5Gopen2(file, link.c_str(), H5P_DEFAULT));
      tables[attribute_or(group, "name", link)] = read_table(group, bytes_left);
    }
    return tables;
  } catch (const Hdf5Error& error) {
    error.refuse_if_sound(path);
    refuse(
        "{}: is damaged, or is not a file of fewread's tables with at most {} MiB of values. Restore it from a copy.",
        path.string(), kMostValueBytes / kMebibyte);
  }
}

}  // namespace fewread::io
