add_library(kiln_c_api SHARED assets.cpp generators.cpp)
kiln_publish(kiln_c_api c_api include)
target_link_libraries(kiln_c_api PRIVATE kiln::runtime)
