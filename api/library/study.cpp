#include "api/library/study.hpp"

#include "api/catalogue.hpp"

namespace fewread {

StudyTables v1::run_study(const std::string& name, const Flags& flags, const std::vector<Method>& own) {
  api::Caller caller;
  for (const Method& method : own) caller.offer(method);
  std::vector<api::Verb> offered = api::verbs(caller.methods);
  std::erase_if(offered, [](const api::Verb& verb) { return verb.study.name.empty(); });
  const api::Verb verb = api::find_verb(name, offered);
  const api::Invocation invocation = api::invocation_of(verb, {}, flags, caller);
  // A journal is matched by settings and commit, so it could not tell that the caller's decoder has changed.
  if (!own.empty() && invocation.settings.has("out"))
    invocation.settings.reject("out", "cannot resume your own methods. Save the tables with format_table.");
  const api::Reply reply = api::call(verb, invocation);
  if (reply.failure) std::rethrow_exception(reply.failure);
  return {reply.tables->summary, reply.tables->instances, reply.tables->extras, reply.tables->notes};
}

}  // namespace fewread
