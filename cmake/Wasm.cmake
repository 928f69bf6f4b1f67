# The whole of the WebAssembly build, after WasmToolchain.cmake.

# These libraries are used as headers alone. They get a folder of their own, since the rest of the system's
# headers are not for this target.
set(headers ${PROJECT_BINARY_DIR}/include)
file(MAKE_DIRECTORY ${headers})
foreach(header flatbuffers hwy rapidjson xxhash.h)
  find_path(ARBITER_FOLDER_OF_${header} ${header} PATHS /usr/local/include /usr/include REQUIRED)
  file(CREATE_LINK ${ARBITER_FOLDER_OF_${header}}/${header} ${headers}/${header} SYMBOLIC)
endforeach()
include_directories(SYSTEM ${headers})
foreach(target flatbuffers::flatbuffers hwy::hwy Threads::Threads)
  add_library(${target} INTERFACE IMPORTED)
  string(REGEX REPLACE "::.*" "" package ${target})
  string(TOLOWER ${package} package)
  file(WRITE ${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/${package}-config.cmake "")
endforeach()

# This target passes every Vec3 through memory, so it gains much from inlining across units. It cannot unwind,
# so it needs no code for that.
add_compile_options(-flto -fignore-exceptions)
add_link_options(-flto LINKER:--compress-relocations,-mllvm,-enable-merge-functions)

# Binaryen shrinks a module after its link. The lowest memory is the far end of the stack, so it may assume that no
# pointer is small, and fold offsets into loads.
find_program(ARBITER_WASM_OPT wasm-opt REQUIRED)
add_link_options(-Oz)
function(arbiter_wasm_module name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${ARGN} arbiter_wasm_runtime)
  set(features simd bulk-memory nontrapping-float-to-int sign-ext mutable-globals reference-types multivalue)
  list(TRANSFORM features PREPEND --enable-)
  add_custom_command(TARGET ${name} POST_BUILD VERBATIM
    COMMAND ${ARBITER_WASM_OPT} ${features} -Oz --low-memory-unused $<TARGET_FILE:${name}> -o $<TARGET_FILE:${name}>)
endfunction()

# Every player downloads the module, so only what runs for each contact in each tick is compiled for speed.
add_compile_options(-Os "SHELL:-include ${PROJECT_SOURCE_DIR}/client/prediction/wasm/small_algorithms.hpp")
arbiter_library(base SOURCES base/utf8.cpp)
foreach(folder schema server/physics server/room server/encoding client/prediction client/prediction/wasm)
  add_subdirectory(${folder})
endforeach()
foreach(library base direct encoding prediction room shapes)
  target_compile_options(arbiter_${library} PRIVATE -Oz)
endforeach()

# arbiter_compile_for_speed(LIBRARY SOURCE...), by their paths from the library's folder.
function(arbiter_compile_for_speed library)
  get_target_property(folder arbiter_${library} SOURCE_DIR)
  list(TRANSFORM ARGN PREPEND ${folder}/)
  set_source_files_properties(${ARGN} TARGET_DIRECTORY arbiter_${library} PROPERTIES COMPILE_OPTIONS -O2)
endfunction()
target_compile_options(arbiter_narrowphase PRIVATE -O2)
arbiter_compile_for_speed(direct block_cholesky.cpp constraint_system.cpp)
arbiter_compile_for_speed(solver body_kernel.cpp contact_kernel.cpp)
arbiter_compile_for_speed(physics world/contact_recycling.cpp world/contacts.cpp world/internal_edges.cpp
  world/manifolds.cpp)

# Only what the modules link.
set_property(DIRECTORY schema PROPERTY EXCLUDE_FROM_ALL ON)
if(ARBITER_TESTS)
  add_subdirectory(tests/determinism/wasm)
endif()
