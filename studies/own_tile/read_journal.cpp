#include "studies/own_tile/read_journal.hpp"

#include "io/matrix_text.hpp"
#include "studies/own_tile/readings_files.hpp"

namespace fewread::studies {
namespace {

std::filesystem::path make_journal_folder(const std::filesystem::path& out) {
  if (!out.empty()) {
    create_directories(out);
    if (files_of_reads(out).empty() && !exists(out / "run.json")) return out;
  }
  for (int number = 1;; ++number) {
    std::filesystem::path folder = out / fmt::format("unfinished-reads-{}", number);
    if (create_directory(folder)) return folder;
  }
}

}  // namespace

ReadJournal::Logs::Logs(const std::filesystem::path& folder, Direction direction)
    : probes(names_in(folder, direction).probes), outputs(names_in(folder, direction).outputs) {}

void ReadJournal::add(Direction direction, const Matrix& probe, const Matrix& outputs) {
  if (!failure_.empty()) return;
  std::unique_ptr<Logs>& logs = logs_[direction];
  try {
    if (!folder_) folder_ = make_journal_folder(out_);
    if (!logs) logs = std::make_unique<Logs>(*folder_, direction);
    // Both lines are ready before either is written, and written before the slow sync, so that a kill finds them
    // paired.
    const std::array lines{io::format_matrix_text(probe), io::format_matrix_text(outputs)};
    logs->probes.append(lines[0]);
    logs->outputs.append(lines[1]);
    logs->probes.sync();
    logs->outputs.sync();
    ++saved_;
  } catch (const std::system_error& error) {
    failure_ = error.code().message();
    if (!logs) return;
    logs->probes.take_back();
    logs->outputs.take_back();
  }
}

std::string ReadJournal::whereabouts() const {
  std::string text;
  if (saved_ > 0) {
    text = fmt::format(" The {}{} read{} {} in {}.", failure_.empty() ? "" : "first ", saved_, saved_ == 1 ? "" : "s",
                       saved_ == 1 ? "is" : "are", folder_->string());
  }
  return failure_.empty()
             ? text
             : fmt::format("{} The {}reads could not be saved: {}.", text, saved_ > 0 ? "other " : "", failure_);
}

void ReadJournal::discard() {
  logs_ = {};
  std::error_code ignored;
  if (folder_ && *folder_ != out_) remove_all(*folder_, ignored);
}

}  // namespace fewread::studies
