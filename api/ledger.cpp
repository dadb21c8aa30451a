#include <nlohmann/json.hpp>

#include "api/verbs.hpp"
#include "claims/audit.hpp"
#include "claims/views/ledger_view.hpp"
#include "core/text.hpp"
#include "core/vector_level.hpp"
#include "io/files.hpp"
#include "io/table_text.hpp"

namespace fewread::api {
namespace {

Reply show_ledger(const claims::Registry& registry) {
  if (const auto problem = claims::read_ledger(registry.ledger).problem) {
    registry.tell(fmt::format("{} is broken: {}", registry.ledger.string(), problem->message));
    return {[](const std::string& /*format*/) { return ""; }, Exit::CheckFailed};
  }
  const claims::Claims claims = claims::read_claims(registry.ledger);
  try {
    io::write_file(
        std::filesystem::path(registry.ledger)
            .replace_extension(registry.ledger.extension() == ".md" ? ".table.md" : ".md"),
        "# Ledger\n\nThis page is written by `fewread ledger show`.\n\n" + claims::format_ledger(claims, "markdown"));
  } catch (const std::exception& error) {
    registry.tell(fmt::format("the table beside the ledger was not updated: {}", error.what()));
  }
  return {[claims](const std::string& format) { return claims::format_ledger(claims, format); }};
}

std::string format_audit(const claims::Audit& audit, const std::string& format) {
  if (format == "json") {
    nlohmann::ordered_json json{{"status", audit.problem ? "broken" : "sound"},
                                {"entries", audit.entries},
                                {"head", audit.head},
                                {"notes", audit.remarks}};
    if (audit.problem) json.update({{"bad_entry", audit.problem->entry}, {"cause", audit.problem->message}});
    return json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
  }
  if (format == "csv" || format == "latex") {
    constexpr ColumnType kText = ColumnType::Text;
    Table table({{"status", kText}, {"entries", ColumnType::Integer}, {"head", kText}, {"cause", kText}});
    table.add_row(
        {audit.problem ? "broken" : "sound", audit.entries, audit.head, audit.problem ? audit.problem->message : ""});
    return format_table(table, format);
  }
  if (audit.problem) return fmt::format("BROKEN: {}\n", audit.problem->message);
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
  return {[audit](const std::string& format) { return format_audit(audit, format); }, exit_of(!audit.problem)};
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
    for (const claims::FinishedRun& run : claim.runs) {
      const bool counted = &run == claim.runs.data();
      if (counted) ids.push_back(claim.registration.id);
      if (!(named && counted) && which != std::to_string(run.entry) && which != std::to_string(run.record.start))
        continue;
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

Reply run_action(const Invocation& invocation) {
  const claims::Registry registry = registry_of(invocation);
  const std::string& action = invocation.arguments.front();
  const std::string which = invocation.arguments.size() > 1 ? invocation.arguments[1] : "";
  if (action == "reproduce") return reproduce(registry, invocation.settings, which);
  if (action != "show" && action != "verify")
    refuse("ledger has no action {}. {}", excerpt(action), suggest(action, {"show", "verify", "reproduce"}));
  if (!which.empty()) refuse("ledger {} takes no further word. Name a ledger with --ledger.", action);
  return action == "show" ? show_ledger(registry) : verify(registry, invocation.settings);
}

}  // namespace

Verb ledger_verb() {
  return {.name = "ledger",
          .arguments = "show|verify|reproduce [ID|ENTRY]",
          .min_arguments = 1,
          .max_arguments = 2,
          .summary = "Show, check or reproduce what the ledger holds",
          .description =
              "show prints the tally and every claim, and writes that table as Markdown beside the ledger. verify "
              "checks the "
              "chain, the timestamps and the run folders, grades every run again, and never writes. reproduce runs a "
              "claim's "
              "counted run, or every one, again: the outcome is identical, same-verdict or different. It names the "
              "methods that have changed since the run.",
          .examples = {"fewread ledger show", "fewread ledger verify", "fewread ledger reproduce second-direction"},
          .options = {option::input("authority", "CA.pem", "verify: certificates that every timestamp must chain to")},
          .run = run_action};
}

}  // namespace fewread::api
