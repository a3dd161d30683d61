kiln_layer(graphs)
kiln_batch(kiln_graphs graphs FILES *.cpp)
target_link_libraries(kiln_graphs PUBLIC fmt::fmt PRIVATE nlohmann_json::nlohmann_json ICU::uc)
