// Studies on several processes, under mpirun or srun. Rank 0 does what a lone process would, and alone prints and
// writes. The other ranks serve it:
//
//   start_ranks(what);
//   if (is_first_rank()) run_study(...);  // or run_claim, with a Registry of across_ranks(studies(methods))
//   else serve_studies(studies(methods));
//   finish_ranks();
//
// A script that every rank runs can repeat the middle, with new methods each time, if rank 0 ends each turn with
// release_ranks(). Without a launcher, or before start_ranks(), a process is a lone first rank and MPI is never
// started. Any thread may call these functions, but only one at a time.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "studies/harness/study.hpp"

namespace fewread::studies {

/// Starts MPI if a launcher started several ranks, and lowers the vector level to the lowest of theirs and to that of
/// FEWREAD_VECTOR_LEVEL, which a lone process heeds too. `command` says what this process was asked to do. Every rank
/// throws the same InputError if they differ in that or in their build, or if this build cannot work with the launcher.
/// Later calls do nothing.
void start_ranks(const std::string& command);

/// Also holds after start_ranks() threw, so that one rank can tell why.
bool is_first_rank();
int rank_count();

/// For rank 0: the same study, whose run shares its units with the ranks that serve. Apply it once.
Study across_ranks(Study study);
std::vector<Study> across_ranks(std::vector<Study> all);

/// For the other ranks: works on whichever of these studies rank 0 runs, and sleeps in between. Errors and interrupts
/// go to rank 0. Returns the message of release_ranks(), or nothing once rank 0 has called finish_ranks().
std::optional<std::string> serve_studies(const std::vector<Study>& offered);

/// For rank 0: makes serve_studies() return this message, of any size, on every other rank.
void release_ranks(const std::string& message);

/// Every rank calls this before it exits, after an error too. The others wait in it for rank 0.
void finish_ranks();

}  // namespace fewread::studies
