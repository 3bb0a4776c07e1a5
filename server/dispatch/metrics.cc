#include "server/dispatch/metrics.h"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

namespace graphrun::server {
namespace {

prometheus::Histogram::BucketBoundaries Powers(double first, double factor, int count) {
  prometheus::Histogram::BucketBoundaries bounds = {first};
  while (std::ssize(bounds) < count) bounds.push_back(bounds.back() * factor);
  return bounds;
}

template <typename Builder>
auto& Register(Builder builder, const char* name, const char* help,
               prometheus::Registry& registry) {
  return builder.Name(name).Help(help).Register(registry);
}

}  // namespace

struct Metrics::Families {
  const prometheus::Histogram::BucketBoundaries microseconds = Powers(10, 1.8, 33);
  const prometheus::Histogram::BucketBoundaries rows = Powers(1, 2, 14);

  prometheus::Registry registry;
  prometheus::Family<prometheus::Counter>& requests =
      Register(prometheus::BuildCounter(), ":tensorflow:serving:request_count",
               "Requests to run a model, by their outcome", registry);
  prometheus::Family<prometheus::Histogram>& request_latency =
      Register(prometheus::BuildHistogram(), ":tensorflow:serving:request_latency",
               "Microseconds from receiving a request to having its reply", registry);
  prometheus::Family<prometheus::Histogram>& runtime_latency =
      Register(prometheus::BuildHistogram(), ":tensorflow:serving:runtime_latency",
               "Microseconds of a request's run, with the wait for its batch", registry);
  prometheus::Family<prometheus::Histogram>& batch_rows =
      Register(prometheus::BuildHistogram(), "graphrun_batch_rows", "Rows in a batch", registry);
};

Metrics::Metrics() : families_(std::make_unique<Families>()) {}
Metrics::~Metrics() = default;

void Metrics::CountRequest(const std::string& model, const std::string& api, const char* entrypoint,
                           StatusCode code, Duration latency) {
  families_->requests.Add({{"model_name", model}, {"status", absl::StatusCodeToString(code)}})
      .Increment();
  if (code != StatusCode::kOk) return;
  families_->request_latency
      .Add({{"model_name", model}, {"API", api}, {"entrypoint", entrypoint}},
           families_->microseconds)
      .Observe(latency.count());
}

void Metrics::CountRun(const std::string& model, const std::string& api, Duration latency) {
  families_->runtime_latency
      .Add({{"model_name", model}, {"API", api}, {"runtime", "graphrun"}}, families_->microseconds)
      .Observe(latency.count());
}

void Metrics::CountBatch(const std::string& model, int64_t rows) {
  families_->batch_rows.Add({{"model_name", model}}, families_->rows)
      .Observe(static_cast<double>(rows));
}

std::string Metrics::Page(const Catalog& catalog, int requests_in_flight) const {
  prometheus::Registry now;
  Register(prometheus::BuildGauge(), "graphrun_requests_in_flight",
           "Requests that are waiting or running", now)
      .Add({})
      .Set(requests_in_flight);
  auto& available = Register(prometheus::BuildGauge(), "graphrun_version_available",
                             "1 for a version that is served, 0 for one that is not", now);
  for (const auto& [name, model] : catalog.models) {
    for (const auto& [number, version] : model.versions) {
      available.Add({{"model_name", name}, {"version", StrCat(number)}})
          .Set(version.loaded ? 1 : 0);
    }
  }
  const prometheus::TextSerializer serializer;
  return serializer.Serialize(families_->registry.Collect()) + serializer.Serialize(now.Collect());
}

}  // namespace graphrun::server
