#include "health/screen/device.hpp"

#include "gpu/device.hpp"

#if FEWREAD_HAS_CUDA
#include <algorithm>
#include <bit>

#include "gpu/cublas.hpp"
#include "gpu/runtime.hpp"
#include "health/screen/cuda/launch.hpp"
#include "health/screen/operands.hpp"

namespace fewread::health {
namespace {

class CudaDevice final : public DigitalDevice {
 public:
  explicit CudaDevice(int threads) : threads_(threads) {
    tally_.reserve<cuda::Tally>(1);  // before a sweep takes all the memory that is left
  }

  PartInfo info() const override {
    std::string uuid = "GPU";  // as nvidia-smi writes it
    for (int i = 0; i < 16; ++i) {
      const bool dash = i == 0 || (i >= 4 && i <= 10 && i % 2 == 0);
      uuid += fmt::format("{}{:02x}", dash ? "-" : "", static_cast<std::uint8_t>(card_.uuid.bytes[i]));
    }
    int driver = 0;
    gpu::check_cuda(cudaDriverGetVersion(&driver), "reading the driver's version");
    return {uuid,
            card_.name,
            {{"compute_capability", fmt::format("{}.{}", card_.major, card_.minor)},
             {"ecc_enabled", card_.ECCEnabled != 0},
             {"memory_bytes", static_cast<std::int64_t>(card_.totalGlobalMem)},
             {"cuda_driver", driver},
             {"cuda_runtime", CUDART_VERSION}}};
  }

  size_t default_sweep_bytes() const override { return free_bytes() / 10 * 8; }

  Memory allocate(size_t bytes) override {
    const auto buffer = std::make_shared<gpu::DeviceBuffer>();
    try {
      return {buffer, buffer->reserve<char>(bytes)};
    } catch (const InputError&) {
      throw AllocationFailed(fmt::format("the GPU does not grant {:.3g} GiB ({:.3g} are free). Ask for less.",
                                         bytes * 0x1p-30, free_bytes() * 0x1p-30));
    }
  }

  void copy(void* to, const void* from, size_t bytes) override {
    gpu::check_cuda(cudaMemcpy(to, from, bytes, cudaMemcpyDefault), "computing or copying");
    gpu::check_cuda(cudaDeviceSynchronize(), "copying");
  }

  void write(const WritePattern& body) override { run(body); }
  BadValues read(const ReadPattern& body) override { return run(body); }
  BadValues check(const CheckProduct& body) override { return run(body); }

  SumBound bound(NumberType type, int depth) const override {
    return gpu_bound(10 * card_.major + card_.minor, type, depth);
  }

  Product load(NumberType type, const Matrix& a, const Matrix& b) override {
    if (type == NumberType::Bf16 && card_.major < 8) throw Unsupported("this GPU has no bf16 units");
    if (!cublas_) {
      cublas_.emplace();
      // Otherwise cuBLAS may add partial sums in fp16 or bf16, for which the bound does not hold.
      cublas_->check(FEWREAD_GPU_FUNCTION(cublas_->library(), cublasSetMathMode)(
          cublas_->handle(), CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION));
    }
    const auto upload = [&](const Matrix& values) {
      const std::vector<std::uint8_t> bytes = stored_as(type, values, threads_);
      Memory memory = allocate(bytes.size());
      copy(memory.get(), bytes.data(), bytes.size());
      return memory;
    };
    return [this, type, shape = a.shape(), cols = b.rows(), left = upload(a), right = upload(b)](void* result) {
      multiply(type, shape, cols, left.get(), right.get(), result);
    };
  }

 private:
  static size_t free_bytes() {
    size_t free = 0;
    size_t total = 0;
    gpu::check_cuda(cudaMemGetInfo(&free, &total), "asking for free memory");
    return free;
  }

  template <typename Body>
  BadValues run(const Body& body) {
    auto* tally = tally_.data<cuda::Tally>();
    cuda::Tally::Counts counts{};
    gpu::check_cuda(cudaMemsetAsync(tally, 0, sizeof counts), "clearing a check's counts");
    cuda::launch_check(body, tally);
    gpu::check_cuda(cudaGetLastError(), "starting a check");
    tally_.download(std::span(&counts, 1));
    BadValues findings{static_cast<std::int64_t>(counts.differing), static_cast<std::int64_t>(counts.outside_bound)};
    findings.listed.resize(std::min<size_t>(counts.reported, kMaxListed));
    if (counts.reported > 0) copy(findings.listed.data(), tally->listed, findings.listed.size() * sizeof(BadValue));
    return findings;
  }

  /// cuBLAS is column-major, so this is C^T = B A^T, with both operands along k, as its int8 kernels need.
  void multiply(NumberType type, Shape of_a, int cols, const void* a, const void* b, void* c) const {
    using Gemm = cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int, const void*,
                                const void*, cudaDataType, int, const void*, cudaDataType, int, const void*, void*,
                                cudaDataType, int, cublasComputeType_t, cublasGemmAlgo_t);
    static Gemm* const gemm = FEWREAD_GPU_OVERLOAD(cublas_->library(), cublasGemmEx, Gemm);
    const bool integers = type == NumberType::Int8;
    const auto input = std::array{CUDA_R_32F, CUDA_R_16F, CUDA_R_16BF, CUDA_R_8I}.at(static_cast<size_t>(type));
    // Pedantic keeps fp32 on the fp32 units, whatever the environment asks for.
    const auto floats = type == NumberType::Fp32 ? CUBLAS_COMPUTE_32F_PEDANTIC : CUBLAS_COMPUTE_32F;
    const std::int32_t one = integers ? 1 : std::bit_cast<std::int32_t>(1.0F);
    const std::int32_t zero = 0;
    const cublasStatus_t status = gemm(cublas_->handle(), CUBLAS_OP_T, CUBLAS_OP_N, cols, of_a.rows, of_a.cols, &one, b,
                                       input, of_a.cols, a, input, of_a.cols, &zero, c, integers ? CUDA_R_32I : input,
                                       cols, integers ? CUBLAS_COMPUTE_32I : floats, CUBLAS_GEMM_DEFAULT);
    if (status == CUBLAS_STATUS_NOT_SUPPORTED || status == CUBLAS_STATUS_ARCH_MISMATCH) {
      throw Unsupported(fmt::format("cuBLAS has no kernel for this type and shape on this GPU{}",
                                    integers ? "; int8 needs sizes that are multiples of 4" : ""));
    }
    cublas_->check(status);
  }

  int threads_;
  cudaDeviceProp card_ = gpu::card_properties();
  gpu::DeviceBuffer tally_;
  std::optional<gpu::Cublas> cublas_;
};

}  // namespace
}  // namespace fewread::health
#endif

std::unique_ptr<fewread::health::DigitalDevice> fewread::health::cuda_device([[maybe_unused]] int threads) {
  gpu::require_gpu();
#if FEWREAD_HAS_CUDA
  return std::make_unique<CudaDevice>(threads);
#else
  return nullptr;
#endif
}
