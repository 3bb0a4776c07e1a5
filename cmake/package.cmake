# `cpack` makes one Debian package of everything that is installed.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The graphrun authors" CACHE STRING "The package's maintainer")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "A C++ library and a command line that load, run, differentiate and freeze
TensorFlow models, with the headers for embedding it and for custom ops.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
# oneDNN is opened on demand, so dpkg-shlibdeps does not see it.
execute_process(COMMAND dpkg-query --search ${onednn_file} OUTPUT_VARIABLE onednn_owner ERROR_QUIET)
string(REGEX REPLACE "^([^:]+):.*" ", \\1" onednn_package "${onednn_owner}")
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libabsl-dev, libeigen3-dev${onednn_package}")
# So is OpenBLAS.
string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libopenblas0-pthread")
# What linking the static library needs.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "libprotobuf-dev, libhwy-dev, libxxhash-dev, libminizip-dev, libsnappy-dev, \
libpng-dev, libjpeg-dev, libgif-dev, libre2-dev, libfarmhash-dev, libunistring-dev, libisal-dev, \
libwebp-dev, libzstd-dev")
include(CPack)
