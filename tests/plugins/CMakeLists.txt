# Plugins for the tests to load. Each is built as an op's author would: as C++17, against the
# headers at TensorFlow's paths. Test code finds `name` at GRAPHRUN_<NAME>_PLUGIN.
add_library(graphrun_test_plugins INTERFACE)
set(CMAKE_CXX_STANDARD 17)

add_subdirectory(${PROJECT_SOURCE_DIR}/examples/zero_out zero_out)
add_subdirectory(${PROJECT_SOURCE_DIR}/examples/tensor_pair tensor_pair)
set(plugins bad_spec cube documented for_tensorflow functions stateful tensorflow_api)
foreach(name IN LISTS plugins)
  graphrun_add_plugin(${name} SOURCES ${name}.cc)
endforeach()
foreach(part IN ITEMS op kernel gradient)
  graphrun_add_plugin(repeated_${part} SOURCES repeated.cc)
  target_compile_definitions(repeated_${part} PRIVATE REPEATED_PART="${part}")
  list(APPEND plugins repeated_${part})
endforeach()

graphrun_add_plugin(misbuilt_cube SOURCES cube.cc)
target_compile_definitions(misbuilt_cube PRIVATE CUBE_POWER=4)
list(APPEND plugins misbuilt_cube)

foreach(name IN ITEMS zero_out tensor_pair ${plugins})
  add_dependencies(graphrun_test_plugins ${name})
  string(TOUPPER ${name} upper)
  target_compile_definitions(graphrun_test_plugins
                             INTERFACE GRAPHRUN_${upper}_PLUGIN="$<TARGET_FILE:${name}>")
endforeach()
get_target_property(definitions zero_out COMPILE_DEFINITIONS)
if(GOOGLE_CUDA=1 IN_LIST definitions)
  target_compile_definitions(graphrun_test_plugins INTERFACE GRAPHRUN_ZERO_OUT_HAS_CUDA)
endif()
