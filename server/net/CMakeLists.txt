find_package(Boost 1.81 CONFIG REQUIRED)
find_package(Threads REQUIRED)

arbiter_library(sockets
  SOURCES connection.cpp http.cpp lane.cpp listener.cpp tcp.cpp
  PRIVATE Boost::headers Threads::Threads)
