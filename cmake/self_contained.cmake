# What `make dist` builds otherwise: Abseil and Eigen become a part of graphrun, and nothing shows the
# other libraries. scripts/dist/make.sh supplies those, with Abseil and protobuf as archives.

get_target_property(abseil_headers absl::status INTERFACE_INCLUDE_DIRECTORIES)
get_target_property(eigen_headers Eigen3::Eigen INTERFACE_INCLUDE_DIRECTORIES)
add_library(graphrun_bundled_headers INTERFACE)
target_include_directories(graphrun_bundled_headers SYSTEM INTERFACE ${abseil_headers} ${eigen_headers})
install(DIRECTORY ${abseil_headers}/absl ${eigen_headers}/Eigen ${eigen_headers}/unsupported
        DESTINATION ${GRAPHRUN_INSTALL_INCLUDEDIR} PATTERN absl/flags EXCLUDE)

# All of Abseil, so that users link nothing else. Its flags would register themselves at each start.
file(GLOB abseil_archives ${abseil_headers}/../lib/libabsl_*.a)
list(FILTER abseil_archives EXCLUDE REGEX "/libabsl_(flags[^/]*|[^/]*test_util)\\.a$")
target_link_libraries(graphrun PRIVATE -Wl,--whole-archive ${abseil_archives} -Wl,--no-whole-archive)

# The name that scripts/dist/bundle.py gives it.
target_compile_definitions(graphrun PRIVATE GRAPHRUN_OPENBLAS_LIBRARY="libgraphrun-openblas.so.0")

# Each that needs protobuf has a copy, which must neither give way to another nor displace one.
foreach(target IN ITEMS graphrun_forest graphrun_text graphrun_sentencepiece graphrun_gpu graphrun_server)
  target_link_options(${target} PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
endforeach()
