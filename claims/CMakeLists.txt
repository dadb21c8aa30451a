fewread_folder(claims PUBLIC fewread_studies nlohmann_json::nlohmann_json PRIVATE OpenSSL::Crypto OpenSSL::SSL Boost::headers)

# A joined source is an included file, where GCC would warn of a private type inside a class that only it defines.
target_compile_options(fewread_claims PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
