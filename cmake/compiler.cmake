# Compiler settings for graphrun's own targets.

if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
elseif(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  # A parent project that chooses no build type does not mean to have slow kernels.
  string(PREPEND CMAKE_CXX_FLAGS "-O2 -DNDEBUG ")
endif()
# -O3 costs build time and size everywhere, and the hot loops are vectorised by hand.
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

# No -march: instruction sets are chosen at run time. No -ffast-math: NaN and infinity matter.
# -fopenmp-simd only honours the hints that a loop may be vectorised; it brings no OpenMP library.
set(cxx_options -Wall -Wextra -Wno-missing-field-initializers -fno-math-errno
                -fno-semantic-interposition -fopenmp-simd)
# GCC reports the unused capacity of an absl::InlinedVector as uninitialised. It also merges the code
# of two with different capacities, and then reports the smaller as overrun.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  list(APPEND cxx_options -Wno-maybe-uninitialized -Wno-array-bounds)
else()
  # Clang reports each `omp simd` loop that it leaves scalar.
  list(APPEND cxx_options -Wno-pass-failed)
endif()
if(GRAPHRUN_WERROR)
  list(APPEND cxx_options -Werror)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${cxx_options}>")

# Packed relocations are a twentieth of what the loader otherwise reads at each start.
include(CheckSymbolExists)
check_symbol_exists(DT_RELR elf.h LOADER_TAKES_PACKED_RELOCATIONS)
include(CheckLinkerFlag)
check_linker_flag(CXX LINKER:--fatal-warnings,-z,pack-relative-relocs LINKER_PACKS_RELOCATIONS)
if(LOADER_TAKES_PACKED_RELOCATIONS AND LINKER_PACKS_RELOCATIONS)
  add_link_options(LINKER:-z,pack-relative-relocs)
endif()

find_program(CCACHE_PROGRAM ccache)
if(CCACHE_PROGRAM AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # With relative paths, checkouts in different folders share their cache entries. The sloppiness is
  # what ccache needs for precompiled headers.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}
                                  CCACHE_SLOPPINESS=pch_defines,time_macros ${CCACHE_PROGRAM})
endif()

# Precompiles the library headers that nearly every source includes, and any that are given. They
# take two thirds of the time of a small source.
function(graphrun_precompile_headers target)
  target_precompile_headers(
    ${target} PRIVATE <algorithm> <complex> <functional> <map> <memory> <mutex> <optional> <string>
    <vector> <absl/algorithm/container.h> <absl/container/flat_hash_map.h>
    <absl/container/inlined_vector.h> <absl/status/statusor.h> ${ARGN})
endfunction()
