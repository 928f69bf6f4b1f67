#include "replication/view.hpp"

#include "encoding/values.hpp"

namespace arbiter::replication {

void Tidings::clear() {
  added.clear();
  events.clear();
  broken_joints.clear();
  removed.clear();
  values.clear();
}

void View::follow(room::BodyNumber body) {
  follows_ = true;
  followed_ = body;
  moved_ = true;
}

void View::look(std::optional<Vec3> center, float radius_m) {
  center_ = center;
  chosen_radius_m_ = radius_m;
  moved_ = true;
}

void View::clear() {
  known_ = {};
  near_ = {};
  scanned_ = 0;
  joining_ = true;
}

void View::recenter(const Ledger& ledger) {
  known_.resize(ledger.slot_count());
  if (const Slot own = ledger.slot_of(followed_); own != kNoSlot) center_ = ledger.ball(own).center;
  if (listing_ == limited()) return;
  listing_ = limited();
  near_.clear();
  scanned_ = 0;
  for (Slot slot = 0; listing_ && slot < ledger.slot_count(); ++slot) {
    if (knows(slot) && !ledger[slot].fixed) near_.push_back(slot);
  }
}

void View::hear(const Ledger& ledger, Journal::Bookmark from, bool with_events, Tidings& tidings) {
  recenter(ledger);
  const auto hidden = [&](Slot slot) { return slot != kNoSlot && known_[slot] == 0; };
  for (Journal::Bookmark page = from; page < ledger.journal().end(); ++page) {
    const News& news = ledger.journal()[page];
    for (const auto& [slot, ball] : news.added) {
      const bool near = center_ && overlaps({*center_, sight_m()}, ball);
      if (!limited() || near || ledger[slot].fixed) admit(ledger, slot, tidings);
    }

    const std::string* joint = news.broken_joints.data();
    for (size_t i = 0; with_events && i < news.events.size(); ++i) {
      const bool heard = !hidden(news.parties[i].a) && !hidden(news.parties[i].b);
      if (heard) tidings.events.push_back(news.events[i]);
      if (news.broken_joints.empty() || news.events[i].type() != fb::EventType::joint_break) continue;
      if (heard) tidings.broken_joints.push_back(joint);
      ++joint;
    }

    for (const Slot slot : news.removed) {
      if (knows(slot)) tidings.removed.push_back(ledger[slot].id);
      known_[slot] = 0;
    }
    for (const auto& [key, value] : news.values) tidings.values.emplace_back(&key, &value);
  }
}

void View::update(const Ledger& ledger, size_t max_bodies, Tidings& tidings) {
  if (settled() && (!limited() || ledger.last_change() <= updated_)) return;
  updated_ = ledger.version();
  moved_ = joining_ = false;

  drop_distant(ledger, tidings);
  const Slot own = ledger.slot_of(followed_);
  if (own != kNoSlot && !knows(own)) enter(ledger, own, tidings);

  const auto offer = [&](Slot slot) {
    if (knows(slot)) return true;
    if (max_bodies == 0) {
      joining_ = true;
      return false;
    }
    --max_bodies;
    enter(ledger, slot, tidings);
    return true;
  };
  for (; scanned_ < ledger.slot_count(); ++scanned_) {
    const Ledger::Body& body = ledger[scanned_];
    if (body.alive && (body.fixed || !limited()) && !offer(scanned_)) break;
  }
  if (limited() && center_) ledger.find({*center_, sight_m()}, known_, [&](Slot slot) { offer(slot); });
}

void View::admit(const Ledger& ledger, Slot slot, Tidings& tidings) {
  known_[slot] = 1;
  tidings.added.push_back(slot);
  if (listing_ && !ledger[slot].fixed) near_.push_back(slot);
}

void View::enter(const Ledger& ledger, Slot slot, Tidings& tidings) {
  admit(ledger, slot, tidings);
  tell_pairs(ledger, slot, true, tidings);
}

void View::drop_distant(const Ledger& ledger, Tidings& tidings) {
  const Ball edge{center_.value_or(Vec3{}), sight_m() + margin_m_};
  for (size_t i = near_.size(); i-- > 0;) {
    const Slot slot = near_[i];
    if (known_[slot] != 0 && overlaps(edge, ledger.ball(slot))) [[likely]]
      continue;
    near_[i] = near_.back();
    near_.pop_back();
    if (known_[slot] == 0) continue;  // It was removed.
    tell_pairs(ledger, slot, false, tidings);
    tidings.removed.push_back(ledger[slot].id);
    known_[slot] = 0;
  }
}

void View::tell_pairs(const Ledger& ledger, Slot slot, bool open, Tidings& tidings) const {
  using enum fb::EventType;
  for (const uint32_t index : ledger.pairs().of(slot)) {
    const OpenPairs::Pair& pair = ledger.pairs()[index];
    const auto [a, b] = pair.bodies;
    if (!knows(a) || !knows(b)) continue;
    const fb::EventType type = open ? (pair.trigger ? trigger_enter : collision_enter)
                                    : (pair.trigger ? trigger_exit : collision_exit);
    tidings.events.emplace_back(ledger.tick(), ledger[a].id, ledger[b].id, type, true,
                                open ? encoding::to_fb(pair.touch) : fb::Touch());
  }
}

}  // namespace arbiter::replication
