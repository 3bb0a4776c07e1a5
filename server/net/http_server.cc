#include "server/net/http_server.h"

#include <atomic>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/string.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <optional>
#include <set>
#include <thread>
#include <utility>

#include "server/protocol/json_writer.h"

namespace graphrun::server {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using Tcp = asio::ip::tcp;
using Error = boost::system::error_code;
using SteadyClock = std::chrono::steady_clock;

constexpr const char* kAnyOriginHeaders =
    "Access-Control-Allow-Origin: *\r\n"
    "Access-Control-Allow-Methods: POST, GET\r\n"
    "Access-Control-Allow-Headers: Content-Type\r\n";
constexpr size_t kMaxHeaderBytes = 32 << 10;
constexpr size_t kReadBytes = 64 << 10;
constexpr std::chrono::minutes kIdleTime(11);  // Longer than load balancers keep a connection.
constexpr std::chrono::seconds kLingerTime(2);
constexpr std::chrono::milliseconds kSweepInterval(100);

class Connection;

// Only the server's thread changes it.
struct Shared {
  HttpOptions options;
  HttpServer::Handler handler;
  std::set<Connection*> connections;
  size_t held_bytes = 0;
  std::atomic<bool> is_stopping = false;
};

class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Tcp::socket socket, Shared* shared) : socket_(std::move(socket)), shared_(shared) {
    shared_->connections.insert(this);
  }
  ~Connection() {
    Hold(0);
    shared_->connections.erase(this);
  }

  void AwaitRequest() {
    parser_.emplace();
    parser_->header_limit(kMaxHeaderBytes);
    parser_->body_limit(limits().max_request_bytes);
    if (buffer_.size() > 0) return BeginRequest();
    Enter(Phase::kIdle, has_been_used_ ? kIdleTime : SteadyClock::duration(limits().timeout));
    socket_.async_read_some(buffer_.prepare(kReadBytes),
                            [self = shared_from_this()](Error error, size_t count) {
                              self->buffer_.commit(count);
                              if (!error) self->BeginRequest();
                            });
  }

  void Refuse(int status, const std::string& why) {
    keeps_alive_ = false;
    Send(shared_from_this(), {status, ErrorJson(errors::InvalidArgument(why))});
  }

  // Returns whether it was idle.
  bool CloseIfIdle() {
    Error ignored;
    if (phase_ != Phase::kIdle || !socket_.is_open() || socket_.available(ignored) > 0)
      return false;
    socket_.close(ignored);
    return true;
  }

  void CheckDeadline(SteadyClock::time_point now) {
    if (now < deadline_) return;
    Error ignored;
    if (phase_ == Phase::kReading) {
      socket_.cancel(ignored);
    } else {
      socket_.close(ignored);
    }
  }

  bool is_open() const { return socket_.is_open(); }

 private:
  enum class Phase { kIdle, kReading, kAnswering, kWriting };

  const ClientLimits& limits() const { return shared_->options.limits; }

  void Enter(Phase phase, SteadyClock::duration time) {
    phase_ = phase;
    deadline_ = SteadyClock::now() + time;
  }

  void Hold(size_t bytes) {
    shared_->held_bytes += bytes - held_bytes_;
    held_bytes_ = bytes;
  }

  void BeginRequest() {
    has_been_used_ = true;
    Enter(Phase::kReading, limits().timeout);
    http::async_read_header(socket_, buffer_, *parser_,
                            [self = shared_from_this()](Error error, size_t) {
                              if (error) return self->FailToRead(error);
                              self->OnHeader();
                            });
  }

  void OnHeader() {
    if (parser_->is_done() ||
        !boost::beast::iequals(parser_->get()[http::field::expect], "100-continue")) {
      return ReadBody();
    }
    static constexpr std::string_view kContinue = "HTTP/1.1 100 Continue\r\n\r\n";
    asio::async_write(socket_, asio::buffer(kContinue.data(), kContinue.size()),
                      [self = shared_from_this()](Error error, size_t) {
                        if (!error) self->ReadBody();
                      });
  }

  void ReadBody() {
    // What has arrived is parsed at once, without a turn of the event loop.
    Error error;
    parser_->eager(true);
    if (!parser_->is_done() && buffer_.size() > 0)
      buffer_.consume(parser_->put(buffer_.data(), error));
    if (error && error != http::error::need_more) return FailToRead(error);
    Hold(parser_->get().body().size());
    if (shared_->held_bytes > ClientLimits::kLargestRequestsAtOnce * limits().max_request_bytes)
      return Refuse(503, "the server holds too many large requests");
    if (parser_->is_done()) return Answer();
    if (buffer_.size() > kMaxHeaderBytes) return FailToRead(http::error::bad_chunk);
    if (SteadyClock::now() >= deadline_) return FailToRead(asio::error::operation_aborted);
    socket_.async_read_some(buffer_.prepare(kReadBytes),
                            [self = shared_from_this()](Error failure, size_t count) {
                              self->buffer_.commit(count);
                              if (failure) return self->FailToRead(failure);
                              self->ReadBody();
                            });
  }

  void FailToRead(Error error) {
    if (error == asio::error::operation_aborted) {
      Refuse(408, StrCat("the request did not arrive within ", limits().timeout.count(),
                         " ms (--client_timeout_in_ms)"));
    } else if (error == http::error::body_limit) {
      Refuse(413, StrCat("the request is larger than ", limits().max_request_bytes,
                         " bytes (--max_request_bytes)"));
    } else if (error == http::error::header_limit) {
      Refuse(431, StrCat("the headers are larger than ", kMaxHeaderBytes, " bytes"));
    } else {
      Refuse(400, "this port takes HTTP/1.1, and the request is not that: " + error.message());
    }
  }

  void Answer() {
    phase_ = Phase::kAnswering;
    deadline_ = SteadyClock::time_point::max();
    http::request<http::string_body> message = parser_->release();
    keeps_alive_ = message.keep_alive();
    is_head_ = message.method() == http::verb::head;
    const std::string target(message.target());
    HttpRequest request{
        is_head_ ? "GET" : std::string(message.method_string()), target.substr(0, target.find('?')),
        std::string(message[http::field::content_encoding]), std::move(message.body())};
    shared_->handler(std::move(request), [self = shared_from_this()](HttpReply reply) mutable {
      Send(std::move(self), std::move(reply));
    });
  }

  std::string HeaderOf(const HttpReply& reply) const {
    const auto reason = http::obsolete_reason(http::int_to_status(reply.status));
    return StrCat("HTTP/1.1 ", reply.status, " ", std::string(reason),
                  "\r\nContent-Type: ", reply.content_type,
                  "\r\nContent-Length: ", reply.body.size(),
                  "\r\nConnection: ", keeps_alive_ ? "keep-alive" : "close", "\r\n",
                  shared_->options.allows_any_origin ? kAnyOriginHeaders : "", "\r\n");
  }

  // On any thread, since nothing else uses the socket while a request is being answered. What the
  // socket takes at once then reaches the client without waiting for the server's thread to wake.
  static void Send(std::shared_ptr<Connection> self, HttpReply reply) {
    self->keeps_alive_ &= !self->shared_->is_stopping;
    self->reply_ = self->HeaderOf(reply);
    if (!std::exchange(self->is_head_, false)) self->reply_ += reply.body;
    Error ignored;  // The next write finds it again.
    const size_t sent = self->socket_.write_some(asio::buffer(self->reply_), ignored);
    // The connection goes back to its own thread, where alone it may end.
    const auto executor = self->socket_.get_executor();
    asio::post(executor, [self = std::move(self), sent] { self->SendRest(sent); });
  }

  void SendRest(size_t sent) {
    parser_.reset();
    Hold(0);
    if (sent == reply_.size()) return OnSent();
    Enter(Phase::kWriting, limits().timeout);
    asio::async_write(socket_, asio::buffer(reply_) + sent,
                      [self = shared_from_this()](Error error, size_t) {
                        if (!error) self->OnSent();
                      });
  }

  void OnSent() {
    std::string().swap(reply_);
    if (keeps_alive_ && !shared_->is_stopping) return AwaitRequest();
    Error ignored;
    socket_.shutdown(Tcp::socket::shutdown_send, ignored);
    Enter(Phase::kWriting, kLingerTime);
    Linger();
  }

  // To close with bytes unread would reset the connection, and the client could lose the reply.
  void Linger() {
    buffer_.clear();
    socket_.async_read_some(buffer_.prepare(kReadBytes),
                            [self = shared_from_this()](Error error, size_t) {
                              if (!error) self->Linger();
                            });
  }

  Tcp::socket socket_;
  Shared* const shared_;
  boost::beast::flat_buffer buffer_;
  std::optional<http::request_parser<http::string_body>> parser_;
  std::string reply_;
  Phase phase_ = Phase::kAnswering;
  SteadyClock::time_point deadline_ = SteadyClock::time_point::max();
  size_t held_bytes_ = 0;
  bool has_been_used_ = false;
  bool keeps_alive_ = false;
  bool is_head_ = false;
};

