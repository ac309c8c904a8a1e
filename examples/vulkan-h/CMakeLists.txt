cmake_minimum_required(VERSION 3.20)
project(triangle LANGUAGES CXX)

find_package(Vulkan REQUIRED)
find_program(GUARD guard REQUIRED)

# Runs in every build. The guard leaves an unchanged header alone, so nothing recompiles in vain.
set(GENERATED ${CMAKE_CURRENT_BINARY_DIR}/generated)
add_custom_target(pipelines
    COMMAND ${GUARD} emit --lang vulkan-h --namespace gpu --out ${GENERATED}/pipelines.hpp
    BYPRODUCTS ${GENERATED}/pipelines.hpp
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    VERBATIM)

add_executable(triangle src/main.cpp)
add_dependencies(triangle pipelines)
target_include_directories(triangle PRIVATE ${GENERATED})
target_compile_features(triangle PRIVATE cxx_std_20)
target_link_libraries(triangle PRIVATE Vulkan::Vulkan)
