#pragma once

#include <memory>
#include <optional>

#include "core/reader.hpp"
#include "io/line_log.hpp"

namespace fewread::studies {

/// Puts each read of an instrument on disk as it comes, in the files that `locate` decodes, so that no failure or kill
/// loses one. Nothing is written before the first read.
class ReadJournal {
 public:
  /// The reads go to `out` itself if it is given and holds none, and otherwise to a new folder unfinished-reads-N in
  /// it.
  explicit ReadJournal(std::filesystem::path out) : out_(std::move(out)) {}

  /// In the user's units. If the disk fails, the check goes on without the journal.
  void add(Direction direction, const Matrix& probe, const Matrix& outputs);
  /// Where the reads so far are, as sentences to follow the message of a failure.
  std::string whereabouts() const;
  /// Removes the folder that it made, once the reads are saved elsewhere or the user has the answer.
  void discard();

 private:
  struct Logs {
    Logs(const std::filesystem::path& folder, Direction direction);

    io::LineLog probes;
    io::LineLog outputs;
  };

  std::filesystem::path out_;
  std::optional<std::filesystem::path> folder_;
  Both<std::unique_ptr<Logs>> logs_;
  int saved_ = 0;
  std::string failure_;
};

}  // namespace fewread::studies
