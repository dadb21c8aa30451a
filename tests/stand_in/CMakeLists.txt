# The command, linked against stand-ins for NVIDIA's libraries that run on the host. It lands in stand-in/.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/stand-in)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
add_compile_options(-O2)

add_library(stand_in_card SHARED card.cpp runtime.cpp cublas.cpp cudnn.cpp)
target_include_directories(stand_in_card PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(stand_in_card SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS} ${CUDNN_INCLUDE_DIR})
target_link_libraries(stand_in_card PRIVATE Eigen3::Eigen)

# The command loads these by name, and finds their functions in the library that they depend on.
file(STRINGS ${CUDNN_INCLUDE_DIR}/cudnn_version.h cudnn_major REGEX "define CUDNN_MAJOR")
string(REGEX MATCH "[0-9]+" cudnn_major "${cudnn_major}")
file(CONFIGURE OUTPUT empty.c CONTENT "")
foreach(name cublas.so.${CUDAToolkit_VERSION_MAJOR} cudnn.so.${cudnn_major})
  add_library(stand_in_${name} MODULE ${CMAKE_CURRENT_BINARY_DIR}/empty.c)
  set_target_properties(stand_in_${name} PROPERTIES OUTPUT_NAME ${name} SUFFIX "")
  target_link_libraries(stand_in_${name} PRIVATE -Wl,--no-as-needed stand_in_card)
endforeach()

# Its own definitions come first, so the linker takes neither the kernels nor the runtime from their archives.
get_property(libraries GLOBAL PROPERTY FEWREAD_LIBRARIES)
add_executable(fewread_stand_in launch.cpp $<TARGET_OBJECTS:fewread>)
set_target_properties(fewread_stand_in PROPERTIES OUTPUT_NAME fewread)
target_link_libraries(fewread_stand_in PRIVATE stand_in_card ${libraries})
