// The side of the loop that could run on a chip: it has a Reader and a Reference, and never the truth.
#pragma once

#include "decoders/check.hpp"
#include "studies/setup/tile_setup.hpp"

namespace fewread::studies {

/// The limit of the published controller.
inline constexpr int kUsualReads = 24;

struct Finding {
  FaultMap map;
  bool undecided = false;  ///< the method's own reads were
  int confirmation_reads = 0;
  int fallback_reads = 0;
};

/// Finds a tile's new faults by one method. All its reads go through the one Reader.
class FaultFinder {
 public:
  /// `reads` limits the method's own reads; 0 is its default. `design` fixes any of the rest. The method and the setup
  /// must outlive this.
  FaultFinder(const Method& method, int reads, std::string design, const TileSetup& setup)
      : method_(method), reads_(reads), design_(std::move(design)), setup_(setup) {}

  /// `shared` holds reads that another job took at this check.
  Finding find(Reader& reader, const Reference& reference, const Readings* shared, Stream stream) const;

 private:
  decoders::CheckPlan plan(const Method& method, const std::string& design, const Reader& reader,
                           Request request) const;
  /// Measures the noise first, unless it is given.
  Answer read_every_cell(Reader& reader, const Reference& reference, std::optional<Noise> noise, Stream stream) const;

  const Method& method_;
  int reads_;
  std::string design_;
  const TileSetup& setup_;
};

}  // namespace fewread::studies
