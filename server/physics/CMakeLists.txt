find_package(hwy REQUIRED)

add_compile_options($<$<CONFIG:Release>:-O3>)

add_subdirectory(simd)
add_subdirectory(shapes)
add_subdirectory(broadphase)
add_subdirectory(narrowphase)
