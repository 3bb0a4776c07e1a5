# Compiles sources in batches. Most of a small source's time goes to headers and to templates that its
# neighbours instantiate too, so this cuts a clean build to a third.
option(GRAPHRUN_UNITY_BUILD "Compile sources in batches" ON)

# Writes a source that includes the given ones. CMake's own unity sources hold absolute paths, so that
# ccache could not share them among checkouts.
function(graphrun_write_batch batch)
  set(includes "")
  foreach(source IN LISTS ARGN)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(APPEND includes "#include \"${source}\"\n")
  endforeach()
  file(CONFIGURE OUTPUT ${batch} CONTENT "${includes}")
endfunction()

# A batch is a folder. So a new source leaves the other batches, and ccache's entries for them, as they
# were. Private names must differ within a folder. Sources that match a regular expression in the further
# arguments are compiled alone.
function(graphrun_batch_sources target)
  if(NOT GRAPHRUN_UNITY_BUILD)
    return()
  endif()
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cc$")
  foreach(pattern IN LISTS ARGN)
    list(FILTER sources EXCLUDE REGEX ${pattern})
  endforeach()
  set(batches "")
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE batch)
    string(MAKE_C_IDENTIFIER ${batch} batch)
    list(APPEND batches ${batch})
    list(APPEND members_of_${batch} ${source})
  endforeach()
  list(REMOVE_DUPLICATES batches)
  foreach(batch IN LISTS batches)
    set(file ${CMAKE_CURRENT_BINARY_DIR}/batches/${batch}.cc)
    graphrun_write_batch(${file} ${members_of_${batch}})
    target_sources(${target} PRIVATE ${file})
  endforeach()
  set_source_files_properties(${sources} PROPERTIES HEADER_FILE_ONLY ON)
endfunction()
