#!/usr/bin/env bash
# Tries each way of installing graphrun, by building and running the examples outside the checkout.
#
#   scripts/check_packaging.sh [cmake] [pkg-config] [config] [deb] [fetch]
#
# Without arguments it tries all. `fetch` compiles the library again, from the last commit; the others
# use the build folder that BUILD names, by default build. `deb` needs dpkg-dev and file, and unpacks
# the package rather than installing it. INSTALLED names an installation of `make dist` for the first
# three to try instead, which has no static library.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
build=$(realpath "${BUILD:-$root/build}")
# shellcheck source=scripts/expect.sh
source "$root/scripts/expect.sh"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -r "$root"/examples/{embed,zero_out,digits/model.pb} "$scratch"
cd "$scratch"
prefix=${INSTALLED:-$scratch/prefix}

expect_digit() {
  expect "$1" 'It is a 1.' "${@:2}" model.pb
}

# expect_zeros NAME GRAPHRUN PLUGIN
expect_zeros() {
  expect "$1" '[4, 0, 0]' "$2" run zero_out/first_graph.pbtxt --plugin "$3" --feed 'x=[4,5,6]' \
    --fetch zeroed
}

# Moving it shows that nothing remembers where it was put.
install_once() {
  [[ ! -d $prefix && -z ${INSTALLED:-} ]] || return 0
  quietly cmake --install "$build" --prefix "$scratch/first"
  mv first "$prefix"
}

# build_project FOLDER CMAKE_FLAG...
build_project() {
  quietly cmake -S "$1" -B "$1/build" "${@:2}"
  quietly cmake --build "$1/build" --parallel "$(nproc)"
}

try_cmake() {
  install_once
  for project in embed zero_out; do
    build_project $project -DCMAKE_PREFIX_PATH="$prefix"
  done
  expect_digit find_package embed/build/read_digit
  expect_zeros graphrun_add_plugin "$prefix/bin/graphrun" zero_out/build/zero_out.so
  [[ -z ${INSTALLED:-} ]] || return 0
  mkdir static
  cp embed/read_digit.cc static
  sed 's/PRIVATE graphrun::graphrun/PRIVATE graphrun::static/' embed/CMakeLists.txt >static/CMakeLists.txt
  build_project static -DCMAKE_PREFIX_PATH="$prefix"
  expect_digit 'find_package, static' static/build/read_digit
}

try_pkg-config() {
  install_once
  local flags
  local -x PKG_CONFIG_PATH
  PKG_CONFIG_PATH=$(find "$prefix" -name graphrun.pc -printf %h)
  read -ra flags < <(pkg-config --cflags --libs graphrun)
  g++ -std=c++17 embed/read_digit.cc -o graphrun "${flags[@]}"
  expect_digit pkg-config env LD_LIBRARY_PATH="$PKG_CONFIG_PATH/.." ./graphrun
  [[ -z ${INSTALLED:-} ]] || return 0
  read -ra flags < <(pkg-config --cflags --libs graphrun-static)
  g++ embed/read_digit.cc -o graphrun-static "${flags[@]}"
  expect_digit 'pkg-config, static' ./graphrun-static
}

# try_flags_of NAME GRAPHRUN
try_flags_of() {
  local flags
  read -ra flags < <("$2" config --cflags --libs)
  g++ embed/read_digit.cc -o read_digit "${flags[@]}"
  expect_digit "$1" ./read_digit
  g++ -shared -fPIC zero_out/zero_out{,_gradient}.cc -o op.so "${flags[@]}"
  expect_zeros "$1, plugin" "$2" op.so
}

try_config() {
  install_once
  try_flags_of 'graphrun config' "$prefix/bin/graphrun"
}

try_deb() {
  quietly cpack --config "$build/CPackConfig.cmake" -B package
  dpkg-deb --extract package/graphrun_*.deb unpacked
  try_flags_of .deb unpacked/usr/bin/graphrun
}

try_fetch() {
  mkdir fetch
  cat >fetch/CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.22)
project(app LANGUAGES CXX)
include(FetchContent)
FetchContent_Declare(graphrun GIT_REPOSITORY file://$root GIT_TAG $(git -C "$root" rev-parse HEAD))
FetchContent_MakeAvailable(graphrun)
add_executable(read_digit ../embed/read_digit.cc)
target_link_libraries(read_digit PRIVATE graphrun::graphrun)
END
  # Unoptimised, which halves the time.
  build_project fetch -DCMAKE_BUILD_TYPE=None
  expect_digit FetchContent fetch/build/read_digit
}

(($# > 0)) || set -- cmake pkg-config config deb fetch
for way in "$@"; do
  if ! declare -F "try_$way" >/dev/null; then
    echo "usage: $0 [cmake] [pkg-config] [config] [deb] [fetch]" >&2
    exit 2
  fi
  "try_$way"
done
