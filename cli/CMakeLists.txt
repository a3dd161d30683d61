find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(kiln ${sources})
kiln_warnings(kiln)
target_link_libraries(kiln PRIVATE kiln::cooker CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(kiln PRIVATE KILN_VERSION="${PROJECT_VERSION}")
