// The files that a certificate is made from. Each is parsed, and then certified.
#include "health/certificate/fault_count.hpp"
#include "health/certificate/gpu_report.hpp"
#include "health/certificate/xid_log.hpp"
#include "health/screen/screen_record.hpp"
#include "health/wear/fleet_file.hpp"
#include "tests/fuzz/harness.hpp"

namespace fewread::fuzz {
namespace {

void certify_with(std::vector<std::string> words, std::string_view bytes) {
  words.insert(words.begin(), {"certify", "--out", "certified", "--format", format_for(bytes)});
  run_verb(words);
}

void screen_stream(std::string_view bytes) {
  const health::ScreenRecord record = health::read_screen(saved("screen.jsonl", bytes));
  health::step_table(record);
  run_verb({"screen", "summary", "screen.jsonl", "--format", format_for(bytes)});
  if (record.complete()) certify_with({"--screens", "screen.jsonl"}, bytes);
}

void gpu_report(std::string_view bytes) {
  health::read_gpu_report({saved("gpus.xml", bytes)});
  certify_with({"--gpu-report", "gpus.xml", "--kernel-log", "synthetic-dmesg.txt"}, bytes);
}

void kernel_log(std::string_view bytes) {
  static const health::GpuReport report = health::read_gpu_report({"synthetic-gpus.xml"});
  const health::XidLog log = health::read_xid_log({saved("dmesg.txt", bytes)});
  health::FactSheet facts;
  log.read_into(report.gpus.front(), facts);
  if (!log.strays(report.gpus).empty())
    certify_with({"--gpu-report", "synthetic-gpus.xml", "--kernel-log", "dmesg.txt"}, bytes);
}

void fault_map(std::string_view bytes) {
  health::FactSheet facts;
  health::read_fault_facts({saved("map.json", bytes)}, facts);
  certify_with({"--fault-map", "map.json", "--spares", "4"}, bytes);
}

void wear_history(std::string_view bytes) {
  health::read_fleet(saved("wear.csv", bytes));
  certify_with({"--history", "wear.csv", "--unit", "a", "--spares", "40"}, bytes);
}

void stored_certificate(std::string_view bytes) {
  run_verb({"certify", "--replay", saved("stored.json", confined(bytes)), "--format", format_for(bytes)});
}

}  // namespace

Target health_target() {
  return {{'s', screen_stream}, {'x', gpu_report},   {'k', kernel_log},
          {'f', fault_map},     {'w', wear_history}, {'c', stored_certificate}};
}

}  // namespace fewread::fuzz
