#pragma once

#include <mutex>
#include <vector>

#include "host/letter.hpp"
#include "host/scheduler.hpp"

namespace arbiter::host {

/// Waking a room costs more than most letters do, so those that can wait for its next tick do.
enum class Urgency : uint8_t { acknowledgement, input, prompt, never };

/// The one place where the network's threads and a room's meet. Its lock is held only to move a letter.
class Mailbox {
 public:
  void set_alarm(Alarm alarm);

  /// Gives the number of times that the mail has been taken, by which each sender bounds what it has
  /// waiting. If the room has closed it gives nothing, and leaves the letter as it was.
  std::optional<uint64_t> post(Letter& letter);

  /// Replaces `letters`. Nothing rings the alarm from now until listen().
  void take(std::vector<Letter>& letters);
  /// Lets a letter this urgent ring the alarm. True if one is waiting already.
  bool listen(Urgency least);

  bool close_if_empty();
  /// Gives what was never taken.
  std::vector<Letter> close();

 private:
  std::mutex mutex_;
  Alarm alarm_;
  std::vector<Letter> letters_;
  Urgency most_urgent_ = Urgency::acknowledgement;
  Urgency listening_ = Urgency::never;
  uint64_t round_ = 0;
  bool closed_ = false;
};

}  // namespace arbiter::host
