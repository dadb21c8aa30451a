fewread_folder(studies PUBLIC fewread_sim fewread_report fewread_nn fewread_drift fewread_repair fewread_watch fewread_decoders fewread_io PRIVATE OpenMP::OpenMP_CXX nlohmann_json::nlohmann_json)

set(commit_source ${CMAKE_CURRENT_BINARY_DIR}/commit.cpp)
add_custom_target(fewread_commit BYPRODUCTS ${commit_source} VERBATIM
                  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DOUTPUT=${commit_source} -P ${PROJECT_SOURCE_DIR}/cmake/Commit.cmake)
target_sources(fewread_studies PRIVATE ${commit_source})

option(FEWREAD_MPI "Run studies under mpirun and srun, where MPI is found" ON)
set(FEWREAD_HAS_MPI OFF)
if(FEWREAD_MPI)
  find_package(MPI 3 QUIET COMPONENTS C)
endif()
if(FEWREAD_MPI AND MPI_C_FOUND)
  set(FEWREAD_HAS_MPI ON)
  # One source sees MPI, through its C interface, so the others compile alike with and without it.
  set(mpi_options ${MPI_C_INCLUDE_DIRS})
  list(TRANSFORM mpi_options PREPEND -isystem)
  set_source_files_properties(harness/ranks/mpi_link.cpp PROPERTIES
    COMPILE_DEFINITIONS "FEWREAD_HAS_MPI=1;OMPI_SKIP_MPICXX;MPICH_SKIP_MPICXX;${MPI_C_COMPILE_DEFINITIONS}"
    COMPILE_OPTIONS "${mpi_options};${MPI_C_COMPILE_OPTIONS}")
  target_link_libraries(fewread_studies PRIVATE ${MPI_C_LINK_FLAGS} ${MPI_C_LIBRARIES})
endif()
set_source_files_properties(harness/ranks/mpi_link.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(fewread_studies PRIVATE ${CMAKE_DL_LIBS})
message(STATUS "MPI: ${FEWREAD_HAS_MPI}")
