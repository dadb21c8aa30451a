execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
nanobind_add_module(fewread_python NB_SUPPRESS_WARNINGS ${sources})
fewread_join_sources(fewread_python ${sources})
target_compile_options(nanobind-static PRIVATE -Wno-shadow)
get_property(libraries GLOBAL PROPERTY FEWREAD_LIBRARIES)
target_link_libraries(fewread_python PRIVATE ${libraries})
add_dependencies(fewread_python fewread)

set(package ${CMAKE_CURRENT_BINARY_DIR}/fewread)
set_target_properties(fewread_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS fewread_python LIBRARY DESTINATION . COMPONENT python EXCLUDE_FROM_ALL)

# Links give the build folder a wheel's layout, so that PYTHONPATH=build/python imports the sources as they stand.
file(MAKE_DIRECTORY ${package}/torch ${package}/bin ${package}/share)
file(CREATE_LINK ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/fewread ${package}/bin/fewread SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/data ${package}/share/fewread SYMBOLIC)
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/fewread fewread/*.py fewread/torch/*.py fewread/*.pyi fewread/py.typed)
foreach(file ${files})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/fewread/${file} ${package}/${file} SYMBOLIC)
endforeach()
