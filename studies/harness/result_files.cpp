#include "studies/harness/result_files.hpp"

#include <nlohmann/json.hpp>

#include "core/vector_level.hpp"
#include "core/version.hpp"
#include "io/files.hpp"
#include "io/hdf5_tables.hpp"
#include "io/json_limits.hpp"
#include "io/table_text.hpp"

namespace fewread::studies {
namespace {

constexpr const char* kRunFormat = "1";

}  // namespace

TextMap describe_run(const std::string& study, const Options& options, const Settings& settings, std::uint64_t seed) {
  TextMap description{{"format", kRunFormat},
                      {"study", study},
                      {"seed", std::to_string(seed)},
                      {"version", version()},
                      {"vector_level", vector_level()}};
  for (const Option& option : options) {
    if (settings.has(option.name)) description["settings/" + option.name] = settings.text(option.name);
  }
  return description;
}

void write_result_files(const std::filesystem::path& folder, const StudyResult& result, const TextMap& description) {
  std::filesystem::create_directories(folder);
  std::map<std::string, const Table*> tables{{"summary", &result.summary}};
  for (const auto& [name, table] : result.extras) tables[name] = &table;
  for (const auto& [name, table] : tables) io::write_file(folder / (name + ".csv"), format_table(*table, "csv"));
  if (!result.instances.columns().empty()) tables["instances"] = &result.instances;
  io::write_hdf5_tables(folder / "results.h5", tables, description);
  nlohmann::json json{{"notes", result.notes}};
  for (const auto& [key, value] : description) json[nlohmann::json::json_pointer("/" + key)] = value;
  io::write_file(folder / "run.json", json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
}

void refuse_other_run_format(const std::filesystem::path& folder) {
  if (described_in(folder, "format").value_or(kRunFormat) != kRunFormat)
    refuse("{}: its format is unknown to this release. Upgrade fewread.", (folder / "run.json").string());
}

StudyResult stored_result(const std::filesystem::path& folder) {
  refuse_other_run_format(folder);
  StudyResult result{.extras = io::read_hdf5_tables(folder / "results.h5")};
  for (const auto& [name, table] : {std::pair("summary", &result.summary), std::pair("instances", &result.instances)}) {
    if (auto stored = result.extras.extract(name)) *table = std::move(stored.mapped());
  }
  return result;
}

std::optional<std::string> described_in(const std::filesystem::path& folder, const std::string& key) {
  const std::filesystem::path file = folder / "run.json";
  std::error_code absent;
  if (!is_regular_file(file, absent)) return std::nullopt;
  const std::string text = io::read_file(file, 16 * io::kMebibyte);
  if (const auto excess = io::json_excess(text, {.keys = 10'000}))
    refuse("{}: {}, the limit. Restore it from a copy.", file.string(), *excess);
  const auto json = nlohmann::json::parse(text, nullptr, false);
  const nlohmann::json::json_pointer place("/" + key);
  if (!json.is_object() || !json.contains(place)) return std::nullopt;
  return json[place].is_string() ? json[place].get<std::string>() : "?";
}

void refuse_other_result(const std::filesystem::path& folder, std::string_view kind) {
  const std::optional<std::string> held = described_in(folder, "study");
  if (!held) return;
  const bool counted = exists(folder / "criteria.yaml") && described_in(folder, "commit");
  if (*held == kind && !counted) return;
  refuse_option("out", "{} holds {}. Give another folder, or add --overwrite to replace that.",
                excerpt(folder.string()),
                counted ? "a claim's counted run" : fmt::format("a result of {}", excerpt(*held)));
}

}  // namespace fewread::studies
