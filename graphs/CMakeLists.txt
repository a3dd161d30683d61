kiln_layer(graphs)
target_include_directories(kiln_graphs PUBLIC .)
target_link_libraries(kiln_graphs PUBLIC fmt::fmt PRIVATE nlohmann_json::nlohmann_json)
