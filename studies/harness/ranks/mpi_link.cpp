// The only file that sees MPI. A failed MPI call ends the whole job, which is MPI's default.
#include "core/error.hpp"
#include "studies/harness/ranks/link.hpp"

#if FEWREAD_HAS_MPI
#include <mpi.h>

#include <algorithm>
#include <array>
#include <list>
#include <thread>

namespace fewread::studies::ranks {
namespace {

constexpr size_t kBroadcastPiece = size_t{1} << 30;

bool completed(MPI_Request& request) {
  int done = 0;
  MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  return done != 0;
}

// The analyser knows only MPI_Wait as the end of a request, and these end in MPI_Test.
// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker)
class MpiLink final : public Link {
 public:
  /// A program that has started MPI itself also ends it, and its messages stay apart from ours.
  MpiLink() {
    MPI_Initialized(&borrowed_);
    int provided = 0;
    if (borrowed_ == 0) MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
    MPI_Comm_dup(MPI_COMM_WORLD, &world_);
    MPI_Comm_set_errhandler(world_, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(world_, &rank_);
    MPI_Comm_size(world_, &size_);
  }
  MpiLink(const MpiLink&) = delete;
  MpiLink& operator=(const MpiLink&) = delete;

  ~MpiLink() override {
    int ended = 0;
    MPI_Finalized(&ended);
    if (ended != 0) return;
    flush();
    MPI_Comm_free(&world_);
    if (borrowed_ == 0) MPI_Finalize();
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }

  void send(int to, Kind kind, const Fields& fields) override {
    Outgoing& sent = outgoing_.emplace_back(Outgoing{pack(fields)});
    MPI_Isend(sent.bytes.data(), static_cast<int>(sent.bytes.size()), MPI_BYTE, to, static_cast<int>(kind), world_,
              &sent.request);
    note_traffic();
  }

  std::optional<Message> poll() override {
    while (!outgoing_.empty() && completed(outgoing_.front().request)) outgoing_.pop_front();
    int found = 0;
    MPI_Status status;
    // A probe that finds nothing may be the call that lets a message in.
    for (int attempt = 0; attempt < 2 && found == 0; ++attempt)
      MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, world_, &found, &status);
    if (found == 0) return std::nullopt;
    int count = 0;
    MPI_Get_count(&status, MPI_BYTE, &count);
    std::string bytes(count, '\0');
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Irecv(bytes.data(), count, MPI_BYTE, status.MPI_SOURCE, status.MPI_TAG, world_, &request);
    await(request);
    return Message{status.MPI_SOURCE, static_cast<Kind>(status.MPI_TAG), unpack(bytes)};
  }

  void flush() override {
    for (Outgoing& sent : outgoing_) await(sent.request);
    outgoing_.clear();
  }

  /// A rank that left half way would leave the others waiting for ever, so running out of memory here ends the job.
  Fields broadcast(const Fields& fields) noexcept override {  // NOLINT(bugprone-exception-escape)
    std::string bytes = pack(fields);
    std::uint64_t size = bytes.size();
    broadcast_bytes(&size, sizeof size);
    bytes.resize(size);
    for (size_t at = 0; at < size; at += kBroadcastPiece)
      broadcast_bytes(&bytes[at], std::min<size_t>(kBroadcastPiece, size - at));
    flush();
    return unpack(bytes);
  }

 private:
  struct Outgoing {
    std::string bytes;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  void broadcast_bytes(void* bytes, size_t count) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibcast(bytes, static_cast<int>(count), MPI_BYTE, 0, world_, &request);
    await(request);
  }

  /// A transfer advances only inside MPI calls, a piece with each, so they come in bursts.
  void await(MPI_Request& request) {
    constexpr int kBurst = 16;
    note_traffic();
    for (int tries = 1; !completed(request); ++tries) {
      if (tries % kBurst == 0) std::this_thread::sleep_for(pause());
    }
  }

  int borrowed_ = 0;
  MPI_Comm world_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
  std::list<Outgoing> outgoing_;
};
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

std::string library_name() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  std::string name = text.data();
  std::ranges::replace(name, '\t', ' ');
  return name.substr(0, name.find_first_of(",\n"));
}

}  // namespace

std::unique_ptr<Link> open_link(const Launch& launch) {
  auto link = std::make_unique<MpiLink>();
  if (link->size() < launch.size || (link->size() == 1 && launch.rank > 0)) {
    refuse(
        "the launcher started several ranks, but {} does not connect them. Use that library's mpirun, or srun with the "
        "--mpi that suits it, such as --mpi=pmix. For independent copies, set {}=off.",
        library_name(), kSwitchVariable);
  }
  int provided = 0;
  MPI_Query_thread(&provided);
  if (provided < MPI_THREAD_SERIALIZED)
    refuse("{} does not allow threads (MPI_THREAD_SERIALIZED). Build with an MPI library that does.", library_name());
  if (link->size() == 1) return nullptr;
  return link;
}

}  // namespace fewread::studies::ranks

#else

namespace fewread::studies::ranks {

std::unique_ptr<Link> open_link(const Launch& launch) {
  if (launch.size == 0 && launch.rank == 0) return nullptr;
  refuse(
      "the launcher started several ranks, but this build has no MPI. Run it without the launcher, or install Open MPI "
      "and build again with -DFEWREAD_MPI=ON. For independent copies, set {}=off in the environment.",
      kSwitchVariable);
}

}  // namespace fewread::studies::ranks

#endif
