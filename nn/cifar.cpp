#include "nn/cifar.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "io/files.hpp"

namespace fewread::nn {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxFileBytes = size_t{1} << 30;

struct Layout {
  int classes;
  const char* folder;  ///< that the official archive unpacks to
  size_t label_bytes;  ///< before each image; the last is the class
  std::vector<std::string> train;
  std::vector<std::string> test;

  const std::vector<std::string>& files(ImageSplit split) const { return split == ImageSplit::Train ? train : test; }

  std::optional<fs::path> find(const fs::path& root, ImageSplit split) const {
    for (const fs::path& place : {root, root / folder}) {
      std::error_code unreadable;
      if (fs::exists(place / files(split).front(), unreadable)) return place;
    }
    return std::nullopt;
  }

  std::string cure() const { return fmt::format("Fetch it with scripts/download_cifar.py --classes {} DIR.", classes); }
};

const std::array<Layout, 2>& layouts() {
  static const std::array<Layout, 2> known{
      {{10,
        "cifar-10-batches-bin",
        1,
        {"data_batch_1.bin", "data_batch_2.bin", "data_batch_3.bin", "data_batch_4.bin", "data_batch_5.bin"},
        {"test_batch.bin"}},
       {100, "cifar-100-binary", 2, {"train.bin"}, {"test.bin"}}}};
  return known;
}

void append_records(const fs::path& file, const Layout& layout, int limit, Images& images) {
  const std::string bytes = io::read_file(file, kMaxFileBytes);
  const size_t record = layout.label_bytes + kImageBytes;
  if (bytes.empty() || bytes.size() % record != 0) {
    refuse("{}: the file is cut or is not CIFAR-{}: its {} bytes are not one or more images of {} bytes. {}",
           file.string(), layout.classes, bytes.size(), record, layout.cure());
  }
  images.pixels.reserve(images.pixels.size() + std::min<size_t>(bytes.size() / record, limit) * kImageBytes);
  for (size_t start = 0; start < bytes.size() && images.count() < limit; start += record) {
    const auto* pixels = reinterpret_cast<const std::uint8_t*>(bytes.data()) + start + layout.label_bytes;
    const int label = pixels[-1];
    if (label >= layout.classes) {
      refuse("{}: image {} has label {}, but CIFAR-{} has labels 0 to {}. {}", file.string(), start / record, label,
             layout.classes, layout.classes - 1, layout.cure());
    }
    images.labels.push_back(label);
    images.pixels.insert(images.pixels.end(), pixels, pixels + kImageBytes);
  }
}

}  // namespace

Images load_cifar(const fs::path& folder, ImageSplit split, int classes, std::optional<int> count) {
  const auto* layout = std::ranges::find(layouts(), classes, &Layout::classes);
  if (layout == layouts().end()) {
    refuse("--weights: the checkpoint has {} classes. Use one for CIFAR-10 or CIFAR-100.", classes);
  }
  const auto place = layout->find(folder, split);
  if (!place) {
    for (const Layout& other : layouts()) {
      if (!other.find(folder, split)) continue;
      refuse("{}: this is CIFAR-{}, but the checkpoint has {} classes. Give --data and --weights that match.",
             folder.string(), other.classes, classes);
    }
    refuse("{}: no such file; --data needs the folder of CIFAR-{}'s binary version. {}",
           (folder / layout->files(split).front()).string(), classes, layout->cure());
  }
  const int limit = count.value_or(INT32_MAX);
  Images images;
  for (const std::string& file : layout->files(split)) {
    if (images.count() < limit) append_records(*place / file, *layout, limit, images);
  }
  if (count && images.count() < *count) {
    refuse("{}: there are {} {} images, but {} were asked for. Ask for fewer.", place->string(), images.count(),
           split == ImageSplit::Train ? "training" : "test", *count);
  }
  return images;
}

std::vector<std::string> cifar_files(const fs::path& folder, int classes) {
  std::vector<std::string> files;
  for (const Layout& layout : layouts()) {
    for (const ImageSplit split : {ImageSplit::Train, ImageSplit::Test}) {
      const auto place = layout.find(folder, split);
      if (layout.classes != classes || !place) continue;
      for (const std::string& name : layout.files(split)) {
        if (fs::is_regular_file(*place / name)) files.push_back(*place / name);
      }
    }
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace fewread::nn
