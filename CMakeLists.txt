cmake_minimum_required(VERSION 3.20)
project(jaywalk VERSION 0.1.0 LANGUAGES C DESCRIPTION "What a JVM was doing, read from outside it")

option(JW_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(JW_FUZZ "Build only the fuzz targets, with clang and the sanitizers" OFF)
option(JW_TESTS "Build the unit tests and test tools" OFF)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

include(cmake/Compiler.cmake)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(DEPENDENCIES REQUIRED IMPORTED_TARGET libdw libelf libarchive jansson)
find_library(IBERTY_LIBRARY iberty REQUIRED)

file(GLOB_RECURSE LIBRARY_SOURCES CONFIGURE_DEPENDS src/*.c)
list(FILTER LIBRARY_SOURCES EXCLUDE REGEX "/src/cli/[^/]*$")
file(GLOB COMMAND_SOURCES CONFIGURE_DEPENDS src/cli/*.c)

add_library(jaywalk_static STATIC ${LIBRARY_SOURCES})
set_target_properties(jaywalk_static PROPERTIES OUTPUT_NAME jaywalk)
target_compile_definitions(jaywalk_static PRIVATE JW_VERSION="${PROJECT_VERSION}")
target_include_directories(jaywalk_static PUBLIC include src)
target_link_libraries(jaywalk_static PUBLIC PkgConfig::DEPENDENCIES ${IBERTY_LIBRARY} Threads::Threads m)

# The HTML page's style and script are embedded by the assembler, which CMake cannot see into.
file(GLOB PAGE_FILES CONFIGURE_DEPENDS src/render/page/*)
set_source_files_properties(src/render/html_assets.c PROPERTIES OBJECT_DEPENDS "${PAGE_FILES}"
                            COMPILE_OPTIONS "$<$<C_COMPILER_ID:GNU>:-Wa,-I${PROJECT_SOURCE_DIR}/src>")

if(JW_FUZZ)
  include(cmake/Fuzz.cmake)
  return()
endif()

add_executable(jaywalk ${COMMAND_SOURCES})
target_link_libraries(jaywalk PRIVATE jaywalk_static)

if(JW_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
