# The libraries that graphrun is built on. docs/architecture.md says what each is for.

find_package(PkgConfig REQUIRED)
find_package(Protobuf REQUIRED)
find_package(absl REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(dnnl REQUIRED)
find_package(hwy REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
# Unlike libzip, it does not bring OpenSSL into every start.
pkg_check_modules(minizip REQUIRED IMPORTED_TARGET minizip)
pkg_check_modules(snappy REQUIRED IMPORTED_TARGET snappy)
find_package(PNG REQUIRED)
find_package(JPEG REQUIRED)
find_package(GIF 5.1 REQUIRED)
