fewread_folder(decoders PUBLIC fewread_core PRIVATE Eigen3::Eigen)
# Lets the compiler vectorise the sums and comparisons in the kernels' plain loops. It starts no threads.
target_compile_options(fewread_decoders PRIVATE -fopenmp-simd -fno-trapping-math)
