find_package(glm REQUIRED)
find_package(TBB REQUIRED)
find_package(meshoptimizer REQUIRED GLOBAL)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
pkg_check_modules(hwy REQUIRED IMPORTED_TARGET GLOBAL libhwy>=1.0)

find_library(EMBREE NAMES embree4 embree3 REQUIRED)
find_path(EMBREE_HEADERS NAMES embree4/rtcore.h embree3/rtcore.h REQUIRED)

kiln_layer(cooker)
target_include_directories(kiln_cooker PUBLIC .)
target_link_libraries(kiln_cooker
  PUBLIC kiln::graphs kiln::formats glm::glm
  PRIVATE nlohmann_json::nlohmann_json TBB::tbb PkgConfig::hwy PkgConfig::xxhash meshoptimizer::meshoptimizer OpenSSL::Crypto ${EMBREE})
set_source_files_properties(preview/rays.cpp PROPERTIES COMPILE_OPTIONS "-idirafter${EMBREE_HEADERS}")
set_source_files_properties(preview/label.cpp PROPERTIES COMPILE_OPTIONS "-isystem$<JOIN:${stb_INCLUDE_DIRS},;-isystem>")
target_compile_definitions(kiln_cooker PRIVATE KILN_PROCESSOR="${CMAKE_SYSTEM_PROCESSOR}")
