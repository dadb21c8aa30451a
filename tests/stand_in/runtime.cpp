// The functions of the CUDA runtime that fewread calls.
#include <cstring>
#include <string_view>

#include "tests/stand_in/card.hpp"

namespace {

using stand_in::on_card;
using stand_in::require;

/// Does `work` unless the card has failed, or this call is to.
cudaError_t call(const char* name, bool waits, const std::function<void()>& work) {
  if (const cudaError_t earlier = stand_in::status(waits); earlier != cudaSuccess) return earlier;
  if (stand_in::fails(name)) return stand_in::report(cudaErrorUnknown);
  work();
  return cudaSuccess;
}

}  // namespace

cudaError_t cudaDriverGetVersion(int* driverVersion) {
  *driverVersion = CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  return call(__func__, false, [&] { *count = 1; });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* prop, int device) {
  require(device == 0, "there is one card");
  return call(__func__, false, [&] {
    *prop = {};
    std::string_view("stand-in on the host").copy(prop->name, sizeof prop->name);
    prop->major = stand_in::capability() / 10;
    prop->minor = stand_in::capability() % 10;
    prop->totalGlobalMem = stand_in::total_bytes();
    prop->ECCEnabled = 1;
  });
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  return call(__func__, false, [&] {
    *free = stand_in::free_bytes();
    *total = stand_in::total_bytes();
  });
}

cudaError_t cudaMalloc(void** devPtr, size_t size) {
  const cudaError_t status = call(__func__, false, [&] { *devPtr = stand_in::allocate(size); });
  return status == cudaSuccess && *devPtr == nullptr ? stand_in::report(cudaErrorMemoryAllocation) : status;
}

cudaError_t cudaFree(void* devPtr) {
  if (devPtr != nullptr) stand_in::release(devPtr);
  return stand_in::status(true);
}

cudaError_t cudaMemcpy(void* dst, const void* src, size_t count, cudaMemcpyKind kind) {
  require(on_card(dst, 1) == on_card(dst, count) && on_card(src, 1) == on_card(src, count),
          "a copy stays in its allocation");
  require(kind == cudaMemcpyDefault || count == 0 ||
              (on_card(dst, count) == (kind == cudaMemcpyHostToDevice) &&
               on_card(src, count) == (kind == cudaMemcpyDeviceToHost)),
          "a copy's kind fits its pointers");
  return call(__func__, true, [&] { stand_in::with_memory([&] { std::memcpy(dst, src, count); }); });
}

cudaError_t cudaMemsetAsync(void* devPtr, int value, size_t count, cudaStream_t stream) {
  require(on_card(devPtr, count) && stream == nullptr,
          "cudaMemsetAsync takes the card's memory, on the default stream");
  stand_in::enqueue(__func__, [&] { std::memset(devPtr, value, count); });
  return stand_in::status(false);
}

cudaError_t cudaDeviceSynchronize() {
  return call(__func__, true, [] {});
}

cudaError_t cudaGetLastError() { return stand_in::take_last_error(); }

const char* cudaGetErrorString(cudaError_t error) {
  if (error == cudaErrorECCUncorrectable) return "uncorrectable ECC error encountered";
  return error == cudaErrorLaunchFailure ? "unspecified launch failure" : "unknown error";
}
