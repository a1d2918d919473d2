# A thin layer over CMake.
BUILD ?= build
JOBS ?= $(shell nproc)
PYTHON ?= /usr/bin/python3
MAKEFLAGS += --no-print-directory

.PHONY: all test-programs test clean

all:
	@cmake -S . -B $(BUILD) $(CMAKE_FLAGS) >/dev/null
	@cmake --build $(BUILD) -j $(JOBS)

test-programs:
	@$(MAKE) all CMAKE_FLAGS="-DJW_TESTS=ON $(CMAKE_FLAGS)"

test: test-programs
	ctest --test-dir $(BUILD) --output-on-failure
	JAYWALK_BUILD=$(BUILD) $(PYTHON) -m pytest $(PYTEST_FLAGS)

clean:
	rm -rf $(BUILD)
