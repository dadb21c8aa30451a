// What a process can tell about its launcher and its cores without starting MPI.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace fewread::studies::ranks {

/// Set to "off", it makes a process work alone under any launcher.
constexpr const char* kSwitchVariable = "FEWREAD_MPI";

struct Launch {
  int rank = 0;
  int size = 0;  ///< 0 where the launcher does not say
};

/// Nothing without a launcher, and under one that started a single rank.
std::optional<Launch> find_launch();

/// Where a rank may compute.
struct Seat {
  std::string host;
  std::vector<int> cores;  ///< that it is bound to
  int most_threads = 0;    ///< that Slurm granted, or 0
  int fixed_threads = 0;   ///< from OMP_NUM_THREADS, or 0
};

Seat own_seat();

/// Each rank's default threads. A core counts for one of the ranks that are bound to it, and every rank gets a thread.
std::vector<int> share_cores(const std::vector<Seat>& seats);

}  // namespace fewread::studies::ranks
