arbiter_library(shapes
  SOURCES compound.cpp hull.cpp mass.cpp mesh.cpp mesh_queries.cpp octree.cpp octree_walk.cpp ray.cpp shape.cpp
          sharp_edges.cpp
  PUBLIC arbiter_simd)
# Highway compiles these once for each SIMD level, by having them include themselves.
set_source_files_properties(mesh_queries.cpp octree_walk.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
