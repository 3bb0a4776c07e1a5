find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(graphrun_cli ${sources})
set_target_properties(graphrun_cli PROPERTIES OUTPUT_NAME graphrun RUNTIME_OUTPUT_DIRECTORY
                                                                   ${PROJECT_BINARY_DIR})
target_link_libraries(graphrun_cli PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)
if(GRAPHRUN_STANDALONE_CLI)
  graphrun_link_standalone(graphrun_cli)
else()
  target_link_libraries(graphrun_cli PRIVATE graphrun)
endif()
add_dependencies(graphrun_cli graphrun_gpu graphrun_modules)
graphrun_precompile_headers(graphrun_cli)
graphrun_batch_sources(graphrun_cli /cli/config /cli/library_folder)
target_compile_definitions(graphrun_cli PRIVATE GRAPHRUN_VERSION="${PROJECT_VERSION}")

# What `graphrun config` prints. Of pkg-config's compiler flags it takes only the folders, since nvcc
# refuses some of the others.
if(public_packages)
  pkg_check_modules(public REQUIRED ${public_packages})
endif()
list(REMOVE_ITEM public_INCLUDE_DIRS ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
list(TRANSFORM public_INCLUDE_DIRS PREPEND " -isystem ")
list(JOIN public_INCLUDE_DIRS "" cflags)
list(FILTER public_LDFLAGS EXCLUDE REGEX "^-Wl,")
list(JOIN public_LDFLAGS " " libs)
set_property(
  SOURCE config.cc PROPERTY COMPILE_DEFINITIONS GRAPHRUN_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  GRAPHRUN_BINARY_DIR="${PROJECT_BINARY_DIR}" GRAPHRUN_LIB_TO_INCLUDE="${GRAPHRUN_LIB_TO_INCLUDE}"
  GRAPHRUN_DEPENDENCY_CFLAGS="${cflags}" GRAPHRUN_DEPENDENCY_LIBS="${libs}")
set_property(SOURCE library_folder.cc PROPERTY COMPILE_DEFINITIONS
             GRAPHRUN_BIN_TO_LIB="${GRAPHRUN_BIN_TO_LIB}")
