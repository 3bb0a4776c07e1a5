# What `cmake --install` puts where. Every file finds the others by a relative path, so an
# installation can be moved.
include(CMakePackageConfigHelpers)

# The headers go in a folder of their own, where neither runtime/ nor tensorflow/ is in anyone's way.
file(STRINGS cmake/public_headers.txt headers REGEX "^runtime/")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS cmake/public_headers.txt)
file(GLOB_RECURSE entry_headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} include/*)
foreach(header IN LISTS entry_headers headers)
  cmake_path(GET header PARENT_PATH folder)
  string(REGEX REPLACE "^include/?" "" folder ${folder})
  install(FILES ${header} DESTINATION ${GRAPHRUN_INSTALL_INCLUDEDIR}/${folder})
endforeach()

# All that is installed, and no tests.
add_custom_target(graphrun_installable)
add_dependencies(graphrun_installable graphrun_gpu graphrun_modules tensorflow)

install(TARGETS graphrun EXPORT graphrun)
install(TARGETS graphrun_gpu graphrun_forest graphrun_text graphrun_sentencepiece
        LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
set_property(TARGET graphrun_gpu PROPERTY INSTALL_RPATH $ORIGIN
             $<TARGET_PROPERTY:graphrun_gpu,BUILD_RPATH>)
foreach(program graphrun_cli graphrun_server)
  if(TARGET ${program})
    add_dependencies(graphrun_installable ${program})
    install(TARGETS ${program})
    set_target_properties(${program} PROPERTIES INSTALL_RPATH $ORIGIN/${GRAPHRUN_BIN_TO_LIB})
  endif()
endforeach()
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)
# These are linked in, so their notices go along.
set(linked_in libwebp libzstd)
if(GRAPHRUN_SELF_CONTAINED) # Then they are not Debian's.
  set(linked_in "")
endif()
if(GRAPHRUN_STANDALONE_CLI)
  list(APPEND linked_in libabsl libprotobuf libre2 libpng libjpeg62-turbo libgif libfarmhash libxxhash
       libminizip libsnappy zlib1g libhwy)
endif()
foreach(library IN LISTS linked_in)
  install(FILES /usr/share/doc/${library}-dev/copyright DESTINATION ${CMAKE_INSTALL_DOCDIR}
          RENAME copyright.${library} OPTIONAL)
endforeach()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/graphrun)
install(EXPORT graphrun NAMESPACE graphrun:: FILE graphrun-targets.cmake
        DESTINATION ${package_folder})
write_basic_package_version_file(graphrun-config-version.cmake COMPATIBILITY AnyNewerVersion)
configure_file(cmake/graphrun-config.cmake.in graphrun-config.cmake @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/graphrun-config.cmake cmake/plugin.cmake
              ${PROJECT_BINARY_DIR}/graphrun-config-version.cmake DESTINATION ${package_folder})

function(graphrun_install_pkg_config name)
  list(JOIN ARGN " " libraries)
  list(JOIN public_packages " " requires)
  configure_file(cmake/graphrun.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()
graphrun_install_pkg_config(graphrun -lgraphrun)

# A Python wheel goes without the static library.
if(TARGET graphrun_static AND NOT SKBUILD)
  add_dependencies(graphrun_installable graphrun_static)
  install(TARGETS graphrun_static EXPORT graphrun)
  graphrun_install_pkg_config(graphrun-static -l:libgraphrun.a ${static_link_flags})
endif()
