#include <filesystem>

#include "api/catalogue.hpp"
#include "api/verbs.hpp"
#include "claims/starter.hpp"
#include "io/files.hpp"

namespace fewread::api {
namespace {

Reply run_new(const Invocation& invocation) {
  const std::filesystem::path path = invocation.arguments.front();
  if (!path.has_filename()) refuse("{} names no file. Give one, like claim.yaml.", excerpt(path.string()));
  std::error_code ignored;
  if (std::filesystem::exists(std::filesystem::symlink_status(path, ignored)))
    refuse("{}: already exists. Choose another name.", path.string());

  const studies::Study study = find_verb(invocation.settings.text("study"), verbs()).study;
  io::write_file(path, claims::starter_criteria(path.stem().string(), study));
  Table written({{"file", ColumnType::Text}, {"study", ColumnType::Text}});
  written.add_row({path.string(), study.name});
  return reply_of(
      written, fmt::format("Wrote {}. Edit it, then give it to 'fewread register' and 'fewread run'.", path.string()));
}

}  // namespace

Verb new_verb(const std::vector<Verb>& others) {
  Option study = option::choice("study", "the study that tests the claim", {}).shown_as("KIND").by_default("table");
  for (const Verb& verb : others) {
    if (!verb.study.name.empty()) study.choices.push_back(verb.name);
  }
  return {.name = "new",
          .arguments = "FILE",
          .min_arguments = 1,
          .max_arguments = 1,
          .summary = "Write a commented criteria file to start a claim from",
          .description = "The claim's id comes from the file's name. An existing file is never replaced.",
          .examples = {"fewread new claim.yaml"},
          .options = {study},
          .run = run_new};
}

}  // namespace fewread::api
