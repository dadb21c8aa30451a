#pragma once

#include <filesystem>
#include <string>

#include "io/tensor.hpp"

namespace fewread::io {

bool is_hdf5(const std::filesystem::path& path);

/// One dataset of numbers, named by its path in the file; see choose_tensor.
Tensor read_hdf5_tensor(const std::filesystem::path& path, const std::string& wanted);

/// The same for a .mat file of version 7.3, with the axes that MATLAB shows and names such as "chip.weights".
Tensor read_matlab_hdf5_tensor(const std::filesystem::path& path, const std::string& wanted);

}  // namespace fewread::io
