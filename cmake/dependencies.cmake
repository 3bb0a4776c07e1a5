# The libraries that graphrun is built on. docs/architecture.md says what each is for.

find_package(PkgConfig REQUIRED)
# Since protobuf 22 it links Abseil, which only its own CMake files know. Debian 12 has none of those.
if(NOT GRAPHRUN_SELF_CONTAINED)
  find_package(Protobuf QUIET CONFIG)
endif()
if(NOT Protobuf_FOUND)
  find_package(Protobuf REQUIRED MODULE)
endif()
find_package(absl REQUIRED)
find_package(nlohmann_json 3 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
if(Eigen3_VERSION VERSION_LESS 3.4)
  message(FATAL_ERROR "graphrun needs Eigen 3.4 or later, but found ${Eigen3_VERSION}")
endif()
find_package(dnnl REQUIRED)
find_package(hwy REQUIRED)
find_library(SNAPPY_LIBRARY snappy REQUIRED)
find_library(RE2_LIBRARY re2 REQUIRED)
find_library(FARMHASH_LIBRARY farmhash REQUIRED)
find_library(UNISTRING_LIBRARY unistring REQUIRED)
find_path(HIGHWAYHASH_INCLUDE_DIR highwayhash/sip_hash.h REQUIRED)
find_package(Threads REQUIRED)
find_package(Iconv REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
# Unlike libzip, it does not bring OpenSSL into every start.
pkg_check_modules(minizip REQUIRED IMPORTED_TARGET minizip)
pkg_check_modules(isal REQUIRED IMPORTED_TARGET libisal)
find_package(ZLIB REQUIRED)
find_package(PNG REQUIRED)
find_package(JPEG REQUIRED)
find_package(GIF 5.1 REQUIRED)
# Few models need these. Their archives, where the system has them, add no library to each start.
find_library(WEBP_DEMUX_LIBRARY NAMES libwebpdemux.a webpdemux NAMES_PER_DIR REQUIRED)
find_library(WEBP_LIBRARY NAMES libwebp.a webp NAMES_PER_DIR REQUIRED)
find_library(ZSTD_LIBRARY NAMES libzstd.a zstd NAMES_PER_DIR REQUIRED)

# oneDNN is not linked, but opened on demand: by its soname, and by its folder if that is an odd one.
get_target_property(onednn_file DNNL::dnnl LOCATION)
cmake_path(GET onednn_file PARENT_PATH onednn_folder)
string(REGEX MATCH "^[0-9]+" onednn_major ${dnnl_VERSION})
set(onednn_library libdnnl.so.${onednn_major})
if(GRAPHRUN_SELF_CONTAINED)
  set(onednn_library libgraphrun-dnnl.so.${onednn_major})
elseif(NOT onednn_folder IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES)
  string(PREPEND onednn_library ${onednn_folder}/)
endif()

# What the installed headers include, as targets and as pkg-config's packages.
set(public_libraries absl::status absl::statusor absl::inlined_vector absl::flat_hash_map
    absl::strings Eigen3::Eigen)
set(public_packages absl_statusor absl_inlined_vector absl_flat_hash_map absl_strings eigen3)
if(GRAPHRUN_SELF_CONTAINED)
  set(public_libraries $<BUILD_INTERFACE:graphrun_bundled_headers>)
  set(public_packages "")
endif()

# What only the library's own code links.
set(private_libraries protobuf::libprotobuf hwy::hwy Threads::Threads PkgConfig::xxhash
    PkgConfig::minizip ZLIB::ZLIB ${CMAKE_DL_LIBS} ${SNAPPY_LIBRARY} PNG::PNG JPEG::JPEG GIF::GIF
    ${RE2_LIBRARY} ${FARMHASH_LIBRARY} ${UNISTRING_LIBRARY} PkgConfig::isal
    ${WEBP_DEMUX_LIBRARY} ${WEBP_LIBRARY} ${ZSTD_LIBRARY})
if(NOT Iconv_IS_BUILT_IN)
  list(APPEND private_libraries ${Iconv_LIBRARY})
endif()
