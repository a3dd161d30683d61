find_package(doctest REQUIRED)

add_library(kiln_test_support STATIC support/process.cpp)
target_include_directories(kiln_test_support PUBLIC .)
target_compile_definitions(kiln_test_support PUBLIC KILN_SOURCE="${PROJECT_SOURCE_DIR}" KILN_BUILD="${PROJECT_BINARY_DIR}")
target_link_libraries(kiln_test_support PUBLIC kiln_cooker nlohmann_json::nlohmann_json)

add_executable(kiln_tests)
kiln_unbatched(kiln_tests bench/*.cpp cross/*.cpp fuzz/booleans.cpp fuzz/damage.cpp fuzz/fuzzer.cpp installed/*.cpp support/process.cpp)
# The tests spend their time in the product, so their own code builds quickly rather than runs quickly.
kiln_batch(kiln_tests doctest_main OPTIMIZE -O0 FILES support/main.cpp)
kiln_batch(kiln_tests cooker_tests OPTIMIZE -O0 FILES cooker/*.cpp samples/*.cpp)
kiln_batch(kiln_tests modelling_tests OPTIMIZE -O0 FILES modelling/*.cpp solids/*.cpp)
kiln_batch(kiln_tests finishing_tests OPTIMIZE -O0 FILES finishing/*.cpp)
kiln_batch(kiln_tests scene_tests OPTIMIZE -O0 FILES scenes/*.cpp loader/*.cpp tools/*.cpp)
kiln_batch(kiln_tests session_tests OPTIMIZE -O0 FILES session/*.cpp)
kiln_batch(kiln_tests other_tests OPTIMIZE -O0 FILES *.cpp)
target_link_libraries(kiln_tests PRIVATE kiln_test_support kiln_session doctest::doctest meshoptimizer::meshoptimizer ${TINYEXR})
add_dependencies(kiln_tests kiln kiln_modules kiln_c_api kiln_damage kiln_kernels read_asset fly_planet bench_mixed stamp_explosion
                 own_node)
add_test(NAME kiln COMMAND kiln_tests)

# `./dev races` builds only the tests that use sessions from several threads.
if(KILN_THREAD_SANITIZE)
  add_executable(kiln_races)
  kiln_unbatched(kiln_races support/process.cpp)
  kiln_batch(kiln_races races_main FILES support/main.cpp)
  kiln_batch(kiln_races races FILES session/concurrency_test.cpp session/kept_values_test.cpp support/*.cpp)
  target_link_libraries(kiln_races PRIVATE kiln_test_support kiln_session doctest::doctest)
endif()

add_executable(kiln_kernels cross/kernels.cpp)
target_link_libraries(kiln_kernels PRIVATE kiln_cooker)

add_executable(kiln_booleans EXCLUDE_FROM_ALL fuzz/booleans.cpp support/random_solids.cpp)
target_link_libraries(kiln_booleans PRIVATE kiln_test_support)

# Only a build with KILN_FUZZ links it. Elsewhere the target just gives clang-tidy its flags.
add_executable(kiln_fuzz EXCLUDE_FROM_ALL fuzz/fuzzer.cpp fuzz/targets.cpp)
target_link_libraries(kiln_fuzz PRIVATE kiln_test_support kiln_session)
add_dependencies(kiln_fuzz kiln_modules)
target_link_options(kiln_fuzz PRIVATE -fsanitize=fuzzer
                    LINKER:--wrap=XXH3_64bits,--wrap=XXH3_64bits_digest,--wrap=ZSTD_compress2,--wrap=ZSTD_decompressDCtx)

set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
add_library(kiln_sanitized_runtime STATIC)
kiln_batch(kiln_sanitized_runtime sanitized_runtime OPTIMIZE -O0 FILES ../formats/runtime/*.cpp)
set_target_properties(kiln_sanitized_runtime PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_compile_options(kiln_sanitized_runtime PUBLIC -O0 -fno-exceptions -fno-rtti ${sanitizers})
target_include_directories(kiln_sanitized_runtime PUBLIC ../formats ../formats/runtime/include)
target_link_libraries(kiln_sanitized_runtime PUBLIC ${sanitizers} nlohmann_json::nlohmann_json PkgConfig::xxhash PkgConfig::zstd)
add_executable(kiln_damage fuzz/damage.cpp)
target_link_libraries(kiln_damage PRIVATE kiln_sanitized_runtime)

# A test builds these against the installed package. Here they only give clang-tidy their flags.
enable_language(C)
add_library(kiln_installed_users OBJECT EXCLUDE_FROM_ALL installed/cook.cpp installed/play.c)
target_link_libraries(kiln_installed_users PRIVATE kiln::cooker kiln::c_api)

add_executable(kiln_tour loader/hash.c loader/host.c loader/main.c)
target_link_libraries(kiln_tour PRIVATE kiln::c_api)
add_dependencies(kiln_tests kiln_tour)

add_executable(kiln_bench)
kiln_batch(kiln_bench bench OPTIMIZE -O2 FILES bench/*.cpp)
target_link_libraries(kiln_bench PRIVATE kiln_test_support kiln::cooker PkgConfig::stb PkgConfig::zstd)
add_dependencies(kiln_bench kiln kiln_modules bench_mixed kiln_tour)
