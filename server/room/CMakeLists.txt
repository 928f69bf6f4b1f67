arbiter_library(room
  SOURCES description.cpp limits.cpp mirror.cpp
  PUBLIC $<TARGET_NAME_IF_EXISTS:arbiter_physics> $<TARGET_NAME_IF_EXISTS:arbiter_shapes>)
