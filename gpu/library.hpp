#pragma once

#if FEWREAD_HAS_CUDA
#include <string>
#include <type_traits>

namespace fewread::gpu {

/// One of NVIDIA's libraries, loaded when it is first needed so that the binary starts without it. It is never
/// unloaded.
class GpuLibrary {
 public:
  /// Loads libNAME.so.MAJOR from the loader's path or the toolkit of the build, and refuses where it is in neither.
  GpuLibrary(const std::string& name, int major);

  template <typename Function>
  Function* find(const char* symbol) const {
    return reinterpret_cast<Function*>(address(symbol));
  }

 private:
  void* address(const char* symbol) const;

  std::string file_;
  void* handle_ = nullptr;
};

}  // namespace fewread::gpu

/// A library's function, with the type that its header declares.
#define FEWREAD_GPU_FUNCTION(library, name) (library).find<decltype(name)>(#name)

/// The same where the header overloads the name. It compiles only if one of the overloads has this type.
#define FEWREAD_GPU_OVERLOAD(library, name, ...) \
  (library).find<std::remove_pointer_t<decltype(static_cast<__VA_ARGS__*>(name))>>(#name)
#endif
