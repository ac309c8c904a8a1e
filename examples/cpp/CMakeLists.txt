cmake_minimum_required(VERSION 3.20)
project(example LANGUAGES CXX)

find_program(GUARD guard REQUIRED)

# Runs in every build. The guard leaves an unchanged header alone, so nothing recompiles in vain.
set(GENERATED ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${GENERATED})
add_custom_target(contract
    COMMAND ${GUARD} emit --lang cpp --namespace gpu --out ${GENERATED}/contract.hpp
    BYPRODUCTS ${GENERATED}/contract.hpp
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    VERBATIM)

add_executable(example src/main.cpp)
add_dependencies(example contract)
target_include_directories(example PRIVATE ${GENERATED})
target_compile_features(example PRIVATE cxx_std_17)

# The hand-written structs are read from the program's debug information, so the check follows the link.
target_compile_options(example PRIVATE $<IF:$<CXX_COMPILER_ID:MSVC>,/Zi,-g>)
target_link_options(example PRIVATE $<$<CXX_COMPILER_ID:MSVC>:/DEBUG /INCREMENTAL:NO>)
add_custom_target(check ALL
    COMMAND ${GUARD} check --debug-info $<TARGET_FILE:example>
    DEPENDS example
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    VERBATIM)
