# Plugins that come with graphrun, and that it loads when a graph has one of their ops.
pkg_check_modules(icu REQUIRED IMPORTED_TARGET icu-uc)
pkg_check_modules(sentencepiece REQUIRED IMPORTED_TARGET sentencepiece)
find_path(FLATBUFFERS_INCLUDE_DIR flatbuffers/flatbuffers.h REQUIRED)
find_program(FLATC_PROGRAM flatc REQUIRED)

set(generated_root ${PROJECT_BINARY_DIR}/generated)
add_custom_target(graphrun_modules)

function(graphrun_add_module_library name)
  add_library(graphrun_${name} MODULE ${ARGN})
  set_target_properties(graphrun_${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                                                    INSTALL_RPATH $ORIGIN)
  add_dependencies(graphrun_modules graphrun_${name})
endfunction()

# From the sources in the folder `name`, its `proto`, and further generated files. The library is told
# the ops in name/name_ops.cc, so that it knows them without loading anything.
function(graphrun_add_module name proto)
  set(folder ${CMAKE_CURRENT_SOURCE_DIR}/${name})
  set(generated ${generated_root}/graphrun/${name}/${proto}.pb.cc
                ${generated_root}/graphrun/${name}/${proto}.pb.h)
  add_custom_command(
    OUTPUT ${generated}
    COMMAND protobuf::protoc --proto_path=graphrun/${name}=${folder} --cpp_out=${generated_root}
            ${folder}/${proto}.proto
    DEPENDS ${folder}/${proto}.proto)
  add_custom_target(graphrun_${name}_headers DEPENDS ${generated} ${ARGN})
  add_dependencies(graphrun_generated_headers graphrun_${name}_headers)

  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cc)
  graphrun_add_module_library(${name} ${sources})
  graphrun_batch_sources(graphrun_${name})
  target_sources(graphrun_${name} PRIVATE ${generated})
  add_dependencies(graphrun_${name} graphrun_${name}_headers)
  target_include_directories(graphrun_${name} SYSTEM PRIVATE ${generated_root})
  target_link_libraries(graphrun_${name} PRIVATE graphrun protobuf::libprotobuf)

  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/${name}_ops.cc)
  file(READ ${folder}/${name}_ops.cc text)
  string(REGEX MATCHALL "REGISTER_OP\\(\"[^\"]+\"" ops "${text}")
  list(TRANSFORM ops REPLACE "REGISTER_OP\\((.+)" "{\\1, \"${name}\"},\n")
  string(JOIN "" module_ops ${module_ops} ${ops})
  set(module_ops "${module_ops}" PARENT_SCOPE)
endfunction()

graphrun_add_module(forest forest_model)
target_link_libraries(graphrun_forest PRIVATE absl::str_format)
# The first lets loops that compare floats be vectorised. With the second, an oblique test rounds alike
# in a vector and alone.
target_compile_options(graphrun_forest PRIVATE -fno-trapping-math -ffp-contract=off)

set(fast_models ${generated_root}/graphrun/text/fast_models_generated.h)
add_custom_command(
  OUTPUT ${fast_models}
  COMMAND ${FLATC_PROGRAM} --cpp -o ${generated_root}/graphrun/text
          ${CMAKE_CURRENT_SOURCE_DIR}/text/fast_models.fbs
  DEPENDS text/fast_models.fbs)
graphrun_add_module(text sentencepiece_model ${fast_models})
target_include_directories(graphrun_text SYSTEM PRIVATE ${FLATBUFFERS_INCLUDE_DIR})
target_link_libraries(graphrun_text PRIVATE PkgConfig::icu ${RE2_LIBRARY} ${CMAKE_DL_LIBS})

# See piece_model.h. It does not see the allocator of a sanitizer, and so is built without one.
graphrun_add_module_library(sentencepiece text/sentencepiece/piece_model.cc)
target_include_directories(graphrun_sentencepiece PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(graphrun_sentencepiece SYSTEM PRIVATE ${sentencepiece_INCLUDE_DIRS})
find_library(SENTENCEPIECE_LIBRARY sentencepiece HINTS ${sentencepiece_LIBRARY_DIRS} REQUIRED)
target_link_libraries(graphrun_sentencepiece PRIVATE ${SENTENCEPIECE_LIBRARY})
target_compile_options(graphrun_sentencepiece PRIVATE -fvisibility=hidden -fno-sanitize=all)

file(CONFIGURE OUTPUT ${generated_root}/graphrun/module_ops.inc CONTENT "${module_ops}")
