# libgraphrun.a, from the objects of the shared library.

# Sets `out` to the linker flags for these targets and files. Unlike the targets, flags can go into
# installed CMake and pkg-config files without users having to find each package.
function(graphrun_link_flags out)
  set(flags "")
  foreach(library IN LISTS ARGN)
    if(TARGET ${library})
      get_target_property(type ${library} TYPE)
      if(NOT type STREQUAL INTERFACE_LIBRARY)
        get_target_property(library ${library} LOCATION)
      else()
        get_target_property(parts ${library} INTERFACE_LINK_LIBRARIES)
        if(parts)
          graphrun_link_flags(more ${parts})
          list(APPEND flags ${more})
        endif()
        continue()
      endif()
    endif()
    if(NOT library MATCHES "^(.*)/lib([^/]+)\\.(so|a)[.0-9]*$")
      list(APPEND flags -l${library})
    elseif(CMAKE_MATCH_1 IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES)
      list(APPEND flags -l${CMAKE_MATCH_2})
    else()
      list(APPEND flags -L${CMAKE_MATCH_1} -l${CMAKE_MATCH_2})
    endif()
  endforeach()
  list(REMOVE_DUPLICATES flags)
  set(${out} ${flags} PARENT_SCOPE)
endfunction()

# Nothing refers to the objects that register ops, so a linker would leave them in the archive.
# Joined into one, they all come with any use, and nobody needs --whole-archive.
set(library_objects "$<FILTER:$<TARGET_OBJECTS:graphrun>,EXCLUDE,[.][gp]ch$>"
                    $<TARGET_OBJECTS:graphrun_proto_objects>)
add_custom_command(
  OUTPUT graphrun.o
  COMMAND ${CMAKE_CXX_COMPILER} -r -nostdlib -o graphrun.o "${library_objects}"
  DEPENDS graphrun
  COMMAND_EXPAND_LISTS VERBATIM
  COMMENT "Joining the objects of libgraphrun.a")

add_library(graphrun_static STATIC ${PROJECT_BINARY_DIR}/graphrun.o)
add_library(graphrun::static ALIAS graphrun_static)
set_target_properties(graphrun_static PROPERTIES OUTPUT_NAME graphrun EXPORT_NAME static
                                                 LINKER_LANGUAGE CXX)
if(NOT GRAPHRUN_INSTALL)
  set_target_properties(graphrun_static PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

graphrun_link_flags(static_link_flags ${private_libraries})
if(TARGET utf8_range::utf8_validity) # Since protobuf 22, its inline code calls that and Abseil.
  pkg_check_modules(protobuf REQUIRED protobuf)
  list(APPEND static_link_flags ${protobuf_LDFLAGS})
endif()
target_include_directories(graphrun_static INTERFACE ${include_folders})
target_compile_features(graphrun_static INTERFACE cxx_std_17)
target_link_libraries(graphrun_static INTERFACE ${public_libraries} ${static_link_flags})
