#pragma once

#include <map>
#include <ranges>

#include "replication/settings.hpp"
#include "replication/slot_set.hpp"

namespace arbiter::replication {

/// The clients that may see a value.
class Audience {
 public:
  /// Of a value that is not set: nobody.
  Audience() = default;
  explicit Audience(const room::SetValue& value);

  bool includes(const Subscription& client) const;
  size_t size_bytes() const;

 private:
  bool is_set_ = false;
  std::shared_ptr<const std::vector<std::string>> players_;  // Sorted. Null for everyone.
};

/// One setting of a value. A client that was in its audience, and no longer is, is told that it is empty.
struct ValueChange {
  Slot body = kNoSlot;
  std::string key, text;
  Audience before, after;
  bool same_text = false;
};

/// The values that are set: the room's own, under the body 0, and those of its bodies.
class ValueTable {
 public:
  using Key = std::pair<room::BodyNumber, std::string>;
  struct Value {
    std::string text;
    Audience audience;
  };

  ValueChange set(room::BodyNumber body, Slot slot, const room::SetValue& value);
  void erase(room::BodyNumber body);

  auto of(room::BodyNumber body) const {
    const auto first = values_.lower_bound({body, {}});
    auto last = first;
    while (last != values_.end() && last->first.first == body) ++last;
    return std::ranges::subrange(first, last);
  }

 private:
  std::map<Key, Value> values_;
};

}  // namespace arbiter::replication
