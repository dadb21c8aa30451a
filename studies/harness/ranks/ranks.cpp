#include "studies/harness/ranks/ranks.hpp"

#include <cstdlib>
#include <memory>
#include <utility>

#include "core/vector_limit.hpp"
#include "studies/harness/ranks/first_rank.hpp"
#include "studies/harness/ranks/launcher.hpp"
#include "studies/harness/ranks/roll_call.hpp"
#include "studies/harness/ranks/serving_rank.hpp"

namespace fewread::studies {
namespace {

struct RankState {
  bool started = false;
  bool closed = false;  ///< rank 0 has said that nothing follows
  int rank = 0;
  std::unique_ptr<ranks::Link> link;
  std::vector<ranks::Member> members;  ///< known to rank 0 only
};

RankState& rank_state() {
  // Never destroyed: a rank that exits without finish_ranks() must not wait for the others.
  static auto* state = new RankState;
  return *state;
}

}  // namespace

void start_ranks(const std::string& command) {
  RankState& state = rank_state();
  if (std::exchange(state.started, true)) return;
  const std::optional<ranks::Launch> launch = ranks::find_launch();
  if (launch) {
    state.rank = launch->rank;
    setenv(ranks::kSwitchVariable, "off", 1);  // a child inherits the launcher's variables, but is no rank
    state.link = ranks::open_link(*launch);
  }
  if (!state.link) return limit_vector_level_from_environment();
  state.rank = state.link->rank();
  state.members = ranks::call_roll(*state.link, command);
}

bool is_first_rank() { return rank_state().rank == 0; }

int rank_count() { return rank_state().link ? rank_state().link->size() : 1; }

Study across_ranks(Study study) {
  study.run = [alone = study](const Settings& settings, std::uint64_t seed, Executor& executor) {
    if (rank_count() == 1 || !is_first_rank()) return alone.run(settings, seed, executor);
    return ranks::lead_study(*rank_state().link, rank_state().members, alone, settings, seed, executor);
  };
  return study;
}

std::vector<Study> across_ranks(std::vector<Study> all) {
  for (Study& study : all) study = across_ranks(std::move(study));
  return all;
}

std::optional<std::string> serve_studies(const std::vector<Study>& offered) {
  RankState& state = rank_state();
  while (state.link && !is_first_rank() && !state.closed) {
    const ranks::Message message = state.link->receive();
    if (message.kind == ranks::Kind::Release) return state.link->broadcast({}).front();
    if (message.kind == ranks::Kind::Begin) ranks::serve_study(*state.link, offered, message.fields);
    state.closed = message.kind == ranks::Kind::Close;
  }
  return std::nullopt;
}

void release_ranks(const std::string& message) {
  if (rank_count() == 1 || !is_first_rank()) return;
  rank_state().link->send_to_others(ranks::Kind::Release);
  rank_state().link->broadcast({message});
}

void finish_ranks() {
  RankState& state = rank_state();
  if (!state.link) return;
  if (is_first_rank()) state.link->send_to_others(ranks::Kind::Close);
  while (serve_studies({})) {
  }
  state.link.reset();
}

}  // namespace fewread::studies
