#include "host/rooms/request_queue.hpp"

namespace arbiter::host {
namespace {

constexpr size_t kMaxControllersBytes = 16 << 20;
constexpr size_t kMaxWaitingPerClient = 256;

size_t bytes_held_by(const Request& request) { return sizeof(request) + request.weight_bytes; }

}  // namespace

void RequestQueue::add(Session& from, Question question) {
  if (from.role() != wire::Role::controller) {
    std::deque<Question>& waiting = of_clients_[from.connection()];
    if (waiting.size() == kMaxWaitingPerClient) {
      return room_.sessions().drop(from, wire::Reason::too_slow,
                                   "the client asked for more than it reads, or its budget allows",
                                   room_.now());
    }
    waiting.push_back(std::move(question));
    return answer_client(from.connection(), waiting);
  }

  Request* const request = std::get_if<Request>(&question);
  // Each tick that is stepped waits for the rules, so they cannot wait for the last.
  if (!request || !stepping() || from.is_rules()) return answer(from, question);
  if (controllers_bytes_ + bytes_held_by(*request) > kMaxControllersBytes) {
    request->content = BadRequest{"too many requests are waiting for the room to finish stepping"};
    return answer(from, question);
  }
  controllers_bytes_ += bytes_held_by(*request);
  of_controllers_.emplace_back(from.connection(), std::move(*request));
}

void RequestQueue::answer_clients() {
  for (auto& [connection, waiting] : of_clients_) answer_client(connection, waiting);
  std::erase_if(of_clients_, [](const auto& client) { return client.second.empty(); });
}

void RequestQueue::answer_client(ConnectionId connection, std::deque<Question>& waiting) {
  for (; !waiting.empty(); waiting.pop_front()) {
    Session* const from = room_.sessions().connected(connection);
    if (!from) return waiting.clear();
    if (!from->stream().may_answer(room_.now())) return;
    answer(*from, waiting.front());
  }
}

void RequestQueue::answer_controllers() {
  for (; !of_controllers_.empty() && !stepping(); of_controllers_.pop_front()) {
    auto& [connection, request] = of_controllers_.front();
    controllers_bytes_ -= bytes_held_by(request);
    if (Session* from = room_.sessions().connected(connection)) answer(*from, std::move(request));
  }
}

void RequestQueue::answer(Session& from, const Question& question) {
  const uint32_t tick = room_.sessions().tick();
  const auto send = [&](const Bytes& message, Order order) {
    room_.sessions().answer(from.connection(), message, order, room_.now());
  };
  if (const auto* ping = std::get_if<Ping>(&question))
    return send(encode_pong(ping->time_us, tick, room_.timeline().fraction()), Order::at_once);

  // Only a controller's replies keep their place among the snapshots, or any client could force snapshots.
  const Order order = from.role() == wire::Role::controller ? Order::after_snapshot : Order::at_once;
  const auto& request = std::get<Request>(question);
  // The rules still learn of their mistakes, as a test of their last tick needs.
  if (const Timeline::Ending* ending = room_.timeline().ended(); ending && !from.is_rules())
    return send(encode_closing(request.id, tick, ending->reason), order);
  if (const auto* bad = std::get_if<BadRequest>(&request.content))
    return send(encode_refusal(request.id, tick, bad->error), order);
  const auto* inspection = std::get_if<Inspection>(&request.content);
  if (!inspection) return room_.request({from.connection(), request.id, from.is_rules()}, request);
  try {
    const Inspector::Subject subject{*room_.spec().scene, room_.simulation(), tick};
    const std::string result =
        inspector_.inspect(*inspection, subject, from.stream().max_answer_bytes(), room_.now());
    send(encode_results(request.id, tick, '[' + result + ']'), order);
  } catch (const BadInput& error) {
    send(encode_refusal(request.id, tick, error.what()), order);
  }
}

void RequestQueue::track_inspected_bodies() {
  if (const room::Room* live = room_.simulation()) inspector_.follow(*live, room_.now());
}

}  // namespace arbiter::host
