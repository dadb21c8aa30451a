#pragma once

#include <array>
#include <bit>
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
  template <typename Record>
  void add_all(const std::vector<Record>& list) {
    add(static_cast<double>(list.size()));
    for (const Record& record : list) add(record);
  }
  std::vector<double> numbers() && { return std::move(numbers_); }

  // In the order in which they were added.
  template <typename Record>
  Record take() {
    std::array<double, sizeof(Record) / sizeof(double)> fields{};
    for (double& field : fields) field = numbers_.at(next_++);
    return std::bit_cast<Record>(fields);
  }
  template <typename Record>
  std::vector<Record> take_all() {
    std::vector<Record> list(static_cast<size_t>(take<double>()));
    for (Record& record : list) record = take<Record>();
    return list;
  }

 private:
  std::vector<double> numbers_;
  size_t next_ = 0;
};

}  // namespace fewread::studies
