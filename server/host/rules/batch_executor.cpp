#include "host/rules/batch_executor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cassert>

#include "base/overloaded.hpp"
#include "base/text.hpp"
#include "host/rules/translation.hpp"
#include "room/limits.hpp"

namespace arbiter::host {
namespace {

constexpr uint32_t kMaxAdvanceTicks = 100'000;
constexpr size_t kMaxReasonBytes = 256;
constexpr float kMaxBan_s = 1e9F;

struct Refusal : std::runtime_error {
  Refusal(uint32_t place, std::string_view cause)
      : std::runtime_error(fmt::format("step {}: {}", place, cause)), reason(cause) {}

  std::string reason;
};

Result skipped_for(std::string error) { return {.type = Result::Type::skipped, .error = std::move(error)}; }

std::string too_much_work(uint32_t most) {
  return fmt::format("the query would test more than {} bodies and triangles", most);
}

}  // namespace

BatchExecutor::BatchExecutor(const room::Room& room, CommandQueue& queue, Timeline& timeline,
                             RoomControl& control, const Settings& settings)
    : room_(room),
      queue_(queue),
      timeline_(timeline),
      control_(control),
      settings_(settings),
      lag_compensator_(room, queue, timeline, control, settings) {
  mirror_.apply(room.whole());
}

void BatchExecutor::follow(std::span<const room::Command> commands, const room::Frame& frame,
                           bool has_clients) {
  assert(frame.tick == mirror_.tick() + 1);
  mirror_.apply(frame);
  lag_compensator_.follow(commands, frame, mirror_, has_clients);
}

std::optional<Reply> BatchExecutor::execute(const Batch& batch, std::optional<ReplyAddress> reply_to) try {
  Plan planned = plan(batch);
  const Overloaded attribute{[&](room::Attributed auto& one) { one.by_rules = !reply_to || reply_to->rules; },
                             [](auto&) {}};
  for (room::Command& command : planned.commands) std::visit(attribute, command);
  // Rules behave alike whether the clock runs or a test steps it.
  const bool running = !timeline_.paused() || (reply_to && reply_to->rules && !control_.paused_by_rules());
  // Commands that are already queued get their tick before the room pauses.
  const bool last_tick_first = running && planned.pause == true && (planned.changes || !pending_.empty());
  if (last_tick_first) planned.ticks = std::max(planned.ticks, 1U);

  const bool will_tick = planned.ticks > 0 || !planned.pause.value_or(!running);
  bool queued = planned.changes || (planned.asks && planned.ticks > 0 && reply_to);
  if (queued && planned.asks && !(reply_to && will_tick)) {
    const auto query = std::ranges::find_if(planned.commands, room::is_query) - planned.commands.begin();
    throw Refusal(planned.places[query],
                  reply_to ? "in a paused room, a query among commands needs a \"step\" after it"
                           : "rules must keep queries and commands in separate batches");
  }

  queued ? enqueue(batch, planned) : ask_now(batch, planned);
  queued = queued && !planned.places.empty();
  const bool waits = reply_to && will_tick && (queued || planned.ticks > 0);
  const auto first_command =
      static_cast<uint32_t>(queue_.commands().size() - (queued ? planned.places.size() : 0));
  if (queued && !waits) {
    for (const uint32_t place : planned.places) planned.results[place].type = Result::Type::queued;
  }

  const uint32_t ticks_to_show = std::max(planned.ticks, queued ? 1U : 0U);
  for (size_t i = 0; i < batch.steps.size(); ++i) {
    if (!planned.skips(batch.places[i])) act(batch.steps[i], will_tick ? ticks_to_show : 0);
  }
  if (planned.pause) timeline_.set_paused(*planned.pause);
  if (planned.ticks > 0) timeline_.step(planned.ticks);
  if (!waits) return Reply{.tick = tick() + ticks_to_show, .results = std::move(planned.results)};
  pending_.push_back({*reply_to, tick() + 1, tick() + ticks_to_show, first_command, std::move(planned.places),
                      std::move(planned.results)});
  return {};
} catch (const Refusal& refusal) {
  return Reply{tick(), refusal.what()};
}

BatchExecutor::Plan BatchExecutor::plan(const Batch& batch) {
  Plan planned;
  planned.results.resize(batch.places.empty() ? 0 : batch.places.back() + 1);
  for (size_t i = 0; i < batch.steps.size(); ++i) {
    if (planned.ticks > 0) throw Refusal(batch.places[i - 1], "\"step\" must be the last of its batch");
    try {
      plan_step(batch.steps[i], batch.places[i], planned);
    } catch (const Refusal& refusal) {
      if (!batch.optional[batch.places[i]]) throw;
      planned.results[batch.places[i]] = skipped_for(refusal.reason);
    }
  }
  return planned;
}

void BatchExecutor::enqueue(const Batch& batch, Plan& planned) {
  std::vector<std::optional<uint32_t>> optional_steps;
  optional_steps.reserve(planned.places.size());
  for (const uint32_t place : planned.places)
    optional_steps.push_back(batch.optional[place] ? std::optional(place) : std::nullopt);
  std::vector<room::Answer> skipped;
  if (const auto refusal = queue_.add(planned.commands, optional_steps, skipped))
    throw Refusal(planned.places[refusal->command], refusal->error);

  for (const room::Answer& refusal : skipped)
    planned.results[planned.places[refusal.command]] = skipped_for(refusal.error);
  std::erase_if(planned.places, [&](uint32_t place) { return planned.skips(place); });
}

void BatchExecutor::ask_now(const Batch& batch, Plan& planned) {
  for (size_t i = 0; i < planned.commands.size(); ++i) {
    const uint32_t place = planned.places[i];
    planned.results[place] = result_of(room_.ask(planned.commands[i]));
    if (planned.skips(place) && !batch.optional[place]) throw Refusal(place, planned.results[place].error);
  }
}

void BatchExecutor::plan_step(const Step& step, uint32_t place, Plan& planned) {
  const auto require = [&](bool holds, std::string_view otherwise) {
    if (!holds) throw Refusal(place, otherwise);
  };
  const auto command = [&](const room::Command& given) {
    uint32_t work_left = settings_.limits.max_query_work + 1;
    if (is_query(given)) room_.ask(given, &work_left);
    if (work_left == 0) throw Refusal(place, too_much_work(settings_.limits.max_query_work));
    (is_query(given) ? planned.asks : planned.changes) = true;
    planned.commands.push_back(given);
    planned.places.push_back(place);
  };
  const auto require_player = [&](const std::string& name) {
    const auto joins = [&](const room::Command& earlier) {
      const auto* join = std::get_if<room::Join>(&earlier);
      return join && join->player == name;
    };
    if (is_player(name)) return;
    if (std::ranges::any_of(planned.commands, joins) || std::ranges::any_of(queue_.commands(), joins)) return;
    throw Refusal(place, "there is no player " + in_quotes(name));
  };

  const auto move = [&](const Move& given) {
    require_player(given.player);
    command(room::Set{
        .body = given.player, .position = given.position, .velocity = Vec3{}, .angular_velocity = Vec3{}});
  };
  const auto message = [&](const Message& given) {
    if (!given.player.empty()) require_player(given.player);
    const room::Problem problem = room::check_text(given.text, "message: text", room::kMaxMessageBytes);
    require(problem.empty(), problem);
  };
  const auto kick = [&](const Kick& given) {
    require(given.ban_seconds >= 0 && given.ban_seconds <= kMaxBan_s,
            "kick: ban_seconds must be from 0 to 1e9");
    command(room::Leave{given.player});
  };
  const auto advance = [&](const Advance& given) {
    require(given.ticks >= 1 && given.ticks <= kMaxAdvanceTicks,
            fmt::format("\"step\" takes from 1 to {} ticks", kMaxAdvanceTicks));
    planned.ticks = given.ticks;
  };
  const auto open_room = [&](const OpenRoom& given) {
    const room::Problem problem = control_.refusal(given);
    require(problem.empty(), "open_room: " + problem);
  };
  std::visit(Overloaded{command, move, message, advance, open_room,
                        [&](const QueryAsSeen& query) { planned.results[place] = ask_as_seen(query, place); },
                        [&](const Unreadable& given) { require(false, given.error); }, kick,
                        [&](const Pause& pause) { planned.pause = pause.paused; }, [](const KeepOpen&) {},
                        [](const Close&) {}},
             step);
}

bool BatchExecutor::is_player(const std::string& name) const {
  const room::Mirror::Body* body = mirror_.find(room_.find(name).serial);
  return (body && body->info->player && body->info->description.name == name) || control_.sight_of(name);
}

Result BatchExecutor::ask_as_seen(const QueryAsSeen& asked, uint32_t place) {
  if (const room::Problem problem = room_.admission().refusal(asked.query); !problem.empty())
    throw Refusal(place, problem);
  if (!is_player(asked.player)) throw Refusal(place, "there is no player " + in_quotes(asked.player));

  uint32_t work = settings_.limits.max_query_work + 1;
  const room::Answer answer = lag_compensator_.ask(asked, work);
  if (work == 0) throw Refusal(place, too_much_work(settings_.limits.max_query_work));
  return result_of(answer);
}

void BatchExecutor::act(const Step& step, uint32_t ticks_to_run) {
  if (const auto* message = std::get_if<Message>(&step)) {
    control_.send_message(*message, tick() + std::min(ticks_to_run, 1U));
    queue_.add_if_allowed(room::Message{message->text, message->player});  // For the recording.
  } else if (const auto* open = std::get_if<OpenRoom>(&step)) {
    control_.open_room(*open);
  } else if (const auto* kick = std::get_if<Kick>(&step)) {
    control_.kick(kick->player, printable(kick->reason, kMaxReasonBytes), from_seconds(kick->ban_seconds));
  } else if (const auto* keep = std::get_if<KeepOpen>(&step)) {
    timeline_.keep_open(keep->keep);
  } else if (const auto* close = std::get_if<Close>(&step)) {
    timeline_.end_after(ticks_to_run, close->reason.empty() ? "the match is over"
                                                            : printable(close->reason, kMaxReasonBytes));
  }
}

void BatchExecutor::finish_pending(const room::Frame& frame) {
  for (Pending& pending : pending_) {
    if (pending.applies_at != frame.tick) continue;
    auto answer = std::ranges::lower_bound(frame.answers, pending.first_command, {}, &room::Answer::command);
    for (; answer != frame.answers.end() && answer->command - pending.first_command < pending.places.size();
         ++answer) {
      Result& result = pending.results[pending.places[answer->command - pending.first_command]];
      if (result.type == Result::Type::done) result = result_of(*answer);  // The first of a spawn's copies.
    }
  }
  std::erase_if(pending_, [&](const Pending& pending) {
    if (pending.reply_at == frame.tick) control_.reply(pending.reply_to, {tick(), {}, pending.results});
    return pending.reply_at == frame.tick;
  });
}

void BatchExecutor::cancel_pending() {
  for (const Pending& pending : std::exchange(pending_, {})) {
    if (pending.applies_at <= tick()) {
      control_.reply(pending.reply_to, {tick(), {}, pending.results});
    } else {
      control_.cancel(pending.reply_to);
    }
  }
}

Result BatchExecutor::result_of(const room::Answer& answer) const {
  using enum Result::Type;
  constexpr std::array kTypes{skipped, spawned, hit, miss, overlap, explosion};  // By Answer::Kind.
  Result result{.type = kTypes[static_cast<size_t>(answer.kind)],
                .distance = answer.distance,
                .point = to_public(answer.point),
                .normal = to_public(answer.normal),
                .local_point = to_public(answer.local_point),
                .shares = answer.shares,
                .error = answer.error};
  if (result.type == spawned || result.type == hit) result.id = answer.bodies[0];
  for (const room::BodyNumber id : answer.bodies) result.bodies.push_back(mirror_.name_of(id));
  return result;
}

}  // namespace arbiter::host
