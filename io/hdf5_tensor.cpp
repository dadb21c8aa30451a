#include "io/hdf5_tensor.hpp"

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "io/hdf5_handle.hpp"

namespace fewread::io {
namespace {

constexpr size_t kMostObjects = 100'000;

/// Hard links only, so that reading a file never opens another.
herr_t add_name(hid_t /*group*/, const char* name, const H5L_info_t* link, void* list) {
  auto& names = *static_cast<std::vector<std::string>*>(list);
  if (link->type == H5L_TYPE_HARD) names.emplace_back(name);
  return names.size() > kMostObjects ? 1 : 0;
}

bool holds_numbers(hid_t file, const std::string& name) {
  const Hdf5Handle object(H5Oopen(file, name.c_str(), H5P_DEFAULT));
  if (H5Iget_type(object) != H5I_DATASET) return false;
  const H5T_class_t kind = H5Tget_class(Hdf5Handle(H5Dget_type(object)));
  return kind == H5T_FLOAT || kind == H5T_INTEGER;
}

/// MATLAB stores text, objects and the parts of sparse arrays as integers too, and only this attribute tells them
/// apart.
bool is_matlab_array(hid_t file, const std::string& name) {
  constexpr const char* kClass = "MATLAB_class";
  if (name.starts_with('#') || H5Aexists_by_name(file, name.c_str(), kClass, H5P_DEFAULT) <= 0 ||
      H5Aexists_by_name(file, name.c_str(), "MATLAB_empty", H5P_DEFAULT) > 0)
    return false;
  const Hdf5Handle attribute(H5Aopen_by_name(file, name.c_str(), kClass, H5P_DEFAULT, H5P_DEFAULT));
  if (H5Sget_simple_extent_npoints(Hdf5Handle(H5Aget_space(attribute))) != 1) return false;
  std::array<char, 16> text{};
  const Hdf5Handle type(H5Aget_type(attribute));
  if (H5Tis_variable_str(type) != 0 || H5Tget_size(type) >= text.size()) return false;
  hdf5_checked(H5Aread(attribute, type, text.data()));
  const std::string_view kind = text.data();
  return kind == "double" || kind == "single" || kind == "logical" || kind.starts_with("int") ||
         kind.starts_with("uint");
}

std::vector<std::string> numeric_datasets(hid_t file, const std::string& file_name) {
  std::vector<std::string> names;
  if (hdf5_checked(H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, add_name, &names)) > 0) {
    refuse("{}: has more than {} objects, the limit. Save the matrix in a file of its own.", file_name, kMostObjects);
  }
  std::erase_if(names, [&](const std::string& name) { return !holds_numbers(file, name); });
  return names;
}

Tensor read_dataset(hid_t dataset, const std::string& where) {
  const Hdf5Handle creation(H5Dget_create_plist(dataset));
  if (H5Pget_layout(creation) == H5D_VIRTUAL || H5Pget_external_count(creation) > 0) {
    refuse("{}: its values are in other files. Copy them into a plain dataset.", where);
  }
  if (H5Pall_filters_avail(creation) <= 0) {
    refuse("{}: its compression is not available here. Save it with gzip or without compression.", where);
  }
  const Hdf5Handle space(H5Dget_space(dataset));
  if (H5Sget_simple_extent_type(space) == H5S_NULL) return {};
  std::vector<hsize_t> extents(hdf5_checked(H5Sget_simple_extent_ndims(space)));
  hdf5_checked(H5Sget_simple_extent_dims(space, extents.data(), nullptr));
  Tensor tensor{.shape = {extents.begin(), extents.end()}};
  const std::int64_t count = count_values(tensor.shape, where);
  if (count == 0) return tensor;
  if (H5Dget_storage_size(dataset) == 0) refuse("{}: was created but never filled. Save it again.", where);
  tensor.values.resize(count);
  hdf5_checked(H5Dread(dataset, H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, H5P_DEFAULT, tensor.values.data()));
  return tensor;
}

Tensor read_named(hid_t file, const std::string& name, const std::string& path) {
  const Hdf5Handle dataset(H5Dopen2(file, name.c_str(), H5P_DEFAULT));
  return read_dataset(dataset, fmt::format("{}: dataset {}", path, excerpt(name)));
}

Tensor with_hdf5_file(const std::string& path, const auto& read) {
  const auto lock = lock_hdf5();
  try {
    return read(Hdf5Handle(open_hdf5(path)));
  } catch (const Hdf5Error& error) {
    error.refuse_if_sound(path);
    refuse("{}: the HDF5 file is cut short, damaged or still open in another program. Close it or save it again.",
           path);
  }
}

}  // namespace

bool is_hdf5(const std::filesystem::path& path) {
  const auto lock = lock_hdf5();
  return std::filesystem::is_regular_file(path) && H5Fis_hdf5(path.c_str()) > 0;
}

Tensor read_matlab_hdf5_tensor(const std::filesystem::path& path, const std::string& wanted) {
  Tensor tensor = with_hdf5_file(path, [&](hid_t file) {
    std::vector<std::string> names = numeric_datasets(file, path);
    std::erase_if(names, [&](const std::string& name) { return !is_matlab_array(file, name); });
    for (std::string& name : names) std::ranges::replace(name, '/', '.');  // a struct is a group
    std::string name = choose_tensor(names, wanted, path, "real, full array");
    std::ranges::replace(name, '.', '/');
    return read_named(file, name, path);
  });
  std::ranges::reverse(tensor.shape);
  tensor.values = to_row_major(tensor);
  return tensor;
}

Tensor read_hdf5_tensor(const std::filesystem::path& path, const std::string& wanted) {
  return with_hdf5_file(path, [&](hid_t file) {
    return read_named(
        file, choose_tensor(numeric_datasets(file, path), wanted.substr(wanted.starts_with('/') ? 1 : 0), path), path);
  });
}

}  // namespace fewread::io
