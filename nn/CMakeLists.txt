fewread_folder(nn PUBLIC fewread_chip fewread_gpu PRIVATE fewread_io OpenMP::OpenMP_CXX)
if(FEWREAD_HAS_CUDA)
  target_sources(fewread_nn PRIVATE cuda/launch.cu)
endif()
