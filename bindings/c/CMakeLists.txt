# libtensorflow.so.2: TensorFlow's C API on top of graphrun's library. See docs/c-api.md.
include(GNUInstallDirs)

# The release whose C API this stands in for. Some clients insist on one.
set(GRAPHRUN_TENSORFLOW_VERSION 2.21.0 CACHE STRING "The release that TF_Version names")

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(tensorflow SHARED ${sources})
target_include_directories(tensorflow PUBLIC include)
target_link_libraries(tensorflow PRIVATE graphrun)
target_compile_definitions(
  tensorflow PRIVATE VERSION_TEXT="${GRAPHRUN_TENSORFLOW_VERSION}+graphrun.${PROJECT_VERSION}")
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(tensorflow PRIVATE LINKER:--version-script=${exports} LINKER:-Bsymbolic-functions)
if(NOT GRAPHRUN_SANITIZER) # Whose functions come from the program.
  target_link_options(tensorflow PRIVATE LINKER:--no-undefined)
endif()
set_target_properties(tensorflow PROPERTIES LINK_DEPENDS ${exports} BUILD_RPATH_USE_ORIGIN ON
                                            INSTALL_RPATH "$ORIGIN:$ORIGIN/../../..")
graphrun_batch_sources(tensorflow)

# An empty library, for the clients that link this name too.
file(CONFIGURE OUTPUT empty.c CONTENT "typedef int nothing;\n")
add_library(tensorflow_framework SHARED ${CMAKE_CURRENT_BINARY_DIR}/empty.c)
add_dependencies(tensorflow tensorflow_framework)

set_target_properties(tensorflow tensorflow_framework
                      PROPERTIES SOVERSION 2 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# One tensorflow.pc for the build folder, and one to install.
set(pc_libdir ${PROJECT_BINARY_DIR})
set(pc_includedir ${CMAKE_CURRENT_SOURCE_DIR}/include)
configure_file(tensorflow.pc.in tensorflow.pc @ONLY)
set(pc_libdir "\${pcfiledir}/..")
set(pc_includedir "\${pcfiledir}/../../include")
configure_file(tensorflow.pc.in installed/tensorflow.pc @ONLY)

# A prefix of its own, laid out as TensorFlow's archive is. No compiler, loader or pkg-config looks
# there unasked.
set(prefix ${CMAKE_INSTALL_LIBDIR}/graphrun/tensorflow)
install(TARGETS tensorflow tensorflow_framework LIBRARY DESTINATION ${prefix}/lib)
install(DIRECTORY include DESTINATION ${prefix})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/installed/tensorflow.pc DESTINATION ${prefix}/lib/pkgconfig)
