// Decodes a request as graphrun_server does, runs it and encodes the reply. The input is a line
// with a method of gRPC, or one of HTTP and a path, and then the body.
#include <google/protobuf/text_format.h>

#include "server/protocol/grpc_api.h"
#include "server/protocol/json_reader.h"
#include "server/protocol/json_writer.h"
#include "server/protocol/rest_reports.h"
#include "tests/fuzz/target.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/serving_model.h"

namespace graphrun::fuzz {
namespace {

const server::Catalog& ServedCatalog() {
  static const server::Catalog catalog = [] {
    const test::ScratchFolder folder;
    folder.Write("saved_model.pbtxt", test::ServingModelText(2));
    server::Catalog made;
    made.models["m"].labels["a"] = 1;
    made.models["m"].versions[1].loaded =
        OrThrow(server::ModelVersion::Load("m", 1, folder.path(), {}, Cancellation()));
    return made;
  }();
  return catalog;
}

StatusOr<std::string> ReplyTo(std::string_view line, std::string_view body) {
  const server::DecodeContext context{
      .find = [](const serving::ModelSpec& spec) { return ServedCatalog().Find(spec); },
      .max_tensor_bytes = 1 << 16};
  const size_t space = line.find(' ');
  server::Work work;
  if (space == std::string_view::npos) {
    TF_ASSIGN_OR_RETURN(work, server::DecodeGrpcRequest(context, line, body));
  } else {
    TF_ASSIGN_OR_RETURN(const server::RestRoute route,
                        server::ParseRoute(line.substr(0, space), line.substr(space + 1)));
    if (!route.runs_model()) return server::ReportOn(ServedCatalog(), route);
    TF_ASSIGN_OR_RETURN(work, server::DecodeRestRequest(context, route, body));
  }
  const bool spins = !work.calls.empty() && work.calls[0].signature->name == "spin";
  return work.Do(spins ? Cancellation(std::chrono::milliseconds(1)) : Cancellation());
}

Status RunRequest(std::string_view input) {
  const std::string_view line = input.substr(0, input.find('\n'));
  const StatusOr<std::string> reply =
      ReplyTo(line, input.substr(std::min(line.size() + 1, input.size())));
  if (reply.ok() && line.find(' ') == std::string_view::npos) return OkStatus();
  const std::string json = reply.ok() ? *reply : server::ErrorJson(reply.status());
  rapidjson::Document document;
  const Status status = server::ParseJson(json, &document);
  if (!status.ok() && !status.message().starts_with("the JSON is nested"))
    throw Finding("the reply is no JSON: " + json);
  return Checked(reply.status());
}

template <typename Message>
std::string GrpcSeed(const char* method, const std::string& text) {
  Message message;
  if (!google::protobuf::TextFormat::ParseFromString(text, &message)) throw Finding(text);
  return StrCat(method, "\n", message.SerializeAsString());
}

std::vector<std::string> RequestSeeds() {
  const auto predict = [](const char* signature, const char* key, const Tensor& value) {
    serving::PredictRequest request;
    request.mutable_model_spec()->set_name("m");
    request.mutable_model_spec()->set_signature_name(signature);
    serving::NamedTensor* const input = request.add_inputs();
    input->set_key(key);
    input->set_value(OrThrow(SerializeTensorMessage(value, TensorFields::kTyped)));
    return "Predict\n" + request.SerializeAsString();
  };
  const std::string spec = "model_spec { name: 'm' version_label: 'a' signature_name: 'classify' }";
  const std::string input = R"(input { example_list_with_context { examples: ''
      context: '\n\017\n\r\n\001x\022\010\022\006\n\004\000\000\200@' } })";
  return {"GET /v1/models/m/versions/1/metadata",
          "GET /v1/models",
          "GET /v1/models/%6d/labels/a",
          R"(POST /v1/models/m:predict
{"instances": [[1, 2.5e-3], [NaN, -Infinity], [300000, 4.125]]})",
          R"(POST /v1/models/m:predict
{"signature_name": "pair", "instances": [{"id": 12345678901, "text": {"b64": "/wA="}}]})",
          R"(POST /v1/models/m:predict
{"signature_name": "pair", "inputs": {"id": [[-1]], "text": ["some \u00e9 text", ""]}})",
          R"(POST /v1/models/m:classify
{"signature_name": "classify", "context": {"x": 1.0, "b": [true, 1]}, "examples": [{"s": "t"}]})",
          R"(POST /v1/models/m:regress
{"signature_name": "regress", "examples": [{"x": [1.5]}]})",
          predict("", "x", Tensor::FromValues<float>({8, 2}, std::vector<float>(16, 1))),
          predict("look_up", "ids", Tensor::FromValues<int32>({2}, {0, 2})),
          predict("read", "path", Tensor::Scalar<tstring>("file")),
          GrpcSeed<serving::ExamplesRequest>("Classify", spec + input),
          GrpcSeed<serving::MultiInferenceRequest>(
              "MultiInference",
              StrCat("tasks { ", spec, " method_name: 'tensorflow/serving/classify' }", input)),
          GrpcSeed<serving::GetModelMetadataRequest>("GetModelMetadata",
                                                     spec + "metadata_field: 'signature_def'")};
}

}  // namespace

const Target kRequestsTarget = {"requests", RunRequest, RequestSeeds};

}  // namespace graphrun::fuzz
