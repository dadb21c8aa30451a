#include "io/mat_file.hpp"

#include <matio.h>

#include <algorithm>
#include <array>
#include <boost/endian/conversion.hpp>
#include <fstream>
#include <map>
#include <memory>
#include <span>
#include <utility>

#include "core/error.hpp"
#include "io/hdf5_handle.hpp"
#include "io/hdf5_tensor.hpp"

namespace fewread::io {
namespace {

constexpr size_t kMostVariables = 100'000;
constexpr int kDeepestStruct = 16;

using MatVariable = std::unique_ptr<matvar_t, decltype(&Mat_VarFree)>;
using MatArrays = std::map<std::string, const matvar_t*>;

/// matio reports damage through its log, and carries on. The HDF5 lock guards this, as matio calls that library.
bool mat_damaged = false;

/// Later releases of matio make the message const.
template <typename Character>
void note_mat_damage(int level, Character* /*message*/) {
  mat_damaged = mat_damaged || level == MATIO_LOG_LEVEL_ERROR || level == MATIO_LOG_LEVEL_CRITICAL;
}

void require_whole(bool whole, const std::string& file) {
  if (!whole || mat_damaged) refuse("{}: the .mat file is cut short or damaged. Copy or save it again.", file);
}

/// matio allocates what a tag claims before it reads. A tag is a type and a size of 32 bits each, or both in the first
/// word with the data in the second. A matrix's data are more tags; packed data are left to matio.
bool tags_fit_file(const std::filesystem::path& path) {
  constexpr std::int64_t kHeaderBytes = 128;
  constexpr std::int64_t kTagBytes = 8;
  const auto end = static_cast<std::int64_t>(file_size(path));
  std::ifstream stream(path, std::ios::binary);
  const bool big_endian = stream.seekg(kHeaderBytes - 2).get() == 'M';
  for (std::int64_t at = kHeaderBytes; at + kTagBytes <= end;) {
    std::array<std::uint32_t, 2> tag{};
    stream.seekg(at).read(reinterpret_cast<char*>(tag.data()), kTagBytes);
    for (std::uint32_t& word : tag) word = big_endian ? boost::endian::endian_reverse(word) : word;
    at += kTagBytes;
    if (tag[0] > 0xFFFF) continue;
    const std::int64_t bytes = tag[1];
    if (bytes > end - at) return false;
    if (tag[0] != MAT_T_MATRIX) at += tag[0] == MAT_T_COMPRESSED ? bytes : (bytes + 7) / 8 * 8;
  }
  return true;
}

std::vector<std::int64_t> extents_of(const matvar_t& variable) {
  return {variable.dims, variable.dims + (variable.dims == nullptr ? 0 : variable.rank)};
}

/// Adds the variable if it holds numbers, and the fields of a single struct.
void list_arrays(const matvar_t& variable, const std::string& name, MatArrays& arrays, int depth = 0) {
  if (variable.class_type >= MAT_C_SPARSE && variable.class_type <= MAT_C_UINT64) arrays[name] = &variable;
  const bool single = std::ranges::all_of(extents_of(variable), [](std::int64_t extent) { return extent == 1; });
  if (variable.class_type != MAT_C_STRUCT || !single || variable.data == nullptr || depth == kDeepestStruct) return;
  for (const matvar_t* field : std::span(static_cast<matvar_t**>(variable.data), variable.nbytes / sizeof(matvar_t*))) {
    if (field != nullptr && field->name != nullptr) list_arrays(*field, name + "." + field->name, arrays, depth + 1);
  }
}

/// matio reads a variable whole, with every field and cell in it, so all of them count against the limit.
std::int64_t values_within(const matvar_t& variable, const std::string& where, int depth = 0) {
  if (depth > kDeepestStruct) refuse("{}: is nested over {} deep, the limit. Save it alone.", where, kDeepestStruct);
  std::int64_t count = count_values(extents_of(variable), where);
  if ((variable.class_type != MAT_C_STRUCT && variable.class_type != MAT_C_CELL) || variable.data == nullptr)
    return count;
  for (const matvar_t* part : std::span(static_cast<matvar_t**>(variable.data), variable.nbytes / sizeof(matvar_t*))) {
    if (part != nullptr) count = count_values({count + values_within(*part, where, depth + 1)}, where);
  }
  return count;
}

Tensor decode_mat_array(const matvar_t& array, const std::string& where) {
  using enum Element::Kind;
  static const std::map<matio_types, Element> elements{{MAT_T_SINGLE, {Float, 4}},    {MAT_T_DOUBLE, {Float, 8}},
                                                       {MAT_T_INT8, {Signed, 1}},     {MAT_T_INT16, {Signed, 2}},
                                                       {MAT_T_INT32, {Signed, 4}},    {MAT_T_INT64, {Signed, 8}},
                                                       {MAT_T_UINT8, {Unsigned, 1}},  {MAT_T_UINT16, {Unsigned, 2}},
                                                       {MAT_T_UINT32, {Unsigned, 4}}, {MAT_T_UINT64, {Unsigned, 8}}};
  if (array.class_type == MAT_C_SPARSE) refuse("{}: is sparse. Save full() of it.", where);
  if (array.isComplex != 0) refuse("{}: is complex. Save real() of it.", where);
  Tensor tensor{.shape = extents_of(array)};
  const std::int64_t count = count_values(tensor.shape, where);
  if (count == 0) return tensor;
  const auto element = elements.find(array.data_type);
  require_whole(
      element != elements.end() && array.data != nullptr && std::cmp_equal(array.nbytes, count * element->second.bytes),
      where);
  tensor.values = decode_elements({static_cast<const char*>(array.data), array.nbytes}, element->second);
  tensor.values = to_row_major(tensor);
  return tensor;
}

}  // namespace

bool is_mat(std::string_view bytes) {
  constexpr size_t kOrderMark = 126;  // after the header's text and version
  return bytes.starts_with("MATLAB ") && bytes.size() >= kOrderMark + 2 &&
         (bytes.substr(kOrderMark, 2) == "IM" || bytes.substr(kOrderMark, 2) == "MI") &&
         bytes.substr(kOrderMark - 2, 2).find('\0') != std::string_view::npos;
}

Tensor read_mat_tensor(const std::filesystem::path& path, const std::string& wanted) {
  // matio misreads the class of a variable of version 7.3 that h5py wrote.
  if (is_hdf5(path)) return read_matlab_hdf5_tensor(path, wanted);
  const std::string file = path.string();
  const auto lock = lock_hdf5();
  Mat_LogInitFunc("fewread", note_mat_damage);
  mat_damaged = false;
  require_whole(tags_fit_file(path), file);
  const std::unique_ptr<mat_t, decltype(&Mat_Close)> mat(Mat_Open(file.c_str(), MAT_ACC_RDONLY), Mat_Close);
  require_whole(mat != nullptr, file);

  std::map<std::string, MatVariable> variables;  // without their values
  MatArrays arrays;
  for (size_t count = 0; count <= kMostVariables; ++count) {
    MatVariable variable(Mat_VarReadNextInfo(mat.get()), Mat_VarFree);
    if (!variable) break;
    if (count == kMostVariables) refuse("{}: has more than {} variables, the limit. Save fewer.", file, kMostVariables);
    // MATLAB keeps the contents of objects, such as tables, in a last variable without a name.
    const std::string name = variable->name == nullptr ? "" : variable->name;
    if (name.empty() || variables.contains(name)) continue;
    list_arrays(*variable, name, arrays);
    variables.emplace(name, std::move(variable));
  }
  require_whole(true, file);
  const std::string name = choose_tensor(keys_of(arrays), wanted, file, "numeric variable");
  const std::string where = fmt::format("{}: variable {}", file, excerpt(name));

  const std::string outer = variables.contains(name) ? name : name.substr(0, name.find('.'));
  require_whole(variables.contains(outer), file);
  values_within(*variables.at(outer), where);
  const MatVariable read(Mat_VarRead(mat.get(), outer.c_str()), Mat_VarFree);
  require_whole(read != nullptr, file);
  arrays.clear();
  list_arrays(*read, outer, arrays);
  require_whole(arrays.contains(name), file);
  return decode_mat_array(*arrays.at(name), where);
}

}  // namespace fewread::io
