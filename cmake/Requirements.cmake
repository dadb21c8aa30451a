# Every tool and library that the build needs, so that one message can name all the packages that are missing.
# A row is: how it is found | with these arguments | Debian's packages | conda-forge's packages.
set(fewread_requirements
    "cmake      | Boost CONFIG COMPONENTS program_options | libboost-dev libboost-program-options-dev | libboost-devel"
    "cmake      | Eigen3 NO_MODULE                        | libeigen3-dev                             | eigen"
    "cmake      | fmt                                     | libfmt-dev                                | fmt"
    "cmake      | HDF5 COMPONENTS C                       | libhdf5-dev                               | hdf5"
    "cmake      | nlohmann_json                           | nlohmann-json3-dev                        | nlohmann_json"
    "cmake      | OpenSSL                                 | libssl-dev                                | openssl"
    "cmake      | pugixml                                 | libpugixml-dev                            | pugixml"
    "cmake      | ZLIB                                    | zlib1g-dev                                | zlib"
    "cmake      | PkgConfig                               | pkg-config                                | pkg-config"
    "pkg-config | Highway libhwy                          | libhwy-dev                                | libhwy"
    "library    | Matio matio.h matio                     | libmatio-dev                              | libmatio"
    "pkg-config | Utf8 libutf8proc                        | libutf8proc-dev                           | libutf8proc"
    "pkg-config | Yaml yaml-cpp                           | libyaml-cpp-dev                           | yaml-cpp"
    "pkg-config | Zip libzip                              | libzip-dev                                | libzip")
if(FEWREAD_TESTS)
  list(APPEND fewread_requirements "cmake | Catch2 | catch2 | catch2")
endif()
if(FEWREAD_PYTHON)
  list(APPEND fewread_requirements "cmake | Python 3.10 COMPONENTS Interpreter Development.Module | python3-dev | python")
endif()

# Sets row_finder, row_arguments, row_name, row_debian and row_conda.
macro(fewread_read_row row)
  string(REGEX REPLACE " *\\| *" ";" row_fields "${row}")
  list(POP_FRONT row_fields row_finder row_arguments row_debian row_conda)
  separate_arguments(row_arguments)
  list(POP_FRONT row_arguments row_name)
endmacro()

function(fewread_refuse_missing cause)
  foreach(row ${ARGN})
    fewread_read_row("${row}")
    string(APPEND debian " ${row_debian}")
    string(APPEND conda " ${row_conda}")
  endforeach()
  # CMake leaves an indented line unbroken, so that it can be pasted.
  message(FATAL_ERROR "fewread: ${cause} On Debian or Ubuntu, run\n  sudo apt-get install${debian}\n"
                      "or, without root,\n  conda install -c conda-forge${conda}\nand then try again.")
endfunction()

# For use before project(), whose own complaint names no package.
function(fewread_require_tools)
  if(NOT (CMAKE_CXX_COMPILER OR DEFINED ENV{CXX} OR CMAKE_TOOLCHAIN_FILE OR DEFINED ENV{CMAKE_TOOLCHAIN_FILE}))
    find_program(compiler NAMES c++ g++ clang++ CC icpx nvc++ NO_CACHE)
    if(NOT compiler)
      list(APPEND missing "tool | compiler | g++ | binutils c-compiler cxx-compiler")
      list(APPEND names "a C++ compiler")
    endif()
  endif()
  if(NOT CMAKE_MAKE_PROGRAM AND CMAKE_GENERATOR MATCHES "Ninja")
    find_program(builder NAMES ninja ninja-build samu NO_CACHE)
    if(NOT builder)
      list(APPEND missing "tool | ninja | ninja-build | ninja")
      list(APPEND names ninja)
    endif()
  elseif(NOT CMAKE_MAKE_PROGRAM)
    find_program(builder NAMES make gmake NO_CACHE)
    if(NOT builder)
      list(APPEND missing "tool | make | make | make")
      list(APPEND names make)
    endif()
  endif()
  if(missing)
    list(JOIN names " or " names)
    fewread_refuse_missing("cannot find ${names}, and so cannot look for the libraries, which are all listed here."
                           ${missing} ${fewread_requirements})
  endif()
endfunction()

# A macro, since what find_package sets must reach the folders.
macro(fewread_find_libraries)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    list(APPEND fewread_requirements "cmake | OpenMP COMPONENTS CXX | g++ | cxx-compiler")
  else()
    list(APPEND fewread_requirements "cmake | OpenMP COMPONENTS CXX | libomp-dev | llvm-openmp")
  endif()
  foreach(row ${fewread_requirements})
    fewread_read_row("${row}")
    if(row_finder STREQUAL "cmake")
      find_package(${row_name} QUIET ${row_arguments})
    elseif(row_finder STREQUAL "library")  # where pkg-config cannot serve: conda-forge has no hdf5.pc, which matio.pc needs
      list(POP_FRONT row_arguments row_header)
      find_path(${row_name}_INCLUDE_DIR ${row_header})
      find_library(${row_name}_LIBRARY ${row_arguments})
      if(${row_name}_INCLUDE_DIR AND ${row_name}_LIBRARY)
        set(${row_name}_FOUND ON)
        add_library(${row_name}::${row_name} UNKNOWN IMPORTED)
        set_target_properties(${row_name}::${row_name} PROPERTIES IMPORTED_LOCATION ${${row_name}_LIBRARY}
                                                                  INTERFACE_INCLUDE_DIRECTORIES ${${row_name}_INCLUDE_DIR})
      endif()
    elseif(PkgConfig_FOUND)
      pkg_check_modules(${row_name} QUIET IMPORTED_TARGET ${row_arguments})
    endif()
    if(NOT ${row_name}_FOUND)
      list(APPEND fewread_missing "${row}")
      list(APPEND fewread_missing_names ${row_name})
    endif()
  endforeach()
  if(fewread_missing)
    list(JOIN fewread_missing_names ", " fewread_missing_names)
    fewread_refuse_missing("cannot find ${fewread_missing_names}." ${fewread_missing})
  endif()
endmacro()
