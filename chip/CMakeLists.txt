fewread_folder(chip PUBLIC fewread_core PRIVATE fewread_io Eigen3::Eigen)

# No value changes, and the laws' clipped fits then vectorize.
target_compile_options(fewread_chip PRIVATE -fno-trapping-math)
