// The figures that Prometheus collects. They have TensorFlow Serving's names where it has them.
#ifndef GRAPHRUN_SERVER_DISPATCH_METRICS_H_
#define GRAPHRUN_SERVER_DISPATCH_METRICS_H_

#include <chrono>
#include <memory>
#include <string>

#include "graphrun.h"
#include "server/models/catalog.h"

namespace graphrun::server {

// Thread-safe. A `model` is the name of one that is served, or empty, so clients cannot add series.
class Metrics {
 public:
  using Duration = std::chrono::duration<double, std::micro>;

  Metrics();
  ~Metrics();

  void CountRequest(const std::string& model, const std::string& api, const char* entrypoint,
                    StatusCode code, Duration latency);
  void CountRun(const std::string& model, const std::string& api, Duration latency);
  void CountBatch(const std::string& model, int64_t rows);

  // In Prometheus's text format.
  std::string Page(const Catalog& catalog, int requests_in_flight) const;

 private:
  struct Families;
  std::unique_ptr<Families> families_;
};

}  // namespace graphrun::server

#endif  // GRAPHRUN_SERVER_DISPATCH_METRICS_H_
