fewread_folder(health PUBLIC fewread_api PRIVATE Boost::headers nlohmann_json::nlohmann_json
                                                              OpenMP::OpenMP_CXX PkgConfig::Utf8 pugixml::pugixml)
if(FEWREAD_HAS_CUDA)
  target_sources(fewread_health PRIVATE screen/cuda/launch.cu)
endif()
