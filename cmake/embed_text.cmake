# Compiles a text file, such as the script of a page, into a target. A source declares it as
#
#   namespace graphrun::embedded {
#   extern const char NAME[];
#   }
function(graphrun_embed_text target name path)
  cmake_path(ABSOLUTE_PATH path)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} text)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded/${name}.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
namespace graphrun::embedded {
extern const char @name@[] = R"embedded(@text@)embedded";
}
]])
  target_sources(${target} PRIVATE ${source})
  set_source_files_properties(${source} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
endfunction()
