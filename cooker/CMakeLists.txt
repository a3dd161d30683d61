find_package(glm REQUIRED)
find_package(TBB REQUIRED)

find_package(OpenSSL REQUIRED COMPONENTS Crypto)
# Only SHA-256 is used, and relocating all of the shared library would slow down every start.
find_library(CRYPTO NAMES libcrypto.a crypto REQUIRED)
find_package(CURL 7.75 REQUIRED)
pkg_check_modules(hwy REQUIRED libhwy>=1.0)
pkg_check_modules(bullet REQUIRED IMPORTED_TARGET bullet>=3.0)
find_library(EMBREE NAMES embree4 embree3 REQUIRED)
find_path(EMBREE_HEADERS NAMES embree4/rtcore.h embree3/rtcore.h REQUIRED)

# OpenVDB's own find module insists on packages that its headers do not need.
find_library(OPENVDB openvdb REQUIRED)
find_path(OPENVDB_HEADERS openvdb/version.h REQUIRED)
file(STRINGS ${OPENVDB_HEADERS}/openvdb/version.h openvdb_version REGEX "define OPENVDB_LIBRARY_VERSION_STRING")
string(REGEX MATCH "[0-9.]+" openvdb_version "${openvdb_version}")
find_package(Imath REQUIRED)

kiln_layer(cooker EXCLUDE "^(api|modules)/")
target_include_directories(kiln_cooker PUBLIC .)
target_link_libraries(kiln_cooker
  PUBLIC kiln_graphs kiln_formats glm::glm
  PRIVATE nlohmann_json::nlohmann_json TBB::tbb PkgConfig::xxhash meshoptimizer::meshoptimizer ${CRYPTO} ${CMAKE_DL_LIBS})
target_include_directories(kiln_cooker SYSTEM PRIVATE ${hwy_INCLUDE_DIRS} ${OPENSSL_INCLUDE_DIR})
set_source_files_properties(expr/kernels.cpp math/portable.cpp ops/terrain/erosion_step.cpp ops/gas/advection.cpp
                            PROPERTIES COMPILE_DEFINITIONS "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_DL)")
set_source_files_properties(preview/label.cpp PROPERTIES COMPILE_OPTIONS "-isystem$<JOIN:${stb_INCLUDE_DIRS},;-isystem>")
target_compile_definitions(kiln_cooker PRIVATE KILN_PROCESSOR="${CMAKE_SYSTEM_PROCESSOR}")
set_property(SOURCE ops/volume/vdb_grids.cpp PROPERTY COMPILE_DEFINITIONS KILN_OPENVDB_VERSION="${openvdb_version}")
target_compile_options(kiln_cooker PUBLIC -fopenmp-simd)
set_property(SOURCE ops/bodies/body_system.cpp PROPERTY COMPILE_DEFINITIONS KILN_BULLET_VERSION="${bullet_VERSION}")

file(READ export/vat.glsl vat_shader)
file(CONFIGURE OUTPUT vat_shader.inc CONTENT "R\"glsl(@vat_shader@)glsl\"" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS export/vat.glsl)
set_property(SOURCE export/vat.cpp PROPERTY INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})

# See system/module.h.
function(kiln_module name)
  add_library(kiln_${name} MODULE modules/${name}.cpp)
  kiln_warnings(kiln_${name})
  target_include_directories(kiln_${name} PRIVATE .)
  target_link_libraries(kiln_${name} PRIVATE glm::glm ${ARGN})
  add_dependencies(kiln_cooker kiln_${name})
  install(TARGETS kiln_${name} DESTINATION ${CMAKE_INSTALL_LIBDIR}/kiln)
endfunction()
kiln_module(http CURL::libcurl)
kiln_module(physics PkgConfig::bullet)
kiln_module(rays kiln::runtime ${EMBREE})
target_include_directories(kiln_rays PRIVATE $<TARGET_PROPERTY:kiln_graphs,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_options(kiln_rays PRIVATE "-idirafter${EMBREE_HEADERS}")
kiln_module(vdb ${OPENVDB} TBB::tbb Imath::Imath)
# OpenVDB's templates share statics with its library. Hidden copies of those would leave its own uninitialised.
set_target_properties(kiln_vdb PROPERTIES CXX_VISIBILITY_PRESET default VISIBILITY_INLINES_HIDDEN OFF)
target_include_directories(kiln_vdb SYSTEM PRIVATE ${OPENVDB_HEADERS})
target_compile_options(kiln_vdb PRIVATE -O1 $<$<CXX_COMPILER_ID:Clang>:-Wno-enum-constexpr-conversion>)
# TBB's hash map, in which OpenVDB keeps its accessors, casts the address 3 to a node to mark a bucket.
target_compile_options(kiln_vdb PRIVATE $<$<BOOL:${KILN_SANITIZE}>:-fno-sanitize=alignment,vptr>)

add_library(kiln_cooker_api SHARED api/cooker.cpp)
kiln_publish(kiln_cooker_api cooker api/include)
target_link_libraries(kiln_cooker_api PUBLIC kiln::runtime PRIVATE kiln_cooker)
target_link_options(kiln_cooker_api PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)
