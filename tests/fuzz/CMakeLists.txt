# The fuzzers' targets, a short sweep of them as a test, and libFuzzer where that can be had.
file(GLOB fuzz_sources CONFIGURE_DEPENDS *.cc)
list(FILTER fuzz_sources EXCLUDE REGEX "_test\\.cc$")
add_library(graphrun_fuzz_targets STATIC ${fuzz_sources})
target_link_libraries(graphrun_fuzz_targets PUBLIC graphrun_test_support)
graphrun_batch_sources(graphrun_fuzz_targets)
if(TARGET graphrun_server)
  target_sources(graphrun_fuzz_targets PRIVATE server/requests_target.cc)
  target_link_libraries(graphrun_fuzz_targets PRIVATE graphrun_server_core)
  target_compile_definitions(graphrun_fuzz_targets PRIVATE GRAPHRUN_HAS_SERVER)
endif()

add_executable(fuzz_test sweep_test.cc)
target_link_libraries(fuzz_test PRIVATE graphrun_fuzz_targets GTest::gtest_main)
gtest_discover_tests(fuzz_test DISCOVERY_MODE PRE_TEST
                     PROPERTIES TIMEOUT ${test_timeout} FIXTURES_REQUIRED op_calls)

# The sweep starts from the valid calls that the kernels' tests make.
set(op_calls ${CMAKE_CURRENT_BINARY_DIR}/op_calls)
target_compile_definitions(fuzz_test PRIVATE GRAPHRUN_OP_CALLS="${op_calls}")
add_test(NAME SaveOpCalls COMMAND kernels_test --gtest_brief=1)
set_tests_properties(SaveOpCalls PROPERTIES FIXTURES_SETUP op_calls TIMEOUT ${test_timeout}
                                            ENVIRONMENT GRAPHRUN_SAVE_OP_CALLS=${op_calls})

# Every build compiles this, so that it is linted and kept working.
add_library(graphrun_libfuzzer_main OBJECT libfuzzer/main.cc)
target_link_libraries(graphrun_libfuzzer_main PUBLIC graphrun_fuzz_targets)

if(GRAPHRUN_SANITIZER STREQUAL address)
  add_executable(fuzzer)
  target_link_libraries(fuzzer PRIVATE graphrun_libfuzzer_main)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
  # The mutators are to be quick, and reaching more of their own code is no progress.
  target_compile_options(graphrun_fuzz_targets PRIVATE -O1 -fno-sanitize=all
                         -fno-sanitize-coverage=inline-8bit-counters,pc-table)
endif()
