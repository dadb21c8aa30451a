# libfewread, its headers and its CMake package: the component `library`.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# These become <fewread/NAME>, and are the promise of docs/topics/cpp.md.
set(public_headers api/library/fewread.hpp api/library/locate.hpp api/library/method.hpp api/library/reader.hpp api/library/study.hpp api/library/tile.hpp)

function(fewread_installed_name header result)
  if(header IN_LIST public_headers)
    string(REPLACE api/library/ fewread/ name ${header})
  else()
    set(name fewread/detail/${header})
  endif()
  set(${result} ${name} PARENT_SCOPE)
endfunction()

# Copies the public headers and all that they include, with the includes rewritten, so that no folder such as core/
# lands on a program's include path.
function(fewread_stage_headers)
  set(waiting ${public_headers})
  while(waiting)
    list(POP_FRONT waiting header)
    list(APPEND staged ${header})
    file(READ ${PROJECT_SOURCE_DIR}/${header} text)
    string(REGEX MATCHALL "#include \"[^\"]+\"" lines "${text}")
    foreach(line ${lines})
      string(REGEX REPLACE ".*\"(.+)\"" "\\1" included ${line})
      fewread_installed_name(${included} name)
      string(REPLACE ${line} "#include <${name}>" text "${text}")
      if(NOT included IN_LIST staged AND NOT included IN_LIST waiting)
        list(APPEND waiting ${included})
      endif()
    endforeach()
    if(NOT header IN_LIST public_headers)
      string(PREPEND text "// Internal to fewread: this file may move or change in any release. Include <fewread/fewread.hpp>.\n")
    endif()
    fewread_installed_name(${header} name)
    file(CONFIGURE OUTPUT include/${name} CONTENT "@text@" @ONLY)
    cmake_path(GET name PARENT_PATH folder)
    install(FILES ${PROJECT_BINARY_DIR}/include/${name} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/${folder} COMPONENT library)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
  endwhile()
endfunction()
fewread_stage_headers()

# The folders' own objects, so nothing is compiled twice. Linking the folders too brings their dependencies, privately.
get_property(libraries GLOBAL PROPERTY FEWREAD_LIBRARIES)
list(TRANSFORM libraries REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
file(GLOB sources CONFIGURE_DEPENDS api/library/*.cpp)
add_library(fewread_shared SHARED ${sources} ${objects})
add_library(fewread::fewread ALIAS fewread_shared)
fewread_join_sources(fewread_shared ${sources})
target_link_libraries(fewread_shared PUBLIC fmt::fmt PRIVATE ${libraries})
target_link_options(fewread_shared PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/api/library/exports.map)
target_compile_features(fewread_shared PUBLIC cxx_std_20)
target_include_directories(fewread_shared INTERFACE $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)
# The headers show the layout of classes, so each minor release has a soname of its own.
set_target_properties(fewread_shared PROPERTIES OUTPUT_NAME fewread EXPORT_NAME fewread INSTALL_RPATH_USE_LINK_PATH ON
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/fewread)
install(TARGETS fewread_shared EXPORT fewread-targets LIBRARY COMPONENT library INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT fewread-targets NAMESPACE fewread:: DESTINATION ${package_folder} COMPONENT library)
write_basic_package_version_file(package/fewread-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/fewread-config.cmake ${PROJECT_BINARY_DIR}/package/fewread-config-version.cmake
        DESTINATION ${package_folder} COMPONENT library)

# Tests compile these against the installed library. This target is never built: it gives editors and the linter flags.
if(FEWREAD_TESTS)
  file(GLOB consumers CONFIGURE_DEPENDS examples/cpp/*.cpp tests/api/*.cpp)
  add_library(fewread_consumers OBJECT EXCLUDE_FROM_ALL ${consumers})
  target_link_libraries(fewread_consumers PRIVATE fewread::fewread)
endif()
