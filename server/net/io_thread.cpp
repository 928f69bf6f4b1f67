#include "net/io_thread.hpp"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/post.hpp>
#include <iterator>
#include <sstream>

#include "base/threads.hpp"
#include "net/connection.hpp"

namespace arbiter::net {
namespace {

std::vector<std::string> items_in(std::string list) {
  std::ranges::replace(list, ',', ' ');
  std::istringstream words(list);
  return {std::istream_iterator<std::string>(words), {}};
}

}  // namespace

Port::Port(const PortSettings& settings)
    : site(settings.site),
      rules_port(settings.rules_port),
      origins(items_in(settings.allowed_origins)),
      proxies(items_in(settings.trusted_proxies)),
      limiter(Networks(items_in(settings.exempt_addresses))) {
  if (settings.tls_certificate.empty() && settings.tls_key.empty()) return;
  certificate.emplace(std::vector{settings.tls_certificate, settings.tls_key}, [settings] {
    return std::make_shared<const Certificate>(settings.tls_certificate, settings.tls_key);
  });
}

bool AcceptedSocket::attribute() {
  if (std::exchange(attributed, true)) return true;
  permit.reset();
  ConnectionLimiter::Decision verdict =
      io_thread.port().limiter.count(client.address(), /*may_be_proxy=*/false,
                                     stream.next_layer().native_handle(), io_thread.port().limits());
  permit = std::move(verdict.permit);
  if (!refusal) refusal = std::move(verdict.refusal);
  if (!permit) refuse(refusal->reason(), refusal->what());
  return permit != nullptr;
}

std::string AcceptedSocket::peer() const { return (std::ostringstream() << client).str(); }

void IoThread::start() {
  thread_ = std::thread([this] {
    wake_without_preempting();
    const auto keep_running = asio::make_work_guard(context_);
    context_.run();
  });
}

void IoThread::stop() {
  context_.stop();
  if (thread_.joinable()) thread_.join();
}

void IoThread::flush_soon(std::shared_ptr<Connection> connection) {
  std::unique_lock lock(mutex_);
  const bool first = waiting_.empty();
  waiting_.push_back(std::move(connection));
  lock.unlock();
  if (first) asio::post(context_, [this] { flush(); });
}

void IoThread::flush() {
  {
    const std::lock_guard lock(mutex_);
    flushing_.swap(waiting_);
  }
  for (const auto& connection : flushing_) connection->flush();
  flushing_.clear();
}

}  // namespace arbiter::net
