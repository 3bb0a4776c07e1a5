# The C API's tests are a client of it: C11, with nothing but its headers and its library.
find_package(Threads REQUIRED)

file(GLOB suites CONFIGURE_DEPENDS *_test.c)
add_executable(c_api_test harness.c support.c ${suites})
set_target_properties(c_api_test PROPERTIES C_STANDARD 11 C_EXTENSIONS OFF)
target_compile_options(c_api_test PRIVATE -Wall -Wextra -Wpedantic -Wstrict-prototypes
                                          $<$<BOOL:${GRAPHRUN_WERROR}>:-Werror>)
target_include_directories(c_api_test PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(
  c_api_test PRIVATE _POSIX_C_SOURCE=200809L TESTDATA="${PROJECT_SOURCE_DIR}/testdata/"
                     ZERO_OUT_PLUGIN="$<TARGET_FILE:zero_out>"
                     TENSOR_PAIR_PLUGIN="$<TARGET_FILE:tensor_pair>"
                     FUNCTIONS_PLUGIN="$<TARGET_FILE:functions>"
                     SIM_DEVICE_PLUGIN="$<TARGET_FILE:sim_device>")
target_link_libraries(c_api_test PRIVATE tensorflow Threads::Threads m)
add_dependencies(c_api_test zero_out tensor_pair functions sim_device)

foreach(suite IN LISTS suites)
  cmake_path(GET suite STEM name)
  add_test(NAME CApi.${name} COMMAND c_api_test /${name}.c)
  set_tests_properties(CApi.${name} PROPERTIES TIMEOUT ${test_timeout})
endforeach()

# Only the client is instrumented, but AddressSanitizer sees every allocation of the process.
add_executable(c_api_leak_test harness.c plugin_test.c)
target_compile_options(c_api_leak_test PRIVATE -fsanitize=address)
target_link_options(c_api_leak_test PRIVATE -fsanitize=address)
foreach(property IN ITEMS INCLUDE_DIRECTORIES COMPILE_DEFINITIONS LINK_LIBRARIES)
  get_target_property(value c_api_test ${property})
  set_property(TARGET c_api_leak_test PROPERTY ${property} ${value})
endforeach()
add_test(NAME CApi.leaks COMMAND c_api_leak_test /plugin_test.c)
set_tests_properties(CApi.leaks PROPERTIES TIMEOUT ${test_timeout})

add_test(NAME CApi.exports COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_exports.sh
                                   $<TARGET_FILE:tensorflow> ${PROJECT_SOURCE_DIR}/bindings/c/include)
