#include "studies/network/checkpoint.hpp"

#include <algorithm>
#include <regex>

#include "core/error.hpp"
#include "core/quantities.hpp"
#include "core/text.hpp"
#include "io/safetensors.hpp"

namespace fewread::studies {
namespace {

/// Of a name and of a pattern, since matching takes stack in proportion.
constexpr size_t kLongestName = 2000;

using Places = std::map<std::string, io::TensorPlace>;

/// A name with its numbers padded, so that layer 2 comes before layer 10.
std::string natural_key(const std::string& name) {
  std::string key;
  for (const std::string& part : split(name, '.'))
    key += parse_integer(part) ? fmt::format("{:0>12}.", part) : part + ".";
  return key;
}

/// The tensor's name, less a last part `weight`.
std::string layer_name(const std::string& tensor) {
  return tensor.ends_with(".weight") ? tensor.substr(0, tensor.rfind('.')) : tensor;
}

/// GPT-2 and its kin store inputs x outputs. The length of a bias shows it, in any of their matrices that is not
/// square.
bool stores_inputs_first(const Places& places) {
  return std::ranges::any_of(places, [&](const auto& entry) {
    const std::vector<std::int64_t>& shape = entry.second.shape;
    const auto bias = places.find(layer_name(entry.first) + ".bias");
    return shape.size() == 2 && shape[0] != shape[1] && bias != places.end() &&
           bias->second.shape == std::vector{shape[1]};
  });
}

std::string why_digital(const std::string& layer, const std::string& analog) {
  static const std::regex embedding(
      R"((^|\.)(wte|wpe|shared|\w*embed(ding)?s?|embed_\w+|\w+_emb|relative_attention_bias\w*)$)");
  static const std::regex last(R"((^|\.)(lm_head|embed_out|head|head\.fc|classifier|classifier\.[0-9]+|score)$|^fc$)");
  if (std::max(layer.size(), analog.size()) > kLongestName)
    refuse("the name {} or the pattern is over {} characters long. Shorten it.", excerpt(layer), kLongestName);
  try {
    if (!analog.empty()) return std::regex_search(layer, std::regex(analog)) ? "" : "not chosen by the pattern";
  } catch (const std::regex_error&) {
    refuse_option("analog", "{} is not a regular expression. Write it like 'mlp|attn'.", excerpt(analog));
  }
  if (std::regex_search(layer, last)) return "the last layer";
  return std::regex_search(layer, embedding) ? "an embedding" : "";
}

class StoredMatrices final : public Network {
 public:
  StoredMatrices(const std::string& source, const std::string& analog) : places_(io::list_safetensors(source)) {
    name = source;
    const bool inputs_first = stores_inputs_first(places_);
    std::vector<std::pair<std::string, std::string>> ordered;
    for (const auto& [tensor, place] : places_) {
      if (std::ranges::count(files, place.file.string()) == 0) files.push_back(place.file);
      if (place.shape.size() >= 2 && place.shape[0] >= 2) ordered.emplace_back(natural_key(tensor), tensor);
    }
    std::ranges::sort(ordered);
    for (const auto& [key, tensor] : ordered) {
      const std::vector<std::int64_t>& extents = places_.at(tensor).shape;
      const std::string layer = layer_name(tensor);
      const std::string digital = why_digital(layer, analog);
      std::int64_t inputs = 1;
      for (const std::int64_t extent : std::span(extents).subspan(1))
        inputs *= std::min(extent, io::kMostTensorValues / inputs + 1);
      if (inputs < 2) continue;
      if (digital.empty()) io::count_values(extents, fmt::format("{}: tensor {}", source, excerpt(tensor)));
      Shape shape{static_cast<int>(std::min(extents[0], io::kMostTensorValues)), static_cast<int>(inputs)};
      const auto bias = places_.find(layer + ".bias");
      const bool turned =
          inputs_first && extents.size() == 2 && bias != places_.end() && bias->second.shape == std::vector{inputs};
      if (turned) std::swap(shape.rows, shape.cols);
      layers.push_back({layer, shape, digital});
      tensors_.emplace_back(tensor, turned);
    }
  }

  Matrix weights(int layer) const override {
    const auto& [tensor, turned] = tensors_.at(layer);
    const Shape shape = layers[layer].shape;
    std::vector<float> values = io::read_safetensor(places_.at(tensor).file, tensor).values;
    return turned ? Matrix({shape.cols, shape.rows}, std::move(values)).transposed() : Matrix(shape, std::move(values));
  }

 private:
  Places places_;
  std::vector<std::pair<std::string, bool>> tensors_;  ///< for each layer, with whether it is stored transposed
};

}  // namespace

size_t count_tensors(const std::string& source) {
  std::error_code missing;
  const bool whole = (source.ends_with(".safetensors") || io::is_shard_index(source)) &&
                     std::filesystem::is_regular_file(source, missing);
  return whole ? io::list_safetensors(source).size() : 0;
}

bool is_resnet9(const std::string& source) {
  const std::vector<std::string> names = keys_of(io::list_safetensors(source));
  return std::ranges::all_of(std::array{"conv4.", "res1.0.", "res2.1."}, [&](const char* layer) {
    return std::ranges::any_of(names, [&](const std::string& name) { return name.starts_with(layer); });
  });
}

std::shared_ptr<const Network> read_checkpoint(const std::string& source, const std::string& analog) {
  return std::make_shared<StoredMatrices>(source, analog);
}

}  // namespace fewread::studies