class BeastServer final : public HttpServer {
 public:
  BeastServer(const HttpOptions& options, Handler handler) : shared_{options, std::move(handler)} {}

  ~BeastServer() override {
    BeginToStop();
    if (thread_.joinable()) thread_.join();
  }

  // Throws boost::system::system_error.
  void Listen() {
    const HttpOptions& options = shared_.options;
    const Tcp::endpoint address(asio::ip::make_address(options.host), options.port);
    acceptor_.emplace(context_, address);
    Accept();
    Sweep();
    thread_ = std::thread([this] { context_.run(); });
  }

  void BeginToStop() override {
    asio::post(context_, [this] {
      shared_.is_stopping = true;
      Error ignored;
      acceptor_->close(ignored);
      for (Connection* connection : shared_.connections) connection->CloseIfIdle();
    });
  }

 private:
  void Accept() {
    acceptor_->async_accept([this](Error error, Tcp::socket socket) {
      if (!error) Admit(std::move(socket));
      // After an error, such as for lack of descriptors, the next sweep tries again.
      is_accepting_ = !error && !shared_.is_stopping;
      if (is_accepting_) Accept();
    });
  }

  // At the limit, an idle connection makes room.
  void Admit(Tcp::socket socket) {
    const int limit = shared_.options.limits.max_connections;
    const auto& others = shared_.connections;
    const bool has_room = std::ssize(others) < limit ||
                          std::ranges::count_if(others, &Connection::is_open) < limit ||
                          std::ranges::any_of(others, &Connection::CloseIfIdle);
    Error ignored;
    socket.set_option(Tcp::no_delay(true), ignored);
    socket.non_blocking(true, ignored);
    const auto connection = std::make_shared<Connection>(std::move(socket), &shared_);
    if (has_room) return connection->AwaitRequest();
    connection->Refuse(503, StrCat("the server has ", limit, " connections (--max_connections)"));
  }

