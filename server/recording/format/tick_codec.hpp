#pragma once
// A tick block: the state hash, then the commands. It is written at once, by itself, and is too small for
// zstd to help. Nearly all commands are inputs, so an input holds only what its player has changed.

#include <unordered_map>

#include "recording/format/blocks.hpp"
#include "room/command.hpp"

namespace arbiter::recording {

class TickEncoder {
 public:
  /// Replaces `payload`.
  BlockKind encode(std::span<const room::Command> commands, uint64_t hash, Bytes& payload);

 private:
  struct Player {
    uint32_t number = 0;
    room::PlayerInput last;
  };

  void encode_input(const room::Input& input, Bytes& payload);

  std::unordered_map<std::string, Player> players_;
  uint32_t ticks_ = 0;
};

class TickDecoder {
 public:
  explicit TickDecoder(uint32_t format_version) : format_version_(format_version) {}

  /// Takes tick blocks in order, from a fresh one. Replaces `commands`, and returns the hash.
  uint64_t decode(const Block& block, std::vector<room::Command>& commands);

 private:
  struct Player {
    std::string name;
    room::PlayerInput last;
  };

  uint32_t format_version_;
  std::vector<Player> players_;
};

}  // namespace arbiter::recording
