fewread_folder(io PUBLIC fewread_core PRIVATE Boost::headers hdf5::hdf5 nlohmann_json::nlohmann_json OpenSSL::Crypto
                                              Matio::Matio PkgConfig::Yaml PkgConfig::Zip pugixml::pugixml
                                              ZLIB::ZLIB ${CMAKE_DL_LIBS})
