arbiter_library(broadphase SOURCES body_octree.cpp box_list.cpp broadphase.cpp sweep_and_prune.cpp sweep_and_prune_kernel.cpp
  PUBLIC arbiter_memory arbiter_shapes arbiter_simd)
