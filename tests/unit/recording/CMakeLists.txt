arbiter_test(recording arbiter_recording arbiter_replay arbiter_encoding arbiter_scene arbiter_test_programs)
set_source_files_properties(sessions.cpp PROPERTIES
  COMPILE_DEFINITIONS ARBITER_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
