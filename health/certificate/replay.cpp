#include <nlohmann/json.hpp>

#include "health/certificate/certificate_files.hpp"
#include "health/certificate/certificate_json.hpp"
#include "io/files.hpp"
#include "io/source.hpp"
#include "io/stored_json.hpp"

namespace fewread::health {

Replay replay_certificate(const std::string& path) {
  using Stored = nlohmann::ordered_json;
  constexpr size_t kMaxCertificateBytes = 64 * io::kMebibyte;
  constexpr const char* kCure = "Give the JSON that 'fewread certify' wrote.";
  Stored stored = io::parse_stored_json(io::read_text_file(path, kMaxCertificateBytes), path, kCure);
  Replay replay{Table({{"item", ColumnType::Text, "an input file, or a JSON pointer into the certificate"},
                       {"recorded", ColumnType::Text, "its hash or value in the certificate"},
                       {"now", ColumnType::Text, "its hash or value now"}})};
  CertificateRequest request;
  std::vector<Source> inputs;
  try {
    if (stored.at("format") != kCertificateFormat || stored.at("method_version") != kCertificateMethod) {
      refuse(
          "{}: has another format or method than this release's {} and {}. Replay it with the release that it names.",
          path, kCertificateFormat, kCertificateMethod);
    }
    stored.at("verdict").get_to(replay.verdict);
    const Stored& asked = stored.at("request");
    if (!asked.at("record").is_null()) asked.at("record").get_to(request.record);
    asked.at("options").get_to(request.options);
    for (const Stored& input : stored.at("inputs")) inputs.push_back({input.at("file"), input.at("sha256")});
  } catch (const Stored::exception&) {
    refuse("{}: this JSON is not a certificate. {}", path, kCure);
  }

  for (const Source& input : inputs) {
    if (!input.file.starts_with(kBundledPrefix) && !std::filesystem::is_regular_file(io::file_of(input.file)))
      refuse("{}: its input {} is missing. Replay it in the folder where it was made.", path, excerpt(input.file));
    const std::string hash = sha256_of_input(input.file);
    if (hash != input.sha256) replay.differences.add_row({input.file, input.sha256, hash});
  }
  if (replay.differences.size() > 0) return replay;

  Stored fresh = Stored::parse(certificate_json(certify(request)));
  if (stored.contains("version")) fresh["version"] = stored["version"];
  for (const Stored& change : Stored::diff(stored, fresh)) {
    const std::string item = change["path"];
    const auto brief = [](const Stored& value) { return value.is_primitive() ? value.dump() : std::string("..."); };
    replay.differences.add_row({item, change["op"] == "add" ? "" : brief(stored[Stored::json_pointer(item)]),
                                change.contains("value") ? brief(change["value"]) : ""});
  }
  return replay;
}

}  // namespace fewread::health
