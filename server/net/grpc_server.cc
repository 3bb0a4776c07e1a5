#include "server/net/grpc_server.h"

#include "server/net/grpc_transport.h"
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

void Route(const Backend& backend, const std::shared_ptr<Cancellation>& cancellation,
           const IncomingCall& call) {
  const std::string method = call.path.substr(call.path.rfind('/') + 1);
  const auto reply = [finish = call.finish](const StatusOr<std::string>& body) {
    if (body.ok()) return finish(0, *body);
    finish(static_cast<int>(body.status().code()), std::string(body.status().message()));
  };
  Request request{
      .entrypoint = "GRPC", .api = method, .cancellation = cancellation, .reply = reply};
  if (call.path == StrCat("/", kPredictionService, "/", method)) {
    request.decode = [method, call](const DecodeContext& context) {
      return DecodeGrpcRequest(context, method, call.message);
    };
  } else if (call.path == StrCat("/", kModelService, "/HandleReloadConfigRequest")) {
    request.decode = [&backend, call](const auto&) { return DecodeReload(backend, call.message); };
  } else if (call.path == StrCat("/", kModelService, "/GetModelStatus")) {
    return reply(ModelStatus(backend, call.message));
  } else {
    return reply(errors::Unimplemented("there is no method ", call.path));
  }
  backend.dispatcher->Submit(std::move(request));
}

GrpcTransport::Options TransportOptionsOf(const GrpcOptions& options) {
  const size_t largest = options.limits.max_request_bytes;
  GrpcTransport::Options transport{
      .addresses = options.addresses,
      .channel_arguments = options.channel_arguments,
      .max_message_bytes = largest,
      .max_total_bytes = ClientLimits::kLargestRequestsAtOnce *
                         std::max(largest, ClientLimits().max_request_bytes),
      .timeout = options.limits.timeout,
      .grace = options.grace};
  if (const auto& tls = options.tls)
    transport.tls = {tls->server_key(), tls->server_cert(), tls->custom_ca(), tls->client_verify()};
  return transport;
}

class Services final : public GrpcServer {
 public:
  explicit Services(Backend backend) : backend_(std::move(backend)) {}

  Status Listen() {
    const GrpcOptions& options = backend_.options;
    transport_ = GrpcTransport::Start(TransportOptionsOf(options), [this] {
      const auto cancellation = std::make_shared<Cancellation>();
      return GrpcTransport::CallHandler{
          .receive = std::bind_front(Route, std::cref(backend_), cancellation),
          .cancel = [cancellation] { cancellation->Cancel(); }};
    });
    if (transport_ != nullptr) return OkStatus();
    return errors::Unavailable("cannot listen for gRPC on ", StrJoin(options.addresses, " and "),
                               options.tls ? "; the address is in use, or the key or the "
                                             "certificate is not valid"
                                           : "; is the address in use?");
  }

  void SetReady(bool is_ready) override {
    for (const std::string_view service : {{}, kPredictionService, kModelService})
      transport_->SetServing(std::string(service), is_ready);
  }

 private:
  const Backend backend_;
  std::unique_ptr<GrpcTransport> transport_;
};

}  // namespace

StatusOr<std::unique_ptr<GrpcServer>> GrpcServer::Start(GrpcOptions options,
                                                        const CurrentCatalog* catalog,
                                                        Dispatcher* dispatcher) {
  auto server = std::make_unique<Services>(Backend{std::move(options), catalog, dispatcher});
  TF_RETURN_IF_ERROR(server->Listen());
  server->SetReady(catalog->Get()->readiness.ok());
  return server;
}

}  // namespace graphrun::server
