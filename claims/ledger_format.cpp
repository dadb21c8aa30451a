#include "claims/ledger_format.hpp"

#include <array>
#include <charconv>
#include <ctime>
#include <nlohmann/json.hpp>
#include <set>
#include <unordered_map>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/hash.hpp"
#include "io/json_limits.hpp"

namespace fewread::claims {
namespace {

using OrderedJson = nlohmann::ordered_json;

constexpr int kFormat = 2;
constexpr const char* kMergeKind = "merge";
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
  return fmt::format(R"({{"format":{},"number":{},"time":{},"kind":{},"payload":)", entry.format, entry.own_number,
                     OrderedJson(entry.time).dump(), OrderedJson(entry.kind).dump());
}
std::string link_to(const std::string& previous) { return fmt::format(R"(,"previous":"{:0>64}")", previous); }
std::string seal(const std::string& hash) { return fmt::format(R"(,"hash":"{}"}})", hash); }

LedgerProblem entry_problem(size_t number, std::string_view what) {
  return {static_cast<int>(number), fmt::format("entry {} {}", number, what)};
}

/// Fills in the entry of this line, or says what is wrong with the line itself.
std::optional<LedgerProblem> parse_entry(std::string_view line, size_t number, LedgerEntry& entry) {
  entry.number = static_cast<int>(number);
  if (line.ends_with("}\r")) return entry_problem(number, kCrlf);
  std::string_view body = line.substr(0, line.size() - std::min(line.size(), kSealBytes));
  entry.hash = io::sha256(body);
  if (line.substr(body.size()) != seal(entry.hash)) {
    return entry_problem(number, "does not match its hash: it was edited or damaged.");
  }
  LedgerProblem malformed = entry_problem(number, "is not laid out as fewread writes entries.");
  std::string& previous = entry.previous;
  try {
    const OrderedJson object = parse(line, kLineLimits);
    if (object.at("format") != 1 && object.at("format") != kFormat)
      return entry_problem(number, "has an unknown format. Use a newer fewread.");
    object.at("format").get_to(entry.format);
    if (!object.at("payload").is_object() || !object.at("number").is_number_integer()) return malformed;
    object.at("number").get_to(entry.own_number);
    object.at("time").get_to(entry.time);
    object.at("kind").get_to(entry.kind);
    object.at("previous").get_to(previous);
    if (entry.kind == kMergeKind) object.at("payload").at("joins").get_to(entry.joins);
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
  if (previous == hash_after({}, 0)) previous.clear();
  return std::nullopt;
}

/// For a ledger without a merge.
std::optional<LedgerProblem> check_chain(const std::vector<LedgerEntry>& entries) {
  for (size_t n = 0; n < entries.size(); ++n) {
    const LedgerEntry& entry = entries[n];
    if (entry.own_number != entry.number)
      return entry_problem(n + 1, fmt::format("was removed or moved: its line holds entry {}.", entry.own_number));
    if (n == 0 && !entry.previous.empty())
      return entry_problem(1, "does not start a chain: it follows some other entry.");
    if (n > 0 && entry.previous != entries[n - 1].hash)
      return entry_problem(n, "is not the one that the next entry follows: one of the two was replaced.");
  }
  return std::nullopt;
}

using Places = std::unordered_map<std::string_view, size_t>;

/// The places of an entry and all that it rests on, in the one order that a ledger may have them: first what the entry
/// follows, then what it joins and that lacks, and then itself. A hash that is not there is passed over.
std::vector<size_t> history_of(const std::string& last, const std::vector<LedgerEntry>& entries, const Places& places) {
  std::vector<size_t> order;
  std::vector<bool> seen(entries.size());
  std::vector<std::pair<std::string_view, bool>> stack{{last, false}};  // with whether its parents are done
  while (!stack.empty()) {
    const auto [hash, ready] = stack.back();
    stack.pop_back();
    const auto place = places.find(hash);
    if (place == places.end()) continue;
    if (ready) order.push_back(place->second);
    if (seen[place->second]) continue;
    seen[place->second] = true;
    stack.insert(stack.end(),
                 {{hash, true}, {entries[place->second].joins, false}, {entries[place->second].previous, false}});
  }
  return order;
}

/// For a ledger with merges. Only a `whole` one has the last entry that fixes their order.
std::optional<LedgerProblem> check_history(std::vector<LedgerEntry>& entries, bool whole) {
  Places places;
  for (LedgerEntry& entry : entries) {
    const auto before = places.find(entry.previous);
    const bool merge = entry.kind == kMergeKind;
    if ((before == places.end() && !entry.previous.empty()) || (merge && !places.contains(entry.joins)))
      return entry_problem(entry.number, "follows an entry that was removed, moved or replaced.");
    const int next = before == places.end() ? 1 : entries[before->second].own_number + 1;
    if (merge ? entry.own_number < next : entry.own_number != next)
      return entry_problem(entry.number, "has the wrong number.");
    if (!places.emplace(entry.hash, entry.number - 1).second) return entry_problem(entry.number, "is there twice.");
    for (size_t n = before == places.end() ? 0 : before->second + 1; merge && n + 1 < entry.number; ++n)
      entries[n].joined = true;
  }
  if (!whole || entries.empty()) return std::nullopt;
  const std::vector<size_t> order = history_of(entries.back().hash, entries, places);
  for (size_t n = 0; n < entries.size(); ++n) {
    if (n == order.size() || order[n] != n)
      return entry_problem(n + 1, "was added or moved, or the merge that joined it was removed.");
  }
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
  const bool one_merge = !entries.empty() && entries.back().kind == kMergeKind && covered <= entries.size() &&
                         link_to(entries.back().previous) == link_to(hash_after(entries, covered));
  if (entries.size() > covered + 1 && !one_merge) {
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
  const auto number = static_cast<int>(entries.size() + 1);
  LedgerEntry entry{number, utc_now(), kind,   object.dump(),
                    "",     kFormat,   number, entries.empty() ? "" : entries.back().hash};
  entry.hash = io::sha256(opening(entry) + entry.payload + link_to(entry.previous));
  entries.push_back(std::move(entry));
  return line_of(entries.back());
}

std::string line_of(const LedgerEntry& entry) {
  return opening(entry) + entry.payload + link_to(entry.previous) + seal(entry.hash) + '\n';
}

std::string chain_merge(std::vector<LedgerEntry>& entries, const std::vector<LedgerEntry>& other) {
  const auto hashes = each<std::string>(entries, &LedgerEntry::hash);
  const std::set<std::string> held(hashes.begin(), hashes.end());
  std::string lines;
  for (LedgerEntry entry : other) {
    if (held.contains(entry.hash)) continue;
    entry.number = static_cast<int>(entries.size() + 1);
    entry.joined = true;
    lines += line_of(entries.emplace_back(std::move(entry)));
  }
  const auto number = static_cast<int>(entries.size() + 1);
  LedgerEntry merge{number,
                    utc_now(),
                    kMergeKind,
                    OrderedJson{{"joins", other.back().hash}}.dump(),
                    "",
                    kFormat,
                    number,
                    hashes.empty() ? "" : hashes.back(),
                    other.back().hash};
  merge.hash = io::sha256(opening(merge) + merge.payload + link_to(merge.previous));
  return lines + line_of(entries.emplace_back(std::move(merge)));
}

bool holds_conflict(std::string_view text) {
  return text.starts_with("<<<<<<< ") || text.find("\n<<<<<<< ") != std::string_view::npos;
}

std::array<std::vector<LedgerEntry>, 2> sides_of_conflict(std::string_view lines, std::string_view heads) {
  std::vector<LedgerEntry> pool;
  for (size_t number = 1; const std::string& line : split(lines, '\n')) {
    const bool marker = line.empty() || std::string_view("<=>|").find(line[0]) != std::string_view::npos;
    if (const auto problem = marker ? std::nullopt : parse_entry(line, number, pool.emplace_back()))
      refuse("{}", problem->message);
    ++number;
  }
  Places places;
  for (size_t n = 0; n < pool.size(); ++n) places.emplace(pool[n].hash, n);
  // Git may put the head that both began from between the two.
  std::vector<Head> ends;
  for (const std::string& line : split(heads, '\n')) {
    if (const auto head = parse_head(line + "\n")) ends.push_back(*head);
  }
  if (ends.size() < 2)
    refuse("its head file has lost one side. Restore the conflict with 'git checkout --merge' on both files.");
  if (!pool.empty() && pool.back().previous == ends[0].hash && pool.back().joins == ends.back().hash)
    ends[0] = {static_cast<size_t>(pool.back().own_number), pool.back().hash};
  std::array<std::vector<LedgerEntry>, 2> sides;
  std::set<size_t> used;
  for (const int side : {0, 1}) {
    const Head& head = side == 0 ? ends.front() : ends.back();
    std::string text;
    for (const size_t place : history_of(head.hash, pool, places)) text += line_of(pool[*used.insert(place).first]);
    const std::string named = fmt::format("{} {}\n", head.count, head.hash);
    LedgerContents contents = scan_ledger({named, text, named}).contents;
    if (contents.problem) refuse("on {} side, {}", side == 0 ? "your" : "the other", contents.problem->message);
    sides.at(side) = std::move(contents.entries);
  }
  if (used.size() < places.size())
    refuse("it holds an entry of neither side. Restore the conflict with 'git checkout --merge'.");
  return sides;
}

LedgerScan scan_ledger(const LedgerFiles& files) {
  LedgerScan scan;
  auto& [entries, problem, remarks] = scan.contents;
  std::string_view rest = files.lines ? std::string_view(*files.lines) : std::string_view();
  if (holds_conflict(rest) || holds_conflict(files.head.value_or(""))) {
    problem = {1, "git has left a conflict in it. Run 'fewread ledger merge' to keep both sides, and then commit."};
    return scan;
  }
  const bool merged = rest.find(R"(Z","kind":"merge","payload":)") != std::string_view::npos;
  for (size_t end = rest.find('\n'); end != std::string_view::npos && !problem; end = rest.find('\n')) {
    // A power cut can leave zeros in place of blocks of the last line.
    if (end + 1 == rest.size() && rest.find('\0') != std::string_view::npos) break;
    LedgerEntry entry;
    problem = parse_entry(rest.substr(0, end), entries.size() + 1, entry);
    if (!problem) entries.push_back(std::move(entry));
    rest.remove_prefix(end + 1);
    scan.sound_bytes += end + 1;
  }
  if (auto earlier = merged ? check_history(entries, !problem) : check_chain(entries)) problem = std::move(earlier);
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
