# What scripts/run.sh and scripts/test.sh install where apt cannot be used.
name: fewread
channels:
  - conda-forge
  - nodefaults
dependencies:
  - binutils
  - c-compiler
  - cxx-compiler
  - cmake>=3.22
  - ninja
  - pkg-config
  - ccache
  - catch2
  - eigen>=3.4,<4
  - fmt>=9,<12
  - hdf5>=1.10,<2
  - libboost-devel
  - libhwy
  - libmatio
  - libutf8proc
  - libzip
  - nlohmann_json
  - openmpi
  - openssl
  - pugixml
  - yaml-cpp
  - zlib
  - python>=3.10,<3.14
