#include "gpu/library.hpp"

#if FEWREAD_HAS_CUDA
#include <dlfcn.h>

#include "core/error.hpp"

namespace fewread::gpu {

GpuLibrary::GpuLibrary(const std::string& name, int major) : file_(fmt::format("lib{}.so.{}", name, major)) {
  std::string reason;
  for (const std::string& path : {file_, FEWREAD_CUDA_LIBRARY_DIR "/" + file_}) {
    handle_ = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle_ != nullptr) return;
    if (reason.empty()) reason = dlerror();  // it may name another library, which this one needs
  }
  refuse("--backend cuda: {} cannot be loaded ({}). Install it, or add its folder to LD_LIBRARY_PATH.", file_, reason);
}

void* GpuLibrary::address(const char* symbol) const {
  void* found = dlsym(handle_, symbol);
  if (found == nullptr) refuse("--backend cuda: {} has no function {}. Install a newer release of it.", file_, symbol);
  return found;
}

}  // namespace fewread::gpu
#endif
