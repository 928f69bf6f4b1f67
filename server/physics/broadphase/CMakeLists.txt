arbiter_library(broadphase SOURCES body_octree.cpp PUBLIC arbiter_shapes)
