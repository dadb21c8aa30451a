#include "studies/result_files.hpp"

#include <nlohmann/json.hpp>

#include "core/vector_level.hpp"
#include "core/version.hpp"
#include "io/files.hpp"
#include "io/hdf5_tables.hpp"
#include "io/table_text.hpp"
#include "studies/output_folder.hpp"

namespace fewread {
namespace {

constexpr const char* kRunFormat = "1";

}  // namespace

std::map<std::string, std::string> describe_run(const std::string& study, const Options& options,
                                                const Settings& settings, std::uint64_t seed) {
  std::map<std::string, std::string> description{{"format", kRunFormat},
                                                 {"study", study},
                                                 {"seed", std::to_string(seed)},
                                                 {"version", version()},
                                                 {"vector_level", vector_level()}};
  for (const Option& option : options) {
    if (settings.has(option.name)) description["settings/" + option.name] = settings.text(option.name);
  }
  return description;
}

void write_result_files(const std::filesystem::path& folder, const StudyResult& result,
                        const std::map<std::string, std::string>& description) {
  std::filesystem::create_directories(folder);
  std::map<std::string, const Table*> tables{{"summary", &result.summary}};
  for (const auto& [name, table] : result.extras) tables[name] = &table;
  for (const auto& [name, table] : tables) write_file(folder / (name + ".csv"), format_table(*table, "csv"));
  if (!result.instances.columns().empty()) tables["instances"] = &result.instances;
  write_hdf5_tables(folder / "results.h5", tables, description);
  nlohmann::json json{{"notes", result.notes}};
  for (const auto& [key, value] : description) json[nlohmann::json::json_pointer("/" + key)] = value;
  write_file(folder / "run.json", json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
}

void refuse_other_run_format(const std::filesystem::path& folder) {
  if (described_in(folder, "format").value_or(kRunFormat) != kRunFormat)
    refuse("{}: its format is unknown to this release. Upgrade fewread.", (folder / "run.json").string());
}

}  // namespace fewread
