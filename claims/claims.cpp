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

Claim& registered(Claims& claims, const std::string& id) {
  const auto found = std::ranges::find(claims.all, id, [](const Claim& claim) { return claim.registration.id; });
  if (found == claims.all.end()) refuse("it names the claim {}, which was not registered before it", excerpt(id));
  return *found;
}

void add_registration(Claims& claims, const LedgerEntry& entry, const std::string& previous_hash) {
  const Json payload = Json::parse(entry.payload);
  auto registration = payload.get<Registration>();
  registration.decoders = payload.value("decoders", TextMap{});
  if (claims.find(registration.id) != nullptr) refuse("it registers {} a second time", excerpt(registration.id));
  if (io::sha256(registration.text) != registration.text_sha256) refuse("its criteria do not have the recorded hash");
  if (!registration.supersedes.empty()) registered(claims, registration.supersedes).superseded_by = registration.id;
  claims.all.push_back({.entry = entry, .previous_hash = previous_hash, .registration = registration});
}

void add_start(Claims& claims, const LedgerEntry& entry) {
  const auto start = Json::parse(entry.payload).get<RunStart>();
  Claim& claim = registered(claims, start.id);
  const std::uint64_t seed = claim.seed(static_cast<int>(claim.runs.size()));
  if (start.seed != std::to_string(seed)) refuse("its seed is not the one that the registration gives");
  claim.unfinished[entry.number] = seed;
}

void add_result(Claims& claims, const LedgerEntry& entry) {
  const Json payload = Json::parse(entry.payload);
  auto record = payload.get<RunRecord>();
  record.revisions = payload.value("revisions", record.revisions);
  Claim& claim = registered(claims, record.id);
  const auto start = claim.unfinished.extract(record.start);
  if (start.empty()) refuse("it is the result of a run that never started");
  claim.runs.push_back({entry.number, entry.time, start.mapped(), record});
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
  return payload.dump();
}

std::string payload_of(const RunStart& start) { return Json(start).dump(); }

std::string payload_of(const RunRecord& record) {
  Json payload = record;
  if (!record.revisions.empty()) payload["revisions"] = record.revisions;
  return payload.dump();
}

std::uint64_t Claim::seed(int replication) const {
  constexpr size_t kDigits = 13;  // 52 bits, which a double holds exactly
  return std::stoull(io::sha256(fmt::format("{}:{}", entry.hash, replication)).substr(0, kDigits), nullptr, 16);
}

std::string Claim::standing() const {
  if (!runs.empty()) return runs.front().record.grade.verdict;
  return unfinished.empty() ? "NOT RUN" : "UNFINISHED";
}

const Claim* Claims::find(const std::string& id) const {
  const auto found = std::ranges::find(all, id, [](const Claim& claim) { return claim.registration.id; });
  return found == all.end() ? nullptr : &*found;
}

Claims claims_in(const std::vector<LedgerEntry>& entries) {
  Claims claims;
  std::string previous_hash;
  for (const LedgerEntry& entry : entries) {
    try {
      if (entry.kind == "registration") add_registration(claims, entry, previous_hash);
      if (entry.kind == "start") add_start(claims, entry);
      if (entry.kind == "result") add_result(claims, entry);
    } catch (const InputError& error) {
      claims.problem = {entry.number, fmt::format("entry {}: {}", entry.number, error.what())};
    } catch (const Json::exception& error) {
      claims.problem = {entry.number, fmt::format("entry {}: it is not a whole {} entry: {}", entry.number, entry.kind,
                                                  error.what())};
    }
    if (claims.problem) break;
    previous_hash = entry.hash;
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
