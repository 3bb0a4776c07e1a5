# The files are compiled under the name graphrun/proto/, so that their descriptors cannot clash with
# those of another library in the same process.
file(GLOB proto_files CONFIGURE_DEPENDS *.proto)
set(generated_root ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated_root})

foreach(proto_file IN LISTS proto_files)
  cmake_path(GET proto_file STEM name)
  list(APPEND generated ${generated_root}/graphrun/proto/${name}.pb.cc
       ${generated_root}/graphrun/proto/${name}.pb.h)
endforeach()

add_custom_command(
  OUTPUT ${generated}
  COMMAND protobuf::protoc --proto_path=graphrun/proto=${CMAKE_CURRENT_SOURCE_DIR}
          --cpp_out=${generated_root} ${proto_files}
  DEPENDS ${proto_files}
  COMMENT "Generating protocol buffers")

# Enough for tools that read the sources without building them.
add_custom_target(graphrun_generated_headers DEPENDS ${generated})

add_library(graphrun_proto_objects OBJECT ${generated})
add_dependencies(graphrun_proto_objects graphrun_generated_headers)
target_link_libraries(graphrun_proto_objects PRIVATE graphrun_proto)

# What code that includes the generated headers needs. The definitions are in the library.
add_library(graphrun_proto INTERFACE)
add_dependencies(graphrun_proto graphrun_generated_headers)
target_include_directories(graphrun_proto SYSTEM INTERFACE ${generated_root})
target_link_libraries(graphrun_proto INTERFACE protobuf::libprotobuf)
