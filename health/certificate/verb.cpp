#include <nlohmann/json.hpp>

#include "claims/certificates.hpp"
#include "health/certificate/certificate_json.hpp"
#include "health/certificate/certificate_view.hpp"
#include "health/verbs.hpp"
#include "io/file_set.hpp"
#include "io/files.hpp"
#include "io/hash.hpp"
#include "io/table_text.hpp"

namespace fewread::health {
namespace {

void refuse_inputs_beside(const char* action, Options excluded, const api::Invocation& invocation) {
  if (!invocation.arguments.empty()) invocation.settings.reject(action, "it takes no record. Leave the record out.");
  invocation.settings.refuse_unusable(std::move(excluded) + certificate_options(), {{"seed"}},
                                      fmt::format("with --{}", action));
}

api::Reply replay_stored(const api::Invocation& invocation) {
  refuse_inputs_beside("replay", {{"find"}, {"append"}, {"out"}}, invocation);
  const Replay replay = replay_certificate(invocation.settings.text("replay"));
  const bool same = replay.differences.size() == 0;
  const auto show = [replay, same](const std::string& format) -> std::string {
    if (format == "text" || format == "markdown") {
      if (same)
        return fmt::format("identical: the inputs give this certificate, whose verdict is {}.\n", replay.verdict);
      return "different: the inputs do not give this certificate.\n\n" + format_table(replay.differences, format);
    }
    if (format != "json") return format_table(replay.differences, format);
    using Json = nlohmann::ordered_json;
    const Json json{{"outcome", same ? "identical" : "different"},
                    {"verdict", replay.verdict},
                    {"differences", Json::parse(format_table(replay.differences, format))}};
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
  };
  return {show, api::exit_of(same)};
}

api::Reply find_filed(const api::Invocation& invocation) {
  refuse_inputs_beside("find", {{"append"}}, invocation);
  const Settings& settings = invocation.settings;
  const auto folder = invocation.output_folder();
  const auto found = claims::find_certificates(settings.text("ledger"), settings.text("find"));
  if (found.empty()) {
    settings.reject("find", "{} has no certificate of {}. Give a UUID, a serial or a name, or another --ledger.",
                    settings.text("ledger"), excerpt(settings.text("find")));
  }
  constexpr ColumnType kText = ColumnType::Text;
  Table table(
      {{"entry", ColumnType::Integer}, {"time", kText}, {"part", kText}, {"verdict", kText}, {"sha256", kText}});
  for (const claims::FiledCertificate& filed : found) {
    table.add_row({filed.entry, filed.time, filed.part, filed.verdict, io::sha256(filed.json)});
    if (folder) io::write_file(*folder / fmt::format("certificate-{}.json", filed.entry), filed.json);
  }
  return api::reply_of(table);
}

api::Reply run_certify(const api::Invocation& invocation) {
  const Settings& settings = invocation.settings;
  if (settings.has("replay")) return replay_stored(invocation);
  if (settings.has("find")) return find_filed(invocation);

  const auto folder = invocation.output_folder();
  CertificateRequest request{.record = invocation.arguments.empty() ? "" : invocation.arguments.front()};
  for (const Option& option : certificate_options()) {
    if (settings.given(option.name)) request.options[option.name] = settings.text(option.name);
  }
  const Certificate certificate = certify(request);
  std::optional<claims::LedgerWriter> ledger;
  if (settings.flag("append")) {
    for (const Assessment& part : certificate.parts()) {
      if (part.identity().empty()) refuse("--append: the part has no identity to be filed under. Name it with --part.");
    }
    std::ranges::for_each(ledger.emplace(settings.text("ledger")).repairs(), invocation.caller.tell);
  }
  if (folder) {
    // A record names inputs that the command line does not.
    std::vector<std::filesystem::path> inputs;
    for (const CertificateInput& input : certificate.inputs) inputs.emplace_back(input.source.file);
    const io::InputGuard guard(inputs);
    io::FileSet files(*folder);
    io::write_file(files.draft() / "certificate.json", certificate_json(certificate));
    io::write_file(files.draft() / "certificate.html", certificate_page(certificate));
    files.commit();
  }
  if (ledger) {
    invocation.caller.tell(fmt::format("the certificate is entry {} of {}.",
                                       claims::file_certificate(*ledger, certificate_json(certificate)),
                                       settings.text("ledger")));
  }
  return {[certificate](const std::string& format) { return format_certificate(certificate, format); },
          api::exit_of(!certificate.whole.disqualified())};
}

}  // namespace

api::Verb certify_verb() {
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
              Options{api::out_option("also write certificate.json, and the page certificate.html"),
                      {"append", OptionKind::Flag, "", "add the certificate to the ledger, under the part's identity"},
                      {"find", OptionKind::Text, "ID", "list the ledger's certificates of a part; --out saves them"},
                      {"replay", OptionKind::Input, "FILE.json",
                       "check a stored certificate against its inputs; exits with 1 where they differ"}},
          .run = run_certify};
}

}  // namespace fewread::health
