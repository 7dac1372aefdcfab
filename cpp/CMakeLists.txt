file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(FILTER sources EXCLUDE REGEX "^bindings/")
add_library(kernels STATIC ${sources})
target_include_directories(kernels PUBLIC .)
target_precompile_headers(kernels PRIVATE <algorithm> <atomic> <cmath> <functional> <memory> <mutex>
                          <numeric> <optional> <span> <thread> <variant> <vector>)

find_package(Threads REQUIRED)
target_link_libraries(kernels PUBLIC Threads::Threads)
