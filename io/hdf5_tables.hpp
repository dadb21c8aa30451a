#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "core/table.hpp"

namespace fewread::io {

/// A group for each table, a dataset for each column, and the attributes on the root. Equal input gives equal bytes.
void write_hdf5_tables(const std::filesystem::path& path, const std::map<std::string, const Table*>& tables,
                       const std::map<std::string, std::string>& attributes);

/// The tables that write_hdf5_tables wrote. Refuses a file whose structure is damaged, or with over 2 GiB of values.
/// HDF5 keeps no checksum of a short column, so only the file's hash shows that every value is unchanged.
std::map<std::string, Table> read_hdf5_tables(const std::filesystem::path& path);

}  // namespace fewread::io
