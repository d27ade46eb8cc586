cmake_minimum_required(VERSION 3.18)
project(jethro LANGUAGES CXX)

option(JETHRO_WERROR "Treat compiler warnings as errors" OFF)
option(JETHRO_SANITIZE "Build with AddressSanitizer, UBSan and checked containers" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)
find_package(Threads REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS native/*.cpp)
# The symbols name each function in a profile, and for .ci/check_instructions.py.
nanobind_add_module(_native NOMINSIZE NOSTRIP NB_SUPPRESS_WARNINGS ${sources})
target_include_directories(_native PRIVATE native)
target_link_libraries(_native PRIVATE Threads::Threads)

if(NOT MSVC)
  target_compile_options(_native PRIVATE -Wall -Wextra -Wshadow $<$<BOOL:${JETHRO_WERROR}>:-Werror>)
endif()

if(JETHRO_SANITIZE)
  target_compile_definitions(_native PRIVATE _GLIBCXX_ASSERTIONS)
  target_compile_options(_native PRIVATE -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_link_options(_native PRIVATE -fsanitize=address,undefined)
endif()

install(TARGETS _native LIBRARY DESTINATION jethro)

# In a checkout, `make` writes the stub beside the sources instead.
if(SKBUILD_STATE STREQUAL "wheel")
  nanobind_add_stub(stub MODULE _native OUTPUT _native.pyi PYTHON_PATH $<TARGET_FILE_DIR:_native> DEPENDS _native)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/_native.pyi DESTINATION jethro)
endif()
