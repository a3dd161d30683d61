find_package(glm REQUIRED)
find_package(TBB REQUIRED)
find_package(meshoptimizer REQUIRED GLOBAL)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
pkg_check_modules(hwy REQUIRED IMPORTED_TARGET GLOBAL libhwy>=1.0)

kiln_layer(cooker)
target_include_directories(kiln_cooker PUBLIC .)
target_link_libraries(kiln_cooker
  PUBLIC kiln::graphs kiln::formats glm::glm
  PRIVATE nlohmann_json::nlohmann_json TBB::tbb PkgConfig::hwy PkgConfig::xxhash meshoptimizer::meshoptimizer OpenSSL::Crypto)
target_compile_definitions(kiln_cooker PRIVATE KILN_PROCESSOR="${CMAKE_SYSTEM_PROCESSOR}")
