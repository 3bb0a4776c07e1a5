#include "server/net/rest_handler.h"

#include <google/protobuf/io/gzip_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include "absl/strings/match.h"
#include "server/protocol/json_writer.h"
#include "server/protocol/rest_reports.h"

namespace graphrun::server {
namespace {

HttpReply ReplyOf(StatusOr<std::string> body) {
  if (body.ok()) return {.body = *std::move(body)};
  return {HttpStatusOf(body.status().code()), ErrorJson(body.status())};
}

HttpReply HealthReply(const Status& status) {
  if (!status.ok()) return ReplyOf(status);
  return {.body = R"({"status":"ok"})"};
}

StatusOr<std::string> Unzipped(const std::string& bytes, size_t max_bytes) {
  google::protobuf::io::ArrayInputStream zipped(bytes.data(), static_cast<int>(bytes.size()));
  google::protobuf::io::GzipInputStream stream(&zipped);
  std::string text;
  const void* block = nullptr;
  for (int size = 0; stream.Next(&block, &size);) {
    text.append(static_cast<const char*>(block), size);
    if (text.size() <= max_bytes) continue;
    return errors::InvalidArgument("unzipped, the request is larger than ", max_bytes,
                                   " bytes (--max_request_bytes)");
  }
  if (stream.ZlibErrorCode() < 0) return errors::InvalidArgument("the request is no valid gzip");
  return text;
}

StatusOr<Work> Decode(const RestRoute& route, const HttpRequest& request, size_t max_bytes,
                      const DecodeContext& context) {
  const std::string& encoding = request.content_encoding;
  if (!absl::EqualsIgnoreCase(encoding, "gzip") && !absl::EqualsIgnoreCase(encoding, "deflate"))
    return DecodeRestRequest(context, route, request.body);
  TF_ASSIGN_OR_RETURN(const std::string body, Unzipped(request.body, max_bytes));
  return DecodeRestRequest(context, route, body);
}

const char* ApiOf(RestRoute::Kind kind) {
  if (kind == RestRoute::Kind::kPredict) return "predict";
  return kind == RestRoute::Kind::kClassify ? "classify" : "regress";
}

}  // namespace

void RestHandler::operator()(HttpRequest request, HttpServer::Respond respond) const {
  const std::string& path = request.path;
  if (request.method == "OPTIONS") return respond({});
  if (request.method == "GET") {
    if (path == "/healthz") return respond(HealthReply(OkStatus()));
    if (path == "/readyz") return respond(HealthReply(catalog->Get()->readiness));
    if (metrics != nullptr && path == metrics_path) {
      return respond({.body = metrics->Page(*catalog->Get(), dispatcher->requests_in_flight()),
                      .content_type = "text/plain; version=0.0.4"});
    }
  }
  if (!absl::StartsWithIgnoreCase(path, "/v1/"))
    return respond(ReplyOf(errors::NotFound("there is nothing at ", path, "; try /v1/models")));

  const StatusOr<RestRoute> route = ParseRoute(request.method, path);
  if (!route.ok()) return respond(ReplyOf(route.status()));
  if (!route->runs_model()) return respond(ReplyOf(ReportOn(*catalog->Get(), *route)));
  dispatcher->Submit(
      {.entrypoint = "REST",
       .api = ApiOf(route->kind),
       .decode = std::bind_front(Decode, *route, std::move(request), max_request_bytes),
       .cancellation = std::make_shared<Cancellation>(timeout),
       .reply = [respond = std::move(respond)](StatusOr<std::string> body) {
         respond(ReplyOf(std::move(body)));
       }});
}

}  // namespace graphrun::server
