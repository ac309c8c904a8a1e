#[=[
Runs shaderpact's `guard` in a CMake build. Use `find_package(shaderpact REQUIRED)`, or `include` this file.
SHADERPACT_GUARD is the program to run.

shaderpact_guard(<target>... [CONFIG <guard.toml>] [NO_DEBUG_INFO] [CHECK_OPTIONS <option>...]
                 [HEADER <name> [LANG <language>] [EMIT_OPTIONS <option>...]])

  Checks the shaders against the structs of the targets, in the target `<first target>_guard`, which is part of `all`.
  The structs are read from debug information, which is turned on unless NO_DEBUG_INFO is given.
  With HEADER, it also calls shaderpact_emit.

shaderpact_emit(<target>... HEADER <name> [CONFIG <guard.toml>] [LANG <language>] [EMIT_OPTIONS <option>...])

  Writes a header with `guard emit` before the targets are compiled. They, and all that link them, can include it.
  LANG is `cpp` by default.

Without CONFIG, the guard reads the nearest guard.toml in the current source folder or above it.
#]=]

include_guard(GLOBAL)
if(CMAKE_VERSION VERSION_LESS 3.20)
    message(FATAL_ERROR "shaderpact needs CMake 3.20 or later")
endif()
cmake_policy(PUSH)
cmake_policy(VERSION 3.20)

# The guard runs on the build machine, also in a cross build.
find_program(SHADERPACT_GUARD guard
    HINTS "${CMAKE_CURRENT_LIST_DIR}/../../../bin" "${CMAKE_CURRENT_LIST_DIR}/../../../Scripts"
    DOC "shaderpact's guard command"
    NO_CMAKE_FIND_ROOT_PATH REQUIRED)

# Refuses a call that has no target or a stray word, and gives the guard's options for CONFIG.
function(_shaderpact_options result targets missing_values config)
    if(missing_values)
        message(FATAL_ERROR "shaderpact: ${missing_values} needs a value")
    elseif(targets STREQUAL "")
        message(FATAL_ERROR "shaderpact: name a target first")
    endif()
    foreach(target IN LISTS targets)
        if(NOT TARGET "${target}")
            message(FATAL_ERROR "shaderpact: `${target}` is neither a target nor a keyword")
        endif()
    endforeach()
    set(${result} "" PARENT_SCOPE)
    if(NOT config STREQUAL "")
        cmake_path(ABSOLUTE_PATH config NORMALIZE)
        set(${result} --config "${config}" PARENT_SCOPE)
    endif()
endfunction()

function(shaderpact_emit)
    cmake_parse_arguments(PARSE_ARGV 0 arg "" "CONFIG;HEADER;LANG" "EMIT_OPTIONS")
    _shaderpact_options(config "${arg_UNPARSED_ARGUMENTS}" "${arg_KEYWORDS_MISSING_VALUES}" "${arg_CONFIG}")
    if(NOT DEFINED arg_HEADER)
        message(FATAL_ERROR "shaderpact: HEADER is missing")
    endif()
    if(NOT DEFINED arg_LANG)
        set(arg_LANG cpp)
    endif()
    list(GET arg_UNPARSED_ARGUMENTS 0 first)
    string(MAKE_C_IDENTIFIER "${first}_${arg_HEADER}" name)
    set(folder "${CMAKE_CURRENT_BINARY_DIR}/shaderpact/${first}")
    file(MAKE_DIRECTORY "${folder}")

    # Only the guard knows which files the header depends on, so it runs in every build. It leaves an unchanged header
    # alone, and nothing recompiles in vain.
    add_custom_target(${name}
        COMMAND "${SHADERPACT_GUARD}" emit ${config} --lang ${arg_LANG} --out "${folder}/${arg_HEADER}"
            ${arg_EMIT_OPTIONS}
        BYPRODUCTS "${folder}/${arg_HEADER}"
        WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
        VERBATIM)
    foreach(target IN LISTS arg_UNPARSED_ARGUMENTS)
        add_dependencies(${target} ${name})
        target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}>")
        if(arg_LANG STREQUAL "cpp")
            target_compile_features(${target} PUBLIC cxx_std_17)
        endif()
    endforeach()
endfunction()

# Has a target's compiler write debug information.
function(_shaderpact_add_debug_info target)
    if(NOT MSVC)
        target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:C,CXX>:-g>)
        return()
    endif()
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:C,CXX>:/Zi>)
    # An incremental link leaves the old definition of a struct beside the new one.
    target_link_options(${target} PRIVATE /DEBUG /INCREMENTAL:NO)
endfunction()

function(shaderpact_guard)
    cmake_parse_arguments(PARSE_ARGV 0 arg "NO_DEBUG_INFO" "CONFIG;HEADER;LANG" "CHECK_OPTIONS;EMIT_OPTIONS")
    set(targets "${arg_UNPARSED_ARGUMENTS}")
    _shaderpact_options(config "${targets}" "${arg_KEYWORDS_MISSING_VALUES}" "${arg_CONFIG}")
    set(for_emit "")
    foreach(keyword IN ITEMS HEADER LANG EMIT_OPTIONS)
        if(DEFINED arg_${keyword})
            list(APPEND for_emit ${keyword} ${arg_${keyword}})
        endif()
    endforeach()
    if(NOT for_emit STREQUAL "")
        if(DEFINED arg_CONFIG)
            list(APPEND for_emit CONFIG "${arg_CONFIG}")
        endif()
        shaderpact_emit(${targets} ${for_emit})
    endif()

    set(binaries "")
    foreach(target IN LISTS targets)
        if(NOT arg_NO_DEBUG_INFO)
            _shaderpact_add_debug_info(${target})
        endif()
        get_target_property(type ${target} TYPE)
        if(type STREQUAL "OBJECT_LIBRARY")
            list(APPEND binaries "--debug-info=$<JOIN:$<TARGET_OBJECTS:${target}>,$<SEMICOLON>--debug-info=>")
        else()
            list(APPEND binaries "--debug-info=$<TARGET_FILE:${target}>")
        endif()
    endforeach()
    list(GET targets 0 first)
    add_custom_target(${first}_guard ALL
        COMMAND "${SHADERPACT_GUARD}" check ${config} ${binaries} ${arg_CHECK_OPTIONS}
        WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
        COMMAND_EXPAND_LISTS VERBATIM)
    add_dependencies(${first}_guard ${targets})
endfunction()

cmake_policy(POP)
