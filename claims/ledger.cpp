#include "claims/ledger.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <span>
#include <system_error>

#include "claims/ledger_format.hpp"
#include "core/error.hpp"
#include "core/interrupt.hpp"
#include "core/text.hpp"

namespace fewread::claims {
namespace {

namespace fs = std::filesystem;

constexpr int kMostAttempts = 100;

template <typename Status>
Status checked(Status status) {
  if (status < 0) throw std::system_error(errno, std::generic_category());
  return status;
}

class File {
 public:
  File(const fs::path& path, int flags) : descriptor_(checked(open(path.c_str(), flags | O_CLOEXEC, 0666))) {}
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() { close(descriptor_); }

  struct stat status() const {
    struct stat status{};
    checked(fstat(descriptor_, &status));
    return status;
  }

  std::string read(const fs::path& name) const {
    const struct stat now = status();
    if (!S_ISREG(now.st_mode) || static_cast<size_t>(now.st_size) > kLargestLedgerBytes) {
      refuse("{}: is not an ordinary file of at most 1 GiB. Name the ledger's file.", name.string());
    }
    std::string bytes(now.st_size, '\0');
    size_t done = 0;
    while (const size_t count =
               checked(pread(descriptor_, bytes.data() + done, bytes.size() - done, static_cast<off_t>(done)))) {
      done += count;
    }
    bytes.resize(done);
    return bytes;
  }

  void write(std::string_view bytes, size_t offset) const {
    rlimit limit{};
    checked(getrlimit(RLIMIT_FSIZE, &limit));  // past it, the system would end the process without a message
    if (offset + bytes.size() > std::min<rlim_t>(limit.rlim_cur, kLargestLedgerBytes)) {
      throw std::system_error(EFBIG, std::generic_category());
    }
    for (size_t done = 0; done < bytes.size();) {
      done += checked(pwrite(descriptor_, bytes.data() + done, bytes.size() - done, static_cast<off_t>(offset + done)));
    }
    sync();
  }

  void sync() const { checked(fsync(descriptor_)); }
  bool cut(size_t bytes) const { return ftruncate(descriptor_, static_cast<off_t>(bytes)) == 0; }

  /// False if the writer before removed the file that was waited for.
  bool lock(const fs::path& path) const {
    while (flock(descriptor_, LOCK_EX) != 0) {
      if (errno == ENOLCK || errno == ENOSYS || errno == EOPNOTSUPP) {
        refuse(
            "{}: its file system has no locks, without which two writers could break the ledger. Keep it on another, "
            "with --ledger.",
            path.string());
      }
      if (errno != EINTR) checked(-1);
      check_interrupt();
    }
    struct stat named{};
    return stat(path.c_str(), &named) == 0 && named.st_ino == status().st_ino;
  }