  // One timer for all connections costs a request nothing.
  void Sweep() {
    if (shared_.is_stopping && shared_.connections.empty()) return;
    const SteadyClock::time_point now = SteadyClock::now();
    for (Connection* connection : shared_.connections) connection->CheckDeadline(now);
    if (!shared_.is_stopping && !std::exchange(is_accepting_, true)) Accept();
    timer_.expires_after(kSweepInterval);
    timer_.async_wait([this](Error) { Sweep(); });
  }

  Shared shared_;
  asio::io_context context_;
  std::optional<Tcp::acceptor> acceptor_;
  asio::steady_timer timer_{context_};
  bool is_accepting_ = true;
  std::thread thread_;
};

}  // namespace

StatusOr<std::unique_ptr<HttpServer>> HttpServer::Start(const HttpOptions& options,
                                                        Handler handler) try {
  auto server = std::make_unique<BeastServer>(options, std::move(handler));
  server->Listen();
  return server;
} catch (const boost::system::system_error& error) {
  return errors::Unavailable("cannot listen for REST on ",
                             JoinHostAndPort(options.host, options.port), ": ",
                             error.code().message());
}

std::string JoinHostAndPort(const std::string& host, int port) {
  return host.find(':') == std::string::npos ? StrCat(host, ":", port)
                                             : StrCat("[", host, "]:", port);
}

}  // namespace graphrun::server
