find_package(Threads REQUIRED)

kiln_layer(runtime)
kiln_publish(kiln_runtime runtime include)
target_compile_features(kiln_runtime PUBLIC cxx_std_20)
target_link_libraries(kiln_runtime PRIVATE Threads::Threads ${xxhash_LINK_LIBRARIES} ${zstd_LINK_LIBRARIES}
                      $<BUILD_INTERFACE:nlohmann_json::nlohmann_json PkgConfig::xxhash PkgConfig::zstd>)
