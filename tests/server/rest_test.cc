// The REST API, as a client sees it.
#include <nlohmann/json.hpp>

#include "tests/server/server_fixture.h"
#include "tests/support/node_text.h"
#include "tests/support/record_files.h"

namespace graphrun::test {
namespace {

class RestTest : public ServerTest {
 protected:
  RestTest() { Start(); }
};

TEST_F(RestTest, PredictsInRowsAndInColumns) {
  EXPECT_EQ(Predict(R"({"instances": [[1, 2], [0.1, -3e2]]})").body,
            R"({"predictions":[[2.0,4.0],[0.2,-600.0]]})");
  EXPECT_EQ(Predict(R"({"instances": [{"x": [1, 2]}]})").body, R"({"predictions":[[2.0,4.0]]})");
  EXPECT_EQ(Predict(R"({"inputs": [[1, 2]]})").body, R"({"outputs":[[2.0,4.0]]})");
  EXPECT_EQ(Predict("\xef\xbb\xbf{\"inputs\": {\"x\": [[1, 2]]}}").body,
            R"({"outputs":[[2.0,4.0]]})");
  EXPECT_EQ(Predict(R"({"inputs": [[NaN, Infinity], [-Infinity, 1e-99999]]})").body,
            R"({"outputs":[[NaN,Infinity],[-Infinity,0.0]]})");
}

TEST_F(RestTest, KeepsIntegersAndBytesExact) {
  EXPECT_EQ(Predict(R"({"signature_name": "pair", "instances": [
                {"id": 9007199254740993, "text": "\u00e9\""}, {"text": {"b64": "/wA="}, "id": -1}]})")
                .body,
            R"({"predictions":[{"id":9007199254740993,"text":"é\"","text_bytes":{"b64":"w6ki"}},)"
            R"({"id":-1,"text":{"b64":"/wA="},"text_bytes":{"b64":"/wA="}}]})");
  EXPECT_EQ(Predict(R"({"signature_name": "pair", "inputs": {"id": [], "text": [""]}})").body,
            R"({"outputs":{"id":[],"text":[""],"text_bytes":[{"b64":""}]}})");
}

TEST_F(RestTest, AFeedNeedNotHaveTheDeclaredShapeAsInTensorFlowServing) {
  EXPECT_EQ(Predict(R"({"instances": [1.0, 2.0, 5.0]})").body, R"({"predictions":[2.0,4.0,10.0]})");
  EXPECT_TRUE(Answers(Predict(R"({"signature_name": "sum", "inputs": [1]})"), 400,
                      "the input 'x' has the shape [1] where the signature says [?,2]"));
}

TEST_F(RestTest, ClassifiesAndRegresses) {
  EXPECT_EQ(server_
                ->Post("/v1/models/m/versions/1:classify",
                       R"({"signature_name": "classify", "examples": [{"x": 1.5}, {"x": [2.0]}]})")
                .body,
            R"({"results":[[["only",3.0]],[["only",4.0]]]})");
  const auto regress = [this](std::string_view members) {
    return server_->Post("/v1/models/m:regress",
                         StrCat(R"({"signature_name": "regress", )", members, "}"));
  };
  EXPECT_EQ(regress(R"("context": {"x": 5.0}, "examples": [{}, {"x": 1.0, "z": [1, 2.5]}])").body,
            R"({"results":[10.0,2.0]})");
  EXPECT_TRUE(Answers(regress(R"("examples": [])"), 400, "no examples"));
  EXPECT_TRUE(Answers(regress(R"("examples": [{"x": [1.5, "a"]}])"), 400, "different types"));
  EXPECT_TRUE(Answers(server_->Post("/v1/models/m:regress", R"({"examples": [{}]})"), 400,
                      "'serving_default' takes 'x' and gives 'y'"));
}

TEST_F(RestTest, DescribesItsModels) {
  const std::string versions =
      R"("model_version_status":[{"version":"1","state":"AVAILABLE","status":{"error_code":"OK","error_message":""}}])";
  EXPECT_EQ(server_->Get("/v1/models/m").body, "{" + versions + "}");
  EXPECT_EQ(server_->Get("/v1/models/%6d/versions/1?fresh").body, "{" + versions + "}");
  EXPECT_EQ(server_->Get("/v1/models").body,
            R"({"models":[{"name":"m",)" + versions + R"(,"version_labels":{}}]})");
  const auto metadata = nlohmann::json::parse(server_->Get("/v1/models/m/metadata").body);
  EXPECT_EQ(metadata["model_spec"]["version"], "1");
  EXPECT_EQ(
      metadata["metadata"]["signature_def"]["signature_def"]["serving_default"]["inputs"]["x"],
      nlohmann::json::parse(R"({"dtype": "DT_FLOAT", "name": "x:0", "tensor_shape": {
                "dim": [{"size": "-1", "name": ""}, {"size": "2", "name": ""}], "unknown_rank": false}})"));
  EXPECT_TRUE(Answers(server_->Get("/healthz"), 200, "ok"));
  EXPECT_TRUE(Answers(server_->Get("/readyz"), 200, "ok"));
}

