find_package(hwy REQUIRED)

if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "wasm32")
  add_compile_options($<$<CONFIG:Release>:-O3>)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # By default it stops inlining in a large unit, and then calls even the arithmetic of vectors.
  add_compile_options($<$<CONFIG:Release>:--param=inline-unit-growth=200>)
  # By default it copies any struct of a few wide vectors through the stack.
  set(scalarize --param=sra-max-scalarization-size-Ospeed=8192 --param=dse-max-object-size=8192
                --param=sra-max-propagations=512)
  add_compile_options("$<$<CONFIG:Release>:${scalarize}>")
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    # It would clear and copy small structs with `rep` instructions, which are slow to start.
    set(strategy "vector_loop:1024:noalign,libcall:-1:noalign")
    add_compile_options("$<$<CONFIG:Release>:-mmemset-strategy=${strategy};-mmemcpy-strategy=${strategy}>")
  endif()
  # It would turn the kernels' loops over addresses into vectors, and then take each lane out again.
  set(ARBITER_KERNEL_OPTIONS -fno-tree-vectorize)
  # Nothing reads the exception flags, so a choice between two floats needs no branch. No result changes.
  add_compile_options(-fno-trapping-math)
endif()

add_subdirectory(math)
add_subdirectory(memory)
add_subdirectory(simd)
add_subdirectory(shapes)
add_subdirectory(broadphase)
add_subdirectory(narrowphase)
add_subdirectory(vehicle)
add_subdirectory(solver)
add_subdirectory(direct)

find_package(Threads REQUIRED)
arbiter_library(physics
  SOURCES executor.cpp limits.cpp world.cpp world/bodies.cpp world/checkpoint.cpp world/contact_recycling.cpp
    world/contacts.cpp world/continuous_collision.cpp world/direct_islands.cpp world/direct_priority.cpp
    world/direct_solver.cpp world/draft.cpp world/edits.cpp world/events.cpp world/excerpts.cpp
    world/internal_edges.cpp world/joint_springs.cpp world/joints.cpp world/limbs.cpp world/locality.cpp
    world/manifold_pool.cpp world/manifolds.cpp
    world/pairing.cpp world/queries.cpp world/redefine.cpp world/sleep.cpp
    world/solving.cpp world/step.cpp world/surface_effects.cpp world/surface_queries.cpp
    world/trigger_sweep.cpp world/validate.cpp world/vehicles.cpp
  PUBLIC arbiter_math arbiter_memory arbiter_shapes
  PRIVATE arbiter_broadphase arbiter_narrowphase arbiter_solver arbiter_direct Threads::Threads)
set_source_files_properties(world/contact_recycling.cpp PROPERTIES COMPILE_OPTIONS "${ARBITER_KERNEL_OPTIONS}")
