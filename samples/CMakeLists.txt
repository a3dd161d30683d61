add_executable(read_asset programs/read_asset.cpp)
kiln_warnings(read_asset)
target_link_libraries(read_asset PRIVATE kiln::runtime)
