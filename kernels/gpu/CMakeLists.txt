# libgraphrun_gpu.so, which is loaded only when a GPU is asked for.
file(GLOB_RECURSE kernel_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*.cu)

# The kernels as a host compiler sees them: for the tests' simulated device, and so that a build
# without CUDA can still place nodes. Speed does not matter to either.
add_library(graphrun_gpu_on_host OBJECT EXCLUDE_FROM_ALL)
if(GRAPHRUN_UNITY_BUILD)
  graphrun_write_batch(all_kernels.cc ${kernel_sources})
  target_sources(graphrun_gpu_on_host PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/all_kernels.cc)
else()
  set_source_files_properties(${kernel_sources} PROPERTIES LANGUAGE CXX)
  target_sources(graphrun_gpu_on_host PRIVATE ${kernel_sources})
endif()
target_compile_options(graphrun_gpu_on_host PRIVATE -O1)
target_link_libraries(graphrun_gpu_on_host PUBLIC graphrun)

option(GRAPHRUN_CUDA_FOR_PACKAGES "Compile machine code for all current GPUs" OFF)
set(GRAPHRUN_CUDA AUTO CACHE STRING "Build the CUDA back end: ON, OFF, or AUTO where it is installed")
if(GRAPHRUN_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
  if(CMAKE_CUDA_COMPILER)
    # PTX for the oldest supported GPU, which the driver compiles for any that has no code here.
    set(CMAKE_CUDA_ARCHITECTURES "75-virtual" CACHE STRING "GPU architectures")
    # What goes to other machines must not need a driver that is as new as this toolkit.
    if(GRAPHRUN_CUDA_FOR_PACKAGES OR SKBUILD)
      set(CMAKE_CUDA_ARCHITECTURES 75 80-real 90-real)
    endif()
    enable_language(CUDA)
    if((GRAPHRUN_CUDA_FOR_PACKAGES OR SKBUILD) AND CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12.8)
      list(APPEND CMAKE_CUDA_ARCHITECTURES 100-real 120-real)
    endif()
    # CMake before 3.25.2 does not know the flag.
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
    find_path(CUDNN_INCLUDE_DIR cudnn_graph.h HINTS ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
  endif()
  if(NOT CUDNN_INCLUDE_DIR AND NOT GRAPHRUN_CUDA STREQUAL AUTO)
    message(FATAL_ERROR "GRAPHRUN_CUDA needs nvcc and the headers of cuDNN 9")
  endif()
endif()

add_library(graphrun_gpu MODULE)
set_target_properties(graphrun_gpu PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(graphrun_gpu PRIVATE graphrun)

if(NOT GRAPHRUN_CUDA OR NOT CUDNN_INCLUDE_DIR)
  target_sources(graphrun_gpu PRIVATE absent_backend.cc)
  target_link_libraries(graphrun_gpu PRIVATE graphrun_gpu_on_host)
  return()
endif()

# nvcc parses the headers several times for each source, so it gets just one.
graphrun_write_batch(all_kernels.cu ${kernel_sources})
file(GLOB cuda_sources CONFIGURE_DEPENDS cuda/*.cc)
target_sources(graphrun_gpu PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/all_kernels.cu ${cuda_sources})
graphrun_batch_sources(graphrun_gpu eigen_device)
target_include_directories(graphrun_gpu SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES}
                                                       ${CUDNN_INCLUDE_DIR})
# Fused multiply-adds would round otherwise than the CPU does, and resizing would read other pixels.
# Denormal floats are flushed, as on the CPU.
target_compile_options(
  graphrun_gpu PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda
                       --expt-relaxed-constexpr --fmad=false --ftz=true
                       -Werror=cross-execution-space-call>)
# CUDA's runtime is linked statically. cuBLAS and cuDNN are opened when needed, first from where the
# toolkit has them.
target_link_libraries(graphrun_gpu PRIVATE ${CMAKE_DL_LIBS})
target_link_options(graphrun_gpu PRIVATE LINKER:--exclude-libs,ALL)
set(toolkit_folders ${CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES})
list(REMOVE_ITEM toolkit_folders ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES})
# The libraries in stubs/ are only for linking against, and do nothing.
list(FILTER toolkit_folders EXCLUDE REGEX "/stubs/?$")
set_target_properties(graphrun_gpu PROPERTIES CUDA_COMPILER_LAUNCHER "${CMAKE_CXX_COMPILER_LAUNCHER}"
                                              BUILD_RPATH "${toolkit_folders}")
