// The wording that a certificate's text and its page share.
#pragma once

#include "core/table.hpp"
#include "health/certificate/certificate.hpp"

namespace fewread::health {

std::string certificate_title(const Certificate& certificate);
/// What the verdict rests on, and what it leaves out.
std::string verdict_sentence(const Assessment& part);
/// The gates that failed, and then the findings.
std::vector<std::string> verdict_reasons(const Assessment& part);
/// A fact's note, with what was declared beside it.
std::string fact_remark(const Fact& fact);
/// It has neither a value nor a reason worth a row.
bool is_blank(const Fact& fact);
std::vector<std::string> blank_facts(const Assessment& part);

/// "~ 0.62 to 1.00", or "not assessed".
std::string band_words(const std::optional<IndexEstimate>& estimate);
std::string sub_index_basis(const SubIndex& index);
std::vector<std::string> condition_sentences(const ConditionIndex& condition);
std::vector<std::string> remaining_life_sentences(const RemainingLife& remaining_life);

inline constexpr const char* kPoolingWords = "Counts are totals over the GPUs, and other facts are the worst of them.";
/// A row for each of several GPUs, from the measured track alone.
Table member_table(const Certificate& certificate);
std::string stamp_sentence();

}  // namespace fewread::health
