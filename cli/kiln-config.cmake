# What `find_package(kiln)` reads: the targets kiln::kiln, kiln::runtime, kiln::c_api and kiln::cooker, and kiln_cook().
include(CMakeFindDependencyMacro)
get_property(kiln_languages GLOBAL PROPERTY ENABLED_LANGUAGES)
if("C" IN_LIST kiln_languages OR "CXX" IN_LIST kiln_languages)
  find_dependency(Threads)
elseif(NOT TARGET Threads::Threads)
  add_library(Threads::Threads INTERFACE IMPORTED)
endif()
unset(kiln_languages)
include(${CMAKE_CURRENT_LIST_DIR}/kiln-targets.cmake)

# kiln_cook(<target> [ALL] GRAPHS <file, folder or kiln.json>... OUTPUT_DIRECTORY <folder> | PACK <file>
#           [PARAMS <name=value>...] [CACHE <folder>] [OPTIONS <flag>...])
#
# Adds a target that runs Kiln again whenever anything that the graphs read has changed.
function(kiln_cook target)
  cmake_parse_arguments(PARSE_ARGV 1 cook "ALL" "OUTPUT_DIRECTORY;PACK;CACHE" "GRAPHS;PARAMS;OPTIONS")
  if(cook_UNPARSED_ARGUMENTS OR NOT cook_GRAPHS OR (cook_PACK AND cook_OUTPUT_DIRECTORY)
     OR NOT (cook_PACK OR cook_OUTPUT_DIRECTORY))
    message(FATAL_ERROR "kiln_cook(${target}) takes GRAPHS, and either OUTPUT_DIRECTORY or PACK")
  endif()
  set(arguments cook)
  set(result ${cook_OUTPUT_DIRECTORY})
  set(byproducts "")
  if(cook_PACK)
    set(arguments pack)
    set(result ${cook_PACK})
    set(byproducts BYPRODUCTS ${cook_PACK})
  endif()
  if(NOT cook_CACHE)
    set(cook_CACHE ${CMAKE_BINARY_DIR}/kiln-cache)
  endif()
  foreach(graph IN LISTS cook_GRAPHS)
    get_filename_component(graph ${graph} ABSOLUTE)
    list(APPEND arguments ${graph})
  endforeach()
  foreach(param IN LISTS cook_PARAMS)
    list(APPEND arguments -p ${param})
  endforeach()
  # Results that did not change keep their times, so a stamp is what says that the cook is up to date.
  set(stamp ${CMAKE_CURRENT_BINARY_DIR}/${target}.kiln-stamp)
  add_custom_command(
    OUTPUT ${stamp} ${byproducts}
    COMMAND kiln::kiln ${arguments} -o ${result} --cache ${cook_CACHE} --quiet --depfile ${stamp}.d --depfile-target ${stamp}
            ${cook_OPTIONS}
    COMMAND ${CMAKE_COMMAND} -E touch ${stamp}
    DEPENDS kiln::kiln
    DEPFILE ${stamp}.d
    COMMENT "Cooking ${target}"
    VERBATIM)
  if(cook_ALL)
    add_custom_target(${target} ALL DEPENDS ${stamp})
  else()
    add_custom_target(${target} DEPENDS ${stamp})
  endif()
endfunction()
