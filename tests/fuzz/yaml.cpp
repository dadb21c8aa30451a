// YAML, and the files that are written in it.
#include "chip/device_law.hpp"
#include "claims/criteria.hpp"
#include "health/certificate/profile.hpp"
#include "health/certificate/request.hpp"
#include "io/files.hpp"
#include "io/yaml_document.hpp"
#include "tests/fuzz/harness.hpp"

namespace fewread::fuzz {
namespace {

void yaml_tree(std::string_view bytes) { io::parse_yaml(bytes, "tree"); }

void criteria(std::string_view bytes) { claims::parse_criteria(bytes, "criteria"); }

/// A criteria file, a summary and its instances.
void graded_criteria(std::string_view bytes) {
  const std::string format = format_for(bytes);
  const std::string_view claim = take_part(bytes);
  claims::parse_criteria(claim, "criteria");
  std::vector<std::string> words{
      "grade", saved("claim.yaml", claim), "--format", format, "--metrics", saved("metrics.csv", take_part(bytes))};
  if (!bytes.empty()) words.insert(words.end(), {"--instances", saved("instances.csv", bytes)});
  run_verb(words);
}

void device(std::string_view bytes) {
  io::parse_yaml(bytes, "device");  // most inputs end here, without the cost of the built-in file
  chip::device_kinds().front().read(io::bundled_file("pcm.yaml"), saved("device.yaml", bytes));
}

void profile(std::string_view bytes) {
  health::read_certificate_profile(saved("profile.yaml", bytes));
  run_verb({"certify", "record.yaml", "--profile", "profile.yaml", "--format", format_for(bytes)});
}

void record(std::string_view bytes) {
  health::resolve_request({.record = saved("mutated-record.yaml", confined(bytes))});
  run_verb({"certify", "mutated-record.yaml", "--format", format_for(bytes)});
}

}  // namespace

Target yaml_target() {
  return {{'y', yaml_tree}, {'c', criteria}, {'g', graded_criteria}, {'d', device}, {'p', profile}, {'r', record}};
}

}  // namespace fewread::fuzz
