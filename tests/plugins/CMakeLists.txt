# Plugins for the tests to load. Each is built as an op's author would: as C++17, against the
# headers at TensorFlow's paths. Test code finds `name` at GRAPHRUN_<NAME>_PLUGIN.
add_library(graphrun_test_plugins INTERFACE)

foreach(name IN ITEMS zero_out bad_spec cube)
  add_library(${name}_plugin MODULE ${name}.cc)
  set_target_properties(${name}_plugin PROPERTIES CXX_STANDARD 17)
  target_link_libraries(${name}_plugin PRIVATE graphrun)
  add_dependencies(graphrun_test_plugins ${name}_plugin)
  string(TOUPPER ${name} upper)
  target_compile_definitions(graphrun_test_plugins
                             INTERFACE GRAPHRUN_${upper}_PLUGIN="$<TARGET_FILE:${name}_plugin>")
endforeach()
