#include "host/mailbox.hpp"

#include <utility>

namespace arbiter::host {
namespace {

Urgency urgency_of(const Letter::Content& content) {
  if (std::holds_alternative<Ack>(content)) return Urgency::acknowledgement;
  const bool steers = std::holds_alternative<StampedInput>(content) || std::holds_alternative<View>(content);
  return steers ? Urgency::input : Urgency::prompt;
}

}  // namespace

void Mailbox::set_alarm(Alarm alarm) {
  const std::lock_guard lock(mutex_);
  alarm_ = std::move(alarm);
}

std::optional<uint64_t> Mailbox::post(Letter& letter) {
  const Urgency urgency = urgency_of(letter.content);
  std::unique_lock lock(mutex_);
  if (closed_) return {};
  letters_.push_back(std::move(letter));
  most_urgent_ = std::max(most_urgent_, urgency);
  const uint64_t round = round_;
  if (urgency >= listening_) {
    listening_ = Urgency::never;
    lock.unlock();
    alarm_();
  }
  return round;
}

void Mailbox::take(std::vector<Letter>& letters) {
  letters.clear();
  const std::lock_guard lock(mutex_);
  letters.swap(letters_);
  most_urgent_ = Urgency::acknowledgement;
  listening_ = Urgency::never;
  ++round_;
}

bool Mailbox::listen(Urgency least) {
  const std::lock_guard lock(mutex_);
  if (!letters_.empty() && most_urgent_ >= least) return true;
  listening_ = least;
  return false;
}

bool Mailbox::close_if_empty() {
  const std::lock_guard lock(mutex_);
  if (letters_.empty()) closed_ = true;
  return closed_;
}

std::vector<Letter> Mailbox::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  return std::exchange(letters_, {});
}

}  // namespace arbiter::host
