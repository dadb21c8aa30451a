// Binary files of numbers.
#include <zip.h>

#include <cstdint>
#include <functional>
#include <numeric>

#include "io/csv_table.hpp"
#include "io/matrix_file.hpp"
#include "io/npy.hpp"
#include "io/safetensors.hpp"
#include "nn/checkpoint.hpp"
#include "nn/cifar.hpp"
#include "tests/fuzz/harness.hpp"

namespace fewread::fuzz {
namespace {

void check_filled(const io::Tensor& tensor) {
  require(
      std::accumulate(tensor.shape.begin(), tensor.shape.end(), size_t{1}, std::multiplies()) == tensor.values.size(),
      "a tensor's values fill its shape");
}

/// Puts a header's true length before it, which few mutations would keep.
std::string with_length(std::string_view bytes, size_t length_bytes) {
  const std::string_view header = take_part(bytes);
  const std::uint64_t length = header.size();
  return std::string(reinterpret_cast<const char*>(&length), length_bytes).append(header).append(bytes);
}

void npy(std::string_view bytes) {
  check_filled(io::parse_npy(std::string("\x93NUMPY\1\0", 8) + with_length(bytes, 2), "npy"));
}

void safetensor(std::string_view bytes) {
  check_filled(io::parse_safetensor(with_length(bytes, 8), "", "safetensors"));
}

void checkpoint(std::string_view bytes) { nn::load_network(saved("network.safetensors", with_length(bytes, 8))); }

/// Any format, gzipped or not, as its first bytes decide.
void matrix_file(std::string_view bytes) { read_matrix(saved("matrix", bytes) + (bytes.size() % 4 == 0 ? ":w" : "")); }

/// The members of a workbook, packed with true checksums, which few mutations would keep.
void workbook(std::string_view bytes) {
  const std::string path = saved("book.xlsx", "");
  zip_t* const archive = zip_open(path.c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr);
  for (const char* name :
       {"xl/workbook.xml", "xl/_rels/workbook.xml.rels", "xl/styles.xml", "xl/strings.xml", "xl/sheet.xml"}) {
    const std::string_view part = take_part(bytes);
    zip_file_add(archive, name, zip_source_buffer(archive, part.data(), part.size(), 0), 0);
  }
  require(zip_close(archive) == 0, "the workbook is written");
  io::read_csv_table(path);
  read_matrix(path);
}

void shard_index(std::string_view bytes) { read_matrix(saved("m.safetensors.index.json", bytes)); }

void cifar(std::string_view bytes) {
  const bool ten = bytes.size() % 2 == 1;
  saved(ten ? "test_batch.bin" : "test.bin", bytes);
  const nn::Images images = nn::load_cifar(".", nn::ImageSplit::Test, ten ? 10 : 100);
  require(images.pixels.size() == images.labels.size() * nn::kImageBytes, "each label has an image");
}

}  // namespace

Target tensor_target() {
  return {{'n', npy},      {'s', safetensor},  {'k', checkpoint}, {'m', matrix_file},
          {'x', workbook}, {'i', shard_index}, {'c', cifar}};
}

}  // namespace fewread::fuzz
