#include "host/sessions/server_messages.hpp"

namespace arbiter::host {
namespace {

using Builder = flatbuffers::FlatBufferBuilder;

flatbuffers::Offset<flatbuffers::String> add_text(Builder& builder, std::string_view text) {
  return builder.CreateString(text.empty() ? "" : text.data(), text.size());
}

flatbuffers::Offset<wire::Notice> add_notice(Builder& builder, const Notice& notice) {
  const auto name = add_text(builder, notice.name);
  const auto data = notice.change == wire::Change::told ? add_text(builder, notice.data) : 0;
  wire::TableWriter<wire::Notice> table(builder);
  table.add(wire::Notice::VT_CHANGE, notice.change);
  table.add(wire::Notice::VT_NAME, name);
  if (notice.change == wire::Change::told) table.add(wire::Notice::VT_DATA, data);
  if (notice.change == wire::Change::input) wire::add_input(table, notice.input, /*with_zero_vectors=*/true);
  return table.finish();
}

template <class Table>
Bytes framed(Builder& builder, flatbuffers::Offset<Table> message) {
  Bytes bytes;
  wire::write_to_client(builder, message, bytes);
  return bytes;
}

}  // namespace

Bytes encode_welcome(const Welcome& w) {
  Builder builder;
  return framed(builder,
                wire::CreateWelcomeDirect(builder, wire::kProtocolVersion, w.role, w.name.c_str(),
                                          w.room.c_str(), w.body, w.resume_token.c_str(), w.resumed,
                                          w.last_input, w.tick, w.tick_rate, w.snapshot_interval,
                                          w.scene.empty() ? nullptr : w.scene.c_str(), w.seed, w.in_step));
}

Bytes encode_goodbye(wire::Reason reason, std::string_view text) {
  Builder builder;
  return framed(builder, wire::CreateGoodbye(builder, reason, add_text(builder, text)));
}

Bytes encode_pong(uint64_t time_us, uint32_t tick, float fraction) {
  Builder builder;
  return framed(builder, wire::CreatePong(builder, time_us, tick, fraction));
}

Bytes encode_status(const Status& s) {
  Builder builder;
  return framed(builder,
                wire::CreateStatus(builder, s.tick, s.paused, s.speed, s.playback, s.first_tick, s.last_tick,
                                   s.mean_tick_ms, s.max_tick_ms, s.late_ticks, s.draining));
}

Bytes encode_turn(uint32_t number) {
  Builder builder;
  return framed(builder, wire::CreateTurn(builder, number));
}

Bytes encode_note(uint32_t tick, std::string_view text) {
  Builder builder;
  return framed(builder, wire::CreateNote(builder, tick, add_text(builder, text)));
}

Bytes encode_results(uint32_t id, uint32_t tick, std::string_view json) {
  Builder builder;
  return framed(builder, wire::CreateReply(builder, id, tick, {}, add_text(builder, json)));
}

Bytes encode_refusal(uint32_t id, uint32_t tick, std::string_view error) {
  Builder builder;
  return framed(builder, wire::CreateReply(builder, id, tick, add_text(builder, error)));
}

Bytes encode_closing(uint32_t id, uint32_t tick, wire::Reason reason) {
  Builder builder;
  return framed(builder, wire::CreateReplyDirect(builder, id, tick, "the room is closing", nullptr, reason));
}

Bytes encode_activity(uint32_t tick, std::span<const Notice> notices, bool whole) {
  Builder builder;
  std::vector<flatbuffers::Offset<wire::Notice>> tables;
  tables.reserve(notices.size());
  for (const Notice& notice : notices) tables.push_back(add_notice(builder, notice));
  return framed(builder, wire::CreateActivity(builder, tick, builder.CreateVector(tables), whole));
}

}  // namespace arbiter::host
