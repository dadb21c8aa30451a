// YAML as a plain tree whose nodes know their place, for configuration, criteria and device files.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "core/options.hpp"

namespace fewread::io {

/// The accessors refuse a node of another kind, saying where it is.
struct YamlNode {
  enum class Kind : std::uint8_t { Null, Scalar, Sequence, Mapping };

  Kind kind = Kind::Null;
  std::string where;               ///< "FILE:LINE"; in a mapping, the line of the key
  std::string key;                 ///< in a mapping
  std::string text;                ///< of a scalar
  std::vector<YamlNode> children;  ///< of a sequence or a mapping, in the file's order

  bool is_null() const { return kind == Kind::Null; }
  bool is_scalar() const { return kind == Kind::Scalar; }
  bool is_sequence() const { return kind == Kind::Sequence; }
  bool is_mapping() const { return kind == Kind::Mapping; }

  const std::string& scalar() const;
  /// Of a sequence; null counts as empty.
  const std::vector<YamlNode>& items() const;
  /// Of a mapping, each with its `key`; null counts as empty.
  const std::vector<YamlNode>& entries() const;
  /// A mapping's entry, or nullptr.
  const YamlNode* find(std::string_view name) const;
  /// A mapping's entry, which must be there.
  const YamlNode& at(std::string_view name) const;
};

/// Release 1.0 registered claims in which the end of the file closed a quote. Their verdicts stand on that reading.
enum class OpenQuotes : std::uint8_t { Refuse, Close };

/// One document, with its aliases and merge keys expanded. Refuses bad syntax, a repeated key, and more than 4 MiB,
/// 32 levels or 200,000 nodes.
YamlNode read_yaml(const std::filesystem::path& path);
YamlNode parse_yaml(std::string_view text, const std::string& name, OpenQuotes quotes = OpenQuotes::Refuse);

/// Refuses a document whose `format` is not 1. Call it before looking at the keys, since a later format may have
/// others.
void refuse_other_format(const YamlNode& document);

/// Refuses a key of the mapping that is not in `valid`, suggesting the nearest.
void refuse_unknown_keys(const YamlNode& mapping, const std::vector<std::string>& valid);

/// A scalar's text, or a sequence of scalars joined with commas, as a flag would take it.
std::string option_text(const YamlNode& node);

/// Sets an option from each entry of the mapping, other than those in `except`.
void apply_mapping(const YamlNode& mapping, Settings& settings, const std::vector<std::string>& except = {});

}  // namespace fewread::io
