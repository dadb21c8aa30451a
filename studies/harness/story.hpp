#pragma once

#include <array>
#include <bit>
#include <span>
#include <vector>

namespace fewread::studies {

/// What a unit returns, where that is more than records of one type: records of doubles and lists, one after another.
class Story {
 public:
  Story() = default;
  explicit Story(std::vector<double> numbers) : numbers_(std::move(numbers)) {}

  template <typename Record>
  void add(const Record& record) {
    const auto fields = std::bit_cast<std::array<double, sizeof(Record) / sizeof(double)>>(record);
    numbers_.insert(numbers_.end(), fields.begin(), fields.end());
  }
  void add_list(std::span<const double> list) {
    numbers_.push_back(static_cast<double>(list.size()));
    numbers_.insert(numbers_.end(), list.begin(), list.end());
  }
  std::vector<double> numbers() && { return std::move(numbers_); }

  // In the order in which they were added.
  template <typename Record>
  Record take() {
    std::array<double, sizeof(Record) / sizeof(double)> fields{};
    for (double& field : fields) field = numbers_.at(next_++);
    return std::bit_cast<Record>(fields);
  }
  std::vector<double> take_list() {
    std::vector<double> list(static_cast<size_t>(take<double>()));
    for (double& value : list) value = numbers_.at(next_++);
    return list;
  }

 private:
  std::vector<double> numbers_;
  size_t next_ = 0;
};

}  // namespace fewread::studies
