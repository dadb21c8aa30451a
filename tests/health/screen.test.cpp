#include "health/screen/screen.hpp"

#include <algorithm>

#include "core/interrupt.hpp"
#include "gpu/device.hpp"
#include "health/screen/compute_probe.hpp"
#include "health/screen/cpu/kernels.hpp"
#include "health/screen/memory_probe.hpp"
#include "health/screen/operands.hpp"
#include "tests/io/scratch_folder.hpp"
#include "tests/vector_levels.hpp"

namespace fewread {
namespace {

/// A real device with a defect of the test's choosing.
struct DefectiveDevice final : health::DigitalDevice {
  std::unique_ptr<health::DigitalDevice> real;
  std::function<void(int run, void* result)> after_product = [](int, void*) {};
  std::function<void(const health::WritePattern&)> after_write = [](const health::WritePattern&) {};
  std::function<void(health::BadValues&)> after_check = [](health::BadValues&) {};
  int idle_run = -1;  ///< in which the product writes nothing
  std::optional<health::NumberType> lacking;

  explicit DefectiveDevice(bool on_gpu) : real(on_gpu ? health::cuda_device(1) : health::cpu_device(1)) {}

  health::PartInfo info() const override { return real->info(); }
  size_t default_sweep_bytes() const override { return real->default_sweep_bytes(); }
  Memory allocate(size_t bytes) override { return real->allocate(bytes); }
  void copy(void* to, const void* from, size_t bytes) override { real->copy(to, from, bytes); }
  health::SumBound bound(health::NumberType type, int depth) const override { return real->bound(type, depth); }
  health::BadValues read(const health::ReadPattern& body) override { return passed_on(real->read(body)); }
  health::BadValues check(const health::CheckProduct& body) override { return passed_on(real->check(body)); }
  void write(const health::WritePattern& body) override {
    real->write(body);
    after_write(body);
  }
  Product load(health::NumberType type, const Matrix& a, const Matrix& b) override {
    if (type == lacking) throw health::Unsupported("no such units");
    return [this, product = real->load(type, a, b), run = 0](void* result) mutable {
      if (run != idle_run) product(result);
      after_product(run++, result);
    };
  }
  health::BadValues passed_on(health::BadValues found) const {
    after_check(found);
    return found;
  }
};

/// The CPU, and the GPU where there is one.
std::vector<bool> on_gpu_or_not() { return gpu::gpu_obstacle() ? std::vector{false} : std::vector{false, true}; }

health::ScreenRecord computed(health::DigitalDevice& device, int inject = 0,
                              const std::vector<health::NumberType>& types = {health::NumberType::Fp32},
                              const std::filesystem::path& path = {}) {
  const health::ComputePlan plan{
      .shapes = {{12, 64, 20}}, .types = types, .repeats = std::max(50, inject + 1), .inject = inject};
  return health::run_screen(
      {device.info(), [&](health::OcpWriter& stream) { health::screen_compute(device, plan, stream); }}, {"compute"},
      path);
}

health::ScreenRecord swept(health::DigitalDevice& device, int inject = 0) {
  const health::MemoryPlan plan{.bytes = 16 * health::DigitalDevice::kPageBytes, .dwell = 0, .inject = inject};
  return health::run_screen(
      {device.info(), [&](health::OcpWriter& stream) { health::screen_memory(device, plan, stream); }}, {"memory"}, {});
}

}  // namespace

TEST_CASE("the compute probe reaches every verdict") {
  for (const bool on_gpu : on_gpu_or_not()) {
    const auto outcome = [&](int bit, const std::function<bool(int)>& in_run, int inject = 0) {
      DefectiveDevice device(on_gpu);
      device.after_product = [&](int run, void* result) {
        if (in_run(run)) device.flip(result, 7 * 32 + bit);
      };
      return computed(device, inject).outcome();
    };
    CHECK(outcome(0, [](int) { return false; }) == "no-silent-errors");
    CHECK(outcome(0, [](int run) { return run == 49; }) == "silent-data-corruption");
    CHECK(outcome(0, [](int run) { return run > 45; }) == "silent-data-corruption");
    CHECK(outcome(0, [](int run) { return run > 44; }) == "nondeterministic-kernel");
    CHECK(outcome(30, [](int run) { return run > 44; }) == "silent-data-corruption");
    CHECK(outcome(30, [](int) { return true; }) == "outside-error-bound");
    CHECK(outcome(0, [](int) { return false; }, 5) == "injection-self-test-pass");
    CHECK(outcome(0, [](int run) { return run == 3; }, 5) == "injection-self-test-fail");

    DefectiveDevice idle(on_gpu);
    idle.idle_run = 9;
    CHECK(computed(idle).steps[0].measurements.at("elements_outside_bound") == 12 * 20);
  }
  CHECK(health::compute_verdict(10, 2, 0) == health::ScreenVerdict::SilentDataCorruption);
  CHECK(health::compute_verdict(10, 3, 0) == health::ScreenVerdict::NondeterministicKernel);
}

TEST_CASE("the memory probe finds a stuck bit, and addresses that alias") {
  for (const bool on_gpu : on_gpu_or_not()) {
    DefectiveDevice device(on_gpu);
    CHECK(swept(device).outcome() == "no-memory-errors");
    CHECK(swept(device, 200).steps[0].measurements.at("caught") == 1200);
    device.after_write = [&](const health::WritePattern& body) {
      if ((body.pattern.at(100) & 8) == 0) device.flip(body.memory, 100 * 32 + 3);
    };
    CHECK(swept(device).outcome() == "memory-errors");
    CHECK(swept(device).steps[0].findings == 3);
    CHECK(swept(device, 5).outcome() == "injection-self-test-fail");

    device.after_write = [&](const health::WritePattern& body) {
      device.copy(body.memory, body.memory + body.count / 2, body.count / 2 * sizeof(health::Quad));
    };
    const health::StepRecord aliased = swept(device).steps[0];
    CHECK(aliased.measurements.at("bad_word_count") == 2 * 8 * 1024);  // only the two hashes show it
    CHECK(aliased.findings == health::kMaxListed);
  }
}

TEST_CASE("a self-test fails where a check is blind, or names the wrong place or bit") {
  DefectiveDevice device(false);
  const int defect = GENERATE(0, 1, 2);
  device.after_check = [&](health::BadValues& found) {
    if (defect == 0) found = {};
    for (health::BadValue& value : found.listed) defect == 1 ? ++value.index : ++value.mask;
  };
  CHECK(computed(device, 5).outcome() == "injection-self-test-fail");
  CHECK(swept(device, 5).outcome() == "injection-self-test-fail");
}

TEST_CASE("all of 1,000 flips are caught in each type, and nothing else fires") {
  for (const bool on_gpu : on_gpu_or_not()) {
    DefectiveDevice device(on_gpu);
    const health::ScreenRecord record =
        computed(device, 1000, {health::kNumberTypes.begin(), health::kNumberTypes.end()});
    for (const health::StepRecord& step : record.steps) {
      CHECK(step.measurements.at("caught") == 1000);
      CHECK(step.measurements.at("other_alarms") == 0);
      CHECK(step.measurements.at("caught_by_bound") > 500);
    }
    CHECK(record.steps.at(0).measurements.at("caught_by_bound") < 1000);
    CHECK(record.steps.at(3).measurements.at("caught_by_bound") == 1000);
  }
}

TEST_CASE("a type that the device lacks is skipped, and a run of nothing is no pass") {
  DefectiveDevice device(false);
  device.lacking = health::NumberType::Bf16;
  const health::ScreenRecord record = computed(device, 0, {health::NumberType::Bf16, health::NumberType::Int8});
  CHECK(record.steps.at(0).outcome() == "skipped");
  CHECK(record.outcome() == "no-silent-errors");
  CHECK(computed(device, 0, {health::NumberType::Bf16}).problem == "no step ran");
}

TEST_CASE("a run that is stopped still ends its stream, with what it found") {
  const ScratchFolder folder;
  DefectiveDevice device(false);
  device.after_product = [&](int run, void* result) {
    if (run == 2) device.flip(result, 0);
    if (run == 4) throw std::bad_alloc();
  };
  CHECK_THROWS_AS(computed(device, 0, {health::NumberType::Fp16}, folder.path / "run.jsonl"), std::bad_alloc);
  const health::ScreenRecord record = health::read_screen(folder.path / "run.jsonl");
  CHECK(record.problem == "allocation-failed");
  CHECK(record.outcome() == "incomplete");
  CHECK(record.steps.at(0).status == "ERROR");
  CHECK(record.steps.at(0).findings == 1);
}

TEST_CASE("the CPU's sweep equals the kernels' bodies, also past 16 GiB") {
  constexpr size_t kWords = 1024;
  const health::WordPattern pattern{0xF0F0F0F0, GENERATE(false, true)};
  const auto device = health::cpu_device(1);
  const auto memory = device->allocate(4 * kWords);
  auto* words = static_cast<std::uint32_t*>(memory.get());
  at_every_vector_level([&] {
    std::vector<health::Quad> plain(kWords / 4);
    for (size_t i = 0; i < plain.size(); ++i) health::WritePattern{plain.data(), plain.size(), pattern}(i, 0);
    health::write_pages(words, 0, kWords, pattern);
    CHECK(std::memcmp(words, plain.data(), 4 * kWords) == 0);

    words[1023] ^= 0x80000001;
    health::BadValues found;
    health::read_pages(words, 0, kWords, pattern, found);
    const health::ReadPattern body{static_cast<health::Quad*>(memory.get()), plain.size(), pattern};
    for (size_t i = 0; i < body.count; ++i) body(i, [&](const health::BadValue& value) { found.add(value); });
    REQUIRE(found.listed.size() == 2);
    for (const health::BadValue& value : found.listed) {
      CHECK(std::tuple(value.index, value.word, value.mask) == std::tuple(1023U, words[1023], 0x80000001U));
    }

    constexpr std::uint64_t kFar = std::uint64_t{1} << 32;
    health::write_pages(words, kFar, kWords, pattern);
    CHECK(words[77] == pattern.at(kFar + 77));
    CHECK((words[77] != pattern.at(77)) == pattern.hashed);
  });
}

TEST_CASE("the check reads every 16-bit result as its format does") {
  for (const health::NumberType type : {health::NumberType::Fp16, health::NumberType::Bf16}) {
    int wrong = 0;
    for (std::uint32_t word = 0; word <= 0xFFFF; ++word) {
      const double value = health::format_of(type).decode(word);
      wrong +=
          std::isnan(value) ? !std::isnan(health::result_value(type, word)) : health::result_value(type, word) != value;
    }
    CHECK(wrong == 0);
  }
}

TEST_CASE("the reference and its tolerance follow the formula") {
  const Matrix a = health::draw_operand(health::NumberType::Bf16, {7, 33}, Stream(1), 1);
  const Matrix b = health::draw_operand(health::NumberType::Bf16, {41, 33}, Stream(2), 2);
  at_every_vector_level([&] {
    const health::Expectation expected = health::expect_product(health::NumberType::Bf16, a, b, 1e-3, 2);
    for (int cell = 0; cell < 7 * 41; ++cell) {
      double sum = 0;
      double size = 0;
      for (int k = 0; k < 33; ++k) {
        sum += a(cell / 41, k) * b(cell % 41, k);
        size += std::abs(a(cell / 41, k) * b(cell % 41, k));
      }
      REQUIRE(expected.reference[cell] == sum);
      REQUIRE(expected.tolerance[cell] == Approx(1e-3 * size + 0x1p-8 * (std::abs(sum) + 1e-3 * size)).epsilon(1e-9));
    }
  });
}

TEST_CASE("an uncorrectable error of ECC fails the memory screen") {
  DefectiveDevice device(false);
  device.after_check = [](health::BadValues&) {
    throw gpu::UncorrectableMemory("uncorrectable ECC error encountered");
  };
  const health::ScreenRecord record = swept(device);
  CHECK(record.complete());
  CHECK(record.verdict() == health::ScreenVerdict::MemoryErrors);
}

}  // namespace fewread
