find_package(ZLIB REQUIRED)

arbiter_library(replication
  SOURCES channel.cpp component_selector.cpp event_encoder.cpp event_filter.cpp geometry.cpp grid.cpp
          interest_set.cpp neighbours.cpp open_pairs.cpp prediction_feed.cpp replicated_state.cpp replicator.cpp
          send_window.cpp state_selector.cpp subscriber.cpp values.cpp
  PUBLIC arbiter_encoding arbiter_room arbiter_wire
  PRIVATE ZLIB::ZLIB)
