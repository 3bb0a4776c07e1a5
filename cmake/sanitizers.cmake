# Builds that check themselves as they run. See docs/testing.md.
set(GRAPHRUN_SANITIZER "" CACHE STRING "address (with undefined behaviour and fuzzers) or thread")
if(NOT GRAPHRUN_SANITIZER)
  return()
endif()
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  message(FATAL_ERROR "GRAPHRUN_SANITIZER needs Clang")
endif()

# Plugins take the sanitizer's functions from the program, which a standalone one would not export.
set(GRAPHRUN_STANDALONE_CLI OFF)

# nvcc takes none of these flags.
set(GRAPHRUN_CUDA OFF CACHE STRING "")
set(CMAKE_CUDA_COMPILER "")

if(GRAPHRUN_SANITIZER STREQUAL address)
  # The first two compare type information by address, of which each library keeps its own.
  # AddressSanitizer does the work of the third.
  set(sanitizer_flags -fsanitize=address,undefined -fno-sanitize=function,vptr,object-size)
  # Calls in place of inline checks halve the build. The counters guide libFuzzer; tracing
  # comparisons as well would slow the kernels too much, so only the parsers do.
  add_compile_options(-fsanitize-address-outline-instrumentation
                      -fsanitize-coverage=inline-8bit-counters,pc-table)
  set(parser_batches runtime_io_c runtime_io_l runtime_io_n runtime_io_t runtime_registry_o)
  list(TRANSFORM parser_batches REPLACE ".+" "${PROJECT_BINARY_DIR}/batches/\\0.cc")
  set_source_files_properties(${parser_batches} PROPERTIES COMPILE_OPTIONS
                              -fsanitize-coverage=trace-cmp)
  # In unrolled vector loops and Eigen's solvers, checking each pointer's value takes minutes to
  # compile. Each access is still checked.
  file(GLOB unrolled_sources kernels/cpu/vector_*.cc kernels/cpu/winograd_transforms.cc
       kernels/cpu/svd.cc kernels/cpu/eigen_pairs.cc kernels/cpu/matrix_product.cc)
  set_source_files_properties(
    ${unrolled_sources} PROPERTIES COMPILE_OPTIONS
    "-fno-sanitize=alignment,null,pointer-overflow;-fno-sanitize-address-use-after-scope")
elseif(GRAPHRUN_SANITIZER STREQUAL thread)
  set(sanitizer_flags -fsanitize=thread)
else()
  message(FATAL_ERROR "GRAPHRUN_SANITIZER must be address or thread, not '${GRAPHRUN_SANITIZER}'")
endif()

# NDEBUG stays, because Abseil's containers must have the layout that its libraries were built with.
add_compile_options(${sanitizer_flags} -O1 -gline-tables-only -fno-omit-frame-pointer)
add_link_options(${sanitizer_flags})
