#include "io/matrix_file.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>

#include "core/error.hpp"
#include "io/files.hpp"
#include "io/hdf5_tensor.hpp"
#include "io/mat_file.hpp"
#include "io/matrix_text.hpp"
#include "io/npy.hpp"
#include "io/safetensors.hpp"
#include "io/source.hpp"
#include "io/workbook.hpp"
#include "io/zip_archive.hpp"

namespace fewread {
namespace {

constexpr size_t kLargestMatrixBytes = 512 * io::kMebibyte;  // 4096 x 4096 numbers of 32 characters

Matrix to_matrix(io::Tensor tensor, const std::string& source) {
  if (tensor.values.empty()) refuse("{}: holds no values. Check that it is the right file.", source);
  const int rows = tensor.shape.size() < 2 ? 1 : static_cast<int>(tensor.shape[0]);
  const int cols = static_cast<int>(tensor.values.size() / rows);
  const auto bad = std::ranges::find_if(tensor.values, [](float value) { return !std::isfinite(value); });
  if (bad != tensor.values.end()) {
    const auto at = bad - tensor.values.begin();
    refuse("{}: row {}, column {} (from 0) is {}. Give a value between -3.4e38 and 3.4e38.", source, at / cols,
           at % cols, std::isnan(*bad) ? "NaN" : "infinite or too large for a 32-bit number");
  }
  return {{rows, cols}, std::move(tensor.values)};
}

/// Enough to tell the format. Empty for a pipe, which can be read only once.
std::string first_bytes(const std::filesystem::path& path) {
  if (!is_regular_file(path)) return "";
  std::string bytes(128, '\0');
  std::ifstream stream(path, std::ios::binary);
  bytes.resize(stream.read(bytes.data(), std::ssize(bytes)).gcount());
  return bytes;
}

/// An npz is a zip archive of npy files.
io::Tensor parse_npz(std::string_view bytes, const std::string& wanted, const std::string& file) {
  constexpr std::string_view kEnding = ".npy";
  io::ZipArchive archive(bytes, file, kLargestMatrixBytes);
  std::vector<std::string> names;
  for (const std::string& member : archive.names()) {
    if (member.ends_with(kEnding)) names.push_back(member.substr(0, member.size() - kEnding.size()));
  }
  if (names.empty())
    refuse(
        "{}: is an archive, such as .pt or .ods, but no .npz or .xlsx. Save the matrix as one of those, or as "
        "safetensors.",
        file);
  if (archive.has("format.npy") && archive.has("shape.npy") && archive.has("data.npy"))
    refuse("{}: is a sparse matrix of SciPy's. Save its toarray().", file);
  const std::string member = io::choose_tensor(names, wanted, file, "array").append(kEnding);
  return io::parse_npy(archive.read(member), fmt::format("{}: {}", file, excerpt(member)));
}

}  // namespace

std::filesystem::path file_with_values(const std::string& source) {
  const std::filesystem::path path = io::file_of(source);
  return io::is_shard_index(path) ? io::find_shard(path, io::name_in(source)).file : path;
}

Matrix read_matrix(const std::string& source) { return read_matrix(source, {}); }

Matrix read_matrix(const std::string& source, Shape expected) {
  const std::filesystem::path path = io::file_of(source);
  const std::string file = path.string();
  const std::string wanted = io::name_in(source);
  io::check_input_file(path);
  if (io::is_shard_index(path)) {
    const io::Shard shard = io::find_shard(path, wanted);
    return to_matrix(io::read_safetensor(shard.file, shard.tensor), source);
  }
  const std::string start = first_bytes(path);
  if (io::is_mat(start)) return to_matrix(io::read_mat_tensor(path, wanted), source);
  if (io::is_hdf5(path)) return to_matrix(io::read_hdf5_tensor(path, wanted), source);
  const auto begins_checkpoint = [](std::string_view bytes) {
    return io::is_safetensors(bytes) && !io::is_npy(bytes) && !io::is_zip(bytes) &&
           !bytes.starts_with("\x1F\x8B\x08");  // gzip
  };
  if (begins_checkpoint(start)) return to_matrix(io::read_safetensor(path, wanted), source);

  const bool checkpoint = path.extension() == ".safetensors";
  std::string bytes = io::read_file(path, checkpoint ? io::kLargestCheckpointBytes : kLargestMatrixBytes);
  if (checkpoint || begins_checkpoint(bytes)) return to_matrix(io::parse_safetensor(bytes, wanted, file), source);
  if (io::is_mat(bytes)) refuse("{}: a .mat file cannot be read gzipped or from a pipe. Give the file itself.", file);
  if (io::is_zip(bytes) && !io::is_workbook(bytes, file)) return to_matrix(parse_npz(bytes, wanted, file), source);
  if (wanted.empty() && (io::is_npy(bytes) || path.extension() == ".npy"))
    return to_matrix(io::parse_npy(bytes, file), source);
  return io::parse_matrix_text(io::delimited_text(std::move(bytes), source), source, expected);
}

void write_matrix(const std::filesystem::path& path, const Matrix& matrix) {
  if (path.extension() == ".npy") {
    io::write_npy(path, {matrix.rows(), matrix.cols()}, matrix.values());
  } else {
    io::write_file(path, io::format_matrix_text(matrix));
  }
}

}  // namespace fewread
