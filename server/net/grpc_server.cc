#include "server/net/grpc_server.h"

#include <grpcpp/alarm.h>
#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include "absl/strings/numbers.h"
#include "server/protocol/grpc_api.h"

namespace graphrun::server {
namespace {

constexpr std::string_view kPredictionService = "tensorflow.serving.PredictionService";
constexpr std::string_view kModelService = "tensorflow.serving.ModelService";

struct Backend {
  GrpcOptions options;
  const CurrentCatalog* catalog;
  Dispatcher* dispatcher;
};

// A message travels in a header, and clients drop a call whose headers pass 8 KB.
grpc::Status ToGrpc(const Status& status) {
  constexpr size_t kMaxMessageBytes = 1024;
  const std::string_view message = status.message().substr(0, kMaxMessageBytes);
  return {static_cast<grpc::StatusCode>(status.code()), std::string(message)};
}

StatusOr<std::string> ModelStatus(const Backend& backend, std::string_view bytes) {
  TF_ASSIGN_OR_RETURN(const auto request, ParseRequest<serving::GetModelStatusRequest>(bytes));
  TF_ASSIGN_OR_RETURN(const auto response, backend.catalog->Get()->StatusOf(request.model_spec()));
  return response.SerializeAsString();
}

StatusOr<Work> DecodeReload(const Backend& backend, std::string_view bytes) {
  if (!backend.options.reload) {
    return errors::PermissionDenied(
        "this server takes no configuration over the network; see --allow_remote_config_reload");
  }
  TF_ASSIGN_OR_RETURN(auto request, ParseRequest<serving::ReloadConfigRequest>(bytes));
  return Work{{}, [&backend, request](const auto&...) -> StatusOr<std::string> {
                TF_RETURN_IF_ERROR(backend.options.reload(request.config()));
                serving::ReloadConfigResponse response;
                response.mutable_status();
                return response.SerializeAsString();
              }};
}

// One call, of one message each way. It deletes itself.
class UnaryCall final : public grpc::ServerGenericBidiReactor {
 public:
  UnaryCall(const Backend& backend, grpc::GenericCallbackServerContext* context)
      : backend_(backend), context_(context), watch_(std::make_shared<Watch>()) {
    watch_->waiting = context;
    alarm_.Set(std::chrono::system_clock::now() + backend.options.limits.timeout,
               [watch = watch_](bool has_expired) {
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
    grpc::Slice bytes;
    if (!ok || !message_.DumpToSingleSlice(&bytes).ok())
      return Reply(errors::InvalidArgument("the call has no message"));
    message_.Clear();
    Route(bytes);
  }

  void OnCancel() override { cancellation_->Cancel(); }
  void OnDone() override { delete this; }

 private:
  // For cancelling a call whose message does not arrive. The alarm can outlive the call.
  struct Watch {
    std::recursive_mutex mutex;
    grpc::CallbackServerContext* waiting = nullptr;
  };

  static std::string_view View(const grpc::Slice& bytes) {
    return {reinterpret_cast<const char*>(bytes.begin()), bytes.size()};
  }

  void Route(const grpc::Slice& bytes) {
    const std::string& path = context_->method();
    const std::string method = path.substr(path.rfind('/') + 1);
    Request request{.entrypoint = "GRPC",
                    .api = method,
                    .cancellation = cancellation_,
                    .reply = [this](StatusOr<std::string> body) { Reply(std::move(body)); }};
    if (path == StrCat("/", kPredictionService, "/", method)) {
      request.decode = [method, bytes](const DecodeContext& context) {
        return DecodeGrpcRequest(context, method, View(bytes));
      };
    } else if (path == StrCat("/", kModelService, "/HandleReloadConfigRequest")) {
      request.decode = [this, bytes](const auto&) { return DecodeReload(backend_, View(bytes)); };
    } else if (path == StrCat("/", kModelService, "/GetModelStatus")) {
      return Reply(ModelStatus(backend_, View(bytes)));
    } else {
      return Reply(errors::Unimplemented("there is no method ", path));
    }
    backend_.dispatcher->Submit(std::move(request));
  }

  void Reply(StatusOr<std::string> body) {
    if (!body.ok()) return Finish(ToGrpc(body.status()));
    const grpc::Slice slice(*body);
    message_ = grpc::ByteBuffer(&slice, 1);
    StartWriteAndFinish(&message_, grpc::WriteOptions(), grpc::Status::OK);
  }

  const Backend& backend_;
  grpc::GenericCallbackServerContext* const context_;
  const std::shared_ptr<Watch> watch_;
  const std::shared_ptr<Cancellation> cancellation_ = std::make_shared<Cancellation>();
  grpc::Alarm alarm_;
  grpc::ByteBuffer message_;
};

std::shared_ptr<grpc::ServerCredentials> CredentialsOf(const GrpcOptions& options) {
  if (!options.tls) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions tls(
      options.tls->client_verify() ? GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY
                                   : GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE);
  tls.pem_root_certs = options.tls->custom_ca();
  tls.pem_key_cert_pairs.push_back({options.tls->server_key(), options.tls->server_cert()});
  return grpc::SslServerCredentials(tls);
}

void ApplyLimits(const GrpcOptions& options, grpc::ServerBuilder& builder) {
  constexpr int kMaxCallsOfAConnection = 1024;
  const ClientLimits& limits = options.limits;
  builder.SetMaxReceiveMessageSize(static_cast<int>(limits.max_request_bytes));
  builder.SetResourceQuota(grpc::ResourceQuota().Resize(
      ClientLimits::kLargestRequestsAtOnce *
      std::max(limits.max_request_bytes, ClientLimits().max_request_bytes)));
  // By default a second server would share the port, and take half of the calls.
  std::map<std::string, std::string> arguments = options.channel_arguments;
  arguments.emplace(GRPC_ARG_ALLOW_REUSEPORT, "0");
  arguments.emplace(GRPC_ARG_MAX_CONCURRENT_STREAMS, StrCat(kMaxCallsOfAConnection));
  arguments.emplace(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, StrCat(limits.timeout.count()));
  for (const auto& [name, value] : arguments) {
    if (int number = 0; absl::SimpleAtoi(value, &number)) {
      builder.AddChannelArgument(name, number);
    } else {
      builder.AddChannelArgument(name, value);
    }
  }
}

class GenericServer final : public GrpcServer, grpc::CallbackGenericService {
 public:
  explicit GenericServer(Backend backend) : backend_(std::move(backend)) {}

  ~GenericServer() override {
    if (server_ == nullptr) return;
    server_->GetHealthCheckService()->Shutdown();
    server_->Shutdown(std::chrono::system_clock::now() + backend_.options.grace);
  }

  Status Listen() {
    const GrpcOptions& options = backend_.options;
    grpc::EnableDefaultHealthCheckService(true);
    grpc::ServerBuilder builder;
    ApplyLimits(options, builder);
    for (const std::string& address : options.addresses)
      builder.AddListeningPort(address, CredentialsOf(options));
    builder.RegisterCallbackGenericService(this);
    server_ = builder.BuildAndStart();
    if (server_ != nullptr) return OkStatus();
    return errors::Unavailable("cannot listen for gRPC on ", StrJoin(options.addresses, " and "),
                               options.tls ? "; the address is in use, or the key or the "
                                             "certificate is not valid"
                                           : "; is the address in use?");
  }

  void SetReady(bool is_ready) override {
    for (const std::string_view service : {{}, kPredictionService, kModelService})
      server_->GetHealthCheckService()->SetServingStatus(std::string(service), is_ready);
  }

 private:
  grpc::ServerGenericBidiReactor* CreateReactor(
      grpc::GenericCallbackServerContext* context) override {
    return new UnaryCall(backend_, context);
  }

  const Backend backend_;
  std::unique_ptr<grpc::Server> server_;
};

}  // namespace

StatusOr<std::unique_ptr<GrpcServer>> GrpcServer::Start(GrpcOptions options,
                                                        const CurrentCatalog* catalog,
                                                        Dispatcher* dispatcher) {
  auto server = std::make_unique<GenericServer>(Backend{std::move(options), catalog, dispatcher});
  TF_RETURN_IF_ERROR(server->Listen());
  server->SetReady(catalog->Get()->readiness.ok());
  return server;
}

}  // namespace graphrun::server
