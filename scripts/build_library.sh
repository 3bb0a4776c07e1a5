#!/usr/bin/env bash
# Builds libraries that conda-forge lacks, or lacks as archives, from Debian's copies of their sources.
# Each is position-independent and static. Its licence goes to PREFIX/share/licenses/NAME/, last, and
# one that has that folder is not built again.
#
#   scripts/build_library.sh PREFIX NAME...
#
# CC, CXX and JOBS apply. DEBIAN_MIRROR names another mirror than https://deb.debian.org/debian.
set -euo pipefail
prefix=$(realpath --canonicalize-missing "$1")

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Unpacks into the working folder.
# fetch PATH_IN_POOL SHA256
fetch() {
  curl --fail --silent --show-error --location --output "$scratch/source" \
    "${DEBIAN_MIRROR:-https://deb.debian.org/debian}/pool/main/$1"
  sha256sum --check --quiet <<<"$2  $scratch/source"
  tar --extract --strip-components=1 --no-same-owner --file "$scratch/source"
}

# With a section for each function, the linker can leave out those that nothing calls.
# cmake_target TARGET CMAKE_FLAG...
cmake_target() {
  cmake -S . -B out -G Ninja --log-level=ERROR -Wno-deprecated -DCMAKE_INSTALL_MESSAGE=NEVER \
    -DCMAKE_POLICY_VERSION_MINIMUM=3.10 -DCMAKE_BUILD_TYPE=Release \
    -DCMAKE_CXX_STANDARD=17 \
    -DCMAKE_CXX_FLAGS_RELEASE='-O2 -DNDEBUG -ffunction-sections -fdata-sections' \
    -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DBUILD_SHARED_LIBS=OFF -DBUILD_TESTING=OFF \
    -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_INSTALL_LIBDIR=lib "${@:2}"
  cmake --build out --parallel "${JOBS:-$(nproc)}" --target "$1"
}

# describe PACKAGE VERSION, for pkg-config
describe() {
  printf '%s\n' "Name: $1" "Description: $1" "Version: $2" "Cflags: -I$prefix/include" \
    "Libs: -L$prefix/lib -l$1" >"$prefix/lib/pkgconfig/$1.pc"
}

# In an inline namespace of its own, so that it can be in a process with any other Abseil.
build_abseil() {
  fetch a/abseil/abseil_20220623.1.orig.tar.gz \
    abfe2897f3a30edaa74bc34365afe3c2a3cd012091a97dc7e008f7016adcd5fe
  sed -i -E 's/^(#define ABSL_OPTION_INLINE_NAMESPACE_NAME) .*/\1 graphrun_lts/' absl/base/options.h
  cmake_target install -DABSL_PROPAGATE_CXX_STD=ON
  licence=LICENSE
}

build_farmhash() {
  fetch f/farmhash/farmhash_0~git20190513.0d859a8.orig.tar.xz \
    e2fc97337d22a598d1b35697c20a9a9c638abccff2793e2cab12d01eec5bc496
  "${CXX:-c++}" -O2 -DNDEBUG -fPIC -c src/farmhash.cc
  ar rcs "$prefix/lib/libfarmhash.a" farmhash.o
  cp src/farmhash.h "$prefix/include"
  licence=COPYING
}

build_highway() {
  fetch h/highway/highway_1.0.3.orig.tar.gz \
    566fc77315878473d9a6bd815f7de78c73734acdcb745c3dde8579560ac5440e
  cmake_target install -DHWY_ENABLE_CONTRIB=OFF -DHWY_ENABLE_EXAMPLES=OFF -DHWY_ENABLE_TESTS=OFF
  # graphrun includes these, which need no library.
  cp --parents hwy/contrib/*/*.h "$prefix/include"
  # Later releases install such a file themselves.
  install -D --mode=644 /dev/stdin "$prefix/lib/cmake/hwy/hwy-config.cmake" <<END
add_library(hwy::hwy STATIC IMPORTED)
set_target_properties(hwy::hwy PROPERTIES IMPORTED_LOCATION "$prefix/lib/libhwy.a"
                                          INTERFACE_INCLUDE_DIRECTORIES "$prefix/include")
END
  licence=LICENSE
}

# Only headers are needed.
build_highwayhash() {
  fetch h/highwayhash/highwayhash_0~git20200803.9490b14.orig.tar.xz \
    00e76b3387fdb2941301fb1883b8f3d9f0f6cd74be2e3a3776f8dcfbb4564615
  cp --parents highwayhash/*.h "$prefix/include"
  licence=LICENSE
}

# The half that reads. conda-forge's is another library of that name, which brings OpenSSL.
build_minizip() {
  fetch z/zlib/zlib_1.3.dfsg+really1.3.1.orig.tar.gz \
    60dd315c07f616887caa029408308a018ace66e3d142726a97db164b3b8f69fb
  "${CC:-cc}" -O2 -fPIC -I. -c contrib/minizip/{unzip,ioapi}.c
  ar rcs "$prefix/lib/libminizip.a" unzip.o ioapi.o
  cp contrib/minizip/{unzip,ioapi}.h "$prefix/include"
  describe minizip 1.3.1
  licence=contrib/minizip/MiniZip64_info.txt
}

# Without its compiler.
build_protobuf() {
  fetch p/protobuf/protobuf_3.21.12.orig.tar.gz \
    930c2c3b5ecc6c9c12615cf5ad93f1cd6e12d0aba862b572e076259970ac3a53
  cmake_target libprotobuf -Dprotobuf_BUILD_TESTS=OFF
  cmake --install out --component libprotobuf
  cmake --install out --component protobuf-headers
  licence=LICENSE
}

# Without its trainer.
build_sentencepiece() {
  fetch s/sentencepiece/sentencepiece_0.2.0.orig.tar.gz \
    d72556a0cb343d6ea23264ecdbc0ff04dfecd879be4d2d7a7026b9de1af2e4d1
  cmake_target sentencepiece-static -DSPM_ENABLE_SHARED=OFF -DSPM_ENABLE_TCMALLOC=OFF
  cp out/src/libsentencepiece.a "$prefix/lib"
  cp src/sentencepiece_processor.h "$prefix/include"
  describe sentencepiece 0.2.0
  tail --lines=+1 LICENSE third_party/*/LICENSE >LICENSES
  licence=LICENSES
}

for name in "${@:2}"; do
  if ! declare -F "build_$name" >/dev/null; then
    echo "$0 does not know how to build '$name'" >&2
    exit 2
  fi
  [[ ! -d $prefix/share/licenses/$name ]] || continue
  echo "Building $name from Debian's source, into $prefix"
  mkdir -p "$scratch/$name" "$prefix"/{include,lib/pkgconfig}
  cd "$scratch/$name"
  "build_$name"
  install -D --mode=644 --target-directory="$prefix/share/licenses/$name" "$licence"
done
