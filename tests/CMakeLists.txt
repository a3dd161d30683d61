find_package(doctest REQUIRED)

add_library(kiln_test_support STATIC support/process.cpp)
target_include_directories(kiln_test_support PUBLIC .)
target_compile_definitions(kiln_test_support PUBLIC KILN_SOURCE="${PROJECT_SOURCE_DIR}" KILN_BUILD="${PROJECT_BINARY_DIR}")
target_link_libraries(kiln_test_support PUBLIC kiln_cooker nlohmann_json::nlohmann_json)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(FILTER sources EXCLUDE REGEX "^(bench/|support/process)")
add_executable(kiln_tests ${sources})
# The tests spend their time in the product, so their own code builds quickly rather than runs quickly.
target_compile_options(kiln_tests PRIVATE -O0)
target_link_libraries(kiln_tests PRIVATE kiln_test_support doctest::doctest PkgConfig::hwy meshoptimizer::meshoptimizer ${TINYEXR})
add_dependencies(kiln_tests kiln read_asset fly_planet)
add_test(NAME kiln COMMAND kiln_tests)

file(GLOB sources CONFIGURE_DEPENDS bench/*.cpp)
add_executable(kiln_bench ${sources})
target_link_libraries(kiln_bench PRIVATE kiln_test_support PkgConfig::stb PkgConfig::hwy)
