# graphrun_server, where what it is built on is installed. It uses the library's public API alone.
find_package(CLI11 REQUIRED)
find_package(Boost 1.74 QUIET CONFIG)
find_package(fmt QUIET)
pkg_check_modules(grpc QUIET IMPORTED_TARGET GLOBAL grpc++)
pkg_check_modules(prometheus QUIET IMPORTED_TARGET GLOBAL prometheus-cpp-core)
find_path(RAPIDJSON_INCLUDE_DIR rapidjson/document.h)
if(NOT (Boost_FOUND AND fmt_FOUND AND grpc_FOUND AND prometheus_FOUND AND RAPIDJSON_INCLUDE_DIR))
  message(WARNING "graphrun_server is not built. It needs gRPC, Boost, fmt, prometheus-cpp and "
                  "RapidJSON, which `scripts/install_packages.sh server` installs.")
  return()
endif()

set(generated_root ${PROJECT_BINARY_DIR}/generated)
set(protos ${CMAKE_CURRENT_SOURCE_DIR}/api.proto ${CMAKE_CURRENT_SOURCE_DIR}/config.proto)
set(generated api.pb.cc api.pb.h config.pb.cc config.pb.h)
list(TRANSFORM generated PREPEND ${generated_root}/graphrun/server/)
add_custom_command(
  OUTPUT ${generated}
  COMMAND protobuf::protoc --proto_path=graphrun/server=${CMAKE_CURRENT_SOURCE_DIR}
          --proto_path=${Protobuf_INCLUDE_DIR} --cpp_out=${generated_root} ${protos}
  DEPENDS ${protos}
  COMMENT "Generating the server's protocol buffers")
add_custom_target(graphrun_server_headers DEPENDS ${generated})
add_dependencies(graphrun_generated_headers graphrun_server_headers)
add_library(graphrun_server_proto OBJECT ${generated})
add_dependencies(graphrun_server_proto graphrun_server_headers)
target_include_directories(graphrun_server_proto SYSTEM PUBLIC ${generated_root})
target_link_libraries(graphrun_server_proto PUBLIC protobuf::libprotobuf)

# All that needs no socket, for the tests and the fuzzer too.
file(GLOB core_sources CONFIGURE_DEPENDS models/*.cc protocol/*.cc dispatch/*.cc)
add_library(graphrun_server_core STATIC ${core_sources})
target_include_directories(graphrun_server_core SYSTEM PUBLIC ${RAPIDJSON_INCLUDE_DIR})
target_link_libraries(graphrun_server_core PUBLIC graphrun graphrun_server_proto absl::time
                      PRIVATE fmt::fmt-header-only PkgConfig::prometheus ${RE2_LIBRARY})
graphrun_batch_sources(graphrun_server_core)
if(GRAPHRUN_SANITIZER) # RapidJSON adds to a null pointer to see whether its stack has room.
  target_compile_options(graphrun_server_core PUBLIC -fno-sanitize=pointer-overflow)
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cc net/*.cc)
add_executable(graphrun_server ${sources})
set_target_properties(graphrun_server PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(graphrun_server PRIVATE graphrun_server_core CLI11::CLI11 Boost::headers
                      PkgConfig::grpc)
add_dependencies(graphrun_server graphrun_gpu graphrun_modules)
graphrun_batch_sources(graphrun_server /flags /http_server)
set_source_files_properties(flags.cc PROPERTIES COMPILE_DEFINITIONS GRAPHRUN_VERSION="${PROJECT_VERSION}"
                                                COMPILE_OPTIONS -O0)
