#include "gpu/cudnn.hpp"

#include "core/error.hpp"

#if FEWREAD_HAS_CUDNN
#include <cudnn.h>

#include <map>

#include "gpu/library.hpp"
#include "gpu/runtime.hpp"

#define CUDNN(name) FEWREAD_GPU_FUNCTION(library_, cudnn##name)

namespace fewread::gpu {
namespace {

/// One fixed algorithm: a choice by timing could differ between runs, and the results with it.
constexpr auto kAlgorithm = CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM;
constexpr float kOne = 1;
constexpr float kZero = 0;

class LoadedCudnn final : public Cudnn {
 public:
  void convolve(const GpuConvolution& shape, const void* input, const void* weights, void* sums) override {
    const Plan& plan = plan_for(shape);
    check(CUDNN(ConvolutionForward)(handle_.get(), &kOne, plan.input.get(), input, plan.weights.get(), weights,
                                    plan.convolution.get(), kAlgorithm, workspace_.data<char>(), plan.workspace_bytes,
                                    &kZero, plan.output.get(), sums));
  }

 private:
  struct Plan {
    std::shared_ptr<cudnnTensorStruct> input;
    std::shared_ptr<cudnnTensorStruct> output;
    std::shared_ptr<cudnnFilterStruct> weights;
    std::shared_ptr<cudnnConvolutionStruct> convolution;
    size_t workspace_bytes = 0;
  };

  void check(cudnnStatus_t status) const {
    if (status != CUDNN_STATUS_SUCCESS) throw GpuError(fmt::format("cuDNN failed: {}", CUDNN(GetErrorString)(status)));
  }

  template <typename T>
  std::shared_ptr<T> make(cudnnStatus_t (*create)(T**), cudnnStatus_t (*destroy)(T*)) const {
    T* object = nullptr;
    check(create(&object));
    return {object, destroy};
  }

  const Plan& plan_for(const GpuConvolution& shape) {
    if (const auto known = plans_.find(shape); known != plans_.end()) return known->second;
    const cudnnDataType_t type = shape.half ? CUDNN_DATA_HALF : CUDNN_DATA_FLOAT;
    const auto tensor = [&](int images, int side, int channels) {
      auto result = make(CUDNN(CreateTensorDescriptor), CUDNN(DestroyTensorDescriptor));
      check(CUDNN(SetTensor4dDescriptor)(result.get(), CUDNN_TENSOR_NHWC, type, images, channels, side, side));
      return result;
    };
    Plan plan{.input = tensor(shape.images, shape.side, shape.inputs),
              .output = tensor(shape.images, shape.side, shape.outputs),
              .weights = make(CUDNN(CreateFilterDescriptor), CUDNN(DestroyFilterDescriptor)),
              .convolution = make(CUDNN(CreateConvolutionDescriptor), CUDNN(DestroyConvolutionDescriptor))};
    check(CUDNN(SetFilter4dDescriptor)(plan.weights.get(), type, CUDNN_TENSOR_NHWC, shape.outputs, shape.inputs, 3, 3));
    check(CUDNN(SetConvolution2dDescriptor)(plan.convolution.get(), 1, 1, 1, 1, 1, 1, CUDNN_CROSS_CORRELATION,
                                            CUDNN_DATA_FLOAT));
    // cuDNN documents tf32 under its default math, and fp16 on the tensor cores of every card under the other.
    check(
        CUDNN(SetConvolutionMathType)(plan.convolution.get(), shape.half ? CUDNN_TENSOR_OP_MATH : CUDNN_DEFAULT_MATH));
    check(CUDNN(GetConvolutionForwardWorkspaceSize)(handle_.get(), plan.input.get(), plan.weights.get(),
                                                    plan.convolution.get(), plan.output.get(), kAlgorithm,
                                                    &plan.workspace_bytes));
    workspace_.reserve<char>(plan.workspace_bytes);
    return plans_[shape] = std::move(plan);
  }

  GpuLibrary library_{"cudnn", CUDNN_MAJOR};
  std::shared_ptr<cudnnContext> handle_ = make(CUDNN(Create), CUDNN(Destroy));
  std::map<GpuConvolution, Plan> plans_;
  DeviceBuffer workspace_;
};

}  // namespace

std::unique_ptr<Cudnn> Cudnn::load() { return std::make_unique<LoadedCudnn>(); }

}  // namespace fewread::gpu
#elif FEWREAD_HAS_CUDA
std::unique_ptr<fewread::gpu::Cudnn> fewread::gpu::Cudnn::load() {
  refuse(
      "--precision: tf32 and fp16 need cuDNN, which this build did not find. Install it and build again, or use fp32.");
}
#endif
