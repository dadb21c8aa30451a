#include "studies/own_tile/commissioned.hpp"

#include <cmath>

#include "core/quantities.hpp"
#include "io/matrix_file.hpp"
#include "studies/harness/result_files.hpp"

namespace fewread::studies {
namespace {

std::string file_of_part(Direction d, const char* part) { return fmt::format("{}-{}.npy", name_of(d), part); }

}  // namespace

TextMap CommissionedTile::description() const {
  TextMap entries;
  for (const auto& [key, value] : {std::pair("age", age),
                                   {"amplitude", amplitude},
                                   {"gain", gain},
                                   {"error", measured.error},
                                   {"reads", measured.reads},
                                   {"scales_outputs", scales_outputs ? 1 : 0},
                                   {"directions", measured.weights.transposed.empty() ? 1 : 2}})
    entries[fmt::format("commissioning/{}", key)] = fmt::format("{}", value);
  return entries;
}

void CommissionedTile::write(const std::filesystem::path& folder) const {
  for (const Direction d : kDirections) {
    if (measured.weights[d].empty()) continue;
    write_matrix(folder / file_of_part(d, "weights"), measured.weights[d]);
    write_matrix(folder / file_of_part(d, "offsets"),
                 {{1, static_cast<int>(measured.offsets[d].size())}, measured.offsets[d]});
  }
}

std::vector<std::string> names_of_commissioning() {
  std::vector<std::string> names;
  for (const Direction d : kDirections)
    names.insert(names.end(), {file_of_part(d, "weights"), file_of_part(d, "offsets")});
  return names;
}

std::filesystem::path commissioned_reference(const std::filesystem::path& folder) {
  if (described_in(folder, "study") != "commission")
    refuse_option("commissioned", "{} is not the --out of 'fewread commission'. Give that folder.",
                  excerpt(folder.string()));
  return folder / "reference.npy";
}

CommissionedTile read_commissioned(const std::filesystem::path& folder, const Matrix& weights) {
  refuse_other_run_format(folder);
  if (read_matrix(commissioned_reference(folder)) != weights) {
    refuse_option(
        "commissioned",
        "the tile was commissioned with other weights than --reference. Leave that out, or commission the tile again.");
  }
  const auto number = [&](const char* key, double least, double most) {
    const std::optional<double> value =
        parse_number(described_in(folder, fmt::format("commissioning/{}", key)).value_or(""));
    if (!value || !(*value >= least && *value <= most))
      refuse("{}: commissioning/{} is missing or out of range. Restore it from a copy.", (folder / "run.json").string(),
             key);
    return *value;
  };
  CommissionedTile tile{.measured = {.error = static_cast<float>(number("error", 0, 1e12)),
                                     .reads = static_cast<int>(number("reads", 0, 1e9))},
                        .age = number("age", 0, 1e300),
                        .amplitude = number("amplitude", 1e-300, 1e300),
                        .gain = number("gain", -1e300, 1e300),
                        .scales_outputs = number("scales_outputs", 0, 1) > 0};
  for (const Direction d : std::span(kDirections).first(static_cast<size_t>(number("directions", 1, 2)))) {
    const auto part = [&](const char* name, Shape shape) {
      const std::filesystem::path file = folder / file_of_part(d, name);
      Matrix values = read_matrix(file);
      if (values.shape() != shape || values.max_abs() > 1e12F)
        refuse("{}: it is not of this tile. Restore it from a copy.", file.string());
      return values;
    };
    tile.measured.weights[d] = part("weights", weights.shape());
    const Matrix offsets = part("offsets", {1, weights.shape().outputs(d)});
    tile.measured.offsets[d].assign(offsets.values().begin(), offsets.values().end());
  }
  return tile;
}

}  // namespace fewread::studies
