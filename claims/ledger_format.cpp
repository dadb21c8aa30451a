#include "claims/ledger_format.hpp"

#include <array>
#include <charconv>
#include <ctime>
#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "io/hash.hpp"
#include "io/json_limits.hpp"

namespace fewread::claims {
namespace {

using OrderedJson = nlohmann::ordered_json;

constexpr int kFormat = 1;
constexpr io::JsonLimits kPayloadLimits{.levels = 128, .values = 5'000'000, .keys = 10'000};
/// With room for the fields around the payload.
constexpr io::JsonLimits kLineLimits{kPayloadLimits.levels + 1, kPayloadLimits.values + 7, kPayloadLimits.keys};
constexpr size_t kHashDigits = 64;
constexpr size_t kSealBytes = std::string_view(R"(,"hash":""})").size() + kHashDigits;
constexpr std::string_view kCrlf =
    "has CRLF line ends, which change the hashed bytes. Git does this at checkout: mark the ledger, its head and the "
    "run folders -text in .gitattributes, and check them out again.";

/// The hash after the first `count` entries.
std::string hash_after(const std::vector<LedgerEntry>& entries, size_t count) {
  return count == 0 ? std::string(kHashDigits, '0') : entries[count - 1].hash;
}

std::string utc_now() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%FT%TZ", gmtime_r(&now, &parts))};
}

OrderedJson parse(std::string_view text, const io::JsonLimits& limits) {
  if (const auto excess = io::json_excess(text, limits)) refuse("A ledger entry {}, the limit.", *excess);
  return OrderedJson::parse(text);
}

std::string opening(const LedgerEntry& entry) {
  return fmt::format(R"({{"format":{},"number":{},"time":{},"kind":{},"payload":)", kFormat, entry.number,
                     OrderedJson(entry.time).dump(), OrderedJson(entry.kind).dump());
}
std::string link_to(const std::string& previous) { return fmt::format(R"(,"previous":"{}")", previous); }
std::string seal(const std::string& hash) { return fmt::format(R"(,"hash":"{}"}})", hash); }

LedgerProblem entry_problem(size_t number, std::string_view what) {
  return {static_cast<int>(number), fmt::format("entry {} {}", number, what)};
}

/// Adds the line's entry to `entries`, or says what is wrong.
std::optional<LedgerProblem> take_entry(std::string_view line, std::vector<LedgerEntry>& entries) {
  const size_t number = entries.size() + 1;
  if (line.ends_with("}\r")) return entry_problem(number, kCrlf);
  std::string_view body = line.substr(0, line.size() - std::min(line.size(), kSealBytes));
  LedgerEntry entry;
  entry.hash = io::sha256(body);
  if (line.substr(body.size()) != seal(entry.hash)) {
    return entry_problem(number, "does not match its hash: it was edited or damaged.");
  }
  LedgerProblem malformed = entry_problem(number, "is not laid out as fewread writes entries.");
  std::string previous;
  try {
    const OrderedJson object = parse(line, kLineLimits);
    if (object.at("format") != kFormat) return entry_problem(number, "has an unknown format. Use a newer fewread.");
    if (!object.at("payload").is_object() || !object.at("number").is_number_integer()) return malformed;
    object.at("number").get_to(entry.number);
    object.at("time").get_to(entry.time);
    object.at("kind").get_to(entry.kind);
    object.at("previous").get_to(previous);
  } catch (const OrderedJson::exception&) {
    return malformed;
  } catch (const InputError&) {
    return malformed;
  }
  if (!body.starts_with(opening(entry)) || !body.ends_with(link_to(previous))) return malformed;
  body.remove_prefix(opening(entry).size());
  body.remove_suffix(link_to(previous).size());
  if (!OrderedJson::accept(body)) return malformed;
  entry.payload = body;
  if (entry.number != static_cast<int>(number)) {
    return entry_problem(number, fmt::format("was removed or moved: its line holds entry {}.", entry.number));
  }
  if (previous != hash_after(entries, entries.size())) {
    if (entries.empty()) return entry_problem(number, "does not start a chain: it follows some other entry.");
    return entry_problem(number - 1, "is not the one that the next entry follows: one of the two was replaced.");
  }
  entries.push_back(std::move(entry));
  return std::nullopt;
}

struct Head {
  size_t count = 0;
  std::string hash;
};

std::optional<Head> parse_head(const std::optional<std::string>& text) {
  if (!text || text->size() <= kHashDigits) return std::nullopt;
  Head head{.count = 0, .hash = text->substr(text->size() - kHashDigits - 1, kHashDigits)};
  std::from_chars(text->data(), text->data() + text->size(), head.count);
  if (*text != fmt::format("{} {}\n", head.count, head.hash)) return std::nullopt;
  return head;
}

std::optional<LedgerProblem> check_head(const LedgerFiles& files, LedgerScan& scan) {
  const std::vector<LedgerEntry>& entries = scan.contents.entries;
  const size_t last = std::max<size_t>(entries.size(), 1);
  if (!files.head) {
    if (!files.lines || files.lines->empty()) return std::nullopt;
    return entry_problem(last, "may not be the last: the head file is missing. Restore it beside the ledger.");
  }
  if (!files.lines) return entry_problem(1, "is missing: there is a head file but no ledger. Restore the ledger.");
  if (files.head->ends_with("\r\n")) return entry_problem(last, fmt::format("has a head file that {}", kCrlf));
  const std::optional<Head> head = parse_head(files.head);
  if (!head) return entry_problem(last, "may not be the last: the head file is damaged.");
  if (head->count > entries.size()) {
    return entry_problem(entries.size() + 1,
                         fmt::format("was removed or cut short: the head file counts {}.", head->count));
  }
  if (head->hash != hash_after(entries, head->count)) {
    return entry_problem(std::max<size_t>(head->count, 1),
                         "is not the one that the head file names: one of the two was replaced.");
  }
  const size_t covered = parse_head(files.later_head).value_or(*head).count;
  if (entries.size() > covered + 1) {
    return entry_problem(covered + 1, "and those after it are not covered by the head file, which is out of date.");
  }
  scan.head_behind = entries.size() > covered;
  return std::nullopt;
}

}  // namespace

std::filesystem::path head_path(const std::filesystem::path& ledger) {
  std::error_code error;
  const std::filesystem::path target = std::filesystem::weakly_canonical(ledger, error);
  return (error ? ledger : target).string() + ".head";
}

std::string head_text(const std::vector<LedgerEntry>& entries) {
  return fmt::format("{} {}\n", entries.size(), hash_after(entries, entries.size()));
}

std::string chain_entry(std::vector<LedgerEntry>& entries, const std::string& kind, const std::string& payload) {
  const OrderedJson object = parse(payload, kPayloadLimits);
  if (!object.is_object()) throw std::logic_error("a ledger entry's payload must be a JSON object");
  LedgerEntry entry{static_cast<int>(entries.size() + 1), utc_now(), kind, object.dump(), ""};
  const std::string body = opening(entry) + entry.payload + link_to(hash_after(entries, entries.size()));
  entry.hash = io::sha256(body);
  entries.push_back(std::move(entry));
  return body + seal(entries.back().hash) + '\n';
}

LedgerScan scan_ledger(const LedgerFiles& files) {
  LedgerScan scan;
  auto& [entries, problem, remarks] = scan.contents;
  std::string_view rest = files.lines ? std::string_view(*files.lines) : std::string_view();
  for (size_t end = rest.find('\n'); end != std::string_view::npos && !problem; end = rest.find('\n')) {
    // A power cut can leave zeros in place of blocks of the last line.
    if (end + 1 == rest.size() && rest.find('\0') != std::string_view::npos) break;
    problem = take_entry(rest.substr(0, end), entries);
    rest.remove_prefix(end + 1);
    scan.sound_bytes += end + 1;
  }
  if (!problem) problem = check_head(files, scan);
  if (problem) {
    entries.resize(std::min<size_t>(entries.size(), problem->entry - 1));
    return scan;
  }
  scan.torn_bytes = rest.size();
  if (scan.head_behind) {
    remarks.push_back(fmt::format(
        "Entry {} is whole, but the head file does not cover it yet. The next command that writes will mend that.",
        entries.size()));
  }
  if (scan.torn_bytes > 0) {
    remarks.push_back(fmt::format(
        "An unfinished write left {} bytes after the last entry. The next command that writes will remove them.",
        scan.torn_bytes));
  }
  return scan;
}

}  // namespace fewread::claims
