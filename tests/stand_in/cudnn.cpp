// The functions of cuDNN that fewread calls. Only the layout NHWC is served, in which a filter is KRSC.
#include <cudnn.h>

#include <Eigen/Core>
#include <bit>
#include <cstdint>

#include "tests/stand_in/card.hpp"

struct cudnnContext {};

struct cudnnTensorStruct {
  cudnnDataType_t type = CUDNN_DATA_FLOAT;
  int count = 0;
  int channels = 0;
  int height = 0;
  int width = 0;

  size_t bytes() const { return size_t{type == CUDNN_DATA_HALF ? 2U : 4U} * count * channels * height * width; }
};

struct cudnnFilterStruct : cudnnTensorStruct {};

struct cudnnConvolutionStruct {
  int pad_rows = 0;
  int pad_cols = 0;
  bool flipped = false;
  bool may_use_tf32 = true;
};

namespace {

using stand_in::require;
using Rows = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

cudnnStatus_t outcome(const char* call) {
  return stand_in::fails(call) ? CUDNN_STATUS_INTERNAL_ERROR : CUDNN_STATUS_SUCCESS;
}

template <typename T>
cudnnStatus_t create(T** made, const char* call) {
  const cudnnStatus_t status = outcome(call);
  if (status == CUDNN_STATUS_SUCCESS) *made = new T;
  return status;
}

template <typename T>
cudnnStatus_t destroy(T* made) {
  delete made;
  return CUDNN_STATUS_SUCCESS;
}

/// It grows with the layer, so that a workspace kept from a smaller one is too small.
size_t workspace_bytes(const cudnnFilterStruct& filter) { return size_t{36} * filter.count * filter.channels; }

/// With `cols` values in a row. tf32 keeps 10 bits of the fraction.
Rows read(const cudnnTensorStruct& shape, const void* values, Eigen::Index cols, bool as_tf32) {
  const Eigen::Index size = Eigen::Index{shape.count} * shape.channels * shape.height * shape.width;
  Rows rows(size / cols, cols);
  for (Eigen::Index n = 0; n < size; ++n) {
    const float value = shape.type == CUDNN_DATA_HALF ? static_cast<float>(static_cast<const Eigen::half*>(values)[n])
                                                      : static_cast<const float*>(values)[n];
    rows.data()[n] = as_tf32 && !std::isnan(value)
                         ? std::bit_cast<float>((std::bit_cast<std::uint32_t>(value) + 0x1000) & ~0x1fffU)
                         : value;
  }
  return rows;
}

void convolve(const cudnnTensorStruct& in, const void* x, const cudnnFilterStruct& filter, const void* w,
              const cudnnConvolutionStruct& how, const cudnnTensorStruct& out, void* y, float alpha) {
  const bool as_tf32 = how.may_use_tf32 && stand_in::capability() >= 80;
  const Eigen::Index taps = Eigen::Index{filter.height} * filter.width;
  const Rows inputs = read(in, x, in.channels, as_tf32);
  const Rows weights = read(filter, w, taps * in.channels, as_tf32);
  for (Eigen::Index image = 0; image < in.count; ++image) {
    Rows windows = Rows::Zero(Eigen::Index{out.height} * out.width, weights.cols());
    for (Eigen::Index place = 0; place < windows.rows(); ++place) {
      for (Eigen::Index tap = 0; tap < taps; ++tap) {
        const Eigen::Index row = place / out.width + tap / filter.width - how.pad_rows;
        const Eigen::Index col = place % out.width + tap % filter.width - how.pad_cols;
        if (row < 0 || row >= in.height || col < 0 || col >= in.width) continue;
        windows.row(place).segment((how.flipped ? taps - 1 - tap : tap) * in.channels, in.channels) =
            inputs.row((image * in.height + row) * in.width + col);
      }
    }
    const Rows sums = alpha * windows * weights.transpose();
    for (Eigen::Index n = 0; n < sums.size(); ++n) {
      if (out.type == CUDNN_DATA_HALF)
        static_cast<Eigen::half*>(y)[image * sums.size() + n] = Eigen::half(sums.data()[n]);
      if (out.type == CUDNN_DATA_FLOAT) static_cast<float*>(y)[image * sums.size() + n] = sums.data()[n];
    }
  }
}

}  // namespace

