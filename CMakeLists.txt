cmake_minimum_required(VERSION 3.25)
project(kiln VERSION 0.1.0 DESCRIPTION "A headless, deterministic asset cooker" LANGUAGES CXX)

option(KILN_TESTS "Build the tests and the benchmark" ON)
option(KILN_LOADER_ONLY "Build only the runtime loader and its C interface, which need none of the cooker's libraries" OFF)
option(KILN_WERROR "Treat warnings in the source as errors" OFF)
option(KILN_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(KILN_FUZZ "Build with the coverage that guides libFuzzer, which needs Clang and makes cooking several times slower" OFF)
option(KILN_THREAD_SANITIZE "Build with ThreadSanitizer" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The layers also go into the shared libraries, which export their public headers and nothing else.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(GNUInstallDirs)
# Modules are found through the run path. Only its older kind also counts when a sanitizer loads them.
set(CMAKE_BUILD_RPATH ${PROJECT_BINARY_DIR})
set(CMAKE_INSTALL_RPATH $ORIGIN/kiln $ORIGIN/../${CMAKE_INSTALL_LIBDIR}/kiln)
add_link_options($<$<PLATFORM_ID:Linux>:LINKER:--disable-new-dtags>)

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

# The same bits everywhere: no fused multiply-add. Columns are words that are read as floats or ints.
if(NOT MSVC)
  add_compile_options(-ffp-contract=off -fno-math-errno -fno-trapping-math -fno-strict-aliasing)
endif()

# Every current browser has WebAssembly's SIMD instructions, and decoding is twice as fast with them.
if(EMSCRIPTEN)
  add_compile_options(-msimd128)
endif()

# By default GCC collects its garbage from 128 MB on, which takes a good part of a batch's time.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=1048576>)

if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_compile_definitions(HWY_COMPILE_ONLY_STATIC)
endif()
if(KILN_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
  add_compile_definitions(KILN_SANITIZED)
endif()
if(KILN_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
if(KILN_THREAD_SANITIZE)
  add_compile_options(-fsanitize=thread)
  add_link_options(-fsanitize=thread)
  add_compile_definitions(KILN_SANITIZED KILN_THREAD_SANITIZED)
endif()

function(kiln_warnings target)
  if(MSVC)
    return()
  endif()
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-missing-field-initializers
                                           $<$<BOOL:${KILN_WERROR}>:-Werror>)
  # GCC 12 reports overlaps and uninitialised reads that cannot happen, inside std::string and std::optional.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-maybe-uninitialized>)
  # Clang reports what GCC 12's std::stable_sort calls, and each `omp simd` loop that a debug build leaves scalar.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations -Wno-pass-failed>)
endfunction()

# kiln_batch(<target> <name> [OPTIMIZE <flag>] FILES <glob>...)
#
# Compiles files as one translation unit, because parsing and instantiating the same headers for each file would be
# most of the build's time. A glob also looks in subfolders, and leaves out the files of the target's earlier batches.
# A Release build uses -O1 unless OPTIMIZE says otherwise, which it should only where a profile shows the gain.
function(kiln_batch target name)
  cmake_parse_arguments(PARSE_ARGV 2 batch "" "OPTIMIZE" "FILES")
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${batch_FILES})
  get_property(taken TARGET ${target} PROPERTY KILN_BATCHED_FILES)
  list(REMOVE_ITEM files ${taken})
  set_property(TARGET ${target} APPEND PROPERTY KILN_BATCHED_FILES ${files})

  set(folder ${CMAKE_CURRENT_BINARY_DIR}/batches)
  set(includes "")
  foreach(file IN LISTS files)
    file(RELATIVE_PATH file ${folder} ${file})
    string(APPEND includes "#include \"${file}\"\n")
  endforeach()
  file(CONFIGURE OUTPUT ${folder}/${name}.cpp CONTENT "${includes}")
  target_sources(${target} PRIVATE ${folder}/${name}.cpp)

  if(NOT batch_OPTIMIZE)
    set(batch_OPTIMIZE -O1)
  endif()
  set_property(SOURCE ${folder}/${name}.cpp PROPERTY COMPILE_OPTIONS $<$<AND:$<CONFIG:Release>,$<NOT:$<BOOL:${MSVC}>>>:${batch_OPTIMIZE}>)
endfunction()

# A layer's folder is its include root, so it can include only itself and the layers that it links.
function(kiln_layer name)
  add_library(kiln_${name} STATIC)
  target_include_directories(kiln_${name} PUBLIC .)
  kiln_warnings(kiln_${name})
endfunction()

# Keeps files out of a target's batches.
function(kiln_unbatched target)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${ARGN})
  set_property(TARGET ${target} APPEND PROPERTY KILN_BATCHED_FILES ${files})
endfunction()

# Installs a library as kiln::<name>, with the headers in a folder.
function(kiln_publish target name headers)
  kiln_warnings(${target})
  add_library(kiln::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} OUTPUT_NAME kiln_${name} SOVERSION 1)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/${headers}>)
  install(TARGETS ${target} EXPORT kiln INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(DIRECTORY ${headers}/ TYPE INCLUDE)
endfunction()

add_subdirectory(formats/runtime)
add_subdirectory(formats/c_api)
add_subdirectory(formats/web)
if(KILN_LOADER_ONLY)
  return()
endif()

find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
add_subdirectory(formats)
add_subdirectory(graphs)
add_subdirectory(cooker)
add_subdirectory(cli)
add_subdirectory(samples)
if(KILN_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Kiln project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libxxhash-dev, libzstd-dev, pkg-config")
include(CPack)
