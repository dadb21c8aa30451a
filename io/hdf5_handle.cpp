#include "io/hdf5_handle.hpp"

#include "core/error.hpp"

namespace fewread::io {

Hdf5Error::Hdf5Error() : std::runtime_error("the HDF5 library reported an error") {
  std::string reasons;
  const auto add = [](unsigned /*depth*/, const H5E_error2_t* error, void* text) -> herr_t {
    if (error->desc != nullptr) static_cast<std::string*>(text)->append(error->desc).append("\n");
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, add, &reasons);
  later_format_ = reasons.find("bad version number") != std::string::npos;
  locked_ = reasons.find("unable to lock") != std::string::npos;
}

void Hdf5Error::refuse_if_sound(const std::string& file) const {
  if (locked_) {
    refuse(
        "{}: cannot be locked. Close the program that writes it, or on a file system without locks, set "
        "HDF5_USE_FILE_LOCKING=FALSE.",
        file);
  }
  if (later_format_) {
    refuse(
        "{}: is in a later form of HDF5 than this build's {}.{} reads. Save it again, in h5py without libver='latest'.",
        file, H5_VERS_MAJOR, H5_VERS_MINOR);
  }
}

hid_t open_hdf5(const std::string& file) {
  const Hdf5Handle access(H5Pcreate(H5P_FILE_ACCESS));
#if H5_VERSION_GE(1, 10, 7)
  hdf5_checked(H5Pset_file_locking(access, true, true));  // locks where the file system has them
#endif
  return hdf5_checked(H5Fopen(file.c_str(), H5F_ACC_RDONLY, access));
}

}  // namespace fewread::io
