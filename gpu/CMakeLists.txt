fewread_folder(gpu PUBLIC fewread_core PRIVATE ${CMAKE_DL_LIBS})
target_compile_definitions(fewread_gpu PUBLIC FEWREAD_HAS_CUDA=$<BOOL:${FEWREAD_HAS_CUDA}>
                                              FEWREAD_HAS_CUDNN=$<BOOL:${FEWREAD_HAS_CUDNN}>)
if(FEWREAD_HAS_CUDA)
  target_sources(fewread_gpu PRIVATE kernels.cu)
  # The static runtime looks for the driver only when it is first called, so the binary starts without one.
  target_link_libraries(fewread_gpu PUBLIC CUDA::cudart_static)
  set_source_files_properties(library.cpp PROPERTIES COMPILE_DEFINITIONS FEWREAD_CUDA_LIBRARY_DIR="${CUDAToolkit_LIBRARY_DIR}")
endif()
if(FEWREAD_HAS_CUDNN)
  target_include_directories(fewread_gpu SYSTEM PUBLIC ${CUDNN_INCLUDE_DIR})
endif()
