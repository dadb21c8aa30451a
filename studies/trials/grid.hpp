// What the localization studies share.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "studies/harness/study.hpp"
#include "studies/trials/trial.hpp"

namespace fewread::studies {

/// The most trials that one run keeps, about 1 GB of results.
inline constexpr std::int64_t kMostTrials = 5'000'000;

/// The method of this name. On a tile that is read forward only, it gives way to its forward form.
const Method& find_method(const std::string& name, const std::vector<Method>& offered, bool forward_only);

/// What a user fixes of a method's design.
struct DesignChoice {
  /// The design that this fixes for a method, if it does.
  std::optional<std::string> fixed_for(const Method& method) const;
  /// The words of `text` that are for this method, without their scope.
  std::string words_for(const Method& method) const;
  /// A word "METHOD:key=value" is for that method alone. Any other is for all, and gives nothing.
  static std::optional<std::string> method_of_word(const std::string& word);

  /// Refuses a word for a method that is not among these.
  void require_among(const std::vector<std::string>& methods) const;

  std::string text;
  std::optional<int> reads;
};

/// Methods on one kind of tile, at every noise level with every fault count.
struct Grid {
  std::vector<Condition> conditions() const;
  /// Enters the labels, the tiles and the files.
  void add_to(StudyLayout& layout) const;

  WeightSource weights;
  TileSetup setup;
  std::vector<Method> methods;
  std::vector<int> faults;
  std::vector<double> noises;
};

}  // namespace fewread::studies
