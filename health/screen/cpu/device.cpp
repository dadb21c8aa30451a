#include "health/screen/device.hpp"

#include <sys/mman.h>
#include <sys/utsname.h>

#include <algorithm>
#include <fstream>

#include "core/interrupt.hpp"
#include "core/packed_matrix.hpp"
#include "core/text.hpp"
#include "core/vector_level.hpp"
#include "health/parallel.hpp"
#include "health/screen/cpu/kernels.hpp"

namespace fewread::health {
namespace {

constexpr size_t kShareWords = size_t{1} << 18;  // of a task, and a multiple of a page
constexpr int kShareRows = 48;

/// What follows "KEY:" in one of the kernel's reports.
std::optional<std::string> kernel_fact(const char* path, std::string_view key) {
  std::ifstream report(path);
  for (std::string line; std::getline(report, line);) {
    if (line.starts_with(key)) return std::string(trim(std::string_view(line).substr(line.find(':') + 1)));
  }
  return std::nullopt;
}

/// Linux grants more memory than it has, and kills the process that then uses it, which would leave no stream's end.
double available_bytes() {
  const auto kibibytes = kernel_fact("/proc/meminfo", "MemAvailable");
  const double on_host = kibibytes ? 1024 * std::stod(*kibibytes) : HUGE_VAL;
  double of_container = 0;
  return std::ifstream("/sys/fs/cgroup/memory.max") >> of_container ? std::min(on_host, of_container) : on_host;
}

class CpuDevice final : public DigitalDevice {
 public:
  explicit CpuDevice(int threads) : threads_(thread_count(threads)) {}

  PartInfo info() const override {
    utsname system{};
    uname(&system);
    return {fmt::format("{}/cpu", system.nodename),
            kernel_fact("/proc/cpuinfo", "model name").value_or(fmt::format("{} CPU", system.machine)),
            {{"vector_level", vector_level()}, {"threads", threads_}}};
  }

  size_t default_sweep_bytes() const override { return size_t{2} << 30; }

  Memory allocate(size_t bytes) override {
    const double available = available_bytes();
    void* memory = bytes > available ? MAP_FAILED
                                     : mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) {
      throw AllocationFailed(fmt::format("the host does not grant {:.3g} GiB ({:.3g} are free). Ask for less.",
                                         bytes * 0x1p-30, available * 0x1p-30));
    }
    madvise(memory, bytes, MADV_HUGEPAGE);
    return {memory, [bytes](void* mapped) { munmap(mapped, bytes); }};
  }

  void copy(void* to, const void* from, size_t bytes) override {
    const size_t share = whole_pages((bytes + threads_ - 1) / threads_);
    run_shares(static_cast<std::int64_t>((bytes + share - 1) / share), threads_, [&](size_t part) {
      std::memcpy(static_cast<char*>(to) + part * share, static_cast<const char*>(from) + part * share,
                  std::min(share, bytes - part * share));
    });
  }

  void write(const WritePattern& body) override {
    sweep(4 * body.count, [&](size_t first, size_t count, BadValues& /*findings*/) {
      write_pages(reinterpret_cast<std::uint32_t*>(body.memory) + first, first, count, body.pattern);
    });
  }

  BadValues read(const ReadPattern& body) override {
    return sweep(4 * body.count, [&](size_t first, size_t count, BadValues& findings) {
      read_pages(reinterpret_cast<const std::uint32_t*>(body.memory) + first, first, count, body.pattern, findings);
    });
  }

  BadValues check(const CheckProduct& body) override {
    return sweep(body.count, [&](size_t first, size_t count, BadValues& findings) {
      for (size_t i = first; i < first + count; ++i) body(i, [&](const BadValue& finding) { findings.add(finding); });
    });
  }

  SumBound bound(NumberType /*type*/, int depth) const override { return nearest_bound(depth); }

  Product load(NumberType type, const Matrix& a, const Matrix& b) override {
    return type == NumberType::Int8 ? load_integers(a, b) : load_floats(type, a, b);
  }

 private:
  /// Runs task(first, count, findings) over all values. The findings that are listed are the first ones.
  template <typename Task>
  BadValues sweep(size_t values, const Task& task) const {
    const size_t shares = (values + kShareWords - 1) / kShareWords;
    std::vector<BadValues> found(std::min<size_t>(threads_, shares));
    run_shares(std::ssize(found), threads_, [&](size_t part) {
      for (size_t share = shares * part / found.size(); share < shares * (part + 1) / found.size(); ++share) {
        check_interrupt();
        task(share * kShareWords, std::min(kShareWords, values - share * kShareWords), found[part]);
      }
    });
    BadValues all;
    for (const BadValues& part : found) {
      all.differing += part.differing;
      all.outside_bound += part.outside_bound;
      std::copy_n(part.listed.begin(), std::min(part.listed.size(), kMaxListed - all.listed.size()),
                  std::back_inserter(all.listed));
    }
    return all;
  }

  /// The kernel that localization computes its reference with. fp16 and bf16 are widened, and their results rounded.
  Product load_floats(NumberType type, const Matrix& a, const Matrix& b) const {
    const int rows = std::min(kShareRows, (a.rows() + threads_ - 1) / threads_);
    std::vector<Matrix> bands;
    for (int i = 0; i < a.rows(); i += rows) bands.push_back(a.block({i, 0}, {std::min(rows, a.rows() - i), a.cols()}));
    const size_t band_bytes = static_cast<size_t>(rows) * b.rows() * result_bytes(type);
    return [=, threads = threads_, bands = std::move(bands), weights = PackedMatrix(b)](void* result) {
      run_shares(std::ssize(bands), threads, [&](size_t band) {
        const Matrix sums = weights.multiply(Direction::Forward, bands[band]);
        store_floats(type, sums.values(), static_cast<char*>(result) + band * band_bytes);
      });
    };
  }

  Product load_integers(const Matrix& a, const Matrix& b) const {
    const auto narrow = [](const Matrix& m) { return std::vector<std::int16_t>(m.values().begin(), m.values().end()); };
    const size_t depth = a.cols();
    const size_t cols = b.rows();
    return [=, threads = threads_, rows = a.rows(), left = narrow(a), right = narrow(b)](void* result) {
      run_shares(rows, threads, [&](size_t row) {
        multiply_integers({&left[row * depth], depth}, right.data(),
                          {static_cast<std::int32_t*>(result) + row * cols, cols});
      });
    };
  }

  int threads_;
};

}  // namespace

std::unique_ptr<DigitalDevice> cpu_device(int threads) { return std::make_unique<CpuDevice>(threads); }

}  // namespace fewread::health
