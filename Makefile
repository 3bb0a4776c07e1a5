# Short names for the usual CMake commands.
#
#   make          builds build/graphrun, build/libtensorflow.so.2 and, if it can, build/graphrun_server
#   make test     installs what is missing, builds everything and runs the tests
#   make test-bindings  after that, builds and tests the Python and R bindings
#   make sanitize  runs the tests, and any CASES, under AddressSanitizer and UBSan
#   make sanitize-threads  runs the tests of the runtime under ThreadSanitizer
#   make fuzz     runs the fuzzers, or those in TARGETS, for MINUTES each
#   make demo     installs what is missing, and runs a small model
#   make install  installs under PREFIX, by default /usr/local
#   make deb      makes a Debian package in the build folder
#   make dist     makes an archive and a wheel for any Linux, in dist/ of the build folder
#   make lint     runs every linter on every file
#   make format   formats every file
#   make clean    removes the build folder

BUILD ?= build
CMAKE_FLAGS ?=
JOBS ?= $(shell nproc)
PREFIX ?= /usr/local

# It applies to a new build folder only, so one that plain CMake made keeps working.
export CMAKE_GENERATOR ?= Ninja

# The environment of scripts/environment.yml comes before the system's libraries.
ifdef GRAPHRUN_USES_CONDA
export CMAKE_PREFIX_PATH := $(CONDA_PREFIX)
endif

.PHONY: all configure packages test test-bindings demo installable install deb dist lint format clean
.PHONY: sanitize sanitize-threads fuzz
.NOTPARALLEL:

all: configure
	cmake --build $(BUILD) --parallel $(JOBS) --target graphrun_programs

configure:
	cmake -S . -B $(BUILD) --log-level=WARNING $(CMAKE_FLAGS)

packages:
	@scripts/install_packages.sh build server

test: packages configure
	cmake --build $(BUILD) --parallel $(JOBS)
	ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure --no-tests=error

test-bindings:
	@BUILD=$(BUILD) scripts/test_bindings.sh

sanitize:
	@BUILD=$(BUILD) JOBS=$(JOBS) scripts/sanitize.sh address $(CASES)

sanitize-threads:
	@BUILD=$(BUILD) JOBS=$(JOBS) scripts/sanitize.sh thread

fuzz:
	@BUILD=$(BUILD) JOBS=$(JOBS) scripts/sanitize.sh fuzz $(TARGETS)

demo: packages all
	@GRAPHRUN=$(BUILD)/graphrun examples/digits/demo.sh

installable: configure
	cmake --build $(BUILD) --parallel $(JOBS) --target graphrun_installable

install: installable
	cmake --install $(BUILD) --prefix $(PREFIX)

deb: override CMAKE_FLAGS += -DGRAPHRUN_CUDA_FOR_PACKAGES=ON
deb: installable
	@scripts/install_packages.sh deb
	cpack --config $(BUILD)/CPackConfig.cmake -B $(BUILD)

dist:
	@BUILD=$(BUILD) JOBS=$(JOBS) scripts/dist/make.sh $(CMAKE_FLAGS)

lint: packages
	@BUILD=$(BUILD) scripts/lint.sh

format:
	@scripts/lint.sh --fix-format

clean:
	rm -rf $(BUILD)
