arbiter_library(narrowphase
  SOURCES backstop.cpp clip.cpp collide.cpp contact.cpp convex.cpp facets.cpp feature.cpp gap.cpp gap_box.cpp gap_general.cpp
          gap_planar.cpp gap_triangle.cpp mesh_contact.cpp nearest.cpp patches.cpp queries.cpp seam.cpp
          way_out.cpp
  PUBLIC arbiter_shapes)
