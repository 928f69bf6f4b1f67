#include "recording/tick_code.hpp"

#include <algorithm>

#include "recording/tables.hpp"

namespace arbiter::recording {
namespace {

/// This often the players are forgotten, which lets a reader start there and keeps memory flat.
constexpr uint32_t kTicksPerFreshTick = 256;

// What starts each entry. A larger number is an input of a known player.
constexpr uint32_t kCommandsTag = 0, kNewPlayerTag = 1, kFirstPlayerTag = 2;
constexpr uint32_t kJumpBit = 1 << 7;

struct InputFields {
  Vec3 move, look;
  uint32_t buttons;
};

bool is_input(const room::Command& command) { return std::holds_alternative<room::Input>(command); }

void encode_others(std::span<const room::Command> commands, Bytes& payload) {
  Builder builder;
  encoding::Encoder encoder;
  const auto list =
      write_list(builder, commands, [&](const auto& c) { return write_command(builder, encoder, c); });
  Bytes packed;
  append_table(packed, builder, rec::CreateCommands(builder, list, encoder.new_geometry(builder)));
  append_varint(payload, kCommandsTag);
  append_sized(payload, packed);
}

room::PlayerInput decode_input(ByteReader& reader, InputWords& words) {
  const auto changed = reader.value<uint8_t>();
  for (size_t i = 0; i < words.size(); ++i) {
    if ((changed >> i & 1) != 0) words[i] = reader.value<uint32_t>();
  }
  const auto fields = std::bit_cast<InputFields>(words);
  return {fields.move, fields.look, fields.buttons, (changed & kJumpBit) != 0};
}

}  // namespace

BlockKind TickEncoder::encode(std::span<const room::Command> commands, uint64_t hash, Bytes& payload) {
  const bool fresh = ticks_++ % kTicksPerFreshTick == 0;
  if (fresh) players_.clear();

  payload.clear();
  append_value(payload, hash);
  for (auto next = commands.begin(); next != commands.end();) {
    const auto input = std::find_if(next, commands.end(), is_input);
    if (input != next) encode_others({next, input}, payload);
    if (input == commands.end()) break;
    encode_input(std::get<room::Input>(*input), payload);
    next = input + 1;
  }
  return fresh ? BlockKind::fresh_tick : BlockKind::tick;
}

void TickEncoder::encode_input(const room::Input& input, Bytes& payload) {
  const auto [entry, is_new] =
      players_.try_emplace(input.player, Player{static_cast<uint32_t>(players_.size())});
  Player& player = entry->second;
  append_varint(payload, is_new ? kNewPlayerTag : kFirstPlayerTag + player.number);
  if (is_new) append_sized(payload, bytes_of(input.player));

  const auto& [move, look, buttons, jump] = input.input;
  const auto words = std::bit_cast<InputWords>(InputFields{move, look, buttons});
  const size_t changed_at = payload.size();
  payload.push_back(jump ? kJumpBit : 0);
  for (size_t i = 0; i < words.size(); ++i) {
    if (words[i] == player.last[i]) continue;
    payload[changed_at] |= 1 << i;
    append_value(payload, words[i]);
  }
  player.last = words;
}

uint64_t TickDecoder::decode(const Block& block, std::vector<room::Command>& commands) {
  if (block.kind == BlockKind::fresh_tick) players_.clear();
  commands.clear();
  ByteReader reader(block.payload);
  const auto hash = reader.value<uint64_t>();
  while (!reader.rest().empty()) {
    const uint32_t tag = reader.varint();
    if (tag == kCommandsTag) {
      const Unpacked<rec::Commands> run(reader.sized());
      for (const rec::Command* command : *run->list())
        commands.push_back(read_command(run.decoder(), *command));
      continue;
    }
    if (tag == kNewPlayerTag) players_.push_back({text_of(reader.sized())});
    const size_t number = tag == kNewPlayerTag ? players_.size() - 1 : tag - kFirstPlayerTag;
    if (number >= players_.size()) throw BadInput("it holds an input of no known player");
    commands.emplace_back(room::Input{players_[number].name, decode_input(reader, players_[number].last)});
  }
  return hash;
}

}  // namespace arbiter::recording
