#include "claims/claims.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/quantities.hpp"
#include "io/hash.hpp"

namespace fewread::claims {

using Json = nlohmann::json;

/// JSON has no infinity or NaN, so those are stored as text.
void to_json(Json& json, const ClauseGrade& clause) {
  const Json value = std::isfinite(clause.value)
                         ? Json(clause.value)
                         : Json(fmt::format("{}", std::isnan(clause.value) ? NAN : clause.value));
  json = {{"id", clause.id}, {"role", clause.role}, {"status", clause.status},
          {"value", value},  {"test", clause.test}, {"detail", clause.detail}};
}

void from_json(const Json& json, ClauseGrade& clause) {
  const Json& value = json.at("value");
  clause = {
      json.at("id"),     json.at("role"),
      json.at("status"), value.is_string() ? parse_number(value.get<std::string>()).value_or(NAN) : value.get<double>(),
      json.at("test"),   json.at("detail")};
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Grade, verdict, clauses)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Registration, id, claim, supersedes, replicates, text, text_sha256, study, settings,
                                   implied, inputs, nonce, timestamp)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RunStart, id, replication, seed)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RunRecord, id, start, grade, folder, files, keys, costs, version, commit,
                                   vector_level)

namespace {

std::vector<Claim*> registered(Claims& claims, const std::string& id) {
  std::vector<Claim*> found;
  for (auto [place, end] = claims.places.equal_range(id); place != end; ++place)
    found.push_back(&claims.all[place->second]);
  if (found.empty()) refuse("it names the claim {}, which was not registered before it", excerpt(id));
  return found;
}

std::string seed_of(const LedgerEntry& registration, const RunStart& start) {
  constexpr size_t kDigits = 13;  // 52 bits, which a double holds exactly
  const std::string text =
      fmt::format("{}:{}{}{}", registration.hash, start.replication, start.nonce.empty() ? "" : ":", start.nonce);
  return std::to_string(std::stoull(io::sha256(text).substr(0, kDigits), nullptr, 16));
}

void add_registration(Claims& claims, const LedgerEntry& entry) {
  const Json payload = Json::parse(entry.payload);
  auto registration = payload.get<Registration>();
  registration.decoders = payload.value("decoders", TextMap{});
  registration.build = payload.value("build", "");
  if (io::sha256(registration.text) != registration.text_sha256) refuse("its criteria do not have the recorded hash");
  if (claims.places.contains(registration.id)) {
    if (!entry.joined) refuse("it registers {} a second time", excerpt(registration.id));
    for (Claim* claim : registered(claims, registration.id)) {
      const Registration& own = claim->registration;
      if (own.text != registration.text || own.inputs != registration.inputs || own.decoders != registration.decoders)
        continue;
      claim->twins.emplace_back(entry, std::move(registration));
      return;
    }
  }
  for (Claim* old :
       registration.supersedes.empty() ? std::vector<Claim*>() : registered(claims, registration.supersedes))
    old->superseded_by += (old->superseded_by.empty() ? "" : " and ") + registration.id;
  claims.places.emplace(registration.id, claims.all.size());
  claims.all.push_back({.entry = entry, .registration = std::move(registration)});
}

void add_start(Claims& claims, const LedgerEntry& entry) {
  const Json payload = Json::parse(entry.payload);
  auto start = payload.get<RunStart>();
  start.nonce = payload.value("nonce", "");
  for (Claim* claim : registered(claims, start.id)) {
    const auto gives_seed = [&](const auto& twin) { return seed_of(twin.first, start) == start.seed; };
    if (seed_of(claim->entry, start) != start.seed && std::ranges::none_of(claim->twins, gives_seed)) continue;
    // Only another clone can have been unaware of a finished run, or of one that was abandoned.
    const auto finished = std::ssize(claim->runs);
    const bool abandoned =
        std::ranges::any_of(claim->unfinished, [&](const auto& run) { return run.start.replication == finished; });
    const bool resumes =
        std::ranges::any_of(claim->unfinished, [&](const auto& run) { return run.start.seed == start.seed; });
    if (start.replication > finished || (!entry.joined && (start.replication != finished || (abandoned && !resumes))))
      break;
    claim->unfinished.push_back({entry, std::move(start)});
    return;
  }
  refuse("its seed is not the one that the registration gives");
}

/// A first run that is less favourable takes the place of the counted one, so that another clone is no second chance.
void add_run(Claim& claim, FinishedRun run) {
  const auto rank = [](const FinishedRun& own) {
    const std::string& verdict = own.record.grade.verdict;
    return std::tuple(verdict != "KILL", verdict == "PASS", own.time, own.record.folder);
  };
  const bool counts =
      run.replication == 0 && !claim.runs.empty() && run.seed != claim.runs[0].seed && rank(run) < rank(claim.runs[0]);
  claim.runs.insert(counts ? claim.runs.begin() : claim.runs.end(), std::move(run));
}

void add_result(Claims& claims, const LedgerEntry& entry) {
  const Json payload = Json::parse(entry.payload);
  auto record = payload.get<RunRecord>();
  record.revisions = payload.value("revisions", record.revisions);
  // Starts of several clones may have one number, but not one folder.
  for (const bool by_folder : {true, false}) {
    for (Claim* claim : registered(claims, record.id)) {
      const auto own = std::ranges::find_if(claim->unfinished, [&](const UnfinishedRun& run) {
        return run.entry.own_number == record.start && (!by_folder || folder_of(record.id, run.entry) == record.folder);
      });
      if (own == claim->unfinished.end()) continue;
      add_run(*claim, {entry.number, entry.time, std::stoull(own->start.seed), record, own->entry.number,
                       own->start.replication});
      claim->unfinished.erase(own);
      return;
    }
  }
  refuse("it is the result of a run that never started");
}

}  // namespace

