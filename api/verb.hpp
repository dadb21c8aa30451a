// The one front door: the command, Python and the C++ library all call a verb through this.
#pragma once

#include <exception>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "api/own_parts.hpp"
#include "decoders/method.hpp"
#include "io/files.hpp"
#include "io/instrument.hpp"
#include "studies/harness/ranks/ranks.hpp"
#include "studies/harness/study.hpp"

namespace fewread::api {

enum class Exit : std::uint8_t { Done = 0, CheckFailed = 1, BadInput = 2 };

/// A tile that the caller holds in memory, for `locate`: a Reference, with a Reader or with readings.
struct HeldTile {
  const Reference* reference = nullptr;
  Reader* reader = nullptr;
  const Readings* readings = nullptr;
  bool noisy_outputs = false;
};

/// What a front end brings besides words.
struct Caller {
  /// Adds one of the caller's own methods. Refuses one that is incomplete, or whose name is taken.
  void offer(Method own);

  std::vector<Method> methods = builtin_methods();
  TextMap decoders;  ///< the source's hash of each method or part that the caller wrote, by its name
  TextMap sources;   ///< the text that each of those hashes is of
  /// Receives remarks and warnings.
  std::function<void(const std::string&)> tell = [](const std::string& news) {
    fmt::print(stderr, "fewread: {}\n", news);
  };
  bool leads_ranks = true;      ///< the other ranks, if there are any, serve this call's studies
  bool takes_arrays = false;    ///< from the Reply, so it needs no files
  io::ReadFunction instrument;  ///< in place of the command of --hardware
  HeldTile tile;
  OwnParts parts;  ///< for an Offering around the call
};

/// A checked call of a verb.
struct Invocation {
  std::uint64_t seed() const { return settings.integer("seed"); }
  /// The folder of --out, once it is known to be usable.
  std::optional<std::filesystem::path> output_folder() const;

  std::vector<std::string> arguments;  ///< the words that are not flags, after the verb
  Settings settings;                   ///< the verb's options and the common ones, from --config and then the flags
  std::string command_line;            ///< quoted for a shell
  Caller caller;
};

/// What a verb gives back. It prints nothing itself.
struct Reply {
  std::function<std::string(const std::string& format)> show;  ///< the result in a format of --format
  Exit status = Exit::Done;
  std::exception_ptr failure;  ///< came after the result, as a full disk does; show the result, and then throw this
  std::shared_ptr<const studies::StudyResult> tables;  ///< of a study or a claim's run
  std::string tables_text;                             ///< of a claim's run, in the format that was asked for
  Probes probes;
};

/// Shows one table.
Reply reply_of(Table table, bool passed = true);
/// The same, with a sentence in place of the table as plain text.
Reply reply_of(Table table, std::string sentence);
inline Exit exit_of(bool passed) { return passed ? Exit::Done : Exit::CheckFailed; }

struct Verb {
  std::string name;
  std::string arguments;  ///< for the usage line, such as "FILE"
  int min_arguments = 0;
  int max_arguments = 0;
  std::string summary;  ///< one line
  std::string description;
  std::vector<std::string> examples;
  Options options;  ///< besides --format, --seed, --threads, --config, --ledger and --runs, which every verb takes
  std::function<Reply(const Invocation&)> run;
  studies::Study study;  ///< of a verb that is one; otherwise without a name
};

/// The options that every verb takes.
Options common_options();
/// "fewread run FILE [OPTIONS]".
std::string usage_of(const Verb& verb);
Option out_option(std::string help);
Option overwrite_option();

/// Checks the arguments and the flags, which have no dashes. The file of --config is applied first, so that flags win.
Invocation invocation_of(const Verb& verb, std::vector<std::string> arguments, const TextMap& flags,
                         Caller caller = {});

/// Runs the verb. Nothing that it writes can replace one of its inputs.
Reply call(const Verb& verb, const Invocation& invocation);

}  // namespace fewread::api
