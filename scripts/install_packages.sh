#!/usr/bin/env bash
# Installs the Debian packages that are missing, and says so first. In the environment of
# environment.yml it adds what conda-forge lacks. Elsewhere it says what to install.
#
#   scripts/install_packages.sh build|server|lint|sanitize|python|r|deb|arm...
#
# With --list before those, it only prints their packages.
set -euo pipefail

build_packages=(
  g++ make cmake ninja-build pkgconf ccache
  protobuf-compiler libprotobuf-dev libabsl-dev libeigen3-dev libhwy-dev libxxhash-dev
  libdnnl-dev ocl-icd-opencl-dev # oneDNN's CMake files ask for OpenCL.
  libopenblas0-pthread # It is opened on demand, and needs no headers.
  libminizip-dev zlib1g-dev libcli11-dev nlohmann-json3-dev
  libsnappy-dev libisal-dev libpng-dev libjpeg-dev libgif-dev libwebp-dev libzstd-dev
  libre2-dev libfarmhash-dev libhighwayhash-dev libunistring-dev
  libicu-dev libsentencepiece-dev libflatbuffers-dev flatbuffers-compiler
  libgtest-dev libgmock-dev
)
lint_packages=(git shellcheck python3-venv clang-format clang-tidy)

wanted=()
only_lists=false
for group in "$@"; do
  case $group in
    --list) only_lists=true ;;
    build) wanted+=("${build_packages[@]}") ;;
    server) wanted+=(libgrpc++-dev libboost-dev libfmt-dev prometheus-cpp-dev rapidjson-dev curl openssl) ;;
    lint) wanted+=("${lint_packages[@]}") ;;
    sanitize) wanted+=(clang libclang-rt-dev llvm) ;;
    python) wanted+=(python3-dev python3-venv) ;;
    r) wanted+=(r-base-core r-base-dev r-cran-rcpp) ;;
    arm) wanted+=(g++-aarch64-linux-gnu qemu-user mmdebstrap) ;;
    deb) wanted+=(dpkg-dev file) ;;
    *)
      echo "usage: $0 build|server|lint|sanitize|python|r|deb|arm..." >&2
      exit 2
      ;;
  esac
done

if $only_lists; then
  printf '%s\n' "${wanted[@]}"
  exit 0
fi

if [[ -n ${GRAPHRUN_USES_CONDA:-} && ($* == build || $* == 'build server') ]]; then
  exec "$(dirname "$0")/build_library.sh" "$CONDA_PREFIX" farmhash highwayhash minizip
fi

if ! command -v apt-get >/dev/null; then
  echo "This system has no apt-get, so nothing is installed. It needs its equivalents of Debian's:"
  echo "${wanted[*]}" | fold --spaces --width=96 | sed 's/^/  /'
  [[ $1 != build ]] || cat <<END
Or get them from conda-forge, without root. With micromamba (https://mamba.readthedocs.io):
  micromamba create --yes --file scripts/environment.yml
  micromamba run --name graphrun make clean test   # or: clean demo
END
  exit 0
fi

missing=()
for package in "${wanted[@]}"; do
  state=$(dpkg-query --show --showformat='${db:Status-Status} ' "$package" 2>/dev/null || true)
  [[ " $state" == *" installed "* ]] || missing+=("$package")
done
((${#missing[@]} > 0)) || exit 0

echo "Installing with apt-get: ${missing[*]}"
as_root=(env DEBIAN_FRONTEND=noninteractive)
if ((EUID != 0)); then
  if ! command -v sudo >/dev/null; then
    echo "That needs root, and there is no sudo. As root, run: $0 $*" >&2
    exit 1
  fi
  as_root=(sudo "${as_root[@]}")
fi
"${as_root[@]}" apt-get update --quiet
"${as_root[@]}" apt-get install --quiet --yes --no-install-recommends "${missing[@]}"
