pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET GLOBAL libxxhash>=0.8)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET GLOBAL libzstd>=1.5.1)
pkg_check_modules(tinygltf REQUIRED IMPORTED_TARGET GLOBAL tinygltf)

pkg_check_modules(stb REQUIRED IMPORTED_TARGET GLOBAL stb)
pkg_check_modules(webp REQUIRED IMPORTED_TARGET GLOBAL libwebp libwebpmux)
pkg_check_modules(tinyobjloader REQUIRED IMPORTED_TARGET GLOBAL tinyobjloader)
find_package(PNG REQUIRED)

add_subdirectory(runtime)

kiln_layer(formats EXCLUDE ^runtime/)
target_include_directories(kiln_formats PUBLIC .)
target_link_libraries(kiln_formats
  PUBLIC kiln::runtime
  PRIVATE nlohmann_json::nlohmann_json PkgConfig::tinygltf PkgConfig::tinyobjloader PkgConfig::zstd PkgConfig::stb PkgConfig::webp PNG::PNG)
target_compile_definitions(kiln_formats PRIVATE KILN_TINYGLTF_VERSION="${tinygltf_VERSION}")
