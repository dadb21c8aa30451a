#include "health/screen.hpp"

#include <algorithm>

#include "core/interrupt.hpp"
#include "gpu/device.hpp"
#include "health/compute_probe.hpp"
#include "health/cpu/kernels.hpp"
#include "health/memory_probe.hpp"
#include "health/operands.hpp"
#include "tests/io/scratch_folder.hpp"
#include "tests/vector_levels.hpp"

namespace fewread {
namespace {

/// A real device with a defect of the test's choosing.
struct DefectiveDevice final : DigitalDevice {
  std::unique_ptr<DigitalDevice> real;
  std::function<void(int run, void* result)> after_product = [](int, void*) {};
  std::function<void(const WritePattern&)> after_write = [](const WritePattern&) {};
  std::function<void(BadValues&)> after_check = [](BadValues&) {};
  int idle_run = -1;  ///< in which the product writes nothing
  std::optional<NumberType> lacking;

  explicit DefectiveDevice(bool on_gpu) : real(on_gpu ? cuda_device(1) : cpu_device(1)) {}

  PartInfo info() const override { return real->info(); }
  size_t default_sweep_bytes() const override { return real->default_sweep_bytes(); }
  Memory allocate(size_t bytes) override { return real->allocate(bytes); }
  void copy(void* to, const void* from, size_t bytes) override { real->copy(to, from, bytes); }
  SumBound bound(NumberType type, int depth) const override { return real->bound(type, depth); }
  BadValues read(const ReadPattern& body) override { return passed_on(real->read(body)); }
  BadValues check(const CheckProduct& body) override { return passed_on(real->check(body)); }
  void write(const WritePattern& body) override {
    real->write(body);
    after_write(body);
  }
  Product load(NumberType type, const Matrix& a, const Matrix& b) override {
    if (type == lacking) throw Unsupported("no such units");
    return [this, product = real->load(type, a, b), run = 0](void* result) mutable {
      if (run != idle_run) product(result);
      after_product(run++, result);
    };
  }
  BadValues passed_on(BadValues found) const {
    after_check(found);
    return found;
  }
};

/// The CPU, and the GPU where there is one.
std::vector<bool> on_gpu_or_not() { return gpu_obstacle() ? std::vector{false} : std::vector{false, true}; }

ScreenRecord computed(DigitalDevice& device, int inject = 0, const std::vector<NumberType>& types = {NumberType::Fp32},
                      const std::filesystem::path& path = {}) {
  const ComputePlan plan{
      .shapes = {{12, 64, 20}}, .types = types, .repeats = std::max(50, inject + 1), .inject = inject};
  return run_screen({device.info(), [&](OcpWriter& stream) { screen_compute(device, plan, stream); }}, {"compute"},
                    path);
}

ScreenRecord swept(DigitalDevice& device, int inject = 0) {
  const MemoryPlan plan{.bytes = 16 * DigitalDevice::kPageBytes, .dwell = 0, .inject = inject};
  return run_screen({device.info(), [&](OcpWriter& stream) { screen_memory(device, plan, stream); }}, {"memory"}, {});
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
  CHECK(compute_verdict(10, 2, 0) == ScreenVerdict::SilentDataCorruption);
  CHECK(compute_verdict(10, 3, 0) == ScreenVerdict::NondeterministicKernel);
}

TEST_CASE("the memory probe finds a stuck bit, and addresses that alias") {
  for (const bool on_gpu : on_gpu_or_not()) {
    DefectiveDevice device(on_gpu);
    CHECK(swept(device).outcome() == "no-memory-errors");
    CHECK(swept(device, 200).steps[0].measurements.at("caught") == 1200);
    device.after_write = [&](const WritePattern& body) {
      if ((body.pattern.at(100) & 8) == 0) device.flip(body.memory, 100 * 32 + 3);
    };
    CHECK(swept(device).outcome() == "memory-errors");
    CHECK(swept(device).steps[0].findings == 3);
    CHECK(swept(device, 5).outcome() == "injection-self-test-fail");

    device.after_write = [&](const WritePattern& body) {
      device.copy(body.memory, body.memory + body.count / 2, body.count / 2 * sizeof(Quad));
    };
    const StepRecord aliased = swept(device).steps[0];
    CHECK(aliased.measurements.at("bad_word_count") == 2 * 8 * 1024);  // only the two hashes show it
    CHECK(aliased.findings == kMaxListed);
  }
}

TEST_CASE("a self-test fails where a check is blind, or names the wrong place or bit") {
  DefectiveDevice device(false);
  const int defect = GENERATE(0, 1, 2);
  device.after_check = [&](BadValues& found) {
    if (defect == 0) found = {};
    for (BadValue& value : found.listed) defect == 1 ? ++value.index : ++value.mask;
  };
  CHECK(computed(device, 5).outcome() == "injection-self-test-fail");
  CHECK(swept(device, 5).outcome() == "injection-self-test-fail");
}

TEST_CASE("all of 1,000 flips are caught in each type, and nothing else fires") {
  for (const bool on_gpu : on_gpu_or_not()) {
    DefectiveDevice device(on_gpu);
    const ScreenRecord record = computed(device, 1000, {kNumberTypes.begin(), kNumberTypes.end()});
    for (const StepRecord& step : record.steps) {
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
  device.lacking = NumberType::Bf16;
  const ScreenRecord record = computed(device, 0, {NumberType::Bf16, NumberType::Int8});
  CHECK(record.steps.at(0).outcome() == "skipped");
  CHECK(record.outcome() == "no-silent-errors");
  CHECK(computed(device, 0, {NumberType::Bf16}).problem == "no step ran");
}

TEST_CASE("a run that is stopped still ends its stream, with what it found") {
  const ScratchFolder folder;
  DefectiveDevice device(false);
  device.after_product = [&](int run, void* result) {
    if (run == 2) device.flip(result, 0);
    if (run == 4) throw std::bad_alloc();
  };
  CHECK_THROWS_AS(computed(device, 0, {NumberType::Fp16}, folder.path / "run.jsonl"), std::bad_alloc);
  const ScreenRecord record = read_screen(folder.path / "run.jsonl");
  CHECK(record.problem == "allocation-failed");
  CHECK(record.outcome() == "incomplete");
  CHECK(record.steps.at(0).status == "ERROR");
  CHECK(record.steps.at(0).findings == 1);
}

TEST_CASE("the CPU's sweep equals the kernels' bodies, also past 16 GiB") {
  constexpr size_t kWords = 1024;
  const WordPattern pattern{0xF0F0F0F0, GENERATE(false, true)};
  const auto device = cpu_device(1);
  const auto memory = device->allocate(4 * kWords);
  auto* words = static_cast<std::uint32_t*>(memory.get());
  at_every_vector_level([&] {
    std::vector<Quad> plain(kWords / 4);
    for (size_t i = 0; i < plain.size(); ++i) WritePattern{plain.data(), plain.size(), pattern}(i, 0);
    write_pages(words, 0, kWords, pattern);
    CHECK(std::memcmp(words, plain.data(), 4 * kWords) == 0);

    words[1023] ^= 0x80000001;
    BadValues found;
    read_pages(words, 0, kWords, pattern, found);
    const ReadPattern body{static_cast<Quad*>(memory.get()), plain.size(), pattern};
    for (size_t i = 0; i < body.count; ++i) body(i, [&](const BadValue& value) { found.add(value); });
    REQUIRE(found.listed.size() == 2);
    for (const BadValue& value : found.listed) {
      CHECK(std::tuple(value.index, value.word, value.mask) == std::tuple(1023U, words[1023], 0x80000001U));
    }

    constexpr std::uint64_t kFar = std::uint64_t{1} << 32;
    write_pages(words, kFar, kWords, pattern);
    CHECK(words[77] == pattern.at(kFar + 77));
    CHECK((words[77] != pattern.at(77)) == pattern.hashed);
  });
}

TEST_CASE("the check reads every 16-bit result as its format does") {
  for (const NumberType type : {NumberType::Fp16, NumberType::Bf16}) {
    int wrong = 0;
    for (std::uint32_t word = 0; word <= 0xFFFF; ++word) {
      const double value = format_of(type).decode(word);
      wrong += std::isnan(value) ? !std::isnan(result_value(type, word)) : result_value(type, word) != value;
    }
    CHECK(wrong == 0);
  }
}

TEST_CASE("the reference and its tolerance follow the formula") {
  const Matrix a = draw_operand(NumberType::Bf16, {7, 33}, Stream(1), 1);
  const Matrix b = draw_operand(NumberType::Bf16, {41, 33}, Stream(2), 2);
  at_every_vector_level([&] {
    const Expectation expected = expect_product(NumberType::Bf16, a, b, 1e-3, 2);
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
  device.after_check = [](BadValues&) { throw UncorrectableMemory("uncorrectable ECC error encountered"); };
  const ScreenRecord record = swept(device);
  CHECK(record.complete());
  CHECK(record.verdict() == ScreenVerdict::MemoryErrors);
}

}  // namespace fewread
