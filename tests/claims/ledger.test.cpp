#include "claims/ledger.hpp"

#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>
#include <fstream>
#include <functional>
#include <random>
#include <set>

#include "core/text.hpp"
#include "io/hash.hpp"
#include "tests/io/scratch_folder.hpp"
#include "tests/testing.hpp"

namespace fewread {
namespace {

namespace fs = std::filesystem;

struct Ledger {
  ScratchFolder folder;
  fs::path path = folder.path / "ledger.jsonl";
  fs::path head = folder.path / "ledger.jsonl.head";

  claims::LedgerEntry add(const std::string& payload = "{\n \"text\": \"µ\\n\"}") const {
    return claims::LedgerWriter(path).append("note", payload);
  }
  std::string bytes() const { return io::read_file(path, io::kMebibyte); }
  void set(const std::string& bytes) const { std::ofstream(path) << bytes; }
  int first_bad() const { return claims::read_ledger(path).problem.value_or(claims::LedgerProblem{}).entry; }
  std::string complaint() const {
    return refusal([&] { add(); });
  }
};

pid_t start(const std::function<bool()>& work) {
  const pid_t child = fork();
  if (child == 0) {
    try {
      _exit(work() ? 0 : 1);
    } catch (...) {
      _exit(2);
    }
  }
  REQUIRE(child > 0);
  return child;
}

int status_of(pid_t child) {
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

std::string padded(size_t bytes) { return R"({"pad":")" + std::string(bytes, 'x') + "\"}"; }

}  // namespace

TEST_CASE_METHOD(Ledger, "a ledger exists only once an entry is appended") {
  CHECK(first_bad() == 0);
  CHECK(claims::LedgerWriter(path).entries().empty());
  CHECK(!fs::exists(folder.path));
  const claims::LedgerEntry entry = add();
  CHECK(entry.hash == io::sha256(bytes().substr(0, bytes().size() - 76)));
  CHECK(io::read_file(head, 100) == "1 " + entry.hash + "\n");
  const claims::LedgerWriter holder(path);
  CHECK(claims::read_ledger(path).entries.at(0).payload == R"({"text":"µ\n"})");
}

TEST_CASE_METHOD(Ledger, "every edit, removal and swap is named") {
  for (int i = 0; i < 4; ++i) add();
  const std::string sound = bytes();
  for (size_t at = 0, line = 1; at < sound.size(); line += sound[at++] == '\n' ? 1 : 0) {
    for (const std::string& other : {std::string(1, static_cast<char>(sound[at] ^ 1)), std::string(1, '\0'), {}}) {
      set(std::string(sound).replace(at, 1, other));
      REQUIRE(first_bad() == static_cast<int>(line));
    }
  }
  const std::vector<std::string> lines = split(sound, '\n');
  for (int i = 0; i < 4; ++i) {
    auto changed = lines;
    changed.erase(changed.begin() + i);
    set(join(changed, "\n"));
    CHECK(first_bad() == i + 1);
    CHECK(mentions(complaint(), "unsound"));
    CHECK(bytes() == join(changed, "\n"));
    changed = lines;
    const std::string body = changed[i].substr(0, changed[i].size() - 75).replace(lines[i].find("note"), 1, "v");
    changed[i] = body + R"(,"hash":")" + io::sha256(body) + "\"}";
    set(join(changed, "\n"));
    CHECK(first_bad() == i + 1);
    for (int j = i + 1; j < 4; ++j) {
      changed = lines;
      std::swap(changed[i], changed[j]);
      set(join(changed, "\n"));
      CHECK(first_bad() == i + 1);
    }
  }
  set(join(lines, "\r\n"));
  CHECK(mentions(complaint(), "CRLF"));
  fs::remove(path);
  CHECK(mentions(complaint(), "no ledger"));
  CHECK(!fs::exists(path));
  set(sound);
  const std::string sound_head = io::read_file(head, 100);
  for (size_t at = 0; at < sound_head.size(); ++at) {
    std::ofstream(head) << std::string(sound_head).replace(at, 1, 1, static_cast<char>(sound_head[at] ^ 1));
    CHECK(first_bad() > 0);
  }
  fs::remove(head);
  CHECK(mentions(complaint(), "head file is missing"));
}

