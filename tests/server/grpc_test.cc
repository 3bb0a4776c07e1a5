// The gRPC services, as a client sees them.
#include <google/protobuf/text_format.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/security/credentials.h>

#include <filesystem>
#include <future>

#include "absl/strings/escaping.h"
#include "graphrun.h"
#include "graphrun/proto/tensor.pb.h"
#include "graphrun/server/api.pb.h"
#include "runtime/core/text_proto.h"
#include "tests/server/server_fixture.h"
#include "tests/support/record_files.h"
#include "tests/support/run_command.h"

namespace graphrun::test {
namespace {

template <typename Message>
std::string Encoded(const std::string& text) {
  Message message;
  if (!google::protobuf::TextFormat::ParseFromString(text, &message)) throw std::logic_error(text);
  return message.SerializeAsString();
}

template <typename Message>
std::string Decoded(const StatusOr<std::string>& bytes) {
  Message message;
  if (!bytes.ok() || !message.ParseFromString(*bytes)) return bytes.status().ToString();
  return TextOnOneLine(message);
}

std::string InputText(std::string_view key, const std::string& tensor) {
  return StrCat("inputs { key: '", key, "' value: '",
                absl::CEscape(Encoded<proto::TensorProto>(tensor)), "' }");
}

std::string PredictRequestOf(const std::string& signature, const std::string& rest) {
  return Encoded<serving::PredictRequest>(
      StrCat("model_spec { name: 'm' signature_name: '", signature, "' } ", rest));
}

const char* const kPairOfFloats =
    "dtype: DT_FLOAT tensor_shape { dim { size: 1 } dim { size: 2 } } float_val: [1, 2]";

std::string ExamplesText() {
  const std::string example = Encoded<serving::Example>(
      "features { feature { key: 'x' value { float_list { value: 4 } } } }");
  return StrCat("input { example_list { examples: '", absl::CEscape(example), "' } }");
}

class GrpcTest : public ServerTest {
 protected:
  // `method` is such as "ModelService/GetModelStatus", or else a whole path.
  StatusOr<std::string> Call(const std::string& method, const std::string& request,
                             grpc::ClientContext* context = nullptr) const {
    grpc::ChannelArguments arguments;
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
    grpc::GenericStub stub(grpc::CreateCustomChannel(StrCat("127.0.0.1:", server_->grpc_port()),
                                                     credentials_, arguments));
    grpc::ClientContext own_context;
    const grpc::Slice slice(request);
    const grpc::ByteBuffer sent(&slice, 1);
    grpc::ByteBuffer received;
    std::promise<grpc::Status> outcome;
    stub.UnaryCall(context != nullptr ? context : &own_context,
                   method.starts_with('/') ? method : "/tensorflow.serving." + method, {}, &sent,
                   &received,
                   [&outcome](grpc::Status status) { outcome.set_value(std::move(status)); });
    const grpc::Status status = outcome.get_future().get();
    if (!status.ok()) return Status(StatusCode(status.error_code()), status.error_message());
    grpc::Slice bytes;
    received.DumpToSingleSlice(&bytes).ok();
    return std::string(bytes.begin(), bytes.end());
  }

  // The first output, or the error.
  std::string FirstOutput(const std::string& request) const {
    const StatusOr<std::string> bytes = Call("PredictionService/Predict", request);
    serving::PredictResponse response;
    if (!bytes.ok() || !response.ParseFromString(*bytes)) return bytes.status().ToString();
    return Decoded<proto::TensorProto>(response.outputs(0).value());
  }

  std::string Health() const { return Call("/grpc.health.v1.Health/Check", "").value(); }

