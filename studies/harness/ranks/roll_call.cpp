#include "studies/harness/ranks/roll_call.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>

#include "core/vector_level.hpp"
#include "core/vector_limit.hpp"
#include "io/hash.hpp"

namespace fewread::studies::ranks {
namespace {

enum HelloField : std::uint8_t { kHost, kTrouble, kBuild, kCommand, kLevel, kMostThreads, kFixedThreads, kFirstCore };

/// The hash of the program or the module that holds this code. A commit would not tell two compilers apart.
std::string build_hash() {
  static const char kInThisFile = 0;
  Dl_info info;
  link_map* file = nullptr;
  dladdr1(&kInThisFile, &info, reinterpret_cast<void**>(&file), RTLD_DL_LINKMAP);
  return io::sha256_of_file(file != nullptr && *file->l_name != '\0' ? file->l_name : "/proc/self/exe");
}

Fields hello(const std::string& command) {
  const Seat seat = own_seat();
  Fields fields{seat.host, ""};
  try {
    limit_vector_level_from_environment();
    fields.push_back(build_hash());
  } catch (const InputError& error) {
    return {seat.host, error.what()};
  }
  fields.insert(fields.end(), {command, vector_levels().front(), std::to_string(seat.most_threads),
                               std::to_string(seat.fixed_threads)});
  for (const int core : seat.cores) fields.push_back(std::to_string(core));
  return fields;
}

Seat seat_in(const Fields& fields) {
  Seat seat{fields[kHost], {}, std::stoi(fields[kMostThreads]), std::stoi(fields[kFixedThreads])};
  for (size_t i = kFirstCore; i < fields.size(); ++i) seat.cores.push_back(std::stoi(fields[i]));
  return seat;
}

std::string name_of_rank(size_t rank, const Fields& fields) {
  return fmt::format("rank {} on {}", rank, fields[kHost]);
}

/// Empty if there is none.
std::string objection(const std::vector<Fields>& hellos) {
  for (size_t rank = 0; rank < hellos.size(); ++rank) {
    const std::string name = name_of_rank(rank, hellos[rank]);
    if (!hellos[rank][kTrouble].empty()) return fmt::format("{}: {}", name, hellos[rank][kTrouble]);
    if (hellos[rank][kBuild] != hellos[0][kBuild])
      return fmt::format("{} runs another build of fewread than rank 0. Give every node the same file.", name);
    if (hellos[rank][kCommand] != hellos[0][kCommand]) {
      return fmt::format(
          "{} was given another command than rank 0, but ranks share one run. For independent runs, set {}=off.", name,
          kSwitchVariable);
    }
  }
  return "";
}

}  // namespace

std::vector<Member> call_roll(Link& link, const std::string& command) {
  std::vector<Fields> hellos{hello(command)};
  if (link.rank() == 0) {
    hellos.resize(link.size());
    for (int heard = 1; heard < link.size(); ++heard) {
      Message message = link.receive();
      hellos[message.from] = std::move(message.fields);
    }
  } else {
    link.send(0, Kind::Hello, hellos[0]);
  }
  const std::string reason = link.broadcast({objection(hellos)}).front();
  if (!reason.empty()) throw InputError(reason);
  if (link.rank() != 0) return {};

  std::vector<Seat> seats;
  for (const Fields& fields : hellos) {
    seats.push_back(seat_in(fields));
    if (std::ranges::count(vector_levels(), fields[kLevel]) > 0) limit_vector_level(fields[kLevel]);
  }
  std::vector<Member> members;
  for (const int threads : share_cores(seats))
    members.push_back({name_of_rank(members.size(), hellos[members.size()]), threads});
  return members;
}

Fields fingerprint(const Study& study, const Settings& settings) {
  const StudyLayout layout = study.plan(settings);
  Fields fields;
  for (const std::string& file : layout.inputs) fields.insert(fields.end(), {file, io::sha256_of_file(file)});
  for (const auto& [name, value] : layout.implied) fields.insert(fields.end(), {name, value});
  return fields;
}

void require_same(const Fields& own, const Fields& other, const Member& member) {
  // Names may differ, since bundled files lie beside each node's program.
  for (size_t i = 0; i < std::max(own.size(), other.size()); i += 2) {
    if (i < std::min(own.size(), other.size()) && own[i + 1] == other[i + 1]) continue;
    refuse("{}: is not the same for {} as for rank 0. Put the inputs on a file system that all nodes share.",
           i < own.size() ? own[i] : other[i], member.name);
  }
}

}  // namespace fewread::studies::ranks