cudnnStatus_t cudnnCreate(cudnnHandle_t* handle) { return create(handle, __func__); }
cudnnStatus_t cudnnCreateTensorDescriptor(cudnnTensorDescriptor_t* tensorDesc) { return create(tensorDesc, __func__); }
cudnnStatus_t cudnnCreateFilterDescriptor(cudnnFilterDescriptor_t* filterDesc) { return create(filterDesc, __func__); }
cudnnStatus_t cudnnCreateConvolutionDescriptor(cudnnConvolutionDescriptor_t* convDesc) {
  return create(convDesc, __func__);
}
cudnnStatus_t cudnnDestroy(cudnnHandle_t handle) { return destroy(handle); }
cudnnStatus_t cudnnDestroyTensorDescriptor(cudnnTensorDescriptor_t tensorDesc) { return destroy(tensorDesc); }
cudnnStatus_t cudnnDestroyFilterDescriptor(cudnnFilterDescriptor_t filterDesc) { return destroy(filterDesc); }
cudnnStatus_t cudnnDestroyConvolutionDescriptor(cudnnConvolutionDescriptor_t convDesc) { return destroy(convDesc); }
const char* cudnnGetErrorString(cudnnStatus_t status) {
  return status == CUDNN_STATUS_BAD_PARAM ? "CUDNN_STATUS_BAD_PARAM" : "CUDNN_STATUS_INTERNAL_ERROR";
}

cudnnStatus_t cudnnSetTensor4dDescriptor(cudnnTensorDescriptor_t tensorDesc, cudnnTensorFormat_t format,
                                         cudnnDataType_t dataType, int n, int c, int h, int w) {
  require(format == CUDNN_TENSOR_NHWC, "the stand-in serves NHWC");
  *tensorDesc = {dataType, n, c, h, w};
  return outcome(__func__);
}

cudnnStatus_t cudnnSetFilter4dDescriptor(cudnnFilterDescriptor_t filterDesc, cudnnDataType_t dataType,
                                         cudnnTensorFormat_t format, int k, int c, int h, int w) {
  return cudnnSetTensor4dDescriptor(filterDesc, format, dataType, k, c, h, w);
}

cudnnStatus_t cudnnSetConvolution2dDescriptor(cudnnConvolutionDescriptor_t convDesc, int pad_h, int pad_w, int u, int v,
                                              int dilation_h, int dilation_w, cudnnConvolutionMode_t mode,
                                              cudnnDataType_t computeType) {
  require(u == 1 && v == 1 && dilation_h == 1 && dilation_w == 1 && computeType == CUDNN_DATA_FLOAT,
          "the stand-in serves steps of 1, with fp32 sums");
  *convDesc = {pad_h, pad_w, mode == CUDNN_CONVOLUTION};
  return outcome(__func__);
}

cudnnStatus_t cudnnSetConvolutionMathType(cudnnConvolutionDescriptor_t convDesc, cudnnMathType_t mathType) {
  convDesc->may_use_tf32 = mathType != CUDNN_FMA_MATH;
  return outcome(__func__);
}

cudnnStatus_t cudnnGetConvolutionForwardWorkspaceSize(cudnnHandle_t /*handle*/, cudnnTensorDescriptor_t /*xDesc*/,
                                                      cudnnFilterDescriptor_t wDesc,
                                                      cudnnConvolutionDescriptor_t /*convDesc*/,
                                                      cudnnTensorDescriptor_t /*yDesc*/,
                                                      cudnnConvolutionFwdAlgo_t /*algo*/, size_t* sizeInBytes) {
  *sizeInBytes = workspace_bytes(*wDesc);
  return outcome(__func__);
}

cudnnStatus_t cudnnConvolutionForward(cudnnHandle_t handle, const void* alpha, cudnnTensorDescriptor_t xDesc,
                                      const void* x, cudnnFilterDescriptor_t wDesc, const void* w,
                                      cudnnConvolutionDescriptor_t convDesc, cudnnConvolutionFwdAlgo_t /*algo*/,
                                      void* workSpace, size_t workSpaceSizeInBytes, const void* beta,
                                      cudnnTensorDescriptor_t yDesc, void* y) {
  const bool fits = xDesc->type == wDesc->type && xDesc->type == yDesc->type && xDesc->channels == wDesc->channels &&
                    yDesc->channels == wDesc->count && yDesc->count == xDesc->count &&
                    yDesc->height == xDesc->height + 2 * convDesc->pad_rows - wDesc->height + 1 &&
                    yDesc->width == xDesc->width + 2 * convDesc->pad_cols - wDesc->width + 1;
  if (handle == nullptr || !fits || workSpaceSizeInBytes < workspace_bytes(*wDesc)) return CUDNN_STATUS_BAD_PARAM;
  require(stand_in::on_card(x, xDesc->bytes()) && stand_in::on_card(w, wDesc->bytes()) &&
              stand_in::on_card(y, yDesc->bytes()) && stand_in::on_card(workSpace, workSpaceSizeInBytes),
          "tensors and the workspace lie on the card");
  require(*static_cast<const float*>(beta) == 0, "the stand-in never adds to the output");
  const cudnnStatus_t status = outcome(__func__);
  if (status == CUDNN_STATUS_SUCCESS)
    stand_in::enqueue("a convolution's kernel",
                      [&] { convolve(*xDesc, x, *wDesc, w, *convDesc, *yDesc, y, *static_cast<const float*>(alpha)); });
  return status;
}
