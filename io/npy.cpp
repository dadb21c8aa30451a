// The format: a magic string, a version, a length, a Python dictionary of that length, and the values.
#include "io/npy.hpp"

#include <cstring>

#include "core/error.hpp"
#include "core/quantities.hpp"
#include "core/text.hpp"
#include "io/files.hpp"

namespace fewread::io {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr size_t kHighestRank = 64;
constexpr size_t kAlignment = 64;

[[noreturn]] void refuse_header(const std::string& file) {
  refuse("{}: the npy header is cut short or damaged. Save the array again with numpy.save.", file);
}

/// The dictionary from the start of `key`'s value onwards.
std::string_view value_of(std::string_view header, std::string_view key, const std::string& file) {
  const size_t colon = header.find(':', header.find(key));
  if (colon == std::string_view::npos) refuse_header(file);
  return trim(header.substr(colon + 1));
}

/// `descr` begins like '<f4', with its quotes.
Element element_of(std::string_view descr, const std::string& file) {
  descr = trim(descr.substr(0, descr.find_first_of(",}")));
  if (descr.size() == 5 && std::string_view("<>|=").find(descr[1]) != std::string_view::npos &&
      std::string_view("1248").find(descr[3]) != std::string_view::npos) {
    const int bytes = descr[3] - '0';
    const bool big_endian = descr[1] == '>';
    if (descr[2] == 'f' && bytes > 1) return {Element::Kind::Float, bytes, big_endian};
    if (descr[2] == 'i') return {Element::Kind::Signed, bytes, big_endian};
    if (descr[2] == 'u' || descr[2] == 'b') return {Element::Kind::Unsigned, bytes, big_endian};
  }
  std::string type(descr);
  std::erase(type, '\'');
  refuse("{}: holds values of type {}, not plain real numbers. Save array.astype('float32').", file, excerpt(type));
}

std::vector<std::int64_t> shape_of(std::string_view tuple, const std::string& file) {
  const size_t close = tuple.find(')');
  if (!tuple.starts_with('(') || close > 24 * kHighestRank) refuse_header(file);
  std::vector<std::int64_t> shape;
  for (const std::string& piece : split(tuple.substr(1, close - 1), ',')) {
    if (piece.empty()) continue;
    const auto extent = parse_integer(piece.substr(0, piece.size() - (piece.ends_with('L') ? 1 : 0)));  // Python 2's 3L
    if (!extent) refuse_header(file);
    shape.push_back(*extent);
  }
  return shape;
}

}  // namespace

bool is_npy(std::string_view bytes) { return bytes.starts_with(kMagic); }

Tensor parse_npy(std::string_view bytes, const std::string& file) {
  if (!is_npy(bytes)) refuse("{}: is not an npy file. Save the array with numpy.save.", file);
  bytes.remove_prefix(kMagic.size());
  const size_t length_bytes = bytes.starts_with('\1') ? 2 : 4;
  if (bytes.size() < 2 + length_bytes) refuse_header(file);
  if (bytes[0] < 1 || bytes[0] > 3 || bytes[1] != 0)
    refuse("{}: is not of npy's version 1.0, 2.0 or 3.0. Save the array again with numpy.save.", file);
  std::uint32_t length = 0;
  std::memcpy(&length, bytes.data() + 2, length_bytes);
  bytes.remove_prefix(2 + length_bytes);
  if (length > bytes.size()) refuse_header(file);
  const std::string_view header = bytes.substr(0, length);
  bytes.remove_prefix(length);

  const Element element = element_of(value_of(header, "descr", file), file);
  Tensor tensor{.shape = shape_of(value_of(header, "shape", file), file)};
  const std::int64_t needed = count_values(tensor.shape, file) * element.bytes;
  if (needed != std::ssize(bytes)) {
    refuse("{}: its shape needs {} bytes, but {} follow, so the file is {}. Save one array to it again.", file, needed,
           bytes.size(), needed > std::ssize(bytes) ? "cut short" : "damaged or holds several arrays");
  }
  const std::string_view fortran_order = value_of(header, "fortran_order", file);
  if (!fortran_order.starts_with("True") && !fortran_order.starts_with("False")) refuse_header(file);
  tensor.values = decode_elements(bytes, element);
  if (fortran_order.starts_with("True")) tensor.values = to_row_major(tensor);
  return tensor;
}

void write_npy(const std::filesystem::path& path, const std::vector<std::int64_t>& shape,
               std::span<const float> values) {
  if (count_values(shape, path.string()) != std::ssize(values)) throw std::logic_error("values do not fill the shape");
  std::string header = "{'descr': '<f4', 'fortran_order': False, 'shape': (";
  for (const std::int64_t extent : shape) header += fmt::format("{}, ", extent);
  header += "), }";
  header.append(kAlignment - 1 - (kMagic.size() + 4 + header.size()) % kAlignment, ' ') += '\n';
  std::string bytes(kMagic);
  bytes += {'\1', '\0', static_cast<char>(header.size() % 256), static_cast<char>(header.size() / 256)};
  bytes += header;
  bytes.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
  write_file(path, bytes);
}

}  // namespace fewread::io