std::string Registration::stamped_hash(const std::string& previous_hash) const {
  Registration bare = *this;
  bare.timestamp.clear();
  return io::sha256(previous_hash + payload_of(bare));
}

std::string payload_of(const Registration& registration) {
  Json payload = registration;
  if (!registration.decoders.empty()) payload["decoders"] = registration.decoders;
  if (!registration.build.empty()) payload["build"] = registration.build;
  return payload.dump();
}

std::string payload_of(const RunStart& start) {
  Json payload = start;
  if (!start.nonce.empty()) payload["nonce"] = start.nonce;
  return payload.dump();
}

std::string payload_of(const RunRecord& record) {
  Json payload = record;
  if (!record.revisions.empty()) payload["revisions"] = record.revisions;
  return payload.dump();
}

RunStart Claim::next_start(const std::string& fresh_nonce) const {
  RunStart start{registration.id, static_cast<int>(runs.size()), "", fresh_nonce};
  for (const UnfinishedRun& run : unfinished) {
    if (run.start.replication == start.replication) return run.start;
  }
  start.seed = seed_of(entry, start);
  return start;
}

std::string folder_of(const std::string& id, const LedgerEntry& start) { return id + "-" + start.hash.substr(0, 8); }

std::string Claim::standing() const {
  if (!runs.empty()) return runs.front().record.grade.verdict;
  return unfinished.empty() ? "NOT RUN" : "UNFINISHED";
}

const Claim* Claims::find(const std::string& id, const std::string& text) const {
  const auto [first, end] = places.equal_range(id);
  const auto same =
      std::find_if(first, end, [&](const auto& place) { return all[place.second].registration.text == text; });
  return first == end ? nullptr : &all[(same == end ? first : same)->second];
}

Claims claims_in(const std::vector<LedgerEntry>& entries) {
  Claims claims;
  for (const LedgerEntry& entry : entries) {
    try {
      if (entry.kind == "registration") add_registration(claims, entry);
      if (entry.kind == "start") add_start(claims, entry);
      if (entry.kind == "result") add_result(claims, entry);
    } catch (const InputError& error) {
      claims.problem = {entry.number, fmt::format("entry {}: {}", entry.number, error.what())};
    } catch (const Json::exception& error) {
      claims.problem = {entry.number, fmt::format("entry {}: it is not a whole {} entry: {}", entry.number, entry.kind,
                                                  error.what())};
    }
    if (claims.problem) break;
  }
  return claims;
}

Claims sound_claims_in(const std::vector<LedgerEntry>& entries) {
  Claims claims = claims_in(entries);
  if (claims.problem) refuse("the ledger is broken at {}. Restore it from a sound copy.", claims.problem->message);
  return claims;
}

Claims read_claims(const std::filesystem::path& ledger) {
  const std::vector<LedgerEntry> entries = read_sound_ledger(ledger);
  if (entries.empty())
    refuse("{} holds nothing yet. Start with 'fewread register FILE', or name another with --ledger.", ledger.string());
  return sound_claims_in(entries);
}

}  // namespace fewread::claims
