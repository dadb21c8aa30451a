# Only catalogue.cpp uses health/, which lies above this folder.
fewread_folder(api PUBLIC fewread_claims PRIVATE fewread_health Boost::program_options)
