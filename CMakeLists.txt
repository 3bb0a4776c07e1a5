cmake_minimum_required(VERSION 3.22)
project(graphrun VERSION 0.1.0 DESCRIPTION "Runs TensorFlow graphs without TensorFlow"
        LANGUAGES C CXX)

option(GRAPHRUN_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(GRAPHRUN_BUILD_CLI "Build the command line, which the tests need" ${PROJECT_IS_TOP_LEVEL})
option(GRAPHRUN_BUILD_SERVER "Build graphrun_server, if its libraries are there" ${PROJECT_IS_TOP_LEVEL})
option(GRAPHRUN_STANDALONE_CLI "Link the library into the command line, for a quicker start" ON)
option(GRAPHRUN_INSTALL "Define what is installed and packaged" ${PROJECT_IS_TOP_LEVEL})
option(GRAPHRUN_SELF_CONTAINED "Build as `make dist` does, which sets this" OFF)
option(GRAPHRUN_WERROR "Treat compiler warnings as errors" OFF)

include(cmake/compiler.cmake)
include(cmake/sanitizers.cmake)
include(cmake/dependencies.cmake)
include(cmake/embed_text.cmake)
include(cmake/plugin.cmake)
include(cmake/unity.cmake)

include(GNUInstallDirs)
set(GRAPHRUN_INSTALL_INCLUDEDIR ${CMAKE_INSTALL_INCLUDEDIR}/graphrun)
file(RELATIVE_PATH GRAPHRUN_LIB_TO_INCLUDE ${CMAKE_INSTALL_FULL_LIBDIR}
     ${CMAKE_INSTALL_FULL_INCLUDEDIR}/graphrun)
file(RELATIVE_PATH GRAPHRUN_BIN_TO_LIB ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set(include_folders $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${GRAPHRUN_INSTALL_INCLUDEDIR}>)

add_subdirectory(proto)

# Sources are found by folder, so that adding an op edits no list.
# The runtime comes first, since the linker keeps the first copy of a template. What every run needs
# then lies together, and few pages of the kernels are touched.
file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS runtime/*.cc)
file(GLOB_RECURSE other_sources CONFIGURE_DEPENDS ops/*.cc kernels/*.cc compat/*.cc)
list(APPEND library_sources ${other_sources})
list(FILTER library_sources EXCLUDE REGEX "/kernels/gpu/")

# One shared library, so that a program and its plugins see one registry.
add_library(graphrun SHARED ${library_sources} $<TARGET_OBJECTS:graphrun_proto_objects>)
add_library(graphrun::graphrun ALIAS graphrun)
target_include_directories(graphrun PUBLIC ${include_folders})
target_compile_features(graphrun PUBLIC cxx_std_17)
target_link_libraries(graphrun PUBLIC ${public_libraries} PRIVATE graphrun_proto ${private_libraries})
target_link_libraries(graphrun PRIVATE nlohmann_json::nlohmann_json)
target_include_directories(graphrun SYSTEM PRIVATE ${HIGHWAYHASH_INCLUDE_DIR}
                           $<TARGET_PROPERTY:DNNL::dnnl,INTERFACE_INCLUDE_DIRECTORIES>)
set_source_files_properties(kernels/cpu/onednn_library.cc PROPERTIES COMPILE_DEFINITIONS
                            GRAPHRUN_ONEDNN_LIBRARY="${onednn_library}")
# The library is never unloaded, since the threads of its pool sleep in its code.
target_link_options(graphrun PRIVATE LINKER:-Bsymbolic-functions LINKER:-z,nodelete
                    LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
file(STRINGS runtime/registry/plugin_abi.h abi_line REGEX "define GRAPHRUN_ABI_VERSION")
string(REGEX MATCH "[0-9]+$" GRAPHRUN_ABI_VERSION "${abi_line}")
set_target_properties(graphrun PROPERTIES SOVERSION ${GRAPHRUN_ABI_VERSION}
                                          LINK_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/exports.map)
graphrun_embed_text(graphrun kGraphPageStyle runtime/inspect/layers/graph_page.css)
graphrun_embed_text(graphrun kGraphPageScript runtime/inspect/layers/graph_page.js)
graphrun_embed_text(graphrun kGraphBoxesScript runtime/inspect/layers/graph_boxes.js)
graphrun_embed_text(graphrun kGraphPartsScript runtime/inspect/layers/graph_parts.js)
graphrun_embed_text(graphrun kLayeredLayoutScript runtime/inspect/layers/layered_layout.js)
graphrun_embed_text(graphrun kDiffScript compat/diff/page.js)
graphrun_embed_text(graphrun kDiffStyle compat/diff/page.css)
graphrun_precompile_headers(graphrun)
# Highway includes its sources again for each instruction set, and Eigen's solvers are too slow to
# compile whenever a neighbour changes. A source with a definition of its own cannot be in a batch.
graphrun_batch_sources(graphrun "/cpu/vector_" "/cpu/winograd_transforms" "/cpu/svd" "/cpu/eigen_pairs"
                       "/cpu/block_product" "/cpu/fourier" "/cpu/lapack"
                       "/cpu/onednn_library" "/registry/kernel_device")
# Unless it may ignore the floating-point flags, GCC vectorises no loop with a `?:` of floats. With a
# precompiled header that lacks the option, it drops it again.
get_target_property(wide_sources graphrun SOURCES)
set(wide_folders "(cpu|image|math|nn|quantized)")
if(GRAPHRUN_UNITY_BUILD)
  list(FILTER wide_sources INCLUDE REGEX "/batches/kernels_${wide_folders}\\.cc$")
else()
  list(FILTER wide_sources INCLUDE REGEX "/kernels/${wide_folders}/")
endif()
set_source_files_properties(${wide_sources} PROPERTIES COMPILE_OPTIONS -fno-trapping-math
                                                       SKIP_PRECOMPILE_HEADERS ON)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_source_files_properties(kernels/cpu/vector_abi_avx2.cc PROPERTIES COMPILE_OPTIONS -mavx2
                                                                       SKIP_PRECOMPILE_HEADERS ON)
  set_source_files_properties(kernels/cpu/vector_abi_avx512.cc PROPERTIES COMPILE_OPTIONS -mavx512f
                                                                         SKIP_PRECOMPILE_HEADERS ON)
endif()

if(NOT GRAPHRUN_SELF_CONTAINED)
  include(cmake/static_library.cmake)
  include(cmake/standalone.cmake)
endif()

# As a part of another project, these are built only if something asks for them.
set(on_demand "")
if(NOT GRAPHRUN_INSTALL)
  set(on_demand EXCLUDE_FROM_ALL)
endif()
add_subdirectory(kernels/gpu ${on_demand})
add_subdirectory(modules ${on_demand})
add_subdirectory(bindings/c ${on_demand})
if(GRAPHRUN_BUILD_CLI OR GRAPHRUN_BUILD_TESTS)
  add_subdirectory(cli)
endif()
if(GRAPHRUN_BUILD_SERVER)
  add_subdirectory(server)
endif()

# What `make` builds.
add_custom_target(graphrun_programs)
foreach(program graphrun_modules graphrun_cli graphrun_server tensorflow)
  if(TARGET ${program})
    add_dependencies(graphrun_programs ${program})
  endif()
endforeach()

if(GRAPHRUN_INSTALL)
  include(cmake/install.cmake)
  if(GRAPHRUN_SELF_CONTAINED)
    include(cmake/self_contained.cmake)
  elseif(PROJECT_IS_TOP_LEVEL)
    include(cmake/package.cmake)
  endif()
endif()

if(SKBUILD AND PROJECT_IS_TOP_LEVEL)
  add_subdirectory(bindings/python)
endif()

if(GRAPHRUN_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
