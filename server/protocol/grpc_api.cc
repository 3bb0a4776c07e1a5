#include "server/protocol/grpc_api.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "server/protocol/examples.h"

namespace graphrun::server {
namespace {

using Results = std::vector<Tensors>;

serving::ModelSpec SpecOf(const ModelVersion& version, std::string_view signature = "") {
  serving::ModelSpec spec;
  spec.set_name(version.name());
  spec.mutable_version()->set_value(version.number());
  spec.set_signature_name(std::string(signature));
  return spec;
}

serving::ModelSpec SpecOf(const Call& call) { return SpecOf(*call.version, call.signature->name); }

StatusOr<std::string> Serialized(const google::protobuf::Message& reply) {
  if (reply.ByteSizeLong() <= INT_MAX) return reply.SerializeAsString();
  return errors::ResourceExhausted("the reply is larger than 2 GB");
}

Status FilterOutputs(const serving::PredictRequest& request, Call& call) {
  if (request.output_filter().empty()) return OkStatus();
  std::set<int> positions;
  for (const std::string& key : request.output_filter()) {
    const int position = PositionOf(call.signature->outputs, key);
    if (position < 0) {
      return errors::InvalidArgument("there is no output '", key, "'; the signature has ",
                                     ListKeys(call.signature->outputs));
    }
    if (!positions.insert(position).second)
      return errors::InvalidArgument("the output '", key, "' is asked for twice");
  }
  call.outputs.assign(positions.begin(), positions.end());
  return OkStatus();
}

StatusOr<std::string> EncodePrediction(TensorFields fields, const Work& work,
                                       const Results& results) {
  const Call& call = work.calls.front();
  serving::PredictResponse response;
  *response.mutable_model_spec() = SpecOf(call);
  for (size_t i = 0; i < call.outputs.size(); ++i) {
    serving::NamedTensor* const output = response.add_outputs();
    output->set_key(call.signature->outputs[call.outputs[i]].key);
    TF_ASSIGN_OR_RETURN(*output->mutable_value(), SerializeTensorMessage(results[0][i], fields));
  }
  return Serialized(response);
}

StatusOr<Work> DecodePredict(const DecodeContext& context, std::string_view bytes) {
  TF_ASSIGN_OR_RETURN(const auto request, ParseRequest<serving::PredictRequest>(bytes));
  TF_ASSIGN_OR_RETURN(Call call, CallOf(context, request.model_spec(), kPredictMethod,
                                        StatusCode::kFailedPrecondition));
  size_t bytes_left = context.max_tensor_bytes;
  for (const serving::NamedTensor& input : request.inputs()) {
    TF_ASSIGN_OR_RETURN(const int position, FindInput(call, input.key()));
    StatusOr<Tensor> value = ParseTensorMessage(input.value(), bytes_left);
    TF_RETURN_IF_ERROR(errors::WithContext(value.status(), "the input '", input.key(), "'"));
    bytes_left -= value->TotalBytes();
    call.feeds[position] = *std::move(value);
  }
  TF_RETURN_IF_ERROR(call.CheckFeeds());
  TF_RETURN_IF_ERROR(FilterOutputs(request, call));
  return Work{{std::move(call)}, std::bind_front(EncodePrediction, context.fields)};
}

template <typename Response, auto kResultOf>
StatusOr<Work> DecodeExamples(const DecodeContext& context, std::string_view method,
                              std::string_view bytes) {
  TF_ASSIGN_OR_RETURN(const auto request, ParseRequest<serving::ExamplesRequest>(bytes));
  TF_ASSIGN_OR_RETURN(Call call,
                      CallOnExamples(context, request.model_spec(), method, request.input()));
  return Work{
      {std::move(call)}, [](const Work& work, const Results& results) -> StatusOr<std::string> {
        Response response;
        *response.mutable_model_spec() = SpecOf(work.calls[0]);
        TF_ASSIGN_OR_RETURN(*response.mutable_result(), kResultOf(work.calls[0], results[0]));
        return Serialized(response);
      }};
}

StatusOr<std::string> EncodeInferences(const std::vector<bool>& classifies, const Work& work,
                                       const Results& results) {
  serving::MultiInferenceResponse response;
  for (size_t i = 0; i < results.size(); ++i) {
    serving::MultiInferenceResponse::Result* const added = response.add_results();
    *added->mutable_model_spec() = SpecOf(work.calls[i]);
    if (classifies[i]) {
      TF_ASSIGN_OR_RETURN(*added->mutable_classification_result(),
                          ClassificationOf(work.calls[i], results[i]));
    } else {
      TF_ASSIGN_OR_RETURN(*added->mutable_regression_result(),
                          RegressionOf(work.calls[i], results[i]));
    }
  }
  return Serialized(response);
}

StatusOr<Work> DecodeMultiInference(const DecodeContext& context, std::string_view bytes) {
  TF_ASSIGN_OR_RETURN(const auto request, ParseRequest<serving::MultiInferenceRequest>(bytes));
  if (request.tasks().empty()) return errors::InvalidArgument("the request has no tasks");
  const serving::ModelSpec& first = request.tasks(0).model_spec();
  TF_ASSIGN_OR_RETURN(const std::shared_ptr<ModelVersion> version, context.find(first));
  DecodeContext of_first = context;
  of_first.find = [&version](const serving::ModelSpec&) { return version; };

  Work work;
  std::vector<bool> classifies;
  for (const serving::MultiInferenceRequest::Task& task : request.tasks()) {
    if (task.model_spec().name() != first.name())
      return errors::InvalidArgument("all tasks of a request must name one model");
    if (task.method_name() != kClassifyMethod && task.method_name() != kRegressMethod)
      return errors::Unimplemented("a task cannot have the method '", task.method_name(), "'");
    TF_ASSIGN_OR_RETURN(Call call, CallOnExamples(of_first, task.model_spec(), task.method_name(),
                                                  request.input()));
    if (std::ranges::count(work.calls, call.signature, &Call::signature) > 0)
      return errors::InvalidArgument("two tasks name the signature '", call.signature->name, "'");
    work.calls.push_back(std::move(call));
    classifies.push_back(task.method_name() == kClassifyMethod);
  }
  work.encode = std::bind_front(EncodeInferences, std::move(classifies));
  return work;
}

void Describe(const Signature::Argument& argument, serving::SignatureDefMap::Argument* out) {
  out->set_key(argument.key);
  out->mutable_value()->set_name(argument.tensor);
  out->mutable_value()->set_dtype(argument.dtype);
  serving::SignatureDefMap::Shape* const shape = out->mutable_value()->mutable_tensor_shape();
  shape->set_unknown_rank(argument.shape.unknown_rank());
  for (const int64_t size : argument.shape.dim_sizes()) shape->add_dim()->set_size(size);
}

StatusOr<std::string> EncodeMetadata(const ModelVersion& version) {
  serving::SignatureDefMap signatures;
  for (const Signature& signature : version.signatures()) {
    serving::SignatureDefMap::Entry* const entry = signatures.add_signature_def();
    entry->set_key(signature.name);
    serving::SignatureDefMap::SignatureDef* const def = entry->mutable_value();
    def->set_method_name(signature.method);
    for (const Signature::Argument& output : signature.outputs)
      Describe(output, def->add_outputs());
    for (const Signature::Argument& input : signature.inputs) {
      Describe(input, def->add_inputs());
      if (!input.default_value) continue;
      serving::NamedTensor* const given = def->add_defaults();
      given->set_key(input.key);
      TF_ASSIGN_OR_RETURN(*given->mutable_value(),
                          SerializeTensorMessage(*input.default_value, TensorFields::kTyped));
    }
  }
  serving::GetModelMetadataResponse response;
  *response.mutable_model_spec() = SpecOf(version);
  google::protobuf::Any& packed = (*response.mutable_metadata())["signature_def"];
  packed.set_type_url("type.googleapis.com/tensorflow.serving.SignatureDefMap");
  packed.set_value(signatures.SerializeAsString());
  return Serialized(response);
}

StatusOr<Work> DecodeMetadata(const DecodeContext& context, std::string_view bytes) {
  TF_ASSIGN_OR_RETURN(const auto request, ParseRequest<serving::GetModelMetadataRequest>(bytes));
  const auto& fields = request.metadata_field();
  if (fields.empty() || std::ranges::count(fields, "signature_def") != fields.size())
    return errors::InvalidArgument("metadata_field must be 'signature_def'");
  TF_ASSIGN_OR_RETURN(const auto version, context.find(request.model_spec()));
  return Work{{}, [version](const Work&, const Results&) { return EncodeMetadata(*version); }};
}

StatusOr<Work> DecodeLog(const DecodeContext& context, const std::string& record) {
  TF_ASSIGN_OR_RETURN(const auto log, ParseRequest<serving::PredictionLog>(record));
  switch (log.log_type_case()) {
    case serving::PredictionLog::kClassifyLog:
      return DecodeGrpcRequest(context, "Classify", log.classify_log().request());
    case serving::PredictionLog::kRegressLog:
      return DecodeGrpcRequest(context, "Regress", log.regress_log().request());
    case serving::PredictionLog::kMultiInferenceLog:
      return DecodeMultiInference(context, log.multi_inference_log().request());
    case serving::PredictionLog::kPredictLog:
      return DecodePredict(context, log.predict_log().request());
    default:
      return errors::Unimplemented("it logs no Predict, Classify, Regress or MultiInference");
  }
}

}  // namespace

StatusOr<Work> DecodeGrpcRequest(const DecodeContext& context, std::string_view method,
                                 std::string_view request) {
  if (method == "Predict") return DecodePredict(context, request);
  if (method == "Classify") {
    return DecodeExamples<serving::ClassificationResponse, ClassificationOf>(
        context, kClassifyMethod, request);
  }
  if (method == "Regress") {
    return DecodeExamples<serving::RegressionResponse, RegressionOf>(context, kRegressMethod,
                                                                     request);
  }
  if (method == "MultiInference") return DecodeMultiInference(context, request);
  if (method == "GetModelMetadata") return DecodeMetadata(context, request);
  return errors::Unimplemented("there is no method '", method, "'");
}

Status ReplayWarmUpRecords(const std::shared_ptr<ModelVersion>& version, const std::string& path,
                           int repeats, const Cancellation& cancellation) {
  constexpr size_t kMaxRecords = 1000;
  const std::string file = path + "/assets.extra/tf_serving_warmup_requests";
  std::error_code none;
  if (!std::filesystem::exists(file, none)) return OkStatus();
  TF_ASSIGN_OR_RETURN(const std::vector<std::string> records, ReadRecordFile(file, kMaxRecords));
  const DecodeContext context{.find = [&version](const serving::ModelSpec&) { return version; }};
  for (size_t i = 0; i < records.size(); ++i) {
    const StatusOr<Work> work = DecodeLog(context, records[i]);
    Status status = work.status();
    for (int n = 0; n < repeats && status.ok(); ++n) status = work->Do(cancellation).status();
    TF_RETURN_IF_ERROR(errors::WithContext(status, "warm-up record ", i + 1));
  }
  return OkStatus();
}

}  // namespace graphrun::server
