# A project that uses Kiln as it is installed.
cmake_minimum_required(VERSION 3.25)
project(game LANGUAGES C CXX)
find_package(kiln 0.1 REQUIRED)

kiln_cook(assets ALL GRAPHS drop.procGraph OUTPUT_DIRECTORY assets)
kiln_cook(pack ALL GRAPHS drop.procGraph PARAMS speed=2 PACK game.kpack)

add_executable(play_in_c play.c)
target_compile_options(play_in_c PRIVATE -std=c99 -Wall -Wextra -Wpedantic -Werror)
target_link_libraries(play_in_c PRIVATE kiln::c_api)

add_executable(cook_in_cpp cook.cpp)
target_link_libraries(cook_in_cpp PRIVATE kiln::cooker)
