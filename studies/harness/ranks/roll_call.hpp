// What ranks must agree on before they share work.
#pragma once

#include "studies/harness/ranks/link.hpp"
#include "studies/harness/study.hpp"

namespace fewread::studies::ranks {

struct Member {
  std::string name;  ///< "rank 3 on node12"
  int threads = 1;   ///< its default
};

/// Every rank calls this, and all refuse if any has another build or command. Rank 0 takes on the lowest vector level,
/// and gets the members.
std::vector<Member> call_roll(Link& link, const std::string& command);

/// Pairs of a name and a value: each input file with its hash, and what the study derives from its settings.
Fields fingerprint(const Study& study, const Settings& settings);

/// Refuses a member whose fingerprint is not rank 0's.
void require_same(const Fields& own, const Fields& other, const Member& member);

}  // namespace fewread::studies::ranks
