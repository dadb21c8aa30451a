#include "io/json_limits.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <vector>

namespace fewread::io {
namespace {

/// Returning false stops the parser.
class JsonGauge final : public nlohmann::json::json_sax_t {
 public:
  explicit JsonGauge(const JsonLimits& limits) : limits_(limits) {}

  bool null() override { return count_value(); }
  bool boolean(bool /*value*/) override { return count_value(); }
  bool number_integer(number_integer_t /*value*/) override { return count_value(); }
  bool number_unsigned(number_unsigned_t /*value*/) override { return count_value(); }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return count_value(); }
  bool string(string_t& /*value*/) override { return count_value(); }
  bool binary(binary_t& /*value*/) override { return count_value(); }
  bool start_object(size_t /*size*/) override { return open(); }
  bool start_array(size_t /*size*/) override { return open(); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }
  bool parse_error(size_t /*at*/, const std::string& /*token*/, const nlohmann::json::exception& /*error*/) override {
    return false;
  }

  bool key(string_t& /*name*/) override {
    if (++keys_.back() > limits_.keys) excess = fmt::format("has an object of over {} keys", limits_.keys);
    return !excess;
  }

  std::optional<std::string> excess;

 private:
  bool count_value() {
    if (keys_.size() > limits_.levels) excess = fmt::format("is nested over {} deep", limits_.levels);
    if (++values_ > limits_.values) excess = fmt::format("has over {} values", limits_.values);
    return !excess;
  }

  bool open() {
    const bool within = count_value();
    keys_.push_back(0);
    return within;
  }

  bool close() {
    keys_.pop_back();
    return true;
  }

  JsonLimits limits_;
  size_t values_ = 0;
  std::vector<size_t> keys_;  ///< of each open object or list
};

}  // namespace

std::optional<std::string> json_excess(std::string_view text, const JsonLimits& limits) {
  JsonGauge gauge(limits);
  nlohmann::json::sax_parse(text, &gauge);
  return gauge.excess;
}

}  // namespace fewread::io
