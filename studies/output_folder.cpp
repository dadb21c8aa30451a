#include "studies/output_folder.hpp"

#include <nlohmann/json.hpp>

#include "io/files.hpp"
#include "io/json_limits.hpp"
#include "io/source.hpp"

namespace fewread {

Option overwrite_option() {
  return {.name = "overwrite",
          .kind = OptionKind::Flag,
          .help = "let --out replace measured reads or another kind of result; it never replaces an input"};
}

std::vector<std::filesystem::path> input_files(const Settings& settings) {
  std::vector<std::filesystem::path> files;
  for (const Option& option : settings.options()) {
    if (option.kind != OptionKind::Input || !settings.has(option.name)) continue;
    for (const std::string& source :
         option.list ? settings.texts(option.name) : std::vector{settings.text(option.name)})
      files.push_back(file_of(source));
  }
  return files;
}

std::optional<std::string> described_in(const std::filesystem::path& folder, const std::string& key) {
  const std::filesystem::path file = folder / "run.json";
  std::error_code absent;
  if (!is_regular_file(file, absent)) return std::nullopt;
  const std::string text = read_file(file, 16 * kMebibyte);
  if (const auto excess = json_excess(text, {.keys = 10'000}))
    refuse("{}: {}, the limit. Restore it from a copy.", file.string(), *excess);
  const auto json = nlohmann::json::parse(text, nullptr, false);
  const nlohmann::json::json_pointer place("/" + key);
  if (!json.is_object() || !json.contains(place)) return std::nullopt;
  return json[place].is_string() ? json[place].get<std::string>() : "?";
}

void refuse_other_result(const std::filesystem::path& folder, std::string_view kind, const Settings& settings) {
  if (settings.flag("overwrite")) return;
  const std::optional<std::string> held = described_in(folder, "study");
  if (!held) return;
  const bool counted = exists(folder / "criteria.yaml") && described_in(folder, "commit");
  if (*held == kind && !counted) return;
  settings.reject("out", "{} holds {}. Give another folder, or add --overwrite to replace that.",
                  excerpt(folder.string()),
                  counted ? "a claim's counted run" : fmt::format("a result of {}", excerpt(*held)));
}

}  // namespace fewread
