#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "nn/network.hpp"

namespace fewread::nn {

inline constexpr size_t kImageBytes = size_t{kImageChannels} * kImageSide * kImageSide;

struct Images {
  std::vector<std::uint8_t> pixels;  ///< for each image its red, green and blue planes
  std::vector<int> labels;

  int count() const { return static_cast<int>(labels.size()); }
};

enum class ImageSplit : std::uint8_t { Train, Test };

/// The first `count` images, or all, of CIFAR-10 or CIFAR-100 in the official binary layout. `folder` holds the .bin
/// files, or the folder that the archive unpacks to. Refuses the data set with another number of classes, a cut file,
/// a label out of range, and a count that the files do not hold.
Images load_cifar(const std::filesystem::path& folder, ImageSplit split, int classes,
                  std::optional<int> count = std::nullopt);

/// Those files of that data set which `folder` holds.
std::vector<std::string> cifar_files(const std::filesystem::path& folder, int classes);

}  // namespace fewread::nn
