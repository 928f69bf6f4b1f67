#include "tests/unit/replication/bad_network.hpp"

#include <spdlog/spdlog.h>

namespace arbiter::test {
namespace {

constexpr Time kStep = 2ms;
constexpr double kStep_s = 0.002;

}  // namespace

void Pipe::push(std::span<const uint8_t> bytes, Time due) {
  if (bytes.empty()) return;
  parcels_.emplace_back(due, wire::Bytes(bytes.begin(), bytes.end()));
  size_ += bytes.size();
}

wire::Bytes Pipe::pop(size_t most, Time now) {
  if (parcels_.empty() || parcels_.front().first > now) return {};
  wire::Bytes& parcel = parcels_.front().second;
  const auto end = parcel.begin() + static_cast<ptrdiff_t>(std::min(most, parcel.size()));
  wire::Bytes bytes(parcel.begin(), end);
  parcel.erase(parcel.begin(), end);
  if (parcel.empty()) parcels_.pop_front();
  size_ -= bytes.size();
  return bytes;
}

struct BadNetwork::Line final : host::Link {
  Line(BadNetwork& owner, const Weather& its_weather) : network(owner), weather(its_weather) {}

  void send(std::span<const uint8_t> bytes) override {
    if (!closed) down.push(bytes, network.due(weather));
  }
  void close(std::span<const uint8_t> last_bytes) override {
    send(last_bytes);
    closed = true;
  }
  size_t queued_bytes() const override { return down.size(); }

  BadNetwork& network;
  const Weather& weather;
  Pipe up, down;
  bool closed = false;
};

BadNetwork::BadNetwork(const std::string& scene, host::Settings settings, uint32_t seed)
    : random_(seed), host_(std::move(settings), scene::parse(scene, "scene.json"), scheduler_) {
  spdlog::set_level(spdlog::level::warn);
}

BadNetwork::~BadNetwork() {
  // The host may still write to a line, which reads its traveller's weather.
  std::list<Traveller> gone;
  gone.splice(gone.end(), travellers);
  host_.stop();
  pass(2s);
}

Traveller& BadNetwork::add(client::Options options, Weather weather) {
  Traveller& traveller = travellers.emplace_back(std::move(options));
  traveller.weather = weather;
  return traveller;
}

void BadNetwork::pass(Time time, const std::function<void()>& each_step) {
  for (const Time end = now + time; now < end;) {
    now += kStep;
    scheduler_.advance(now);
    for (Traveller& traveller : travellers) carry(traveller);
    if (each_step) each_step();
  }
}

Time BadNetwork::due(const Weather& weather) {
  return now + weather.delay + std::chrono::duration_cast<Time>(weather.jitter * chance());
}

void BadNetwork::carry(Traveller& traveller) {
  using enum client::Session::State;
  client::Session& session = traveller.session;
  const Weather& weather = traveller.weather;
  if (now < traveller.quiet_until || session.state() == ended) return;
  if (session.state() == offline) {
    traveller.line = std::make_shared<Line>(*this, weather);
    traveller.receiver = host_.accept(traveller.line);
    session.connected(now);
  }

  // Until its welcome a client has no token, so a break would make it a new one.
  if (!session.welcome().resume_token.empty() && chance() < weather.breaks_a_second * kStep_s) {
    ++traveller.breaks;
    if (chance() < 0.5) traveller.unnoticed = std::move(traveller.receiver);
    traveller.receiver.reset();
    session.disconnected();
    traveller.quiet_until = now + std::chrono::duration_cast<Time>(500ms * chance());
    return;
  }
  if (chance() < weather.stalls_a_second * kStep_s) {
    ++traveller.stalls;
    traveller.quiet_until = now + std::chrono::duration_cast<Time>(800ms * chance());
  }

  Line& line = *traveller.line;
  traveller.most_queued_bytes = std::max(traveller.most_queued_bytes, line.down.size());
  const auto piece = [&] { return size_t{1} << random_() % 12; };
  traveller.credit_bytes = std::min(traveller.credit_bytes, 1.0) + weather.bytes_a_second * kStep_s;
  // Now and then the rest of a message waits for the next step, so that a break can fall within it.
  for (wire::Bytes bytes; now >= traveller.quiet_until && chance() > 0.02;) {
    bytes = line.down.pop(std::min(piece(), static_cast<size_t>(traveller.credit_bytes)), now);
    if (bytes.empty()) break;
    traveller.credit_bytes -= static_cast<double>(bytes.size());
    traveller.bytes += bytes.size();
    session.receive(bytes, now);
  }

  wire::Bytes out;
  session.send(out, now);
  line.up.push(out, due(weather));
  while (!(out = line.up.pop(piece(), now)).empty()) traveller.receiver->receive(out, now);
}

}  // namespace arbiter::test
