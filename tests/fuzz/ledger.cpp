// What fewread stores or sends, and later reads back.
#include <fstream>

#include "claims/certificates.hpp"
#include "claims/ledger_format.hpp"
#include "claims/timestamp.hpp"
#include "claims/views/ledger_view.hpp"
#include "io/hash.hpp"
#include "studies/harness/journal.hpp"
#include "studies/harness/ranks/message.hpp"
#include "tests/fuzz/harness.hpp"

namespace fewread::fuzz {
namespace {

/// The head, and then the lines.
void ledger_bytes(std::string_view bytes) {
  const std::string head(take_part(bytes));
  claims::claims_in(claims::scan_ledger({.head = head, .lines = std::string(bytes)}).contents.entries);
}

/// Lines that end with their payload. They are given true hashes, so that what follows the hashes' check is reached.
void sealed_ledger(std::string_view bytes) {
  const std::string format = format_for(bytes);
  std::string lines;
  std::string hash(64, '0');
  int count = 0;
  for (; !bytes.empty(); ++count) {
    const std::string body = fmt::format(R"({},"previous":"{}")", take_part(bytes, '\n'), hash);
    hash = io::sha256(body);
    lines += body + fmt::format(R"(,"hash":"{}"}})", hash) + '\n';
  }
  const std::string head = fmt::format("{} {}\n", count, hash);
  const claims::LedgerContents contents = claims::scan_ledger({.head = head, .lines = lines}).contents;
  if (contents.problem) return;
  const std::string ledger = saved("ledger.jsonl", lines);
  saved(ledger + ".head", head);
  claims::format_ledger(claims::sound_claims_in(contents.entries), format);
  claims::find_certificates(ledger, "tile");
  run_verb({"report", "--ledger", ledger, "--out", "report"});
}

/// A token in base64, for the hash of no bytes.
void timestamp(std::string_view bytes) {
  claims::check_timestamp(std::string(bytes), io::sha256(""), "authority/root.pem");
}

void run_description(std::string_view bytes) {
  const std::string folder = bytes.find("locate") != std::string_view::npos ? "locate" : "table";
  saved(folder + "/run.json", bytes);
  run_verb({"report", folder, "--out", "report"});
}

/// The bytes follow one sound entry.
void journal(std::string_view bytes) {
  const auto ignore = [](const std::string&) {};
  std::filesystem::remove_all("journals");
  studies::Journal("journals", {}, ignore).append({0, 0}, "sound");
  std::ofstream(std::filesystem::directory_iterator("journals")->path(), std::ios::app) << bytes;
  require(studies::Journal("journals", {}, ignore).take({0, 0}) == "sound", "damage spares the entries before it");
}

void message(std::string_view bytes) {
  const studies::ranks::Fields fields = studies::ranks::unpack(bytes);
  require(studies::ranks::pack(fields) == bytes, "a message that is accepted is whole");
  studies::ranks::unpack_error(bytes);
}

}  // namespace

Target ledger_target() {
  return {{'l', ledger_bytes},    {'s', sealed_ledger}, {'t', timestamp},
          {'r', run_description}, {'j', journal},       {'m', message}};
}

}  // namespace fewread::fuzz
