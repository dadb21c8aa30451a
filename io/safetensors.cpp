// The format: a little-endian 64-bit length, a JSON header of that length, and the tensors' bytes.
#include "io/safetensors.hpp"

#include <algorithm>
#include <cstring>
#include <fstream>
#include <functional>
#include <nlohmann/json.hpp>
#include <set>

#include "core/error.hpp"
#include "io/files.hpp"
#include "io/json_limits.hpp"

namespace fewread::io {
namespace {

using Json = nlohmann::json;

constexpr std::int64_t kLengthBytes = 8;
constexpr std::int64_t kLargestHeaderBytes = 16 * kMebibyte;
constexpr JsonLimits kHeaderLimits{.levels = 8, .values = 2'000'000, .keys = 200'000};

/// A file that is on disk or in memory, of which only the pieces that are asked for are read.
struct Checkpoint {
  std::string file;
  std::int64_t size = 0;
  std::function<std::string(std::int64_t start, std::int64_t count)> read;
};

struct Stored {
  std::string dtype;
  std::vector<std::int64_t> shape;
  std::int64_t start = 0;  ///< in the file
  std::int64_t bytes = 0;
};

struct Contents {
  std::map<std::string, Stored> tensors;
  std::map<std::string, std::string> metadata;
};

[[noreturn]] void refuse_damage(const std::string& where, std::string_view cause) {
  refuse("{}: {}, so the file is cut short or damaged. Copy or save it again.", where, cause);
}

std::vector<std::int64_t> whole_numbers(const Json& list, const std::string& file) {
  for (const Json& item : list) {
    if (!item.is_number_unsigned()) refuse_damage(file, "a shape or an offset is not a count");
  }
  return list.get<std::vector<std::int64_t>>();
}

/// The format gives each byte of the data to exactly one tensor.
void check_covered(std::vector<std::vector<std::int64_t>> spans, std::int64_t bytes, const std::string& file) {
  spans.push_back({bytes, bytes});
  std::ranges::sort(spans);
  std::int64_t end = 0;
  for (const std::vector<std::int64_t>& span : spans) {
    if (span[0] != end) refuse_damage(file, span[0] < end ? "its tensors overlap" : "some bytes belong to no tensor");
    end = span[1];
  }
}

Contents list_contents(const Json& header, std::int64_t data_start, const Checkpoint& checkpoint) {
  const std::string& file = checkpoint.file;
  const std::int64_t data_bytes = checkpoint.size - data_start;
  Contents contents;
  std::vector<std::vector<std::int64_t>> spans;
  for (const auto& [name, entry] : header.items()) {
    if (name == "__metadata__") {
      if (!entry.is_null()) entry.get_to(contents.metadata);
      continue;
    }
    const std::vector<std::int64_t> offsets = whole_numbers(entry.at("data_offsets"), file);
    if (offsets.size() != 2 || offsets[0] < 0 || offsets[0] > offsets[1] || offsets[1] > data_bytes) {
      refuse_damage(file, fmt::format("tensor {} lies outside the data", excerpt(name)));
    }
    spans.push_back(offsets);
    contents.tensors[name] = {entry.at("dtype").get<std::string>(), whole_numbers(entry.at("shape"), file),
                              data_start + offsets[0], offsets[1] - offsets[0]};
  }
  check_covered(std::move(spans), data_bytes, file);
  return contents;
}

Contents parse_contents(const Checkpoint& checkpoint) {
  const std::string& file = checkpoint.file;
  const std::string start = checkpoint.read(0, std::min(checkpoint.size, kLengthBytes + 1));
  if (!is_safetensors(start)) {
    refuse("{}: is not a safetensors file. Save the tensors with safetensors' save_file.", file);
  }
  std::int64_t length = 0;  // its top byte is 0
  std::memcpy(&length, start.data(), kLengthBytes);
  if (length > checkpoint.size - kLengthBytes) refuse_damage(file, "its header is longer than the file");
  if (length > kLargestHeaderBytes) {
    refuse("{}: its header is over {} MiB, the limit. Save fewer tensors.", file, kLargestHeaderBytes / kMebibyte);
  }
  const std::string header = checkpoint.read(kLengthBytes, length);
  if (const auto excess = json_excess(header, kHeaderLimits))
    refuse("{}: its header {}, the limit. Save fewer tensors, with safetensors' save_file.", file, *excess);
  try {
    return list_contents(Json::parse(header), kLengthBytes + length, checkpoint);
  } catch (const Json::exception&) {
    refuse_damage(file, "its header is not a JSON list of tensors");
  }
}

Tensor decode(const std::string& name, const Stored& stored, const Checkpoint& checkpoint) {
  using enum Element::Kind;
  static const std::map<std::string, Element> elements{
      {"F16", {Float, 2}},    {"F32", {Float, 4}},    {"F64", {Float, 8}},    {"BF16", {BrainFloat, 2}},
      {"I8", {Signed, 1}},    {"I16", {Signed, 2}},   {"I32", {Signed, 4}},   {"I64", {Signed, 8}},
      {"U8", {Unsigned, 1}},  {"U16", {Unsigned, 2}}, {"U32", {Unsigned, 4}}, {"U64", {Unsigned, 8}},
      {"BOOL", {Unsigned, 1}}};
  const std::string where = fmt::format("{}: tensor {}", checkpoint.file, excerpt(name));
  const auto found = elements.find(stored.dtype);
  if (found == elements.end()) refuse("{}: type {} cannot be read. Save it as F32.", where, excerpt(stored.dtype));
  if (count_values(stored.shape, where) * found->second.bytes != stored.bytes) {
    refuse_damage(where, "its bytes do not match its shape");
  }
  return {stored.shape, decode_elements(checkpoint.read(stored.start, stored.bytes), found->second)};
}

Checkpoint in_memory(std::string_view bytes, const std::string& file) {
  return {file, std::ssize(bytes),
          [bytes](std::int64_t start, std::int64_t count) { return std::string(bytes.substr(start, count)); }};
}

Tensor chosen_tensor(const Checkpoint& checkpoint, const std::string& wanted) {
  const Contents contents = parse_contents(checkpoint);
  const std::string name = choose_tensor(keys_of(contents.tensors), wanted, checkpoint.file);
  return decode(name, contents.tensors.at(name), checkpoint);
}

Checkpoint on_disk(const std::filesystem::path& path) {
  check_input_file(path);
  const auto read = [path, stream = std::make_shared<std::ifstream>(path, std::ios::binary)](std::int64_t start,
                                                                                             std::int64_t count) {
    std::string bytes(count, '\0');
    if (!stream->seekg(start).read(bytes.data(), count)) refuse_damage(path, "it could not be read to its end");
    return bytes;
  };
  const auto size = static_cast<std::int64_t>(file_size(path));
  if (size < 3 || read(0, 3) != "\x1F\x8B\x08") return {path, size, read};
  // A gzipped file cannot be read in parts.
  const auto bytes = std::make_shared<const std::string>(read_file(path, kLargestCheckpointBytes));
  return {path, std::ssize(*bytes),
          [bytes](std::int64_t start, std::int64_t count) { return bytes->substr(start, count); }};
}

/// For each tensor, the name of its file.
std::map<std::string, std::string> read_shard_index(const std::filesystem::path& index) {
  const std::string text = read_text_file(index, 2 * kLargestHeaderBytes);
  if (const auto excess = json_excess(text, kHeaderLimits))
    refuse("{}: it {}, the limit. List fewer tensors.", index.string(), *excess);
  try {
    return Json::parse(text).at("weight_map").get<std::map<std::string, std::string>>();
  } catch (const Json::exception&) {
    refuse_damage(index, "it has no weight_map of tensors and their files");
  }
}

std::filesystem::path shard_file(const std::filesystem::path& index, const std::string& tensor,
                                 const std::filesystem::path& shard) {
  if (shard.has_parent_path())
    refuse("{}: its shard {} is not beside it. Name that file itself.", index.string(), excerpt(shard.string()));
  std::filesystem::path file = index.parent_path() / shard;
  if (std::error_code absent; !is_regular_file(file, absent))
    refuse("{}: tensor {} is in {}, which is missing. Put it beside the index.", index.string(), excerpt(tensor),
           excerpt(shard.string()));
  return file;
}

}  // namespace

bool is_safetensors(std::string_view bytes) {
  return std::ssize(bytes) > kLengthBytes && bytes[kLengthBytes] == '{' && bytes[kLengthBytes - 1] == '\0';
}

TensorSet read_safetensors(const std::filesystem::path& path) {
  const std::string bytes = read_file(path, kLargestCheckpointBytes);
  const Checkpoint checkpoint = in_memory(bytes, path);
  Contents contents = parse_contents(checkpoint);
  TensorSet set{.metadata = std::move(contents.metadata)};
  for (const auto& [name, stored] : contents.tensors) set.tensors[name] = decode(name, stored, checkpoint);
  return set;
}

Tensor parse_safetensor(std::string_view bytes, const std::string& wanted, const std::string& file) {
  return chosen_tensor(in_memory(bytes, file), wanted);
}

Tensor read_safetensor(const std::filesystem::path& path, const std::string& wanted) {
  return chosen_tensor(on_disk(path), wanted);
}

std::map<std::string, TensorPlace> list_safetensors(const std::filesystem::path& path) {
  std::set<std::filesystem::path> files{path};
  if (is_shard_index(path)) {
    files.clear();
    for (const auto& [tensor, shard] : read_shard_index(path)) files.insert(shard_file(path, tensor, shard));
  }
  std::map<std::string, TensorPlace> places;
  for (const std::filesystem::path& file : files) {
    for (const auto& [name, stored] : parse_contents(on_disk(file)).tensors) places[name] = {file, stored.shape};
  }
  return places;
}

bool is_shard_index(const std::filesystem::path& path) { return path.string().ends_with(".safetensors.index.json"); }

Shard find_shard(const std::filesystem::path& index, const std::string& wanted) {
  const std::map<std::string, std::string> shards = read_shard_index(index);
  const std::string name = choose_tensor(keys_of(shards), wanted, index);
  return {shard_file(index, name, shards.at(name)), name};
}

}  // namespace fewread::io
