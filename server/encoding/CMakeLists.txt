arbiter_library(encoding SOURCES decoder.cpp encoder.cpp PUBLIC arbiter_room arbiter_schema)
