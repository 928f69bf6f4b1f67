arbiter_test(narrowphase arbiter_physics arbiter_fitting)
# The reference searches thousands of directions for each pair.
set_source_files_properties(reference.cpp PROPERTIES COMPILE_OPTIONS -O2)
