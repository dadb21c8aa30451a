// Scoped use of the HDF5 C library, for this folder's sources only.
#pragma once

#include <hdf5.h>

#include <mutex>
#include <stdexcept>
#include <string>

namespace fewread::io {

/// A call to the library failed.
class Hdf5Error : public std::runtime_error {
 public:
  Hdf5Error();

  /// Refuses `file` with the cause and its cure, where the library's errors show one other than damage.
  void refuse_if_sound(const std::string& file) const;

 private:
  bool later_format_ = false;
  bool locked_ = false;
};

template <typename Status>
Status hdf5_checked(Status status) {
  if (status < 0) throw Hdf5Error();
  return status;
}

/// Owns an identifier of any kind.
class Hdf5Handle {
 public:
  explicit Hdf5Handle(hid_t id) : id_(hdf5_checked(id)) {}
  Hdf5Handle(const Hdf5Handle&) = delete;
  Hdf5Handle& operator=(const Hdf5Handle&) = delete;
  ~Hdf5Handle() { H5Idec_ref(id_); }

  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

/// An identifier of the file, for reading, also on a file system without locks.
hid_t open_hdf5(const std::string& file);

/// Hold it around every use of the library, which may not be thread-safe. It also keeps the error stack off stderr.
[[nodiscard]] inline std::unique_lock<std::mutex> lock_hdf5() {
  static std::mutex mutex;
  std::unique_lock lock(mutex);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  return lock;
}

}  // namespace fewread::io
