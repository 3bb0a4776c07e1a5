#!/usr/bin/env bash
# Builds with Clang's sanitizers, and runs the tests or the fuzzers. See docs/testing.md.
#
#   scripts/sanitize.sh address [FOLDER...]   all tests, and then the cases in these folders
#   scripts/sanitize.sh thread                the tests of the runtime
#   scripts/sanitize.sh fuzz [TARGET...]      each target for MINUTES
#
# The builds go beside the folder that BUILD names, by default build.
set -euo pipefail
cd "$(dirname "$0")/.."

jobs=${JOBS:-$(nproc)}
# Clang 14 guesses where the thread-local data of a library such as oneDNN lie once it is opened, and
# its leak check crashes on a wrong guess. The check finds those data in the heap anyway.
# SentencePiece binds to the C++ library's own operator new, which is malloc.
export ASAN_OPTIONS=intercept_tls_get_addr=0:alloc_dealloc_mismatch=0
export UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1

# build SANITIZER [TARGET...]
build() {
  folder=${BUILD:-build}-$1
  scripts/install_packages.sh build sanitize
  CC=clang CXX=clang++ cmake -S . -B "$folder" -G Ninja --log-level=WARNING \
    -DGRAPHRUN_SANITIZER="$1" -DGRAPHRUN_INSTALL=OFF
  cmake --build "$folder" --parallel "$jobs" --target "${@:2}"
}

fuzz() {
  local corpus=$folder/corpus/$1 findings=$folder/findings
  local minutes=${MINUTES:-10} schedule=-entropic_scale_per_exec_time=1
  if [[ $1 == ops ]]; then
    minutes=${MINUTES:-45}
    # The ops have so many branches that weighing them would take most of the time.
    schedule=-entropic=0
  fi
  export GRAPHRUN_FUZZ_TARGET=$1
  if [[ ! -d $corpus ]]; then
    mkdir -p "$corpus" "$findings"
    GRAPHRUN_FUZZ_SEEDS=$corpus "$folder/tests/fuzz/fuzzer"
    [[ $1 != ops ]] || GRAPHRUN_SAVE_OP_CALLS=$corpus "$folder/tests/kernels_test" --gtest_brief=1
  fi
  "$folder/tests/fuzz/fuzzer" "$corpus" -max_total_time=$((minutes * 60)) -max_len=16384 \
    -timeout=30 -rss_limit_mb=4096 -artifact_prefix="$findings/$1-" -verbosity=0 \
    "$schedule" -print_funcs=0 -print_final_stats=1
}

case ${1:-} in
  address)
    build address all
    ctest --test-dir "$folder" --parallel "$jobs" --output-on-failure --no-tests=error
    (($# == 1)) || "$folder/graphrun" verify "${@:2}"
    ;;
  thread)
    build thread runtime_test
    # oneDNN is not instrumented.
    export TSAN_OPTIONS=halt_on_error=1:ignore_noninstrumented_modules=1
    # The sanitizer cannot follow the threads that a child of fork starts.
    "$folder/tests/runtime_test" --gtest_brief=1 --gtest_filter='-Process.AChildOfFork*'
    ;;
  fuzz)
    build address fuzzer kernels_test
    targets=("${@:2}")
    ((${#targets[@]} > 0)) ||
      targets=(arrays literals records rows requests images checkpoints op_specs import saved_models
        stablehlo tokenizers forests ops)
    for target in "${targets[@]}"; do
      echo "== $target"
      fuzz "$target"
    done
    ;;
  *)
    echo "usage: $0 address [FOLDER...] | thread | fuzz [TARGET...]" >&2
    exit 2
    ;;
esac
