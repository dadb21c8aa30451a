#include "studies/harness/journal.hpp"

#include "core/vector_level.hpp"
#include "io/files.hpp"
#include "io/yaml_document.hpp"
#include "tests/io/scratch_folder.hpp"
#include "tests/testing.hpp"

namespace fewread {

TEST_CASE("the journal of release 1 is read whole under its own description, and under no other") {
  const std::filesystem::path samples = FEWREAD_SOURCE_DIR "/tests/samples/v1/journal";
  std::map<std::string, std::string> description;
  const io::YamlNode run = io::read_yaml(samples / "run.json");
  for (const io::YamlNode& entry : run.entries()) {
    if (entry.is_scalar()) description[entry.key] = entry.text;
  }
  for (const io::YamlNode& entry : run.at("settings").entries()) description["settings/" + entry.key] = entry.text;

  // A journal is sought under the name of this processor's vector level.
  const ScratchFolder scratch;
  for (const auto& file : std::filesystem::directory_iterator(samples)) {
    const std::string name = file.path().filename();
    if (name.ends_with(".journal"))
      scratch.file(name.substr(0, name.find('-') + 1) + vector_level() + ".journal",
                   io::read_file(file, io::kMebibyte));
  }
  std::string told;
  const auto tell = [&](const std::string& news) { told += news; };
  studies::Journal same(scratch.path, description, tell);
  CHECK_THAT(told, Catch::Matchers::EndsWith("finished units: 48."));
  CHECK(same.take({0, 0}));

  description["version"] = "2.0.0";
  CHECK_FALSE(studies::Journal(scratch.path, description, tell).take({0, 0}));
}

}  // namespace fewread
