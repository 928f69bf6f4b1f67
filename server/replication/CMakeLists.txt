find_package(ZLIB REQUIRED)

arbiter_library(replication
  SOURCES channel.cpp geometry.cpp grid.cpp ledger.cpp open_pairs.cpp replicator.cpp state_feed.cpp subscriber.cpp
          view.cpp window.cpp
  PUBLIC arbiter_room arbiter_wire
  PRIVATE arbiter_encoding ZLIB::ZLIB)
