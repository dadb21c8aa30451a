// A certificate for a reader. FactSheet are exact values with their sources; estimates are bands, and are marked with
// ~.
#pragma once

#include "core/table.hpp"
#include "health/certificate/certificate.hpp"

namespace fewread::health {

/// Text and Markdown are for reading, JSON is the whole certificate, and any other format is certificate_table.
std::string format_certificate(const Certificate& certificate, std::string_view format);

/// A row for each gate, fact and estimate of each part.
Table certificate_table(const Certificate& certificate);

/// A self-contained HTML page.
std::string certificate_page(const Certificate& certificate);

}  // namespace fewread::health
