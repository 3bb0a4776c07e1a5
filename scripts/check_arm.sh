#!/usr/bin/env bash
# Cross-builds for 64-bit Arm in build-arm/, and runs the tests under qemu-user. See docs/testing.md.
#
#   scripts/check_arm.sh [build] [test]
#
# Afterwards build-arm/graphrun runs the Arm program, so any script can be given it.
set -euo pipefail
cd "$(dirname "$0")/.."

build=$PWD/build-arm
sysroot=$build/sysroot
# Without -R it never uses an address twice, and its records of pages fill the memory.
emulator=(qemu-aarch64 -R 128G -L "$sysroot")

make_sysroot() {
  local libraries link
  libraries=$(scripts/install_packages.sh --list build | grep -E -- '-dev$|^lib' | paste -sd,)
  rm -rf "$sysroot.part"
  mmdebstrap --variant=extract --architectures=arm64 --include="libstdc++-12-dev,$libraries" \
    bookworm "$sysroot.part"
  # An absolute link would lead out of it. Debian chooses OpenBLAS by one that only installing makes.
  find "$sysroot.part" -type l -lname '/*' | while read -r link; do
    ln -sfnr "$sysroot.part$(readlink "$link")" "$link"
  done
  ln -sr "$sysroot.part"/usr/lib/aarch64-linux-gnu/{openblas-pthread/libopenblas.so.0,}
  mv "$sysroot.part" "$sysroot"
}

step_build() {
  scripts/install_packages.sh build arm
  mkdir -p "$build"
  [[ -d $sysroot ]] || make_sysroot
  cmake -S . -B "$build" -G Ninja --log-level=WARNING --toolchain cmake/aarch64.cmake \
    -DCMAKE_SYSROOT="$sysroot" -DGRAPHRUN_CUDA=OFF -DGRAPHRUN_BUILD_SERVER=OFF
  [[ ! -e $build/graphrun.arm ]] || mv "$build"/graphrun{.arm,}
  cmake --build "$build" --parallel "${JOBS:-$(nproc)}"
  # The tests start the command line as any program, which the kernel cannot do for another processor.
  mv "$build"/graphrun{,.arm}
  # Some of them limit its address space, which leaves none to reserve.
  cat >"$build/graphrun" <<END
#!/usr/bin/env bash
[[ \$(ulimit -v) == unlimited ]] || no_reserve=(-R 0)
exec ${emulator[*]@Q} "\${no_reserve[@]}" -0 "\$0" ${build@Q}/graphrun.arm "\$@"
END
  chmod +x "$build/graphrun"
}

# What the emulator cannot do.
left_out=(
  # Start threads in a child of fork.
  Process.AChildOfForkRunsOnThreadsOfItsOwn
  # Limit the program's memory apart from its own.
  'AddressSpace.*' LimitFlagsTest.{MemoryOutsideTensorsIsBoundedToo,RunsAChainOfAMillionNodes}
  # Start other Arm programs, move the command line, or have the host's compiler link the library.
  EmbeddingTest.{TheExampleReadsADigit,TheStaticLibraryRegistersAllThatTheSharedOneDoes,APluginNeedsTheSharedLibrary}
  ModulesTest.OneThatIsMissingIsNamed
  ZeroOutExampleTest.{BuildsWithTheFlagsThatConfigPrints,ConfigQuotesOnlyAFolderThatHasASpace}
  Pages/DocsTest.BlocksWork/docs_{c_api,custom_ops}
  # Tell the command line the name by which it was started.
  Pages/DocsTest.BlocksWork/docs_{inspect,running}
)

# A process for each program rather than for each test, since the emulator starts slowly.
step_test() {
  local program suite status=0
  for program in "$build"/tests/{runtime,kernels,gradients,compat,modules,gpu,cli}_test; do
    echo "== ${program##*/}"
    "${emulator[@]}" "$program" --gtest_brief=1 \
      --gtest_filter="-$(IFS=: && echo "${left_out[*]}")" || status=1
  done
  for suite in tests/bindings/c/*_test.c; do
    "${emulator[@]}" "$build/tests/bindings/c/c_api_test" "/${suite##*/}" || status=1
  done
  return $status
}

(($# > 0)) || set -- build test
for step in "$@"; do
  if ! declare -F "step_$step" >/dev/null; then
    echo "usage: $0 [build] [test]" >&2
    exit 2
  fi
  "step_$step"
done
