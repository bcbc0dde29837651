cmake_minimum_required(VERSION 3.20)
project(locktrace VERSION 0.3.2 LANGUAGES C CXX
        DESCRIPTION "Checks the logs of locks and mutual-exclusion algorithms")

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

option(LOCKTRACE_TESTS "Build the tests, which need cmocka" OFF)
option(LOCKTRACE_WERROR "Treat warnings as errors" OFF)
set(LOCKTRACE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -Wno-format-nonliteral -Wno-missing-field-initializers
                    $<$<COMPILE_LANGUAGE:C>:-Wmissing-prototypes> $<$<BOOL:${LOCKTRACE_WERROR}>:-Werror>)
if(LOCKTRACE_SANITIZE)
  add_compile_options(-fsanitize=${LOCKTRACE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -g)
  add_link_options(-fsanitize=${LOCKTRACE_SANITIZE})
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(simdjson REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET glib-2.0>=2.72 sqlite3 libpcre2-8 libarchive zlib libfyaml json-c)

include(cmake/embed.cmake)
file(GLOB_RECURSE embedded RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS schemas/* src/page/assets/*)
embed_files(${PROJECT_BINARY_DIR}/embedded_files.c ${embedded})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c src/*.cpp checkers/*.c)
list(FILTER sources EXCLUDE REGEX "/src/cli/main\\.c$")
add_library(core STATIC ${sources} ${PROJECT_BINARY_DIR}/embedded_files.c)
target_include_directories(core PUBLIC src .)
# GLib is held to the version in Ubuntu 22.04, which autograders run.
target_compile_definitions(core PUBLIC _GNU_SOURCE PCRE2_CODE_UNIT_WIDTH=8
                           GLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_72 GLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_72)
# Only the files that print the version are given it, so that a new version does not rebuild the rest.
set_source_files_properties(src/cli/main.c src/cli/man_page.c src/page/document.c src/report/sarif.c src/store/load.c
                            PROPERTIES COMPILE_DEFINITIONS LOCKTRACE_VERSION="${PROJECT_VERSION}")
target_link_libraries(core PUBLIC PkgConfig::LIBRARIES simdjson::simdjson ${CSV_LIBRARY} Threads::Threads m)

add_executable(locktrace src/cli/main.c)
target_link_libraries(locktrace PRIVATE core)

# The reading loop crosses several files, so the program is optimised as a whole. The unit tests link the same objects'
# plain code, since each of them would otherwise be optimised afresh.
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_BUILD_TYPE STREQUAL Release AND NOT LOCKTRACE_SANITIZE)
  set(CMAKE_AR ${CMAKE_C_COMPILER_AR})
  set(CMAKE_RANLIB ${CMAKE_C_COMPILER_RANLIB})
  target_compile_options(core PRIVATE -flto $<$<BOOL:${LOCKTRACE_TESTS}>:-ffat-lto-objects>)
  target_link_options(core INTERFACE $<IF:$<STREQUAL:$<TARGET_PROPERTY:NAME>,locktrace>,-flto=auto,-fno-lto>)
endif()

file(GLOB modules CONFIGURE_DEPENDS cmake/*.cmake)
list(FILTER modules EXCLUDE REGEX "/embed\\.cmake$")
foreach(module IN LISTS modules)
  include(${module})
endforeach()

if(LOCKTRACE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
