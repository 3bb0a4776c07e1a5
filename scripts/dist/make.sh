#!/usr/bin/env bash
# Makes the archive and the wheel, in dist/ of the folder that BUILD names. docs/installing.md says how.
#
#   scripts/dist/make.sh [CMAKE_FLAG...]
set -euo pipefail
cd "$(dirname "$0")/../.."
root=$PWD
here=$root/scripts/dist
build=$(realpath --canonicalize-missing "${BUILD:-build}")
work=$build/dist-work
export JOBS=${JOBS:-$(nproc)}

# The last one's module serves all later ones.
pythons=(3.10 3.11 3.12)
max_archive_bytes=30000000

check_this_system() {
  if [[ $(uname -sm) != 'Linux x86_64' ]]; then
    echo "make dist runs on Linux x86_64 only, and this is $(uname -sm)" >&2
    exit 1
  fi
  if ! command -v micromamba >/dev/null; then
    echo "make dist needs micromamba, to get its compiler and libraries from conda-forge. Put that one" \
      "file on PATH: https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html" >&2
    exit 1
  fi
  if ! command -v curl >/dev/null; then
    echo "make dist needs curl, to get sources from Debian" >&2
    exit 1
  fi
}

# Runs the command for a folder that is missing, or that another recipe made.
# refresh FOLDER RECIPE COMMAND...
refresh() {
  [[ ! -f $1/recipe || $(<"$1/recipe") != "$2" ]] || return 0
  rm -rf "$1"
  "${@:3}"
  echo "$2" >"$1/recipe"
}

# create_environment NAME FILE [PACKAGE...]
create_environment() {
  echo "Getting $1 from conda-forge"
  CONDA_OVERRIDE_GLIBC=2.28 micromamba create --quiet --yes --prefix "$work/$1" --override-channels \
    --channel conda-forge --file "$2" "${@:3}"
}

# environment NAME FILE [PACKAGE...]
environment() {
  refresh "$work/$1" "$(grep -v '^#' "$2") ${*:3}" create_environment "$@"
}

build_from_source() {
  scripts/build_library.sh "$work/built" abseil farmhash highway highwayhash minizip protobuf \
    sentencepiece
}

prepare() {
  for name in tools libraries grpc; do environment $name "$here/$name.yml"; done
  for python in "${pythons[@]}"; do
    environment "python$python" "$here/python.yml" "python=$python"
  done
  local toolchain=$work/libraries/bin/x86_64-conda-linux-gnu
  export CC=$toolchain-gcc CXX=$toolchain-g++ STRIP=$toolchain-strip CUDAHOSTCXX=$toolchain-g++
  export PATH=$work/tools/bin:$PATH CMAKE_PREFIX_PATH=$work/libraries CMAKE_GENERATOR=Ninja
  export PKG_CONFIG_LIBDIR=$work/libraries/lib/pkgconfig
  export LDFLAGS='-pthread -Wl,--as-needed,--gc-sections,-z,now,-z,relro'
  unset CFLAGS CXXFLAGS CPPFLAGS CPATH LIBRARY_PATH LD_LIBRARY_PATH PKG_CONFIG_PATH PYTHONPATH DESTDIR
  refresh "$work/built" "$(cat scripts/build_library.sh "$work/libraries/recipe" | sha256sum)" \
    build_from_source
  python "$here/trim_icu.py" "$work/libraries" "$work/built/lib"
  "$here/trim_openblas.sh" "$work/libraries" "$work/built/lib"
}

build_graphrun() {
  cmake -S . -B "$work/graphrun" --log-level=WARNING -DGRAPHRUN_SELF_CONTAINED=ON \
    -DGRAPHRUN_BUILD_TESTS=OFF -DGRAPHRUN_STANDALONE_CLI=OFF -DGRAPHRUN_CUDA=OFF \
    -DGRAPHRUN_CUDA_FOR_PACKAGES=ON -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_INSTALL_MESSAGE=NEVER \
    -DCMAKE_PREFIX_PATH="$work/built;$work/libraries" -DGRAPHRUN_GRPC_ROOT="$work/grpc" \
    -DCMAKE_EXE_LINKER_FLAGS="$LDFLAGS -Wl,-rpath-link,$work/libraries/lib:$work/grpc/lib" \
    -DProtobuf_PROTOC_EXECUTABLE="$work/tools/bin/protoc" "$@"
  cmake --build "$work/graphrun" --parallel "$JOBS" --target graphrun_installable
}

# bundle PREFIX [COMPILED_IN_PACKAGE...]
bundle() {
  python -B "$here/bundle.py" "$1" \
    --from "$work"/{built,libraries,grpc} "$work/python${pythons[-1]}" \
    --on-demand libdnnl.so.3 libopenblas.so.0 \
    --compiled-in cli11 eigen flatbuffers icu libopenblas nlohmann_json zstd-static "${@:2}"
}

make_archive() {
  local name=graphrun-$version-linux-x86_64
  cmake --install "$work/graphrun" --prefix "$stage/$name" >/dev/null
  bundle "$stage/$name" fmt libboost-headers rapidjson
  echo "Compressing $name"
  tar --create --directory "$stage" --sort=name --owner=0 --group=0 --numeric-owner "$name" |
    xz --threads=1 --x86 --lzma2=preset=9e,pb=0 >"$stage/$name.tar.xz"
  local bytes
  bytes=$(stat --format=%s "$stage/$name.tar.xz")
  if ((bytes > max_archive_bytes)) && grep -q '^GRAPHRUN_CUDA:.*=OFF' "$work/graphrun/CMakeCache.txt"; then
    echo "$stage/$name.tar.xz has $bytes bytes, and should have at most $max_archive_bytes" >&2
    exit 1
  fi
}

make_wheel() {
  local package=$stage/wheel/graphrun
  cmake --install "$work/graphrun" --prefix "$package" >/dev/null
  rm "$package/bin/graphrun_server"
  for python in "${pythons[@]}"; do
    cmake -S bindings/python -B "$work/native$python" --log-level=WARNING -DCMAKE_BUILD_TYPE=Release \
      -DCMAKE_PREFIX_PATH="$package" -DPython_EXECUTABLE="$work/python$python/bin/python" \
      -DSKBUILD_SABI_COMPONENT=Development.SABIModule
    cmake --build "$work/native$python" --parallel "$JOBS"
    cmake --install "$work/native$python" --prefix "$package" >/dev/null
  done
  bundle "$package" nanobind
  python "$here/pack_wheel.py" "$stage/wheel" "cp${pythons[0]/./}-abi3-manylinux_2_28_x86_64" "$stage"
}

check_this_system
prepare
build_graphrun "$@"
version=$(sed -n 's/^CMAKE_PROJECT_VERSION:STATIC=//p' "$work/graphrun/CMakeCache.txt")
stage=$work/stage
rm -rf "$stage"
make_wheel
make_archive
rm -rf "$build/dist"
mkdir "$build/dist"
mv "$stage"/*.{tar.xz,whl} "$build/dist"
du --apparent-size --si "$build"/dist/*
