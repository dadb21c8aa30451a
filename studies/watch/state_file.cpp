#include <boost/algorithm/hex.hpp>
#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "io/files.hpp"
#include "io/hash.hpp"
#include "io/stored_json.hpp"
#include "studies/watch/watched_tile.hpp"

namespace fewread::studies {
namespace {

constexpr const char* kStateFile = "watch.json";
constexpr int kStateFormat = 1;
constexpr const char* kCureOfState = "Restore it from a copy, or set the tile up again in another folder.";

}  // namespace

std::optional<WatchState> read_watch_state(const std::filesystem::path& folder) {
  const std::filesystem::path file = folder / kStateFile;
  if (std::error_code missing; !exists(file, missing)) return std::nullopt;
  auto json = io::parse_stored_json(io::read_text_file(file, 256 * io::kMebibyte), file, kCureOfState);
  try {
    if (json.at("format") != kStateFormat)
      refuse("{}: is of format {}, and this release reads {}. Use a later fewread.", file.string(),
             excerpt(json["format"].dump()), kStateFormat);
    const std::string hash = json.at("sha256");
    json.erase("sha256");
    if (io::sha256(json.dump()) != hash)
      refuse("{}: has been changed since it was written. {}", file.string(), kCureOfState);
    const auto& tile = json.at("tile");
    WatchState state{{{tile.at("rows"), tile.at("cols")},
                      tile.at("low_rail"),
                      tile.at("high_rail"),
                      tile.at("gain"),
                      tile.at("amplitude"),
                      tile.at("step"),
                      tile.at("on_rails"),
                      tile.at("pace")},
                     boost::algorithm::unhex(json.at("workspace").get<std::string>()),
                     json.at("checks"),
                     json.at("reads")};
    for (const auto& fault : json.at("faults"))
      state.faults.push_back(
          {{fault.at("row"), fault.at("col")}, fault.at("deviation"), fault.at("value"), fault.at("check")});
    return state;
  } catch (const nlohmann::json::exception&) {
    refuse("{}: is not the state of a watch. {}", file.string(), kCureOfState);
  }
}

void write_watch_state(const std::filesystem::path& folder, const WatchState& state) {
  const WatchedTile& tile = state.tile;
  nlohmann::ordered_json json{{"format", kStateFormat},
                              {"tile",
                               {{"rows", tile.shape.rows},
                                {"cols", tile.shape.cols},
                                {"low_rail", tile.low_rail},
                                {"high_rail", tile.high_rail},
                                {"gain", tile.gain},
                                {"amplitude", tile.amplitude},
                                {"step", tile.step},
                                {"on_rails", tile.on_rails},
                                {"pace", tile.pace}}},
                              {"checks", state.checks},
                              {"reads", state.reads},
                              {"faults", nlohmann::ordered_json::array()},
                              {"workspace", boost::algorithm::hex_lower(state.workspace)}};
  for (const WatchedFault& fault : state.faults) {
    json["faults"].push_back({{"row", fault.cell.row},
                              {"col", fault.cell.col},
                              {"deviation", fault.deviation},
                              {"value", fault.value},
                              {"check", fault.check}});
  }
  json["sha256"] = io::sha256(json.dump());
  io::write_file(folder / kStateFile, json.dump(1) + "\n");
}

}  // namespace fewread::studies
