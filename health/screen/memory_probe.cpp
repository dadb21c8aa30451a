#include "health/screen/memory_probe.hpp"

#include <algorithm>
#include <thread>

#include "core/interrupt.hpp"
#include "core/quantities.hpp"
#include "core/random.hpp"
#include "gpu/device.hpp"

namespace fewread::health {
namespace {

struct NamedPattern {
  const char* name;
  WordPattern pattern;
};

constexpr std::array kPatterns{NamedPattern{"zeros", {0, false}},
                               NamedPattern{"ones", {0xFFFFFFFF, false}},
                               NamedPattern{"0xAAAAAAAA", {0xAAAAAAAA, false}},
                               NamedPattern{"0x55555555", {0x55555555, false}},
                               NamedPattern{"address-hash", {0, true}},
                               NamedPattern{"inverse-hash", {0xFFFFFFFF, true}}};

void dwell_for(double seconds) {
  for (const Stopwatch watch; watch.seconds() < seconds; check_interrupt()) {
    std::this_thread::sleep_for(std::chrono::duration<double>(std::min(0.02, seconds - watch.seconds())));
  }
}

class MemoryStep {
 public:
  MemoryStep(DigitalDevice& device, const MemoryPlan& plan)
      : device_(device), plan_(plan), memory_(device.allocate(plan.bytes)), quads_(plan.bytes / sizeof(Quad)) {
    device.write({data(), quads_, {0, false}});  // the system maps each page at its first use, which is not timed
  }

  /// The yardstick of the sweep's speed: bytes read and written a second by memcpy, from one half to the other.
  double copy_bandwidth() const {
    double best = 0;
    for (int attempt = 0; attempt < 3; ++attempt) {
      const Stopwatch watch;
      device_.copy(data() + quads_ / 2, data(), plan_.bytes / 2);
      best = std::max(best, static_cast<double>(plan_.bytes) / watch.seconds());
    }
    return best;
  }

  void run_round(OcpWriter& stream) {
    for (const auto& [name, pattern] : kPatterns) {
      check_interrupt();
      const Stopwatch writing;
      device_.write({data(), quads_, pattern});
      sweep_seconds_ += writing.seconds();
      const auto flips = inject(Stream(plan_.seed).child("screen-memory").child(rounds_).child(name));
      dwell_for(plan_.dwell);
      const Stopwatch reading;
      BadValues found = device_.read({data(), quads_, pattern});
      sweep_seconds_ += reading.seconds();

      bad_words_ += found.differing;
      std::ranges::sort(found.listed, {}, &BadValue::index);
      for (const BadValue& finding : found.listed) {
        const auto flip = flips.find(finding.index);
        caught_ += flip != flips.end() && flip->second == finding.mask ? 1 : 0;
        if (listed_++ >= kMaxListed) continue;
        stream.append("bad_words", fmt::format("{:#010x}", finding.word),
                      {{"byte_offset", static_cast<std::int64_t>(4 * finding.index)},
                       {"bit_mask", fmt::format("{:#010x}", finding.mask)},
                       {"pattern", name},
                       {"round", rounds_}});
      }
    }
    ++rounds_;
  }

  void conclude(OcpWriter& stream) const {
    const auto bytes = static_cast<double>(plan_.bytes);
    const std::int64_t sweeps = rounds_ * std::ssize(kPatterns);
    const double bandwidth = 2e-9 * bytes * static_cast<double>(sweeps) / sweep_seconds_;
    stream.measure("bytes", static_cast<std::int64_t>(plan_.bytes), "B");
    stream.measure("rounds", rounds_);
    stream.measure("sweep_bandwidth", bandwidth, "GB/s");
    std::optional<OcpValue> expected;
    if (plan_.inject == 0) expected = 0;
    stream.measure("bad_word_count", bad_words_, "", expected);
    const std::string swept = fmt::format("{} sweeps of {:.4g} GiB", sweeps, bytes * 0x1p-30);
    if (plan_.inject == 0) {
      return stream.conclude_step(bad_words_ == 0 ? ScreenVerdict::NoMemoryErrors : ScreenVerdict::MemoryErrors,
                                  fmt::format("{}: {} bad words", swept, bad_words_));
    }
    const std::int64_t injected = sweeps * plan_.inject;
    const std::int64_t others = bad_words_ - caught_;
    stream.measure("injected", injected);
    stream.measure("caught", caught_);
    stream.measure("other_alarms", others, "", 0);
    stream.conclude_step(self_test_verdict(injected, caught_, others),
                         fmt::format("{}: {} of {} flips caught; {} other alarms", swept, caught_, injected, others));
  }

 private:
  Quad* data() const { return static_cast<Quad*>(memory_.get()); }

  /// Returns the mask of each flipped word.
  std::map<std::uint64_t, std::uint32_t> inject(Stream random) const {
    Draws draws(random);
    std::map<std::uint64_t, std::uint32_t> flips;
    while (std::ssize(flips) < plan_.inject) {
      const std::uint64_t word = draws.below(static_cast<std::int64_t>(plan_.bytes / 4));
      const unsigned bit = draws() % 32;
      if (flips.emplace(word, 1U << bit).second) device_.flip(data(), 32 * word + bit);
    }
    return flips;
  }

  DigitalDevice& device_;
  MemoryPlan plan_;
  DigitalDevice::Memory memory_;
  size_t quads_;
  double sweep_seconds_ = 0;
  std::int64_t rounds_ = 0, bad_words_ = 0, caught_ = 0, listed_ = 0;
};

ReadyProbe prepare_memory(const Settings& settings, const io::ReadFunction& /*instrument*/) {
  const std::shared_ptr<DigitalDevice> device = device_of(settings);
  const size_t bytes = settings.has("gb") ? static_cast<size_t>(std::ceil(settings.number("gb") * 0x1p30))
                                          : device->default_sweep_bytes();
  if (bytes == 0) settings.reject("gb", "there would be nothing to test. Give a size above 0.");
  const MemoryPlan plan{whole_pages(bytes), settings.number("dwell"), settings.count("inject"),
                        settings.number("duration"), static_cast<std::uint64_t>(settings.integer("seed"))};
  if (plan.inject > plan.bytes / 4) {
    settings.reject("inject", "the memory has only {} words. Flip fewer, or raise --gb.", plan.bytes / 4);
  }
  return {device->info(), [device, plan](OcpWriter& stream) { screen_memory(*device, plan, stream); }};
}

}  // namespace

void screen_memory(DigitalDevice& device, const MemoryPlan& plan, OcpWriter& stream) {
  stream.begin_step("memory");
  try {
    MemoryStep step(device, plan);
    stream.measure("copy_bandwidth", 1e-9 * step.copy_bandwidth(), "GB/s");
    const Stopwatch watch;
    do {
      step.run_round(stream);
    } while (watch.seconds() < plan.duration);
    step.conclude(stream);
  } catch (const gpu::UncorrectableMemory& error) {
    stream.conclude_step(ScreenVerdict::MemoryErrors, error.what());
  }
}

ScreenProbe memory_probe() {
  return {"memory",
          {backend_option(),
           {"gb", OptionKind::Number, "X",
            "memory: the GiB to fill. By default 2 on a CPU, and 80% of a GPU's free memory.", "", false, 0, 1e6},
           {"dwell", OptionKind::Duration, "T", "memory: the wait between writing a pattern and reading it.", "2s",
            false, 0, kSecondsPerDay}},
          prepare_memory};
}

}  // namespace fewread::health
