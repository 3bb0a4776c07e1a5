# The extension module. A wheel builds it as a part of graphrun; on its own, it finds an installed one.
# Either way it is installed at the top of graphrun's prefix, which is then the Python package.
cmake_minimum_required(VERSION 3.22)
project(graphrun_python LANGUAGES CXX)

if(NOT TARGET graphrun::graphrun)
  find_package(graphrun 0.1 REQUIRED)
endif()
# With Development.SABIModule in that variable, a module for Python 3.12 serves all later ones.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_native NB_SUPPRESS_WARNINGS STABLE_ABI native/module.cc native/contents.cc
                    native/diff.cc native/graphs.cc native/models.cc native/ops.cc native/state.cc)
target_compile_definitions(_native PRIVATE GRAPHRUN_VERSION="${graphrun_VERSION}")
target_include_directories(_native PRIVATE ../..)
target_compile_features(_native PRIVATE cxx_std_20)
target_link_libraries(_native PRIVATE graphrun::graphrun)
set_target_properties(_native PROPERTIES INSTALL_RPATH $ORIGIN/lib)

install(TARGETS _native LIBRARY DESTINATION .)
install(DIRECTORY graphrun/ DESTINATION . PATTERN __pycache__ EXCLUDE)
# The stubs of graphrun.ops follow from the ops of the library that has just been installed.
install(CODE "execute_process(COMMAND \"${Python_EXECUTABLE}\" -B -m graphrun._stubs
                              WORKING_DIRECTORY \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/..\"
                              COMMAND_ERROR_IS_FATAL ANY)")
