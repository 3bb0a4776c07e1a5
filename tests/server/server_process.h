// A graphrun_server on free ports of loopback, and clients of it.
#ifndef GRAPHRUN_TESTS_SERVER_SERVER_PROCESS_H_
#define GRAPHRUN_TESTS_SERVER_SERVER_PROCESS_H_

#include <sys/types.h>

#include <functional>
#include <string>
#include <vector>

#include "tests/support/scratch_folder.h"

namespace graphrun::test {

std::string ServerBinary();

// One that no other test has. It stays taken, but can be listened on, while this lives.
class ReservedPort {
 public:
  ReservedPort();
  ReservedPort(const ReservedPort&) = delete;
  ~ReservedPort();

  int number() const { return number_; }

 private:
  int socket_;
  int number_;
};

struct HttpAnswer {
  int status = 0;  // 0 if the connection ended without one.
  std::string headers;
  std::string body;
};

class HttpConnection {
 public:
  explicit HttpConnection(int port);
  HttpConnection(const HttpConnection&) = delete;
  ~HttpConnection();

  bool is_connected() const { return is_connected_; }
  void Send(std::string_view bytes) const;
  void SendPost(std::string_view path, std::string_view body, std::string_view headers = "") const;
  HttpAnswer Receive();

 private:
  int socket_;
  bool is_connected_;
  std::string received_;
};

// Asks again until `condition` holds. The test's own timeout is the limit.
void WaitUntil(const std::function<bool()>& condition);

// Writes ServingModelText(factor) to `folder`, which it makes.
void WriteServingModel(const std::string& folder, int factor);

class ServerProcess {
 public:
  // Returns once it listens, and throws if it ends instead.
  explicit ServerProcess(std::vector<std::string> flags);
  ServerProcess(const ServerProcess&) = delete;

  // Expects it to stop in good order.
  ~ServerProcess();

  int rest_port() const { return rest_port_.number(); }
  int grpc_port() const { return grpc_port_.number(); }
  std::string log() const;

  HttpAnswer Get(std::string_view path) const;
  HttpAnswer Post(std::string_view path, std::string_view body) const;

  // Sends SIGTERM, once.
  void Terminate();

 private:
  ScratchFolder folder_;
  ReservedPort rest_port_;
  ReservedPort grpc_port_;
  pid_t process_ = 0;
  bool is_terminated_ = false;
};

}  // namespace graphrun::test

#endif  // GRAPHRUN_TESTS_SERVER_SERVER_PROCESS_H_
