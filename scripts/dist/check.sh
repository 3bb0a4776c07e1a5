#!/usr/bin/env bash
# Tries the archive and the wheel that `make dist` has made in the folder that BUILD names.
#
#   scripts/dist/check.sh [bare] [glibc] [examples] [tensorflow]
#
#   bare        in a Debian 11 that debootstrap has just made, with several Pythons
#   glibc       with glibc 2.28 itself, from the compiler's sysroot
#   examples    builds examples/embed and examples/zero_out, here and with Debian 11's g++
#   tensorflow  in one process with the TensorFlow that the Python in TENSORFLOW_PYTHON has
#
# Without arguments it tries all. It needs micromamba, and all but the last need root and debootstrap.
# DEBIAN_TARBALL names a tar file of such a Debian, to use in place of a new one.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
build=$(realpath "${BUILD:-$root/build}")
# shellcheck source=scripts/expect.sh
source "$root/scripts/expect.sh"

pythons=(3.10 3.11 3.12 3.14)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# Each system sees this folder as /files.
mkdir -p files/{archive,testdata}
tar --extract --strip-components=1 --directory files/archive --file "$build"/dist/graphrun-*.tar.xz
cp -r "$root"/{examples,scripts} files
cp -r "$root"/testdata/{graphs,models,modules} files/testdata
read_digit=(files/scripts/dist/read_digit.py files/examples/digits/model.pb)

# The wheel and NumPy from PyPI, in a Python that brings no C++ library.
install_wheel() {
  local prefix=$scratch/files/python$1
  [[ ! -d $prefix ]] || return 0
  quietly micromamba create --yes --prefix "$prefix" --override-channels --channel conda-forge \
    "python=$1" pip
  quietly "$prefix/bin/python" -m pip install "$build"/dist/graphrun-*.whl
  rm -f "$prefix"/lib/lib{stdc++,gcc_s,gomp}.so*
}

make_debian() {
  [[ ! -d debian ]] || return 0
  mkdir debian
  if [[ -n ${DEBIAN_TARBALL:-} ]]; then
    tar --extract --directory debian --file "$DEBIAN_TARBALL"
  else
    quietly debootstrap --variant=minbase bullseye debian
  fi
}

# inside SYSTEM COMMAND...
inside() {
  mkdir -p "$1"/{files,proc,tmp}
  # shellcheck disable=SC2016 # The inner shell expands them.
  unshare --mount sh -c 'mount --bind files "$0/files" && mount --bind /proc "$0/proc" &&
    exec env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin chroot "$0" "$@"' "$@"
}

# expect_cases NAME COMMAND...
expect_cases() {
  expect "$1: TensorFlow's results" 'run ' "${@:2}" verify files/testdata/{graphs,modules}
}

# expect_wheel SYSTEM PYTHON
expect_wheel() {
  install_wheel "$2"
  expect "$1, wheel, Python $2" 'Read: 1' inside "$1" "files/python$2/bin/python" "${read_digit[@]}" graphrun
}

try_bare() {
  make_debian
  expect 'debian, archive: the demo' 'reads the digit 3' \
    inside debian env GRAPHRUN=files/archive/bin/graphrun files/examples/digits/demo.sh
  expect_cases 'debian, archive' inside debian files/archive/bin/graphrun
  # shellcheck disable=SC2016 # The inner shell expands them.
  expect 'debian, archive: the server' '[[1.0,2.0,6.0]]' inside debian bash -c '
    files/archive/bin/graphrun_server --port=0 --grpc_socket_path=/tmp/grpc --rest_api_port=18501 \
      --model_name=m --model_base_path=/files/testdata/models/tf2 2>/tmp/log &
    trap "kill $! && wait" EXIT
    until grep -qs "listening for REST" /tmp/log; do sleep 0.1 && kill -0 $! || exit; done
    body="{\"instances\": [[1, 1, 2]]}"
    exec 3<>/dev/tcp/127.0.0.1/18501
    printf "POST /v1/models/m:predict HTTP/1.0\r\nContent-Length: ${#body}\r\n\r\n$body" >&3
    cat <&3'
  for python in "${pythons[@]}"; do expect_wheel debian "$python"; done
  expect_cases 'debian, wheel' inside debian "files/python${pythons[0]}/bin/python" -m graphrun
}

try_glibc() {
  make_debian
  mkdir -p glibc-2.28/lib64
  cp -a "$build"/dist-work/libraries/*/sysroot/lib64/*.so* debian/lib/*/libgcc_s.so.1 glibc-2.28/lib64
  expect_cases 'glibc-2.28, archive' inside glibc-2.28 files/archive/bin/graphrun
  expect 'glibc-2.28, archive: the server' graphrun inside glibc-2.28 files/archive/bin/graphrun_server --version
  # NumPy needs one.
  cp debian/usr/lib/*/libstdc++.so.6 glibc-2.28/lib64
  expect_wheel glibc-2.28 "${pythons[0]}"
}

try_examples() {
  make_debian
  install_wheel "${pythons[0]}"
  quietly inside debian apt-get install --yes --no-install-recommends g++ pkgconf
  for prefix in files/archive "files/python${pythons[0]}/lib/python${pythons[0]}/site-packages/graphrun"; do
    echo "With $prefix, here:"
    INSTALLED=$scratch/$prefix files/scripts/check_packaging.sh cmake
    echo "With $prefix, in Debian 11:"
    inside debian env INSTALLED="/$prefix" files/scripts/check_packaging.sh pkg-config config
  done
}

try_tensorflow() {
  local python=${TENSORFLOW_PYTHON:?must name a Python that has TensorFlow} folder ours theirs
  local -x TF_CPP_MIN_LOG_LEVEL=3
  folder=$("$python" -c 'import importlib.util as u; print(u.find_spec("tensorflow").origin)')
  folder=${folder%/*}
  read -ra ours < <(files/archive/bin/graphrun config --cflags --libs)
  theirs=("$folder"/libtensorflow_{cc,framework}.so.2 "-Wl,-rpath,$folder")
  g++ -c files/scripts/dist/beside_tensorflow.cc -o beside.o "${ours[@]}" \
    -Ifiles/archive/lib/graphrun/tensorflow/include
  g++ beside.o -o graphrun_first -Wl,--no-as-needed "${ours[@]}" "${theirs[@]}"
  g++ beside.o -o tensorflow_first -Wl,--no-as-needed "${theirs[@]}" "${ours[@]}"
  for program in graphrun_first tensorflow_first; do
    expect "C++, $program" 'TensorFlow reads 1, and graphrun 1.' "./$program" "${read_digit[1]}"
  done
  expect_cases "with TensorFlow's symbols first" \
    env LD_PRELOAD="${theirs[1]} ${theirs[0]}" files/archive/bin/graphrun

  "$python" -m zipfile --extract "$build"/dist/graphrun-*.whl site
  local -x PYTHONPATH=$scratch/site
  expect 'Python, graphrun first' 'Read: 1 1' "$python" "${read_digit[@]}" graphrun tensorflow
  expect 'Python, TensorFlow first' 'Read: 1 1' "$python" "${read_digit[@]}" tensorflow graphrun
}

(($# > 0)) || set -- bare glibc examples tensorflow
for way in "$@"; do
  if ! declare -F "try_$way" >/dev/null; then
    echo "usage: $0 [bare] [glibc] [examples] [tensorflow]" >&2
    exit 2
  fi
  "try_$way"
done