TEST_F(RestTest, NamesWhatIsWrongWithABody) {
  const std::pair<std::string, const char*> cases[] = {
      {"", "The document is empty"},
      {R"({"inputs": [[1, 2]]} {})", "offset 21"},
      {"[1]", "must be a JSON object"},
      {"{}", "either 'instances' or 'inputs'"},
      {R"({"instances": []})", "at least one"},
      {R"({"instances": [[1, 2], [3]]})", "expected a list of 2, found a list of 1"},
      {R"({"inputs": [[1, "2"]]})", "the input 'x': expected float32, found a string"},
      {R"({"instances": [{"z": 1}]})", "there is no input 'z'; the signature has 'x'"},
      {R"({"inputs": {}})", "the input 'x' is missing"},
      {R"({"signature_name": "no", "inputs": 1})", "has no signature 'no'"},
      {R"({"signature_name": "pair", "inputs": [1]})", "the inputs 'id', 'text'"},
      {R"({"signature_name": "pair", "instances": [{"id": 1, "text": ""}, {"id": 2}]})",
       "each instance must have the input 'text' once"},
      {R"({"signature_name": "pair", "inputs": {"id": [1], "text": [{"b64": "!"}]}})",
       "no base 64"},
      {R"({"signature_name": "look_up", "inputs": [4294967296]})", "expected int32"},
      {R"({"signature_name": "sum", "instances": [[1, 2]]})", "send 'inputs'"},
      {R"({"inputs": )" + std::string(100'000, '['), "nested more than 64 deep"}};
  for (const auto& [body, message] : cases) {
    const HttpAnswer answer = Predict(body);
    EXPECT_TRUE(Answers(answer, 400, message));
    EXPECT_TRUE(nlohmann::json::parse(answer.body).at("error").is_string());
  }
}

TEST_F(RestTest, HasTensorFlowServingsStatusCodes) {
  const char* const body = R"({"inputs": [[1, 2]]})";
  EXPECT_TRUE(Answers(server_->Post("/v1/models/no:predict", body), 404, "Latest(no)"));
  EXPECT_TRUE(
      Answers(server_->Post("/v1/models/m/versions/7:predict", body), 404, "Specific(m, 7)"));
  EXPECT_TRUE(Answers(server_->Post("/v1/models/m/labels/a:predict", body), 400, "label: a"));
  EXPECT_TRUE(Answers(server_->Post("/v1/models/m:guess", body), 400, "Malformed request"));
  EXPECT_TRUE(Answers(server_->Get("/v1/models/m:predict"), 400, "Malformed request: GET"));
  EXPECT_TRUE(Answers(server_->Get("/v1/models/%ff"), 404, R"(any versions of model \\xff)"));
  EXPECT_TRUE(Answers(server_->Get("/saved_model.pbtxt"), 404, "there is nothing at"));
}

TEST_F(RestTest, NoRequestReachesAFileEvenOfTheModel) {
  for (const std::string& path :
       {scratch_.PathOf("m/1/saved_model.pbtxt"), scratch_.PathOf("monitoring")}) {
    EXPECT_TRUE(Answers(Predict(StrCat(R"({"signature_name": "read", "inputs": ")", path, "\"}")),
                        403, path));
  }
}

TEST_F(RestTest, TakesChunksZippedBodiesAndSeveralRequestsOnAConnection) {
  const std::string body = R"({"inputs": [[1, 2]]})";
  HttpConnection connection(server_->rest_port());
  connection.SendPost(kPredict, ZlibStream(body), "Content-Encoding: deflate\r\n");
  connection.Send(StrCat("POST ", kPredict, " HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n4\r\n",
                         body.substr(0, 4), "\r\n10\r\n", body.substr(4), "\r\n0\r\n\r\n"));
  connection.Send(
      StrCat("POST ", kPredict, " HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 20\r\n\r\n"));
  EXPECT_TRUE(Answers(connection.Receive(), 200, "[[2.0,4.0]]"));
  EXPECT_TRUE(Answers(connection.Receive(), 200, "[[2.0,4.0]]"));
  EXPECT_EQ(connection.Receive().status, 100);
  connection.Send(body);
  const HttpAnswer last = connection.Receive();
  EXPECT_TRUE(Answers(last, 200, "[[2.0,4.0]]"));
  EXPECT_FALSE(Has(last.headers, "Access-Control"));
}

TEST_F(RestTest, CountsRequestsButNoUnknownNames) {
  Predict(R"({"inputs": [[1, 2]]})");
  Predict("{}");
  server_->Post("/v1/models/stranger:predict", "{}");
  const std::string page = Metrics();
  EXPECT_TRUE(Has(page, R"(:tensorflow:serving:request_count{model_name="m",status="OK"} 1)"))
      << page;
  EXPECT_TRUE(Has(page, R"(request_count{model_name="m",status="INVALID_ARGUMENT"} 1)"));
  EXPECT_TRUE(
      Has(page, R"(request_latency_count{API="predict",entrypoint="REST",model_name="m"} 1)"));
  EXPECT_TRUE(Has(page, R"(graphrun_version_available{model_name="m",version="1"} 1)"));
  EXPECT_FALSE(Has(page, "stranger"));
}

TEST_F(ServerTest, ServesAFrozenGraphWithAPlugin) {
  Start({"--model_base_path=" + SourcePath("examples/zero_out/graph.pbtxt"), "--plugin",
         GRAPHRUN_ZERO_OUT_PLUGIN, "--precision=bfloat16"});
  EXPECT_EQ(Predict(R"({"inputs": {"x": [2, 3, 4]}})").body, R"({"outputs":[0.0,9.0,0.0]})");
}

TEST_F(ServerTest, ChecksMethodsAndAllowsOtherOriginsOnRequest) {
  Start({"--enable_signature_method_name_check", "--rest_api_enable_cors_support=true"});
  const HttpAnswer answer =
      server_->Post("/v1/models/m:regress", R"({"signature_name": "classify", "examples": [{}]})");
  EXPECT_TRUE(Answers(answer, 400, "is for 'tensorflow/serving/classify'"));
  EXPECT_TRUE(Has(answer.headers, "Access-Control-Allow-Origin: *"));
}

}  // namespace
}  // namespace graphrun::test
