#include <nlohmann/json.hpp>

#include "api/verbs.hpp"
#include "claims/audit.hpp"
#include "claims/merging.hpp"
#include "claims/views/ledger_view.hpp"
#include "core/text.hpp"
#include "core/vector_level.hpp"
#include "io/files.hpp"
#include "io/table_text.hpp"

namespace fewread::api {
namespace {

void write_table_beside(const claims::Registry& registry, const claims::Claims& claims) {
  try {
    io::write_file(
        std::filesystem::path(registry.ledger)
            .replace_extension(registry.ledger.extension() == ".md" ? ".table.md" : ".md"),
        "# Ledger\n\nThis page is written by `fewread ledger show`.\n\n" + claims::format_ledger(claims, "markdown"));
  } catch (const std::exception& error) {
    registry.tell(fmt::format("the table beside the ledger was not updated: {}", error.what()));
  }
}

Reply show_ledger(const claims::Registry& registry) {
  if (const auto problem = claims::read_ledger(registry.ledger).problem) {
    registry.tell(fmt::format("{} is broken: {}", registry.ledger.string(), problem->message));
    return {[](const std::string& /*format*/) { return ""; }, Exit::CheckFailed};
  }
  const claims::Claims claims = claims::read_claims(registry.ledger);
  write_table_beside(registry, claims);
  return {[claims](const std::string& format) { return claims::format_ledger(claims, format); }};
}

std::string format_audit(const claims::Audit& audit, const std::string& format) {
  const char* status = audit.problem ? "broken" : audit.sound() ? "sound" : "incomplete";
  const std::string cause = audit.problem ? audit.problem->message : join(audit.strays, "\n");
  if (format == "json") {
    nlohmann::ordered_json json{
        {"status", status}, {"entries", audit.entries}, {"head", audit.head}, {"notes", audit.remarks}};
    if (audit.problem) json.update({{"bad_entry", audit.problem->entry}, {"cause", cause}});
    if (!audit.problem && !audit.sound()) json["cause"] = cause;
    return json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
  }
  if (format == "csv" || format == "latex") {
    constexpr ColumnType kText = ColumnType::Text;
    Table table({{"status", kText}, {"entries", ColumnType::Integer}, {"head", kText}, {"cause", kText}});
    table.add_row({status, audit.entries, audit.head, cause});
    return format_table(table, format);
  }
  if (!audit.sound()) return fmt::format("{}: {}\n", audit.problem ? "BROKEN" : "INCOMPLETE", cause);
  std::string text =
      fmt::format("Sound: {} entries, {} runs graded again, head {}.\n", audit.entries, audit.regraded, audit.head);
  for (const std::string& remark : audit.remarks) text += fmt::format("Note: {}\n", remark);
  return text + "A local ledger cannot prove its own age, or that no other ledger was thrown away.\n";
}

Reply verify(const claims::Registry& registry, const Settings& settings) {
  const claims::Audit audit = claims::verify_ledger(
      registry, settings.has("authority") ? std::optional(settings.text("authority")) : std::nullopt);
  if (settings.text("format") == "csv" || settings.text("format") == "latex")
    std::ranges::for_each(audit.remarks, registry.tell);
  return {[audit](const std::string& format) { return format_audit(audit, format); }, exit_of(audit.sound())};
}

/// `which` is a claim's id, the number of one of its entries, or empty for every counted run.
Reply reproduce(const claims::Registry& registry, const Settings& settings, const std::string& which) {
  constexpr ColumnType kText = ColumnType::Text;
  Table table({{"entry", ColumnType::Integer},
               {"id", kText},
               {"outcome", kText},
               {"recorded", kText},
               {"now", kText},
               {"recorded_vector_level", kText},
               {"vector_level", kText},
               {"changed_methods", kText}});
  studies::Executor executor(settings.count("threads"));
  const claims::Claims claims = claims::read_claims(registry.ledger);
  std::vector<std::string> ids;
  bool same = true;
  // Each run is repeated at its own vector level, and a later call must find the level as it was.
  const std::string level = vector_level();
  const std::shared_ptr<void> restore(nullptr, [&](void*) { use_vector_level(level); });
  for (const claims::Claim& claim : claims.all) {
    const bool named = which.empty() || which == claim.registration.id || which == std::to_string(claim.entry.number);
    if (claim.registration.outside() && named && !which.empty())
      refuse("{} was measured outside, so fewread cannot run it again. 'ledger verify' grades it again.", which);
    for (const claims::FinishedRun& run :
         claim.registration.outside() ? std::span<const claims::FinishedRun>() : claim.runs) {
      const bool counted = &run == claim.runs.data();
      if (counted) ids.push_back(claim.registration.id);
      if (!(named && counted) && which != std::to_string(run.entry) && which != std::to_string(run.start)) continue;
      const claims::Reproduction again = claims::reproduce_run(registry, claim, run, executor);
      table.add_row({run.entry, claim.registration.id, again.outcome, run.record.grade.verdict, again.verdict,
                     run.record.vector_level, again.vector_level, join(again.changed_methods, " ")});
      if (!again.changed_methods.empty()) {
        registry.tell(fmt::format(
            "{} ran before a change to {}, so its figures may differ now. For the recorded ones, build commit {}.",
            claim.registration.id, join(again.changed_methods, " and "), excerpt(run.record.commit)));
      }
      if (again.outcome == "different") same = false;
    }
  }
  if (table.size() == 0) refuse("the ledger has no finished run {}. {}", excerpt(which), suggest(which, ids));
  return reply_of(table, same);
}

/// Without another ledger, it resolves a conflict of git's.
Reply merge(const claims::Registry& registry, const Settings& settings, const std::filesystem::path& other) {
  if (other.empty()) settings.refuse_idle({"other-runs"}, "without another ledger");
  const std::filesystem::path beside = absolute(other.empty() ? "." : other).parent_path().parent_path() / "runs";
  const claims::Merged merged =
      other.empty() ? claims::merge_conflict(registry)
                    : claims::merge_ledgers(registry, other,
                                            settings.has("other-runs") ? settings.text("other-runs") : beside.string());
  if (const claims::Claims all = claims::claims_in(claims::read_ledger(registry.ledger).entries); !all.all.empty())
    write_table_beside(registry, all);
  Table table({{"entries", ColumnType::Integer}, {"runs", ColumnType::Integer}});
  table.add_row({merged.entries, merged.runs});
  return reply_of(
      table, fmt::format("Joined {} entries to {}, and copied {} runs.{}", merged.entries, registry.ledger.string(),
                         merged.runs, other.empty() ? " Add the ledger's folder to git, and finish the merge." : ""));
}

Reply run_action(const Invocation& invocation) {
  const claims::Registry registry = registry_of(invocation);
  const std::string& action = invocation.arguments.front();
  const std::string which = invocation.arguments.size() > 1 ? invocation.arguments[1] : "";
  if (action == "merge") return merge(registry, invocation.settings, which);
  invocation.settings.refuse_idle({"other-runs"}, "without merge");
  if (action == "reproduce") return reproduce(registry, invocation.settings, which);
  if (action != "show" && action != "verify")
    refuse("ledger has no action {}. {}", excerpt(action), suggest(action, {"show", "verify", "reproduce", "merge"}));
  if (!which.empty()) refuse("ledger {} takes no further word. Name a ledger with --ledger.", action);
  return action == "show" ? show_ledger(registry) : verify(registry, invocation.settings);
}

}  // namespace

Verb ledger_verb() {
  return {.name = "ledger",
          .arguments = "show|verify|reproduce|merge [ID|ENTRY|OTHER.jsonl]",
          .min_arguments = 1,
          .max_arguments = 2,
          .summary = "Show, check, reproduce or merge what the ledger holds",
          .description =
              "show prints the tally and every claim, and writes that table as Markdown beside the ledger. verify "
              "checks the "
              "chain, the timestamps and the run folders, grades every run again, and never writes. reproduce runs a "
              "claim's "
              "counted run, or every one, again: the outcome is identical, same-verdict or different. It names the "
              "methods that have changed since the run. merge joins another ledger with its runs, or without one, the "
              "two sides of a conflict that git has left.",
          .examples = {"fewread ledger show", "fewread ledger verify", "fewread ledger reproduce second-direction",
                       "fewread ledger merge ../colleague/ledger/ledger.jsonl"},
          .options = {option::input("authority", "CA.pem", "verify: certificates that every timestamp must chain to"),
                      option::input("other-runs", "DIR",
                                    "merge: the other ledger's runs (default: runs, beside its folder)")},
          .run = run_action};
}

}  // namespace fewread::api