TEST_CASE_METHOD(Ledger, "an append cut at any byte is a remark, and is mended") {
  const size_t earlier = GENERATE(0, 1);
  const std::string old_head = earlier == 0 ? "0 " + std::string(64, '0') + "\n" : "1 " + add().hash + "\n";
  const size_t old_size = earlier == 0 ? 0 : bytes().size();
  add();
  const std::string whole = bytes();
  for (size_t size = old_size + 1; size <= whole.size(); ++size) {
    set(whole.substr(0, size));
    std::ofstream(head) << old_head;
    REQUIRE(claims::read_ledger(path).remarks.size() == 1);
    REQUIRE(claims::LedgerWriter(path).repairs().size() == 1);
    const claims::LedgerContents mended = claims::read_ledger(path);
    REQUIRE((!mended.problem && mended.remarks.empty()));
    REQUIRE(mended.entries.size() == earlier + (size == whole.size() ? 1 : 0));
  }
  add();
  std::ofstream(head) << old_head;
  CHECK(mentions(complaint(), "out of date"));
}

TEST_CASE_METHOD(Ledger, "sixteen writers lose nothing, and a reader beside them sees no problem") {
  std::vector<pid_t> writers(16);
  for (size_t w = 0; w < writers.size(); ++w) {
    writers[w] = start([&] {
      for (int i = 0; i < 5; ++i) {
        (void)claims::LedgerWriter(path);  // one that gives up removes a ledger that is still empty
        add(fmt::format(R"({{"writer":{},"i":{}}})", w, i));
      }
      return true;
    });
  }
  for (const pid_t writer : writers) {
    for (int i = 0; i < 10; ++i) CHECK(first_bad() == 0);
    CHECK(status_of(writer) == 0);
  }
  std::set<std::string> payloads;
  for (const claims::LedgerEntry& entry : claims::read_ledger(path).entries) payloads.insert(entry.payload);
  CHECK(payloads.size() == 80);
}

TEST_CASE_METHOD(Ledger, "kills at random moments lose no acknowledged entry") {
  const char* asked = std::getenv("FEWREAD_LEDGER_KILLS");
  const int kills = asked != nullptr ? std::stoi(asked) : 40;
  std::mt19937 random(7);
  int mended = 0;
  size_t acknowledged = 0;
  for (int round = 0; round < kills; ++round) {
    if (round % 5 == 0) fs::remove_all(folder.path);  // so that first appends are killed too
    std::array<int, 2> ends{};
    REQUIRE(pipe(ends.data()) == 0);
    const pid_t child = start([&] {
      for (std::string hash(64, '-'); write(ends[1], hash.data(), hash.size()) == 64;) hash = add(padded(9000)).hash;
      return false;
    });
    close(ends[1]);
    std::string hash(64, ' ');
    CHECK(read(ends[0], hash.data(), hash.size()) == 64);
    usleep(random() % 8000);
    kill(child, SIGKILL);
    REQUIRE(WIFSIGNALED(status_of(child)));
    const claims::LedgerContents found = claims::read_ledger(path);
    REQUIRE(!found.problem);
    const claims::LedgerWriter next(path);
    REQUIRE(next.repairs().size() == found.remarks.size());
    mended += next.repairs().empty() ? 0 : 1;
    for (; read(ends[0], hash.data(), hash.size()) == 64; ++acknowledged) {
      REQUIRE(std::ranges::count(next.entries(), hash, &claims::LedgerEntry::hash) == 1);
    }
    close(ends[0]);
  }
  if (asked != nullptr) WARN(kills << " kills, " << acknowledged << " acknowledged entries, " << mended << " repairs");
}

TEST_CASE_METHOD(Ledger, "an append past the file size limit leaves the ledger sound") {
  add();
  const std::string before = bytes();
  for (const rlim_t most : {rlim_t{0}, rlim_t{before.size() + 10}}) {
    const pid_t child = start([&] {
      const rlimit limit{most, most};
      return setrlimit(RLIMIT_FSIZE, &limit) == 0 && mentions(complaint(), "the entry was not added");
    });
    CHECK(status_of(child) == 0);
    CHECK(bytes() == before);
  }
  CHECK(add().number == 2);
}

TEST_CASE_METHOD(Ledger, "an append to a full disk leaves the ledger sound") {
  add();
  const std::string before = bytes();
  fs::create_symlink("/dev/full", head.string() + ".part");
  CHECK(mentions(complaint(), "No space left"));
  CHECK(bytes() == before);
  CHECK(add().number == 2);
}

}  // namespace fewread
