#include <nlohmann/json.hpp>

#include "cli/study_verb.hpp"
#include "health/certificate/certificate_json.hpp"
#include "io/file_set.hpp"
#include "io/files.hpp"
#include "io/hash.hpp"
#include "io/table_text.hpp"
#include "prereg/certificates.hpp"
#include "report/certificate_view.hpp"
#include "studies/chip/known.hpp"

namespace fewread {
namespace {

FaultCount count_listed_faults(const std::string& path) {
  const FaultMap map = read_fault_map(path, {kMaxLines, kMaxLines});
  return {map.cells.size(), map.lines.size(), map.decided};
}

void refuse_inputs_beside(const char* action, Options excluded, const Invocation& invocation) {
  if (!invocation.arguments.empty()) invocation.settings.reject(action, "it takes no record. Leave the record out.");
  for (const Option& option : std::move(excluded) + certificate_options()) {
    if (option.name != "seed" && invocation.settings.changed(option.name))
      invocation.settings.reject(option.name, "it has no effect with --{}. Leave it out.", action);
  }
}

Exit replay_stored(const Invocation& invocation) {
  refuse_inputs_beside("replay", {{"find"}, {"append"}, {"out"}}, invocation);
  const Replay replay = replay_certificate(invocation.settings.text("replay"), count_listed_faults);
  const bool same = replay.differences.size() == 0;
  const std::string format = invocation.settings.text("format");
  if (format == "text" || format == "markdown") {
    if (same) fmt::print("identical: the inputs give this certificate, whose verdict is {}.\n", replay.verdict);
    if (!same)
      fmt::print("different: the inputs do not give this certificate.\n\n{}", format_table(replay.differences, format));
  } else if (format == "json") {
    using Json = nlohmann::ordered_json;
    const Json json{{"outcome", same ? "identical" : "different"},
                    {"verdict", replay.verdict},
                    {"differences", Json::parse(format_table(replay.differences, format))}};
    fmt::print("{}\n", json.dump(2, ' ', false, Json::error_handler_t::replace));
  } else {
    fmt::print("{}", format_table(replay.differences, format));
  }
  return same ? Exit::Done : Exit::CheckFailed;
}

Exit find_filed(const Invocation& invocation) {
  refuse_inputs_beside("find", {{"append"}}, invocation);
  const Settings& settings = invocation.settings;
  const auto folder = output_folder(settings);
  const auto found = find_certificates(settings.text("ledger"), settings.text("find"));
  if (found.empty()) {
    settings.reject("find", "{} has no certificate of {}. Give a UUID, a serial or a name, or another --ledger.",
                    settings.text("ledger"), excerpt(settings.text("find")));
  }
  constexpr ColumnType kText = ColumnType::Text;
  Table table(
      {{"entry", ColumnType::Integer}, {"time", kText}, {"part", kText}, {"verdict", kText}, {"sha256", kText}});
  for (const FiledCertificate& filed : found) {
    table.add_row({filed.entry, filed.time, filed.part, filed.verdict, sha256(filed.json)});
    if (folder) write_file(*folder / fmt::format("certificate-{}.json", filed.entry), filed.json);
  }
  fmt::print("{}", format_table(table, settings.text("format")));
  return Exit::Done;
}

Exit run_certify(const Invocation& invocation) {
  const Settings& settings = invocation.settings;
  if (settings.has("replay")) return replay_stored(invocation);
  if (settings.has("find")) return find_filed(invocation);

  const auto folder = output_folder(settings);
  CertificateRequest request{.record = invocation.arguments.empty() ? "" : invocation.arguments.front()};
  for (const Option& option : certificate_options()) {
    if (settings.given(option.name)) request.options[option.name] = settings.text(option.name);
  }
  const Certificate certificate = certify(request, count_listed_faults);
  std::optional<LedgerWriter> ledger;
  if (settings.flag("append")) {
    check_fileable(certificate);
    for (const std::string& repair : ledger.emplace(settings.text("ledger")).repairs())
      fmt::print(stderr, "fewread: {}\n", repair);
  }
  if (folder) {
    // A record names inputs that the command line does not.
    std::vector<std::filesystem::path> inputs;
    for (const CertificateInput& input : certificate.inputs) inputs.emplace_back(input.source.file);
    const InputGuard guard(inputs);
    FileSet files(*folder);
    write_file(files.draft() / "certificate.json", certificate_json(certificate));
    write_file(files.draft() / "certificate.html", certificate_page(certificate));
    files.commit();
  }
  if (ledger) {
    fmt::print(stderr, "fewread: the certificate is entry {} of {}.\n", file_certificate(*ledger, certificate),
               settings.text("ledger"));
  }
  fmt::print("{}", format_certificate(certificate, settings.text("format")));
  return certificate.whole.disqualified() ? Exit::CheckFailed : Exit::Done;
}

}  // namespace

Verb certify_verb() {
  return {.name = "certify",
          .arguments = "[RECORD.yaml]",
          .max_arguments = 1,
          .summary = "Certify a GPU or a tile, with facts and estimates kept apart",
          .description =
              "The measured track holds what files say, each fact with its source and hash. The modeled track holds "
              "bands: a condition index, and the wear trajectory with its lower bound. Exits with 1 where a gate "
              "disqualifies the part. Vendor attestation is not verified. A record's keys are the flags' names, and "
              "its paths count from its own folder.",
          .examples = {"fewread certify --gpu-report gpu.xml --kernel-log dmesg.txt --out certificate",
                       "fewread certify --screens tile.jsonl,tile-test.jsonl --spares 40 --fleet wear.csv --unit 7",
                       "fewread certify record.yaml --append", "fewread certify --replay certificate/certificate.json"},
          .options =
              certificate_options() +
              Options{out_option("also write certificate.json, and the page certificate.html"),
                      {"append", OptionKind::Flag, "", "add the certificate to the ledger, under the part's identity"},
                      {"find", OptionKind::Text, "ID", "list the ledger's certificates of a part; --out saves them"},
                      {"replay", OptionKind::Input, "FILE.json",
                       "check a stored certificate against its inputs; exits with 1 where they differ"}},
          .run = run_certify};
}

}  // namespace fewread
