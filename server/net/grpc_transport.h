// gRPC calls of one message each way, as bytes, and gRPC's health service.
//
// gRPC's headers include an Abseil, which need not be the one that graphrun is built on. So this
// header and its source include nothing else of graphrun's.
#ifndef GRAPHRUN_SERVER_NET_GRPC_TRANSPORT_H_
#define GRAPHRUN_SERVER_NET_GRPC_TRANSPORT_H_

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace graphrun::server {

struct IncomingCall {
  std::string path;  // "/package.Service/Method"
  std::string_view message;
  std::shared_ptr<const void> message_owner;

  // Must be called once, from any thread. With the code 0 the text is the reply, or else the error.
  std::function<void(int code, const std::string& text)> finish;
};

class GrpcTransport {
 public:
  struct Tls {
    std::string key;
    std::string certificate;
    std::string client_authority;
    bool verifies_clients = false;
  };

  struct Options {
    std::vector<std::string> addresses;
    std::optional<Tls> tls;
    std::map<std::string, std::string> channel_arguments;
    size_t max_message_bytes = 0;
    size_t max_total_bytes = 0;
    std::chrono::milliseconds timeout{};  // For a handshake, and for a call's message to arrive.
    std::chrono::milliseconds grace{};    // For the calls that have begun, once it is stopping.
  };

  // Asked for as each call begins. `cancel` can come at any time, even before `receive`.
  struct CallHandler {
    std::function<void(const IncomingCall& call)> receive;
    std::function<void()> cancel;
  };

  // Null if it cannot listen.
  static std::unique_ptr<GrpcTransport> Start(Options options,
                                              std::function<CallHandler()> new_handler);

  // Takes no more calls, and waits for those that have begun.
  virtual ~GrpcTransport() = default;

  virtual void SetServing(const std::string& service, bool is_serving) = 0;
};

}  // namespace graphrun::server

#endif  // GRAPHRUN_SERVER_NET_GRPC_TRANSPORT_H_
