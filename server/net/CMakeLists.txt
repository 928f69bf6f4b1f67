include(${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)

find_package(Boost 1.81 CONFIG REQUIRED)
find_package(Threads REQUIRED)

arbiter_library(net
  SOURCES connection.cpp http.cpp lane.cpp listener.cpp pages.cpp room_threads.cpp server.cpp tcp.cpp
  PUBLIC arbiter_host
  PRIVATE Boost::headers Threads::Threads)

# With ARBITER_VIEWER, client/web makes this target, which builds these files.
arbiter_embed(arbiter_net net::viewer_files ${ARBITER_VIEWER_FILES})
if(TARGET arbiter_viewer)
  add_dependencies(arbiter_net arbiter_viewer)
endif()
