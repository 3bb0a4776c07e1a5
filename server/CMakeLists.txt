# graphrun_server, where what it is built on is installed. It uses the library's public API alone.
find_package(CLI11 REQUIRED)
find_package(fmt QUIET)
set(GRAPHRUN_GRPC_ROOT "" CACHE PATH "The prefix of a gRPC that has its own Abseil")
function(graphrun_find_grpc)
  list(PREPEND CMAKE_PREFIX_PATH ${GRAPHRUN_GRPC_ROOT})
  pkg_check_modules(grpc QUIET IMPORTED_TARGET GLOBAL grpc++)
endfunction()
graphrun_find_grpc()
pkg_check_modules(prometheus QUIET IMPORTED_TARGET GLOBAL prometheus-cpp-core)
find_path(BOOST_INCLUDE_DIR boost/beast.hpp)
find_path(RAPIDJSON_INCLUDE_DIR rapidjson/document.h)
if(NOT (BOOST_INCLUDE_DIR AND fmt_FOUND AND grpc_FOUND AND prometheus_FOUND AND RAPIDJSON_INCLUDE_DIR))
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
          --cpp_out=${generated_root} ${protos}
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

# It must see no headers but gRPC's.
add_library(graphrun_grpc_transport STATIC net/grpc_transport.cc)
target_include_directories(graphrun_grpc_transport PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(graphrun_grpc_transport PRIVATE PkgConfig::grpc)

file(GLOB sources CONFIGURE_DEPENDS *.cc net/*.cc)
list(FILTER sources EXCLUDE REGEX "/grpc_transport\\.cc$")
add_executable(graphrun_server ${sources})
set_target_properties(graphrun_server PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(graphrun_server PRIVATE graphrun_server_core CLI11::CLI11 protobuf::libprotobuf
                      ZLIB::ZLIB graphrun_grpc_transport)
target_include_directories(graphrun_server SYSTEM PRIVATE ${BOOST_INCLUDE_DIR})
add_dependencies(graphrun_server graphrun_gpu graphrun_modules)
graphrun_batch_sources(graphrun_server /flags /http_server)
set_source_files_properties(flags.cc PROPERTIES COMPILE_DEFINITIONS GRAPHRUN_VERSION="${PROJECT_VERSION}"
                                                COMPILE_OPTIONS -O0)
