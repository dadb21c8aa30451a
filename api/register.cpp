
#include <cmath>
#include "api/verbs.hpp"

namespace fewread::api {
namespace {

Reply register_file(const Invocation& invocation) {
  const Settings& settings = invocation.settings;
  const claims::Registry registry = registry_of(invocation);
  const std::string& file = invocation.arguments.front();
  Table table({{"id", ColumnType::Text},
               {"status", ColumnType::Text},
               {"entry", ColumnType::Integer},
               {"hash", ColumnType::Text}});
  std::string sentence;
  if (settings.flag("check")) {
    const std::string id = claims::check_claim(registry, file).id;
    table.add_row({id, "checked", NAN, ""});
    sentence = fmt::format("{} is sound. Nothing was registered.", id);
  } else {
    const claims::Registered done = claims::register_claim(registry, file, settings.text("timestamp"));
    const char* status = done.fresh ? "registered" : "already registered";
    table.add_row({done.id, status, done.entry.number, done.entry.hash});
    sentence = fmt::format("{} is {} as entry {} of {}, with hash {}.", done.id, status, done.entry.number,
                           registry.ledger.string(), done.entry.hash);
  }
  return reply_of(table, sentence);
}

}  // namespace

Verb register_verb() {
  return {
      .name = "register",
      .arguments = "FILE",
      .min_arguments = 1,
      .max_arguments = 1,
      .summary = "Put a claim on the ledger before it is run",
      .description =
          "Checks the criteria file against its study, then records its text, its resolved settings and the hashes of "
          "its inputs. A claim with no study is for an outside experiment, whose table is given to submit.",
      .examples = {"fewread register my-claim.yaml", "fewread register my-claim.yaml --check"},
      .options = {option::flag("check", "check the file and register nothing"),
                  option::text("timestamp", "URL",
                               "store a token from this RFC 3161 authority, which dates the entry and all before it")},
      .run = register_file};
}

}  // namespace fewread::api
