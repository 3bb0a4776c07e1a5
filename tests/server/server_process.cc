#include "tests/server/server_process.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <thread>

#include "runtime/core/strings.h"
#include "tests/support/run_command.h"
#include "tests/support/serving_model.h"

namespace graphrun::test {
namespace {

sockaddr_in Loopback(int port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

}  // namespace

std::string ServerBinary() { return GraphrunBinary() + "_server"; }

ReservedPort::ReservedPort() : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in address = Loopback(0);
  socklen_t size = sizeof(address);
  const int yes = 1;
  if (bind(socket_, reinterpret_cast<sockaddr*>(&address), size) != 0)
    throw std::runtime_error("no port is free");
  setsockopt(socket_, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
  getsockname(socket_, reinterpret_cast<sockaddr*>(&address), &size);
  number_ = ntohs(address.sin_port);
}

ReservedPort::~ReservedPort() { close(socket_); }

HttpConnection::HttpConnection(int port) : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const sockaddr_in address = Loopback(port);
  is_connected_ =
      connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof(address)) == 0;
}

HttpConnection::~HttpConnection() { close(socket_); }

void HttpConnection::Send(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count < 0) return;
    bytes.remove_prefix(count);
  }
}

void HttpConnection::SendPost(std::string_view path, std::string_view body,
                              std::string_view headers) const {
  Send(StrCat("POST ", path, " HTTP/1.1\r\nHost: here\r\n", headers,
              "Content-Length: ", body.size(), "\r\n\r\n", body));
}

HttpAnswer HttpConnection::Receive() {
  const auto read_more = [this] {
    char block[4096];
    const ssize_t count = recv(socket_, block, sizeof(block), 0);
    if (count > 0) received_.append(block, count);
    return count > 0;
  };
  while (received_.find("\r\n\r\n") == std::string::npos) {
    if (!read_more()) return {};
  }
  const size_t start = received_.find("\r\n\r\n") + 4;
  HttpAnswer answer{std::stoi(received_.substr(9, 3)), received_.substr(0, start)};
  const size_t field = answer.headers.find("Content-Length: ");
  const size_t size =
      field == std::string::npos ? 0 : std::stoul(answer.headers.substr(field + 16));
  while (received_.size() < start + size) {
    if (!read_more()) return {};
  }
  answer.body = received_.substr(start, size);
  received_.erase(0, start + size);
  return answer;
}

void WaitUntil(const std::function<bool()>& condition) {
  while (!condition()) std::this_thread::sleep_for(std::chrono::milliseconds(5));
}

void WriteServingModel(const std::string& folder, int factor) {
  std::filesystem::create_directories(folder);
  std::ofstream(folder + "/saved_model.pbtxt") << ServingModelText(factor);
}

ServerProcess::ServerProcess(std::vector<std::string> flags) {
  flags.insert(flags.begin(), {ServerBinary(), StrCat("--port=", grpc_port()),
                               StrCat("--rest_api_port=", rest_port())});
  std::vector<char*> words;
  for (std::string& flag : flags) words.push_back(flag.data());
  words.push_back(nullptr);
  const int log_file = open(folder_.Write("log", "").c_str(), O_WRONLY | O_CLOEXEC);
  process_ = fork();
  if (process_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);  // It must not outlive a test that is killed.
    dup2(log_file, STDERR_FILENO);
    execv(words[0], words.data());
    _exit(127);
  }
  close(log_file);
  WaitUntil([this] {
    if (waitpid(process_, nullptr, WNOHANG) != 0) throw std::runtime_error("it ended: " + log());
    return log().find("listening for REST") != std::string::npos;
  });
}

ServerProcess::~ServerProcess() {
  Terminate();
  int status = 0;
  waitpid(process_, &status, 0);
  EXPECT_EQ(status, 0) << log();
}

void ServerProcess::Terminate() {
  if (!std::exchange(is_terminated_, true)) kill(process_, SIGTERM);
}

std::string ServerProcess::log() const { return ReadFile(folder_.PathOf("log")); }

HttpAnswer ServerProcess::Get(std::string_view path) const {
  HttpConnection connection(rest_port());
  connection.Send(StrCat("GET ", path, " HTTP/1.1\r\nHost: here\r\n\r\n"));
  return connection.Receive();
}

HttpAnswer ServerProcess::Post(std::string_view path, std::string_view body) const {
  HttpConnection connection(rest_port());
  connection.SendPost(path, body);
  return connection.Receive();
}

}  // namespace graphrun::test
