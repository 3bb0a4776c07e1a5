# Links a program with the library's objects, and with the archives of what those are built on.
# Loading fifty shared libraries would take longer than a small model does to load and run.
#
# The program exports what the library does, under the library's soname. So the loader takes it for the
# library that a plugin needs, and there is still one registry.
function(graphrun_link_standalone target)
  target_include_directories(${target} PRIVATE ${include_folders})
  target_link_libraries(${target} PRIVATE ${library_objects} Eigen3::Eigen)
  target_include_directories(${target} SYSTEM PRIVATE
                             $<TARGET_PROPERTY:absl::status,INTERFACE_INCLUDE_DIRECTORIES>)
  add_dependencies(${target} graphrun)

  pkg_check_modules(standalone REQUIRED ${public_packages})
  list(FILTER standalone_LDFLAGS INCLUDE REGEX "^-L|^-labsl")
  set(flags ${standalone_LDFLAGS} ${static_link_flags} -lstdc++)
  set(folders ${flags})
  list(FILTER folders INCLUDE REGEX "^-L")
  list(TRANSFORM folders REPLACE "^-L" "")
  set(libraries "")
  foreach(flag IN LISTS flags)
    # The parts of the C library stay shared, and so do GNU's libraries, as their licence asks.
    if(flag MATCHES "^-l(dl|m|pthread|rt|iconv|unistring)$" OR NOT flag MATCHES "^-l(.+)")
      list(APPEND libraries ${flag})
    else()
      find_library(STANDALONE_${CMAKE_MATCH_1} NAMES lib${CMAKE_MATCH_1}.a ${CMAKE_MATCH_1} NAMES_PER_DIR
                   HINTS ${folders} ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES} CMAKE_FIND_ROOT_PATH_BOTH REQUIRED)
      list(APPEND libraries ${STANDALONE_${CMAKE_MATCH_1}})
    endif()
  endforeach()
  target_link_libraries(${target} PRIVATE -Wl,--start-group ${libraries} -Wl,--end-group)

  set(exports ${PROJECT_SOURCE_DIR}/cmake/exports.map)
  set(layout ${PROJECT_SOURCE_DIR}/cmake/start_up.ld)
  target_link_options(
    ${target} PRIVATE LINKER:--as-needed LINKER:--export-dynamic LINKER:--version-script=${exports}
    LINKER:-T,${layout} LINKER:-soname,$<TARGET_SONAME_FILE_NAME:graphrun>)
  set_target_properties(${target} PROPERTIES LINK_DEPENDS "${exports};${layout}")
endfunction()
