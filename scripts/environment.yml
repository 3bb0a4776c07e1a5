# All that `make test` needs, from conda-forge, for a Linux without Debian 12's packages:
#
#   micromamba create --yes --file scripts/environment.yml
#   micromamba run --name graphrun make test
name: graphrun
channels: [conda-forge]
dependencies:
  - clangxx
  - gxx  # The tests compile plugins with it.
  - ccache
  - cmake
  - curl
  - make
  - ninja
  - pkgconf
  - xz
  - cli11
  - eigen
  - flatbuffers
  - giflib
  - icu
  - isa-l
  - libabseil
  - libhwy
  - libjpeg-turbo
  - libopenblas=*=pthreads*
  - libpng
  - libprotobuf
  - libsentencepiece
  - libunistring
  - libwebp-base
  - nlohmann_json
  - onednn=*=omp*
  - re2
  - snappy
  - xxhash
  - zlib
  - zstd
  - gmock
  - gtest
  # For the server.
  - fmt
  - libboost-headers
  - libgrpc
  - openssl
  - prometheus-cpp
  - rapidjson
variables:
  CC: clang
  CXX: clang++
  GRAPHRUN_USES_CONDA: "1"
