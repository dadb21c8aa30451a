// Judging the measured track.
#pragma once

#include "health/certificate/certificate.hpp"

namespace fewread::health {

/// Marks each fact with its limit, and whether it lies outside.
void apply_limits(const CertificateProfile& profile, FactSheet& facts);

/// Applies the limits, and adds the findings and every gate but that of identity. A declaration can fail a gate, and
/// never passes one.
void judge_facts(const Settings& settings, const CertificateProfile& profile, Assessment& part);

/// The gates and findings of several GPUs, each with the GPU that it comes from.
void pool_judgements(const std::vector<Assessment>& members, Assessment& whole);

}  // namespace fewread::health
