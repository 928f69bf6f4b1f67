find_package(Qhull REQUIRED)

arbiter_library(fitting
  SOURCES cloud.cpp hulls.cpp oriented_box.cpp qhull.cpp spheres.cpp
  PUBLIC arbiter_shapes
  PRIVATE Qhull::qhull_r)
# Qhull's header defines macros with everyday names.
set_source_files_properties(qhull.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
