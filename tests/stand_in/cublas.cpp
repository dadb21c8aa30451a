// The functions of cuBLAS that fewread calls. Matrices are column-major.
#include <cublas_v2.h>

#include <Eigen/Core>
#include <cstdint>

#include "tests/stand_in/card.hpp"

struct cublasContext {};

namespace {

using stand_in::require;

struct Operand {
  const void* values;
  int leading;
  long long stride;
  cublasOperation_t operation;
};

template <typename T>
auto view(const Operand& own, int rows, int cols, int index) {
  require(own.leading >= rows, "a leading dimension is at least the rows that are stored");
  T* first = static_cast<T*>(const_cast<void*>(own.values)) + own.stride * index;
  require(stand_in::on_card(first, (static_cast<size_t>(own.leading) * (cols - 1) + rows) * sizeof(T)),
          "a matrix lies on the card");
  return Eigen::Map<Eigen::MatrixX<T>, 0, Eigen::OuterStride<>>(first, rows, cols, Eigen::OuterStride<>(own.leading));
}

template <typename In, typename Sum, typename Out>
void multiply(const Operand& a, const Operand& b, const Operand& c, int m, int n, int k, int count, Sum alpha,
              Sum beta) {
  require(beta == 0, "the stand-in never adds to C");
  for (int index = 0; index < count; ++index) {
    const auto applied = [&](const Operand& own, int rows, int cols) -> Eigen::MatrixX<Sum> {
      if (own.operation == CUBLAS_OP_N) return view<In>(own, rows, cols, index).template cast<Sum>();
      return view<In>(own, /*rows=*/cols, /*cols=*/rows, index).template cast<Sum>().transpose();
    };
    const Eigen::MatrixX<Sum> product = alpha * applied(a, m, k) * applied(b, k, n);
    view<Out>(c, m, n, index) = product.template cast<Out>();
  }
}

}  // namespace

cublasStatus_t cublasCreate_v2(cublasHandle_t* handle) {
  if (stand_in::fails(__func__)) return CUBLAS_STATUS_NOT_INITIALIZED;
  *handle = new cublasContext;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy_v2(cublasHandle_t handle) {
  delete handle;
  return CUBLAS_STATUS_SUCCESS;
}

const char* cublasGetStatusString(cublasStatus_t status) {
  return status == CUBLAS_STATUS_NOT_INITIALIZED ? "the library was not initialized"
                                                 : "the function failed to launch on the GPU";
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t /*mode*/) {
  return handle == nullptr || stand_in::fails(__func__) ? CUBLAS_STATUS_NOT_INITIALIZED : CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGemmStridedBatchedEx(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb,
                                          int m, int n, int k, const void* alpha, const void* A, cudaDataType Atype,
                                          int lda, long long strideA, const void* B, cudaDataType Btype, int ldb,
                                          long long strideB, const void* beta, void* C, cudaDataType Ctype, int ldc,
                                          long long strideC, int batchCount, cublasComputeType_t computeType,
                                          cublasGemmAlgo_t /*algo*/) {
  require(handle != nullptr && m > 0 && n > 0 && k > 0, "a product has a handle and a size");
  require(!stand_in::on_card(alpha, 1) && !stand_in::on_card(beta, 1), "by default the factors lie on the host");
  const bool integers = computeType == CUBLAS_COMPUTE_32I;
  const bool floats = computeType == CUBLAS_COMPUTE_32F || computeType == CUBLAS_COMPUTE_32F_PEDANTIC;
  const bool listed =
      integers ? Atype == CUDA_R_8I && Ctype == CUDA_R_32I && lda % 4 == 0 && ldb % 4 == 0 : floats && Atype == Ctype;
  if (Atype != Btype || !listed) return CUBLAS_STATUS_NOT_SUPPORTED;
  if (stand_in::status(false) != cudaSuccess || stand_in::fails(__func__)) return CUBLAS_STATUS_EXECUTION_FAILED;
  stand_in::enqueue("a product's kernel", [&] {
    const auto run = [&]<typename In, typename Sum, typename Out>(In, Sum, Out) {
      multiply<In, Sum, Out>({A, lda, strideA, transa}, {B, ldb, strideB, transb}, {C, ldc, strideC, CUBLAS_OP_N}, m, n,
                             k, batchCount, *static_cast<const Sum*>(alpha), *static_cast<const Sum*>(beta));
    };
    if (integers) run(std::int8_t{}, std::int32_t{}, std::int32_t{});
    if (Atype == CUDA_R_32F) run(0.0F, 0.0F, 0.0F);
    if (Atype == CUDA_R_16F) run(Eigen::half(0), 0.0F, Eigen::half(0));
    if (Atype == CUDA_R_16BF) run(Eigen::bfloat16(0), 0.0F, Eigen::bfloat16(0));
  });
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n,
                            int k, const void* alpha, const void* A, cudaDataType Atype, int lda, const void* B,
                            cudaDataType Btype, int ldb, const void* beta, void* C, cudaDataType Ctype, int ldc,
                            cublasComputeType_t computeType, cublasGemmAlgo_t algo) {
  return cublasGemmStridedBatchedEx(handle, transa, transb, m, n, k, alpha, A, Atype, lda, 0, B, Btype, ldb, 0, beta, C,
                                    Ctype, ldc, 0, 1, computeType, algo);
}
