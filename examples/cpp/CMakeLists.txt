cmake_minimum_required(VERSION 3.20)
project(example LANGUAGES CXX)

find_program(GUARD guard REQUIRED)

# Runs in every build. The guard caches its work and leaves an unchanged header alone, so nothing recompiles in vain.
set(GENERATED ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${GENERATED})
add_custom_target(contract
    COMMAND ${GUARD} check
    COMMAND ${GUARD} emit --lang cpp --namespace gpu --out ${GENERATED}/contract.hpp
    BYPRODUCTS ${GENERATED}/contract.hpp
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    VERBATIM)

add_executable(example src/main.cpp)
add_dependencies(example contract)
target_include_directories(example PRIVATE ${GENERATED})
target_compile_features(example PRIVATE cxx_std_17)
