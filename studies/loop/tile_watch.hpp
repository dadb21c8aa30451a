// The method `watch` in a loop: between the Watcher, which has no weights, and the Mender, which asks the host for
// some.
#pragma once

#include "studies/loop/controller.hpp"
#include "studies/loop/mender.hpp"
#include "watch/watcher.hpp"

namespace fewread::studies {

class TileWatch {
 public:
  /// Sets up through the reader. Of the blueprint it takes the shape, the scale and the kind of cell.
  TileWatch(const chip::Blueprint& believed, int pace, Reader& reader);

  const watch::Watcher& watcher() const { return watcher_; }
  Finding check(Reader& reader, const Mender& mender);
  /// After the repairs of that check.
  void follow(const FaultMap& replaced, std::span<const Cell> written);

 private:
  watch::WatchSpec spec_;
  watch::Watcher watcher_;
  std::vector<watch::Report> reports_;
};

}  // namespace fewread::studies
