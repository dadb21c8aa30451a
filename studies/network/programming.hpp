#pragma once

#include "repair/upkeep.hpp"
#include "sim/simulated_reader.hpp"
#include "sim/simulated_writer.hpp"
#include "studies/setup/tile_setup.hpp"

namespace fewread::studies {

/// The Reader and the Writer with which a tile, whose stream this is, is programmed on day one. Every way of
/// programming it meets the same devices and the same noise.
struct FirstWrite {
  FirstWrite(sim::Tile& tile, const Blueprints& blueprints, Stream stream)
      : reader(tile, *blueprints.believed, stream.child("feedback")), writer(tile, stream.child("devices")) {}

  sim::SimulatedReader reader;
  sim::SimulatedWriter writer;
};

/// Programs a new tile without faults again, with feedback. Returns the reads that this took.
inline std::int64_t program_with_feedback(sim::Tile& tile, const Blueprints& blueprints, repair::Stakes stakes,
                                          Stream stream) {
  FirstWrite access(tile, blueprints, stream);
  repair::Upkeep(blueprints.believed, {.feedback = true}, std::move(stakes))
      .repair(access.reader, access.writer, 0, true);
  return access.reader.reads();
}

}  // namespace fewread::studies