 private:
  int descriptor_;
};

std::optional<std::string> bytes_of(const fs::path& path) {
  try {
    return File(path, O_RDONLY | O_NONBLOCK).read(path);
  } catch (const std::system_error& error) {
    if (error.code() == std::errc::no_such_file_or_directory) return std::nullopt;
    refuse("{}: cannot be read: {}. Check the path.", path.string(), error.code().message());
  }
}

void refuse_if_unsound(const fs::path& path, const LedgerContents& contents) {
  if (!contents.problem) return;
  if (has_conflict(path)) refuse("{}: {}", path.string(), contents.problem->message);
  refuse("{}: {} Nothing is added to an unsound ledger; restore it and its head file from a copy.", path.string(),
         contents.problem->message);
}

}  // namespace

std::vector<LedgerEntry> read_sound_ledger(const fs::path& path) {
  LedgerContents contents = read_ledger(path);
  if (contents.problem) refuse("{} is broken: {}", path.string(), contents.problem->message);
  return std::move(contents.entries);
}

// No lock is taken. Writers move the head on only after the lines, so lines read after a head hold all that it counts.
LedgerContents read_ledger(const fs::path& path) {
  const fs::path head = head_path(path);
  LedgerFiles before;
  for (int attempt = 1;; ++attempt) {
    LedgerFiles files{bytes_of(head), bytes_of(path), bytes_of(head)};
    LedgerScan scan = scan_ledger(files);
    // A problem counts once it is seen twice, since a writer may have been mending the tail.
    if (!scan.contents.problem || files == before || attempt == kMostAttempts) return std::move(scan.contents);
    before = std::move(files);
  }
}

struct LedgerWriter::State {
  explicit State(const fs::path& ledger) : path(ledger), head(head_path(ledger)), draft(head.string() + ".part") {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  /// The file was made only to be locked, unless something was appended.
  ~State() {
    if (!locked) return;
    std::error_code ignored;
    fs::remove(draft, ignored);
    fs::remove(fs::weakly_canonical(path, ignored).string() + ".part", ignored);
    if (fs::exists(head, ignored) || new_paths.empty() || fs::file_size(path, ignored) != 0) return;
    for (const fs::path& made : new_paths) fs::remove(made, ignored);
  }

  void lock() {
    for (fs::path part = fs::absolute(path); !fs::exists(fs::symlink_status(part)); part = part.parent_path()) {
      new_paths.push_back(part);
    }
    for (int attempt = 1; !locked; ++attempt) {
      try {
        fs::create_directories(fs::absolute(path).parent_path());
        file = std::make_unique<File>(path, O_RDWR | O_CREAT);
        locked = file->lock(path);
      } catch (const std::system_error& error) {  // another writer may just have removed the empty folder
        if (error.code() != std::errc::no_such_file_or_directory || attempt >= kMostAttempts) throw;
      }
    }
  }

  void draft_head() const { File(draft, O_WRONLY | O_CREAT | O_TRUNC).write(head_text(entries), 0); }
  static void sync_folder_of(const fs::path& file) { File(fs::absolute(file).parent_path(), O_RDONLY).sync(); }

  void replace_head() const {
    draft_head();
    fs::rename(draft, head);
    sync_folder_of(head);
  }

  void load_and_mend() {
    const std::optional<std::string> head_bytes = bytes_of(head);
    // Through the locked descriptor: on NFS, closing another one would drop the lock.
    LedgerScan scan = scan_ledger({head_bytes, file->read(path), head_bytes});
    refuse_if_unsound(path, scan.contents);
    entries = std::move(scan.contents.entries);
    bytes = scan.sound_bytes;
    if (scan.torn_bytes > 0) {
      if (!file->cut(bytes)) checked(-1);
      repairs.push_back(fmt::format("Removed {} bytes that an interrupted write left after the ledger's last entry.",
                                    scan.torn_bytes));
    }
    if (scan.torn_bytes > 0 || scan.head_behind) file->sync();
    if (scan.head_behind) {
      replace_head();
      repairs.push_back(fmt::format("Kept entry {}, which an interrupted write left whole, and updated the head file.",
                                    entries.size()));
    }
  }

  void append(const std::string& kind, const std::string& payload) {
    if (entries.empty()) {  // with a head of no entries, an interrupted first append is like any other
      for (const fs::path& made : new_paths) sync_folder_of(made);
      replace_head();
    }
    const std::string line = chain_entry(entries, kind, payload);
    try {
      draft_head();
      file->write(line, bytes);
      fs::rename(draft, head);
    } catch (const std::system_error&) {
      entries.pop_back();
      file->cut(bytes);  // if this fails too, the next writer mends the tail
      throw;
    }
    bytes += line.size();
  }

  /// In one step, with the lock on the new file before any other writer can see it. The head follows.
  void replace_lines() {
    const fs::path whole = fs::weakly_canonical(path);
    const fs::path part = whole.string() + ".part";
    const std::string lines = join(each<std::string>(entries, line_of), "");
    auto next = std::make_unique<File>(part, O_RDWR | O_CREAT | O_TRUNC);
    next->lock(part);
    fs::permissions(part, fs::status(whole).permissions());
    next->write(lines, 0);
    fs::rename(part, whole);
    file = std::move(next);
    bytes = lines.size();
    sync_folder_of(whole);
    replace_head();
  }

  fs::path path;
  fs::path head;
  fs::path draft;
  std::vector<fs::path> new_paths;  ///< the ledger and its folders, innermost first, where they did not exist
  std::unique_ptr<File> file;
  bool locked = false;
  size_t bytes = 0;
  std::vector<LedgerEntry> entries;
  std::vector<std::string> repairs;
};

LedgerWriter::LedgerWriter(const fs::path& path) : state_(std::make_unique<State>(path)) {
  try {
    // Locking would put an empty file in the place of a lost ledger.
    if (fs::exists(state_->head) && !fs::exists(path)) refuse_if_unsound(path, read_ledger(path));
    state_->lock();
    state_->load_and_mend();
  } catch (const std::system_error& error) {
    refuse("{}: cannot be written: {}. Check the path, its permissions and the free space.", path.string(),
           error.code().message());
  }
}

LedgerWriter::~LedgerWriter() = default;

const std::vector<LedgerEntry>& LedgerWriter::entries() const { return state_->entries; }
const std::vector<std::string>& LedgerWriter::repairs() const { return state_->repairs; }

LedgerEntry LedgerWriter::append(const std::string& kind, const std::string& payload) {
  try {
    state_->append(kind, payload);
  } catch (const std::system_error& error) {
    refuse("{}: the entry was not added: {}. The earlier entries are intact; make room and try again.",
           state_->path.string(), error.code().message());
  }
  try {
    State::sync_folder_of(state_->head);
  } catch (const std::system_error& error) {
    refuse("{}: the entry was added, but the disk did not confirm it: {}. Check the disk, and verify the ledger.",
           state_->path.string(), error.code().message());
  }
  return state_->entries.back();
}

int LedgerWriter::merge(const std::vector<LedgerEntry>& other) {
  std::vector<LedgerEntry> merged = state_->entries;
  const size_t before = merged.size();
  if (other.empty()) return 0;
  chain_merge(merged, other);
  if (std::ranges::none_of(std::span(merged).subspan(before), &std::string::empty, &LedgerEntry::joins)) return 0;
  try {
    if (before == 0) state_->replace_head();
    state_->entries = std::move(merged);
    state_->replace_lines();
  } catch (const std::system_error& error) {
    refuse("{}: the merge did not finish: {}. No entry is lost; make room and try again.", state_->path.string(),
           error.code().message());
  }
  return static_cast<int>(state_->entries.size() - before - 1);
}

bool has_conflict(const fs::path& path) {
  return holds_conflict(bytes_of(path).value_or("")) || holds_conflict(bytes_of(head_path(path)).value_or(""));
}

int LedgerWriter::resolve_conflict(const fs::path& path,
                                   const std::function<void(const std::vector<LedgerEntry>&)>& check) {
  State state(path);
  try {
    state.lock();
    auto [ours, theirs] = sides_of_conflict(state.file->read(path), bytes_of(state.head).value_or(""));
    const auto before = std::ssize(ours);
    if (!theirs.empty() && std::ranges::count(ours, theirs.back().hash, &LedgerEntry::hash) == 0)
      chain_merge(ours, theirs);
    check(ours);
    state.entries = std::move(ours);
    state.replace_lines();
    return static_cast<int>(std::max<std::ptrdiff_t>(std::ssize(state.entries) - before - 1, 0));
  } catch (const std::system_error& error) {
    refuse("{}: the merge did not finish: {}. No entry is lost; make room and try again.", path.string(),
           error.code().message());
  } catch (const InputError& error) {
    refuse("{}: its conflict cannot be resolved: {}", path.string(), error.what());
  }
}

}  // namespace fewread::claims
