#pragma once

#include <functional>
#include <string>
#include <vector>

namespace fewread {

/// What a function or a member gives for each of the items.
template <typename T>
std::vector<T> each(const auto& items, const auto& of) {
  std::vector<T> all;
  all.reserve(std::size(items));
  for (const auto& item : items) all.emplace_back(std::invoke(of, item));
  return all;
}

inline std::vector<std::string> keys_of(const auto& map) {
  return each<std::string>(map, [](const auto& entry) { return entry.first; });
}

/// Several lists as one.
template <typename T>
std::vector<T> joined(std::initializer_list<std::vector<T>> parts) {
  std::vector<T> all;
  for (const std::vector<T>& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

}  // namespace fewread
