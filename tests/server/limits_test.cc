// What the server refuses, how it batches, and how it starts and stops.
#include <deque>
#include <regex>

#include "tests/server/server_fixture.h"
#include "tests/support/run_command.h"

namespace graphrun::test {
namespace {

TEST_F(ServerTest, RefusesALargeRequestBeforeItArrives) {
  Start({"--max_request_bytes=1000"});
  HttpConnection announced(server_->rest_port());
  announced.Send(StrCat("POST ", kPredict, " HTTP/1.1\r\nContent-Length: 1001\r\n\r\n"));
  EXPECT_TRUE(Answers(announced.Receive(), 413, "larger than 1000 bytes"));
  EXPECT_TRUE(Answers(Predict(std::string(5'000'000, ' ')), 413, "--max_request_bytes"));

  HttpConnection chunked(server_->rest_port());
  chunked.Send(StrCat("POST ", kPredict, " HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\nfff\r\n"));
  EXPECT_TRUE(Answers(chunked.Receive(), 413, "larger than 1000 bytes"));
  scratch_.Write("spaces", std::string(500'000, ' '));
  HttpConnection zipped(server_->rest_port());
  zipped.SendPost(kPredict, RunCommand({"gzip", "-c", "spaces"}, scratch_.path()).out,
                  "Content-Encoding: gzip\r\n");
  EXPECT_TRUE(Answers(zipped.Receive(), 400, "unzipped, the request is larger"));
  EXPECT_TRUE(Answers(server_->Get("/" + std::string(100'000, 'a')), 431, "headers"));
}

TEST_F(ServerTest, GivesUpOnASlowClientAndOnAnEndlessRun) {
  Start({"--client_timeout_in_ms=100", "--rest_api_timeout_in_ms=100"});
  for (const char* start : {"POST /v1/mod", "POST / HTTP/1.1\r\nContent-Length: 9\r\n\r\n{"}) {
    HttpConnection slow(server_->rest_port());
    slow.Send(start);
    // On a busy machine it can be closed as idle before it has sent anything.
    const HttpAnswer answer = slow.Receive();
    EXPECT_TRUE(answer.status == 0 || Answers(answer, 408, "within 100 ms"));
  }
  EXPECT_EQ(HttpConnection(server_->rest_port()).Receive().status, 0);

  Start({"--rest_api_timeout_in_ms=100"});
  EXPECT_EQ(Predict(kSpin).status, 504);
}

// Its batches wait until they are full.
class BatchingTest : public ServerTest {
 protected:
  void StartWithBatchesOf(int rows, std::vector<std::string> flags = {}) {
    const std::string parameters = scratch_.Write(
        "batching", StrCat("max_batch_size {value: ", rows, "} max_enqueued_batches {value: 1}",
                           "batch_timeout_micros {value: 1000000000} allowed_batch_sizes: 2"));
    flags.insert(flags.end(), {"--enable_batching", "--batching_parameters_file=" + parameters});
    Start(flags);
  }

  HttpConnection& Send(std::string_view signature, std::string_view inputs) {
    HttpConnection& connection = connections_.emplace_back(server_->rest_port());
    connection.SendPost(
        kPredict, StrCat(R"({"signature_name": ")", signature, R"(", "inputs": )", inputs, "}"));
    return connection;
  }

  std::deque<HttpConnection> connections_;
};

TEST_F(BatchingTest, EachRequestGetsItsOwnRowsOfOneRun) {
  StartWithBatchesOf(3);
  HttpConnection& one = Send("look_up", "[2]");
  HttpConnection& two = Send("look_up", "[1, 0]");
  EXPECT_EQ(one.Receive().body, R"({"outputs":{"rows":[3],"values":[12.0]}})");
  EXPECT_EQ(two.Receive().body, R"({"outputs":{"rows":[3,3],"values":[11.0,10.0]}})");
  EXPECT_TRUE(Has(Metrics(), R"(graphrun_batch_rows_sum{model_name="m"} 3)"));
  EXPECT_TRUE(Has(server_->log(), "note: allowed_batch_sizes"));
}

TEST_F(BatchingTest, OneBadRequestDoesNotFailTheOthers) {
  StartWithBatchesOf(3);
  for (const char* ids : {"[0]", "[7]", "[1]"}) Send("look_up", ids);
  EXPECT_TRUE(Answers(connections_[0].Receive(), 200, R"("values":[10.0])"));
  EXPECT_TRUE(Answers(connections_[1].Receive(), 400, "7"));
  EXPECT_TRUE(Answers(connections_[2].Receive(), 200, R"("values":[11.0])"));
}

TEST_F(BatchingTest, WhatCannotBeJoinedOrDividedRunsAlone) {
  StartWithBatchesOf(2);
  Send("sum", "[[1, 2]]");
  Send("sum", "[[10, 20]]");
  EXPECT_EQ(connections_[0].Receive().body, R"({"outputs":3.0})");
  EXPECT_EQ(connections_[1].Receive().body, R"({"outputs":30.0})");
  EXPECT_TRUE(Answers(Send("look_up", "[0, 0, 0]").Receive(), 200, "[3,3,3]"));
  EXPECT_EQ(Send("count", "{}").Receive().body, R"({"outputs":1.0})");
}

TEST_F(BatchingTest, AFullQueueRefusesAtOnceAndSigtermAnswersTheRest) {
  StartWithBatchesOf(3, {"--max_queued_requests=2"});
  HttpConnection& first = Send("look_up", "[0, 0]");
  WaitForRequestsInFlight(1);
  HttpConnection& second = Send("serving_default", "[[1, 2]]");
  WaitForRequestsInFlight(2);
  EXPECT_TRUE(Answers(Send("look_up", "[0]").Receive(), 503, "--max_queued_requests"));
  EXPECT_TRUE(Answers(server_->Get("/readyz"), 200, "ok"));

  // This one is still being sent when the signal comes.
  HttpConnection& unfinished = connections_.emplace_back(server_->rest_port());
  unfinished.Send(
      StrCat("POST ", kPredict, " HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 20\r\n\r\n"));
  ASSERT_EQ(unfinished.Receive().status, 100);
  server_->Terminate();
  EXPECT_TRUE(Answers(first.Receive(), 200, "[10.0,10.0]"));
  EXPECT_TRUE(Answers(second.Receive(), 200, "[[2.0,4.0]]"));
  WaitUntil([this] { return !HttpConnection(server_->rest_port()).is_connected(); });
  unfinished.Send(R"({"inputs": [[3, 4]]})");
  const HttpAnswer last = unfinished.Receive();
  EXPECT_TRUE(Answers(last, 200, "[[6.0,8.0]]"));
  EXPECT_TRUE(Has(last.headers, "Connection: close"));
}

TEST_F(BatchingTest, TheRowsThatWaitAreLimited) {
  StartWithBatchesOf(3, {"--rest_api_num_threads=1"});
  Send("look_up", "[0, 0]");
  WaitForRequestsInFlight(1);
  EXPECT_TRUE(Answers(Send("look_up", "[0, 0]").Receive(), 503, "max_enqueued_batches"));
}

TEST_F(ServerTest, AnIdleConnectionMakesRoomAndABusyOneDoesNot) {
  Start({"--max_connections=1"});
  HttpConnection idle(server_->rest_port());
  HttpConnection busy(server_->rest_port());
  EXPECT_EQ(idle.Receive().status, 0);
  busy.Send("POST / HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 1\r\n\r\n");
  ASSERT_EQ(busy.Receive().status, 100);
  EXPECT_TRUE(Answers(server_->Get("/healthz"), 503, "--max_connections"));
}

TEST_F(ServerTest, SaysWhereItListensAndWhatHasNoEffect) {
  Start({"--num_load_threads=4", "--enable_profiler",
         "--ssl_config_file=", "--saved_model_tags=serve"});
  const std::string log = server_->log();
  EXPECT_TRUE(Has(log, StrCat("REST on http://127.0.0.1:", server_->rest_port()))) << log;
  EXPECT_TRUE(Has(log, "note: --num_load_threads has no effect"));
  WaitUntil([this] { return Has(server_->log(), "--host=0.0.0.0"); });

  const std::string model = "--model_base_path=" + scratch_.PathOf("m");
  EXPECT_TRUE(
      ExitsWith(RunCommand({ServerBinary(), model, StrCat("--port=", server_->grpc_port())}), 1,
                "cannot listen for gRPC"));
  EXPECT_TRUE(ExitsWith(RunCommand({ServerBinary(), model, "--port=0",
                                    StrCat("--rest_api_port=", server_->rest_port())}),
                        1, "Address already in use"));
}

TEST_F(ServerTest, DoesNotStartOnWhatItCannotHonour) {
  const auto run = [](const std::string& flag) {
    return RunCommand({ServerBinary(), "--model_base_path=nowhere", flag});
  };
  EXPECT_TRUE(ExitsWith(run("--use_alts_credentials"), 2, "--ssl_config_file"));
  EXPECT_TRUE(ExitsWith(run("--colour=red"), 2, "--colour"));
  EXPECT_TRUE(ExitsWith(run("--rest_api_port=8500"), 2, "both 8500"));
  EXPECT_TRUE(ExitsWith(run("--file_system_poll_wait_seconds=0"), 1, "cannot list 'nowhere'"));
  EXPECT_TRUE(ExitsWith(run("--model_base_path=gs://bucket/m"), 1, "no local path"));
  EXPECT_TRUE(ExitsWith(run("--ssl_config_file=" + scratch_.Write("tls", "")), 1, "server_key"));
  EXPECT_TRUE(ExitsWith(run("--model_config_file=" + scratch_.Write("config", "\nmodels {}")), 1,
                        "line 2"));
}

TEST_F(ServerTest, TheManualHasEveryFlagAndItsFirstCommandsWork) {
  const std::string manual = ReadFile(SourcePath("docs/serving.md"));
  const std::string help = RunCommand({ServerBinary(), "--help"}).out;
  const std::regex flag("--[a-z_]+");
  for (std::sregex_iterator i(help.begin(), help.end(), flag); i != std::sregex_iterator(); ++i) {
    EXPECT_TRUE(Has(manual, i->str())) << i->str();
  }

  // The commands begin with "$ ", and what follows them is the reply.
  const size_t start = manual.find("\n$ ");
  const std::string block = manual.substr(start, manual.find("\n```", start) - start);
  const size_t end = block.rfind('\n');
  const ReservedPort rest_port;
  const ReservedPort grpc_port;
  std::string script = std::regex_replace(block.substr(0, end), std::regex("\n\\$ "), "\n");
  script = std::regex_replace(script, std::regex("8501"), StrCat(rest_port.number()));
  script = StrCat("graphrun_server() { exec '", ServerBinary(), "' --port=", grpc_port.number(),
                  " \"$@\"; }\ntrap 'kill $!; wait' EXIT; cp -r '",
                  SourcePath("testdata/models/tf2"), "' exported", script);
  EXPECT_TRUE(
      Succeeds(RunCommand({"bash", "-ec", script}, scratch_.path()), block.substr(end + 1)));
}

}  // namespace
}  // namespace graphrun::test