  std::shared_ptr<grpc::ChannelCredentials> credentials_ = grpc::InsecureChannelCredentials();
};

TEST_F(GrpcTest, PredictsWithTypedFieldsOrContent) {
  const std::string request = PredictRequestOf("", InputText("x", kPairOfFloats));
  const std::string shape = "dtype: DT_FLOAT tensor_shape { dim { size: 1 } dim { size: 2 } } ";
  Start();
  EXPECT_EQ(FirstOutput(request), shape + "float_val: 2 float_val: 4");
  EXPECT_TRUE(
      Has(Decoded<serving::PredictResponse>(Call("PredictionService/Predict", request)),
          R"(model_spec { name: "m" version { value: 1 } signature_name: "serving_default" })"));
  const std::string ids =
      InputText("ids", "dtype: DT_INT32 tensor_shape { dim { size: 1 } } int_val: 2");
  EXPECT_TRUE(Has(FirstOutput(PredictRequestOf("look_up", ids + "output_filter: 'values'")),
                  "float_val: 12"));

  Start({"--enable_serialization_as_tensor_content"});
  EXPECT_EQ(FirstOutput(request), shape + R"(tensor_content: "\000\000\000@\000\000\200@")");
}

TEST_F(GrpcTest, NamesWhatIsWrong) {
  Start({"--max_request_bytes=1000"});
  const std::string x = InputText("x", kPairOfFloats);
  const std::pair<std::string, const char*> cases[] = {
      {"\xff", "INVALID_ARGUMENT: the request is no PredictRequest"},
      {"", "INVALID_ARGUMENT: the request names no model"},
      {PredictRequestOf("no", x), "FAILED_PRECONDITION: the model 'm' has no signature 'no'"},
      {PredictRequestOf("", x + x), "given twice"},
      {PredictRequestOf("", x + "output_filter: 'z'"), "there is no output 'z'"},
      {PredictRequestOf("", InputText("x", "dtype: DT_DOUBLE")),
       "takes float, but was given double"},
      {PredictRequestOf("", InputText("x", "dtype: DT_RESOURCE")), "cannot be exchanged"},
      {PredictRequestOf("", InputText("x", "dtype: DT_FLOAT tensor_shape { dim { size: 2001 } }")),
       "RESOURCE_EXHAUSTED: the input 'x': a tensor float[2001] takes more than the 8000 bytes"},
      {std::string(1001, 'a'), "RESOURCE_EXHAUSTED"}};
  for (const auto& [request, message] : cases) {
    const std::string answer = FirstOutput(request);
    EXPECT_TRUE(Has(answer, message)) << answer;
  }
  EXPECT_TRUE(errors::IsUnimplemented(Call("SessionService/SessionRun", "").status()));
}

TEST_F(GrpcTest, ClassifiesAndRegresses) {
  Start();
  const auto spec = [](const char* signature) {
    return StrCat("model_spec { name: 'm' signature_name: '", signature, "' } ");
  };
  const std::string classes = R"({ classifications { classes { label: "only" score: 8 } } })";
  const std::string values = "{ regressions { value: 8 } }";
  EXPECT_TRUE(Has(Decoded<serving::ClassificationResponse>(
                      Call("PredictionService/Classify",
                           Encoded<serving::ExamplesRequest>(spec("classify") + ExamplesText()))),
                  classes));
  EXPECT_TRUE(Has(Decoded<serving::RegressionResponse>(
                      Call("PredictionService/Regress",
                           Encoded<serving::ExamplesRequest>(spec("regress") + ExamplesText()))),
                  values));
  std::string tasks;
  for (const char* name : {"regress", "classify"})
    StrAppend(&tasks, "tasks { ", spec(name), "method_name: 'tensorflow/serving/", name, "' }");
  const std::string both = Decoded<serving::MultiInferenceResponse>(
      Call("PredictionService/MultiInference",
           Encoded<serving::MultiInferenceRequest>(tasks + ExamplesText())));
  EXPECT_TRUE(Has(both, "regression_result " + values) &&
              Has(both, "classification_result " + classes))
      << both;
}

TEST_F(GrpcTest, DescribesItsModels) {
  Start();
  EXPECT_EQ(Decoded<serving::GetModelStatusResponse>(
                Call("ModelService/GetModelStatus",
                     Encoded<serving::GetModelStatusRequest>("model_spec { name: 'm' }"))),
            "model_version_status { version: 1 state: AVAILABLE status { } }");
  serving::GetModelMetadataResponse response;
  ASSERT_TRUE(
      response.ParseFromString(Call("PredictionService/GetModelMetadata",
                                    Encoded<serving::GetModelMetadataRequest>(
                                        "model_spec { name: 'm' } metadata_field: 'signature_def'"))
                                   .value()));
  const google::protobuf::Any& packed = response.metadata().at("signature_def");
  EXPECT_EQ(packed.type_url(), "type.googleapis.com/tensorflow.serving.SignatureDefMap");
  EXPECT_TRUE(Has(
      Decoded<serving::SignatureDefMap>(packed.value()),
      R"(key: "x" value { name: "x:0" dtype: 1 tensor_shape { dim { size: -1 } dim { size: 2 } } })"));
}

TEST_F(GrpcTest, IsReadyOnceItsModelHasCome) {
  const std::string serving = "\x08\x01";
  Start({"--model_base_path=" + scratch_.PathOf("later"), "--file_system_poll_wait_seconds=0.01"});
  EXPECT_EQ(Health(), "\x08\x02");
  EXPECT_TRUE(Answers(server_->Get("/readyz"), 503, "no version of 'm'"));
  EXPECT_TRUE(Answers(server_->Get("/healthz"), 200, "ok"));
  std::filesystem::rename(scratch_.PathOf("m"), scratch_.PathOf("later"));
  WaitUntil([&] { return Health() == serving; });
  EXPECT_TRUE(Answers(Predict(R"({"inputs": [[1, 2]]})"), 200, "[[2.0,4.0]]"));
}

TEST_F(GrpcTest, ACallThatIsCancelledStopsItsRun) {
  Start();
  grpc::ClientContext context;
  auto outcome = std::async([&] {
    return Call("PredictionService/Predict",
                PredictRequestOf("spin", InputText("go", "dtype: DT_BOOL bool_val: true")),
                &context);
  });
  WaitForRequestsInFlight(1);
  context.TryCancel();
  EXPECT_TRUE(errors::IsCancelled(outcome.get().status()));
  WaitForRequestsInFlight(0);
}

TEST_F(GrpcTest, SigtermAnswersACallInFlight) {
  Start({"--enable_batching",
         "--batching_parameters_file=" +
             scratch_.Write("batching", "batch_timeout_micros {value: 1000000000}")});
  auto output = std::async(
      [this] { return FirstOutput(PredictRequestOf("", InputText("x", kPairOfFloats))); });
  WaitForRequestsInFlight(1);
  server_->Terminate();
  EXPECT_TRUE(Has(output.get(), "float_val: 2 float_val: 4"));
}

TEST_F(GrpcTest, TheConfigurationChangesOverTheNetworkOnlyIfThatIsAllowed) {
  WriteServingModel(scratch_.PathOf("other/5"), 3);
  const std::string request = Encoded<serving::ReloadConfigRequest>(
      StrCat("config { model_config_list { config { name: 'other' base_path: '",
             scratch_.PathOf("other"), "' } } }"));
  const char* const reload = "ModelService/HandleReloadConfigRequest";
  Start();
  EXPECT_TRUE(errors::IsPermissionDenied(Call(reload, request).status()));
  EXPECT_EQ(server_->Get("/v1/models/other").status, 404);

  Start({"--allow_remote_config_reload"});
  EXPECT_EQ(Decoded<serving::ReloadConfigResponse>(Call(reload, request)), "status { }");
  EXPECT_TRUE(Answers(server_->Post("/v1/models/other:predict", R"({"inputs": [[1, 2]]})"), 200,
                      "[[3.0,6.0]]"));
  EXPECT_EQ(server_->Get("/v1/models/m").status, 404);
}

TEST_F(GrpcTest, FollowsItsConfigurationFileUnlessThatIsBroken) {
  const auto write_config = [this](const std::string& labels) {
    scratch_.Write("next", StrCat("model_config_list { config { name: 'm' base_path: '",
                                  scratch_.PathOf("m"), "' ", labels, " } }"));
    std::filesystem::rename(scratch_.PathOf("next"), scratch_.PathOf("config"));
  };
  write_config("");
  Start({"--model_config_file=" + scratch_.PathOf("config"),
         "--model_config_file_poll_wait_seconds=0.01"});
  write_config("{");
  WaitUntil([this] { return Has(server_->log(), "the configuration stays as it was"); });
  write_config("version_labels { key: 'stable' value: 1 }");
  WaitUntil([this] { return server_->Get("/v1/models/m/labels/stable").status == 200; });
  EXPECT_TRUE(
      Answers(server_->Post("/v1/models/m/labels/stable:predict", R"({"inputs": [[1, 2]]})"), 200,
              "[[2.0,4.0]]"));
}

TEST_F(GrpcTest, ReplaysWarmUpRecordsAndRefusesAVersionThatFailsThem) {
  const auto write_record = [this](const std::string& version, const char* signature) {
    std::filesystem::create_directories(scratch_.PathOf(version + "/assets.extra"));
    serving::PredictionLog log;
    log.mutable_predict_log()->set_request(PredictRequestOf(signature, ""));
    scratch_.Write(version + "/assets.extra/tf_serving_warmup_requests",
                   TfRecord(log.SerializeAsString()));
  };
  write_record("m/1", "count");
  write_record("m/2", "sum");
  WriteServingModel(scratch_.PathOf("m/2"), 3);
  const char* const count = R"({"signature_name": "count", "inputs": {}})";
  Start({"--num_request_iterations_for_warmup=3"});
  EXPECT_EQ(Predict(count).body, R"({"outputs":4.0})");
  EXPECT_TRUE(Answers(server_->Get("/v1/models/m/versions/2"), 200,
                      "warm-up record 1: the input 'x' is missing"));

  Start({"--enable_model_warmup=false"});
  EXPECT_EQ(Predict(count).body, R"({"outputs":1.0})");
}

TEST_F(GrpcTest, WithTlsOnlyAClientWithACertificateIsServed) {
  ASSERT_TRUE(Succeeds(
      RunCommand({"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                  "ec_paramgen_curve:prime256v1", "-nodes", "-keyout", "key", "-out", "certificate",
                  "-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"},
                 scratch_.path())));
  const std::string key = ReadFile(scratch_.PathOf("key"));
  const std::string certificate = ReadFile(scratch_.PathOf("certificate"));
  Start({"--ssl_config_file=" +
         scratch_.Write("tls", StrCat("server_key: '", absl::CEscape(key), "' server_cert: '",
                                      absl::CEscape(certificate), "' custom_ca: '",
                                      absl::CEscape(certificate), "' client_verify: true"))});
  const std::string request = PredictRequestOf("", InputText("x", kPairOfFloats));
  EXPECT_TRUE(Has(FirstOutput(request), "UNAVAILABLE"));
  credentials_ = grpc::SslCredentials({certificate, "", ""});
  EXPECT_TRUE(Has(FirstOutput(request), "UNAVAILABLE"));
  credentials_ = grpc::SslCredentials({certificate, key, certificate});
  EXPECT_TRUE(Has(FirstOutput(request), "float_val: 2 float_val: 4"));
}

}  // namespace
}  // namespace graphrun::test
