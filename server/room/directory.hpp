#pragma once

#include <map>
#include <string_view>
#include <unordered_map>

#include "physics/memory/cow_vector.hpp"
#include "room/frame.hpp"

namespace arbiter::room {

/// Which bodies and joints a room has, and what they are called.
class Directory {
 public:
  struct Body {
    using Bitwise = void;  // See BitwiseCopyable.

    physics::BodyId id;
    std::shared_ptr<const BodyInfo> info;
  };

  struct Joint {
    physics::JointId id;
    physics::BodyId a, b;
    std::shared_ptr<const JointDescription> description;  // With its frames in its bodies' spaces.
  };

  void add(Body body);
  void add(Joint joint);
  /// With the same id and name.
  void replace(Body body) { slots_[body.id.slot] = std::move(body); }
  void replace(Joint joint) { joints_.at(joint.id.serial) = std::move(joint); }
  /// Its joints must have gone first.
  void remove(physics::BodyId body);
  void remove(physics::JointId joint);

  // By name or as "#ID". Null if there is none. The pointers last until the next change.
  const Body* find_body(std::string_view name) const;
  const Body* find_body(BodyNumber number) const;
  const Joint* find_joint(std::string_view name) const;
  const BodyInfo& info(physics::BodyId body) const { return *slots_[body.slot].info; }

  const Body& operator[](physics::BodyId body) const { return slots_[body.slot]; }

  /// Oldest first.
  std::vector<Body> bodies() const;
  /// By serial.
  const std::map<uint32_t, Joint>& joints() const { return joints_; }
  std::vector<Joint> joints_of(physics::BodyId body) const;
  /// Whether a joint keeps the two from colliding.
  bool joined(physics::BodyId a, physics::BodyId b) const;
  size_t body_count() const { return body_count_; }

  /// As CowVector::freeze().
  void freeze();

  // The greatest that have been given out, whether or not they are still there.
  BodyNumber last_body_number = 0;
  uint32_t last_joint_number = 0;

 private:
  struct NameHash : std::hash<std::string_view> {
    using is_transparent = void;
  };
  using Names = std::unordered_map<std::string, uint32_t, NameHash, std::equal_to<>>;

  CowVector<Body> slots_;
  size_t body_count_ = 0;
  std::unordered_map<BodyNumber, uint32_t> slot_of_number_;  // Only where the two differ.
  Names slot_of_name_;
  /// The names that it had when it was frozen, whose bodies may have gone since.
  std::shared_ptr<const Names> number_of_frozen_name_;
  std::map<uint32_t, Joint> joints_;
  Names joint_of_name_;
  std::multimap<BodyNumber, uint32_t> joints_of_body_;  // Equal keys stay oldest first.
};

}  // namespace arbiter::room
