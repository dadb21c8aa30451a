#include "studies/harness/ranks/launcher.hpp"

#include <omp.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>
#include <map>

#include "core/error.hpp"
#include "core/quantities.hpp"

namespace fewread::studies::ranks {
namespace {

std::optional<int> count_in(const char* variable) {
  const char* text = std::getenv(variable);
  const auto value = text != nullptr ? parse_integer(text) : std::nullopt;
  return value && *value >= 0 && *value <= INT_MAX ? std::optional(static_cast<int>(*value)) : std::nullopt;
}

bool switched_off() {
  const char* text = std::getenv(kSwitchVariable);
  if (text == nullptr || *text == '\0') return false;
  const std::string_view value = text;
  if (value == "on" || value == "ON") return false;
  if (value == "off" || value == "OFF") return true;
  refuse("{}: {} is neither on nor off. Set one of those, or unset it.", kSwitchVariable, excerpt(value));
}

std::optional<Launch> launch_in_environment() {
  // mpirun inside a Slurm job hands on the variables of the step that started its helpers, so Slurm's come last.
  if (const auto number = count_in("OMPI_COMM_WORLD_RANK"))
    return Launch{*number, count_in("OMPI_COMM_WORLD_SIZE").value_or(0)};
  // The shell of `srun --pty` is the only task that runs, though Slurm gives it the variables of a rank, PMI's too.
  if (isatty(STDIN_FILENO) != 0 && std::getenv("SLURM_PTY_PORT") != nullptr) return std::nullopt;
  if (const auto number = count_in("PMI_RANK")) return Launch{*number, count_in("PMI_SIZE").value_or(0)};
  // A batch script has SLURM_NTASKS but no step.
  if (const auto size = count_in("SLURM_STEP_NUM_TASKS")) return Launch{count_in("SLURM_PROCID").value_or(0), *size};
  if (const auto number = count_in("PMIX_RANK")) return Launch{*number, 0};
  return std::nullopt;
}

std::vector<int> bound_cores() {
  std::vector<int> cores;
  // Under OMP_PROC_BIND this thread is already confined to the first of the process's places.
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> ids(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, ids.data());
    cores.insert(cores.end(), ids.begin(), ids.end());
  }
  cpu_set_t allowed;
  if (!cores.empty() || sched_getaffinity(0, sizeof allowed, &allowed) != 0) return cores;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &allowed)) cores.push_back(core);
  }
  return cores;
}

}  // namespace

std::optional<Launch> find_launch() {
  if (switched_off()) return std::nullopt;
  const std::optional<Launch> launch = launch_in_environment();
  return launch && launch->size != 1 ? launch : std::nullopt;
}

Seat own_seat() {
  std::array<char, HOST_NAME_MAX + 1> host{};
  gethostname(host.data(), HOST_NAME_MAX);
  return {.host = host.data(),
          .cores = bound_cores(),
          .most_threads = count_in("SLURM_CPUS_PER_TASK").value_or(0),
          .fixed_threads = std::getenv("OMP_NUM_THREADS") != nullptr ? omp_get_max_threads() : 0};
}

std::vector<int> share_cores(const std::vector<Seat>& seats) {
  std::map<std::pair<std::string, int>, std::vector<size_t>> users;
  for (size_t rank = 0; rank < seats.size(); ++rank) {
    for (const int core : seats[rank].cores) users[{seats[rank].host, core}].push_back(rank);
  }
  std::vector<int> threads(seats.size());
  for (const auto& [core, bound] : users) {
    const auto claim = [&](size_t rank) { return std::pair(threads[rank], seats[rank].cores.size()); };
    ++threads[std::ranges::min(bound, {}, claim)];
  }
  for (size_t rank = 0; rank < seats.size(); ++rank) {
    const Seat& seat = seats[rank];
    if (seat.most_threads > 0) threads[rank] = std::min(threads[rank], seat.most_threads);
    threads[rank] = seat.fixed_threads > 0 ? seat.fixed_threads : std::max(threads[rank], 1);
  }
  return threads;
}

}  // namespace fewread::studies::ranks
