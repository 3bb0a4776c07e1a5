#include "server/net/grpc_transport.h"

#include <grpcpp/alarm.h>
#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <mutex>

#include "absl/strings/numbers.h"

namespace graphrun::server {
namespace {

// One call, of one message each way. It deletes itself.
class UnaryCall final : public grpc::ServerGenericBidiReactor {
 public:
  UnaryCall(grpc::GenericCallbackServerContext* context, std::chrono::milliseconds timeout,
            GrpcTransport::CallHandler handler)
      : context_(context), handler_(std::move(handler)), watch_(std::make_shared<Watch>()) {
    watch_->waiting = context;
    alarm_.Set(std::chrono::system_clock::now() + timeout, [watch = watch_](bool has_expired) {
      const std::lock_guard lock(watch->mutex);
      if (has_expired && watch->waiting != nullptr) watch->waiting->TryCancel();
    });
    StartRead(&message_);
  }

  void OnReadDone(bool ok) override {
    {
      const std::lock_guard lock(watch_->mutex);
      watch_->waiting = nullptr;
    }
    const auto bytes = std::make_shared<grpc::Slice>();
    if (!ok || !message_.DumpToSingleSlice(bytes.get()).ok())
      return Reply(grpc::INVALID_ARGUMENT, "the call has no message");
    message_.Clear();
    handler_.receive({.path = context_->method(),
                      .message = {reinterpret_cast<const char*>(bytes->begin()), bytes->size()},
                      .message_owner = bytes,
                      .finish = std::bind_front(&UnaryCall::Reply, this)});
  }

  void OnCancel() override { handler_.cancel(); }
  void OnDone() override { delete this; }

 private:
  // For cancelling a call whose message does not arrive. The alarm can outlive the call.
  struct Watch {
    std::recursive_mutex mutex;
    grpc::CallbackServerContext* waiting = nullptr;
  };

  void Reply(int code, const std::string& text) {
    // An error travels in a header, and clients drop a call whose headers pass 8 KB.
    constexpr size_t kMaxErrorBytes = 1024;
    if (code != grpc::OK)
      return Finish({static_cast<grpc::StatusCode>(code), text.substr(0, kMaxErrorBytes)});
    const grpc::Slice slice(text);
    message_ = grpc::ByteBuffer(&slice, 1);
    StartWriteAndFinish(&message_, grpc::WriteOptions(), grpc::Status::OK);
  }

  grpc::GenericCallbackServerContext* const context_;
  const GrpcTransport::CallHandler handler_;
  const std::shared_ptr<Watch> watch_;
  grpc::Alarm alarm_;
  grpc::ByteBuffer message_;
};

std::shared_ptr<grpc::ServerCredentials> CredentialsOf(const GrpcTransport::Options& options) {
  if (!options.tls) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions tls(
      options.tls->verifies_clients ? GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY
                                    : GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE);
  tls.pem_root_certs = options.tls->client_authority;
  tls.pem_key_cert_pairs.push_back({options.tls->key, options.tls->certificate});
  return grpc::SslServerCredentials(tls);
}

void ApplyLimits(const GrpcTransport::Options& options, grpc::ServerBuilder& builder) {
  constexpr int kMaxCallsOfAConnection = 1024;
  builder.SetMaxReceiveMessageSize(static_cast<int>(options.max_message_bytes));
  builder.SetResourceQuota(grpc::ResourceQuota().Resize(options.max_total_bytes));
  // By default a second server would share the port, and take half of the calls.
  std::map<std::string, std::string> arguments = options.channel_arguments;
  arguments.emplace(GRPC_ARG_ALLOW_REUSEPORT, "0");
  arguments.emplace(GRPC_ARG_MAX_CONCURRENT_STREAMS, std::to_string(kMaxCallsOfAConnection));
  arguments.emplace(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, std::to_string(options.timeout.count()));
  for (const auto& [name, value] : arguments) {
    if (int number = 0; absl::SimpleAtoi(value, &number)) {
      builder.AddChannelArgument(name, number);
    } else {
      builder.AddChannelArgument(name, value);
    }
  }
}

class GenericServer final : public GrpcTransport, grpc::CallbackGenericService {
 public:
  GenericServer(Options options, std::function<CallHandler()> new_handler)
      : options_(std::move(options)), new_handler_(std::move(new_handler)) {}

  ~GenericServer() override {
    if (server_ == nullptr) return;
    server_->GetHealthCheckService()->Shutdown();
    server_->Shutdown(std::chrono::system_clock::now() + options_.grace);
  }

  bool Listen() {
    grpc::EnableDefaultHealthCheckService(true);
    grpc::ServerBuilder builder;
    ApplyLimits(options_, builder);
    for (const std::string& address : options_.addresses)
      builder.AddListeningPort(address, CredentialsOf(options_));
    builder.RegisterCallbackGenericService(this);
    server_ = builder.BuildAndStart();
    return server_ != nullptr;
  }

  void SetServing(const std::string& service, bool is_serving) override {
    server_->GetHealthCheckService()->SetServingStatus(service, is_serving);
  }

 private:
  grpc::ServerGenericBidiReactor* CreateReactor(
      grpc::GenericCallbackServerContext* context) override {
    return new UnaryCall(context, options_.timeout, new_handler_());
  }

  const Options options_;
  const std::function<CallHandler()> new_handler_;
  std::unique_ptr<grpc::Server> server_;
};

}  // namespace

std::unique_ptr<GrpcTransport> GrpcTransport::Start(Options options,
                                                    std::function<CallHandler()> new_handler) {
  auto server = std::make_unique<GenericServer>(std::move(options), std::move(new_handler));
  if (!server->Listen()) return nullptr;
  return server;
}

}  // namespace graphrun::server
