// A part's own wear record: the facts that it gives, and where its trajectory starts.
#pragma once

#include "health/certificate/certificate_files.hpp"

namespace fewread::health {

struct OwnWear {
  const WearRecord* record = nullptr;
  const WearFile* file = nullptr;
};

/// The part's rows in the history, or else in the fleet. `alone`: no other part is being certified with it.
OwnWear find_own_wear(const CertificateFiles& files, const Settings& settings, const std::string& identity, bool alone);

/// Sets wear, wear_readings and, with --spares, the spares.
void read_wear_facts(const OwnWear& own, const ResolvedRequest& request, FactSheet& facts);

/// Raises spares_used to the number of faults and sets spares_left, once every other fact is in.
void derive_spares(FactSheet& facts);

RemainingLife remaining_life_of(const OwnWear& own, const CertificateFiles& files, const Settings& settings,
                                const Assessment& part);

}  // namespace fewread::health
