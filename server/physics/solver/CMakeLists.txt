arbiter_library(solver SOURCES batch_memory.cpp joint_constraint.cpp region_solver.cpp regions.cpp
  graph_coloring.cpp solver.cpp body_kernel.cpp contact_kernel.cpp joint_kernel.cpp
  pivot_kernel.cpp wheel_solver.cpp PUBLIC arbiter_simd arbiter_vehicle)
target_compile_options(arbiter_solver PRIVATE ${ARBITER_KERNEL_OPTIONS})
