find_package(pugixml REQUIRED)

fewread_folder(health PUBLIC fewread_core fewread_gpu PRIVATE fewread_io Boost::headers nlohmann_json::nlohmann_json
                                                              OpenMP::OpenMP_CXX PkgConfig::Utf8 pugixml::pugixml)
if(FEWREAD_HAS_CUDA)
  target_sources(fewread_health PRIVATE cuda/launch.cu)
endif()
