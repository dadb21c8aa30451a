// MATLAB's .mat files, of versions 5 to 7.3.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "io/tensor.hpp"

namespace fewread::io {

/// The bytes begin as those of a .mat file do. Ask this before is_hdf5: version 7.3 is HDF5, with its axes reversed.
bool is_mat(std::string_view bytes);

/// A numeric variable, or a field of a struct as in "chip.weights"; see choose_tensor.
Tensor read_mat_tensor(const std::filesystem::path& path, const std::string& wanted);

}  // namespace fewread::io
