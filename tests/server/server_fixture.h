// Serves tests/support/serving_model.h under the name "m".
#ifndef GRAPHRUN_TESTS_SERVER_SERVER_FIXTURE_H_
#define GRAPHRUN_TESTS_SERVER_SERVER_FIXTURE_H_

#include <gtest/gtest.h>

#include <optional>

#include "runtime/core/strings.h"
#include "tests/server/server_process.h"

namespace graphrun::test {

inline bool Has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

inline ::testing::AssertionResult Answers(const HttpAnswer& answer, int status,
                                          std::string_view part) {
  if (answer.status == status && Has(answer.body, part)) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << "wanted " << status << " and " << part << ", got "
                                       << answer.status << " " << answer.body;
}

class ServerTest : public ::testing::Test {
 protected:
  static constexpr char kPredict[] = "/v1/models/m:predict";
  static constexpr char kSpin[] = R"({"signature_name": "spin", "inputs": true})";

  // Version 1 doubles its input.
  void Start(std::vector<std::string> flags = {}) {
    WriteServingModel(scratch_.PathOf("m/1"), 2);
    const std::string monitoring = scratch_.Write("monitoring", "prometheus_config {enable: true}");
    flags.insert(flags.begin(), {"--model_name=m", "--model_base_path=" + scratch_.PathOf("m"),
                                 "--monitoring_config_file=" + monitoring});
    server_.emplace(flags);
  }

  HttpAnswer Predict(std::string_view body) const { return server_->Post(kPredict, body); }
  std::string Metrics() const { return server_->Get("/monitoring/prometheus/metrics").body; }

  void WaitForRequestsInFlight(int count) const {
    WaitUntil(
        [&] { return Has(Metrics(), StrCat("\ngraphrun_requests_in_flight ", count, "\n")); });
  }

  ScratchFolder scratch_;
  std::optional<ServerProcess> server_;
};

}  // namespace graphrun::test

#endif  // GRAPHRUN_TESTS_SERVER_SERVER_FIXTURE_H_
