# Compiles a target's sources several at a time, since most of the compiler's time goes into the same library headers.
# A file that defines a macro, for Highway or to configure a library, has to come first and so is compiled alone.
function(fewread_join_sources target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${FEWREAD_UNITY} UNITY_BUILD_BATCH_SIZE 25)
  foreach(source ${ARGN})
    file(STRINGS ${source} macros REGEX "^#define" LIMIT_COUNT 1)
    if(macros)
      set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    endif()
  endforeach()
endfunction()

# Makes the current folder's sources the static library fewread_NAME. Further arguments go to target_link_libraries.
function(fewread_folder name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX /api/library/)  # those are only in libfewread
  add_library(fewread_${name} STATIC ${sources})
  fewread_join_sources(fewread_${name} ${sources})
  target_link_libraries(fewread_${name} ${ARGN})
  set_property(GLOBAL APPEND PROPERTY FEWREAD_LIBRARIES fewread_${name})
endfunction()
