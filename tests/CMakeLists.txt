find_package(GTest REQUIRED)
find_package(nlohmann_json 3 REQUIRED)
include(GoogleTest)

# Unoptimised test code compiles in a third of the time.
add_compile_options(-O0)

# It is there for a test that hangs, so the slowest test on a busy machine stays far below it.
set(test_timeout 1200)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cc)
add_library(graphrun_test_support STATIC ${support_sources})
target_link_libraries(graphrun_test_support PUBLIC graphrun graphrun_proto GTest::gtest)
add_dependencies(graphrun_test_support graphrun_cli)
graphrun_batch_sources(graphrun_test_support run_command scratch_folder)
set_source_files_properties(support/run_command.cc PROPERTIES COMPILE_DEFINITIONS
                            GRAPHRUN_BINARY="$<TARGET_FILE:graphrun_cli>")
set_source_files_properties(support/scratch_folder.cc PROPERTIES COMPILE_DEFINITIONS
                            GRAPHRUN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

add_subdirectory(plugins)
add_subdirectory(hosts)
add_subdirectory(gpu/sim_device)

# One program for each folder, from its sources and the *_test.cc files below it.
function(graphrun_add_tests folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*_test.cc)
  file(GLOB fixtures CONFIGURE_DEPENDS ${folder}/*.cc)
  list(APPEND sources ${fixtures})
  list(REMOVE_DUPLICATES sources)
  if(NOT sources)
    return()
  endif()
  add_executable(${folder}_test ${sources})
  target_link_libraries(${folder}_test PRIVATE graphrun_test_support GTest::gtest_main ${ARGN})
  graphrun_precompile_headers(${folder}_test <gtest/gtest.h> <random>)
  graphrun_batch_sources(${folder}_test /vector_)
  gtest_discover_tests(${folder}_test DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT ${test_timeout})
endfunction()

graphrun_add_tests(runtime graphrun_test_plugins)
graphrun_add_tests(kernels)
graphrun_add_tests(modules)
graphrun_add_tests(gradients)
graphrun_add_tests(compat)
graphrun_add_tests(cli nlohmann_json::nlohmann_json graphrun_test_plugins graphrun_test_hosts)
graphrun_add_tests(gpu ${CMAKE_DL_LIBS})
add_dependencies(gpu_test sim_device)
add_dependencies(cli_test sim_device tensorflow)
if(TARGET graphrun_server)
  graphrun_add_tests(server graphrun_server_core PkgConfig::grpc nlohmann_json::nlohmann_json
                     graphrun_test_plugins)
  add_dependencies(server_test graphrun_server)
endif()
graphrun_add_tests(structure)
add_subdirectory(bindings/c)
add_subdirectory(fuzz)
