find_package(fmt REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc i18n)
find_package(OpenSSL REQUIRED)
find_package(spdlog REQUIRED)

arbiter_library(host
  SOURCES host.cpp room_scene.cpp timeline.cpp monitoring/log.cpp monitoring/monitor.cpp monitoring/room_meter.cpp
          inspection/body_report.cpp inspection/body_tracks.cpp inspection/event_log.cpp inspection/inspector.cpp
          inspection/overlays.cpp inspection/resimulation.cpp sessions/inspection_request.cpp
          rooms/hosted_room.cpp rooms/live_room.cpp rooms/replay_room.cpp
          rooms/request_queue.cpp rooms/room_manager.cpp rooms/room_runner.cpp rooms/run_queue.cpp
          rooms/supervised_rules.cpp rules/batch.cpp
          rules/batch_executor.cpp rules/command_queue.cpp rules/lag_compensator.cpp rules/pose_history.cpp
          rules/rewound_world.cpp rules/recorded_players.cpp rules/rules_host.cpp rules/translation.cpp
          sessions/access_control.cpp sessions/accounts.cpp sessions/authenticator.cpp
          sessions/client_connection.cpp sessions/client_stream.cpp sessions/confusables.cpp sessions/forwarder.cpp
          sessions/input_buffer.cpp sessions/mailbox.cpp sessions/request.cpp sessions/room_message.cpp
          sessions/secrets.cpp sessions/server_context.cpp sessions/server_messages.cpp sessions/session_table.cpp
  PUBLIC arbiter_recording arbiter_replication arbiter_room arbiter_scene arbiter_tokens arbiter_wire spdlog::spdlog
  PRIVATE arbiter_encoding fmt::fmt ICU::i18n ICU::uc OpenSSL::Crypto)
target_include_directories(arbiter_host PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                               $<BUILD_INTERFACE:${ARBITER_GENERATED_DIR}/server>)
