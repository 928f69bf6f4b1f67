#pragma once
// Any body or joint can be called "#ID", and one without a name is always shown so.

#include <charconv>
#include <string_view>

#include "room/frame.hpp"

namespace arbiter::room {

inline std::string unnamed(uint32_t number) { return '#' + std::to_string(number); }

inline std::string display_name(const BodyInfo& body) {
  return body.description.name.empty() ? unnamed(body.id) : body.description.name;
}

/// The ID of "#ID", or 0 for any other text.
inline uint32_t number_in(std::string_view name) {
  if (!name.starts_with('#') || name.starts_with("#0")) return 0;
  uint32_t number = 0;
  const char* end = name.data() + name.size();
  return std::from_chars(name.data() + 1, end, number).ptr == end ? number : 0;
}

}  // namespace arbiter::room
