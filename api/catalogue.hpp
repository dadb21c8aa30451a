// The one list of verbs. Its source is the only one in api/ that knows health/.
#pragma once

#include <span>

#include "api/verb.hpp"
#include "chip/arithmetic.hpp"
#include "studies/harness/result_files.hpp"

namespace fewread::api {

/// Every verb, in the order of the help. The studies and `locate` offer these methods.
std::vector<Verb> verbs(const std::vector<Method>& methods = builtin_methods());
std::vector<studies::Study> all_studies(const std::vector<Method>& methods = builtin_methods());
/// Refuses an unknown name, with the nearest one.
Verb find_verb(std::string_view name, const std::vector<Verb>& among);

/// That of --reference-arithmetic; null for fp32, which runs on ordinary units.
std::shared_ptr<const chip::Arithmetic> arithmetic_named(const std::string& text);

/// `mma` on matrices in memory; `c` may be empty.
Matrix mma_matrices(const Settings& settings, const Matrix& a, const Matrix& b, const Matrix& c);
/// `mma` on rows of `width` words: K of a, K of b, then c.
std::vector<std::uint32_t> mma_words(const Settings& settings, std::span<const std::uint32_t> rows, size_t width);

}  // namespace fewread::api
