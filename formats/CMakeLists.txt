pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET GLOBAL libxxhash>=0.8)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET GLOBAL libzstd>=1.5.1)
pkg_check_modules(tinygltf REQUIRED IMPORTED_TARGET GLOBAL tinygltf)

pkg_check_modules(stb REQUIRED IMPORTED_TARGET GLOBAL stb)
pkg_check_modules(webp REQUIRED IMPORTED_TARGET GLOBAL libwebp libwebpmux)
pkg_check_modules(tinyobjloader REQUIRED IMPORTED_TARGET GLOBAL tinyobjloader)
find_package(meshoptimizer REQUIRED GLOBAL)
find_package(PNG REQUIRED)
find_library(TINYEXR tinyexr REQUIRED)

add_subdirectory(runtime)
add_subdirectory(c_api)

kiln_layer(formats EXCLUDE "^(runtime|c_api)/")
target_include_directories(kiln_formats PUBLIC .)
target_link_libraries(kiln_formats
  PUBLIC kiln::runtime
  PRIVATE nlohmann_json::nlohmann_json PkgConfig::tinygltf PkgConfig::tinyobjloader PkgConfig::zstd PkgConfig::stb PkgConfig::webp PNG::PNG
          ${TINYEXR} meshoptimizer::meshoptimizer)
# These libraries shape results, so their versions go into cache keys. stb has none, so its header's hash stands in.
find_file(STB_IMAGE_HEADER stb_image.h HINTS ${stb_INCLUDE_DIRS} REQUIRED)
file(SHA256 ${STB_IMAGE_HEADER} stb_hash)
set_property(SOURCE image/image_file.cpp PROPERTY COMPILE_DEFINITIONS KILN_STB_VERSION="${stb_hash}")
set_property(SOURCE obj/obj_reader.cpp PROPERTY COMPILE_DEFINITIONS KILN_TINYOBJLOADER_VERSION="${tinyobjloader_VERSION}")
set_property(SOURCE gltf/glb_writer.cpp PROPERTY COMPILE_DEFINITIONS KILN_TINYGLTF_VERSION="${tinygltf_VERSION}")
