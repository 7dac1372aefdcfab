cmake_minimum_required(VERSION 3.20)
project(concordant LANGUAGES CXX)

option(CONCORDANT_WERROR "Treat compiler warnings as errors" OFF)
option(CONCORDANT_ONE_LANE "Use no vector types, as with MSVC" OFF)
set(CONCORDANT_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
set(CONCORDANT_CROSS_HEADERS "" CACHE STRING "Of another platform's Python and pybind11: compile only")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

if(MSVC)
  add_compile_options(/W3 /fp:precise /bigobj $<$<BOOL:${CONCORDANT_WERROR}>:/WX>)
  # Since Visual Studio 17.10, std::mutex would crash beside the older runtime that other wheels load.
  add_compile_definitions(_DISABLE_CONSTEXPR_MUTEX_CONSTRUCTOR)
else()
  # Fused multiply-adds would make results differ between processors. Nothing reads the
  # floating-point flags, and saying so lets loops with comparisons vectorise.
  add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -ffp-contract=off -fno-trapping-math
                      $<$<BOOL:${CONCORDANT_WERROR}>:-Werror>)
  # Hot loops combine flags with & and | so as not to branch.
  add_compile_options($<$<CXX_COMPILER_ID:Clang,AppleClang>:-Wno-bitwise-instead-of-logical>)
endif()

if(MINGW)
  add_compile_options(-Wa,-mbig-obj)
endif()

if(CONCORDANT_ONE_LANE)
  add_compile_definitions(CONCORDANT_ONE_LANE)
endif()

if(CONCORDANT_SANITIZE)
  add_compile_options(-fsanitize=${CONCORDANT_SANITIZE} -fno-sanitize-recover=all -O1 -g1
                      -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${CONCORDANT_SANITIZE})
endif()

# What is compiled in a subdirectory outlives pip's isolated environment, so a second install
# compiles only the bindings.
add_subdirectory(cpp)

file(GLOB bindings CONFIGURE_DEPENDS cpp/bindings/*.cpp)
if(CONCORDANT_CROSS_HEADERS)
  add_library(_core STATIC ${bindings})
  target_include_directories(_core SYSTEM PRIVATE ${CONCORDANT_CROSS_HEADERS})
else()
  find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
  find_package(pybind11 CONFIG REQUIRED)
  pybind11_add_module(_core NO_EXTRAS ${bindings})
endif()
target_link_libraries(_core PRIVATE kernels)

# Nearly all of the bindings' time goes to compiling pybind11, so that is done once.
set_target_properties(_core PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
if(CONCORDANT_SANITIZE)
  target_compile_options(_core PRIVATE -O0)
elseif(NOT MSVC)
  target_compile_options(_core PRIVATE -O2)
endif()

install(TARGETS _core DESTINATION concordant)
