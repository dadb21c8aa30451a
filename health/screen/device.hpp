// The digital part under test: a CPU or a GPU.
#pragma once

#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/matrix.hpp"
#include "core/options.hpp"
#include "health/screen/checks.hpp"
#include "health/screen/ocp_writer.hpp"

namespace fewread::health {

class AllocationFailed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The device cannot multiply this type or shape.
class Unsupported : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// What one check found.
struct BadValues {
  std::int64_t differing = 0;
  std::int64_t outside_bound = 0;
  std::vector<BadValue> listed;  ///< at most kMaxListed, in any order

  void add(const BadValue& finding);
};

/// |error of a sum| <= growth x the sum of its terms' magnitudes, on a healthy unit.
struct SumBound {
  double growth = 0;
  std::string basis;  ///< the arithmetic that it is proved for
};

/// For fp32 sums that round to nearest, in any order: K u / (1 - K u), u = 2^-24.
SumBound nearest_bound(int depth);
/// For a GPU of this compute capability (90 for 9.0), whichever of its units the library chooses.
SumBound gpu_bound(int capability, NumberType type, int depth);

/// Pointers are the device's own, and only it may follow them.
class DigitalDevice {
 public:
  /// Memory is allocated and swept in multiples of this.
  static constexpr size_t kPageBytes = 4096;
  using Memory = std::shared_ptr<void>;
  /// Writes the row-major result at the pointer.
  using Product = std::function<void(void*)>;

  virtual ~DigitalDevice() = default;

  virtual PartInfo info() const = 0;
  /// How much the memory probe fills unless it is told.
  virtual size_t default_sweep_bytes() const = 0;

  /// Throws AllocationFailed.
  virtual Memory allocate(size_t bytes) = 0;
  /// Each side is memory of the device or of the host. Like every call here but a Product, it waits for its work.
  virtual void copy(void* to, const void* from, size_t bytes) = 0;
  virtual void write(const WritePattern& body) = 0;
  virtual BadValues read(const ReadPattern& body) = 0;
  virtual BadValues check(const CheckProduct& body) = 0;

  virtual SumBound bound(NumberType type, int depth) const = 0;
  /// A B^T, for values that the type holds exactly. This or the Product throws Unsupported.
  virtual Product load(NumberType type, const Matrix& a, const Matrix& b) = 0;

  /// Flips one bit in the memory itself, counted from the lowest of the first byte.
  void flip(void* memory, std::uint64_t bit);
};

constexpr size_t whole_pages(size_t bytes) {
  return (bytes + DigitalDevice::kPageBytes - 1) / DigitalDevice::kPageBytes * DigitalDevice::kPageBytes;
}

std::unique_ptr<DigitalDevice> cpu_device(int threads);
/// Refuses where there is no usable GPU.
std::unique_ptr<DigitalDevice> cuda_device(int threads);

Option backend_option();
/// By --backend and --threads.
std::unique_ptr<DigitalDevice> device_of(const Settings& settings);

}  // namespace fewread::health
