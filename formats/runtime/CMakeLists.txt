find_package(Threads REQUIRED)

kiln_layer(runtime)
target_include_directories(kiln_runtime PUBLIC include)
target_link_libraries(kiln_runtime PRIVATE nlohmann_json::nlohmann_json PkgConfig::xxhash PkgConfig::zstd Threads::Threads)
