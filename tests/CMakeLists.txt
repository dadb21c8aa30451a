find_package(Catch2 REQUIRED)

# Tests spend their time in the libraries, so their own code is left unoptimised, which compiles several times faster.
add_compile_options(-O0)
add_library(fewread_test_main STATIC main.cpp)
target_link_libraries(fewread_test_main PUBLIC fewread_core Catch2::Catch2)
target_compile_definitions(fewread_test_main PUBLIC FEWREAD_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# One executable for each source folder that has tests.
get_property(libraries GLOBAL PROPERTY FEWREAD_LIBRARIES)
foreach(library ${libraries})
  string(REPLACE fewread_ "" folder ${library})
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.test.cpp)
  if(sources)
    add_executable(test_${folder} ${sources})
    fewread_join_sources(test_${folder} ${sources})
    target_link_libraries(test_${folder} PRIVATE ${libraries} fewread_test_main)
    add_test(NAME ${folder} COMMAND test_${folder})
  endif()
endforeach()

if(FEWREAD_HAS_CUDNN)
  add_subdirectory(stand_in)
endif()
