# The compiler of `make dist`, and the libraries that it takes as they are.
channels: [conda-forge]
dependencies:
  - gxx_linux-64=12.4.0
  - sysroot_linux-64=2.28
  - cli11=2.7.2
  - eigen=3.4.0
  - flatbuffers=25.12.19
  - fmt=12.2.0
  - giflib=6.1.3
  - icu=72.1
  - isa-l=2.32.1
  - libboost-headers=1.91.0
  - libgomp=16.2.0
  - libjpeg-turbo=3.2.0
  - libpng=1.6.59
  - libstdcxx=16.2.0
  - libunistring=0.9.10
  - libwebp-base=1.6.0
  - nlohmann_json=3.12.0
  - onednn=3.11.1=omp*  # Later ones take the archive over its size.
  - openblas=0.3.34=pthreads*
  - prometheus-cpp=1.3.0
  - rapidjson=1.1.0.post20250205
  - re2=2022.06.01
  - snappy=1.2.2
  - xxhash=0.8.3
  - zlib=1.3.2
  - zstd-static=1.5.7
