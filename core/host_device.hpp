#pragma once

/// Marks an inline function that a kernel calls and that the host can run too, where tests reach it without a GPU.
#ifdef __CUDACC__
#define FEWREAD_HOST_DEVICE __host__ __device__ __forceinline__
#else
#define FEWREAD_HOST_DEVICE [[gnu::always_inline]] inline
#endif

/// Unrolls the short loop that follows, so that the arrays it indexes can live in registers.
#if defined(__CUDA_ARCH__)
#define FEWREAD_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define FEWREAD_UNROLL
#else
#define FEWREAD_UNROLL _Pragma("GCC unroll 36")
#endif
