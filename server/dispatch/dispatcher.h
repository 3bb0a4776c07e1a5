// Takes the requests of both protocols, and has them decoded, run and answered on its threads.
#ifndef GRAPHRUN_SERVER_DISPATCH_DISPATCHER_H_
#define GRAPHRUN_SERVER_DISPATCH_DISPATCHER_H_

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include "server/dispatch/batcher.h"
#include "server/protocol/work.h"

namespace graphrun::server {

struct DispatchOptions {
  int workers = 4;
  int batch_threads = 0;    // 0 without batching.
  int max_requests = 1024;  // Waiting or running.
  std::chrono::duration<double> batch_patience{15};
  DecodeContext decoding;  // But for its `find`.
};

struct Request {
  const char* entrypoint;  // "REST" or "GRPC".
  std::string api;         // Such as "predict".
  std::function<StatusOr<Work>(const DecodeContext& context)> decode;
  std::shared_ptr<const Cancellation> cancellation;

  // It is called once, on any thread.
  std::function<void(StatusOr<std::string> body)> reply;
};

// Thread-safe.
class Dispatcher {
 public:
  // `metrics` may be null.
  Dispatcher(DispatchOptions options, const CurrentCatalog* catalog, Metrics* metrics);

  // Waits until every request has been answered.
  ~Dispatcher();

  // Returns at once. Past the limit, the reply is UNAVAILABLE.
  void Submit(Request request);

  // For the end: no request waits for others to fill its batch.
  void Hurry();

  int requests_in_flight() const;

 private:
  struct Job;

  void Post(std::function<void()> task);
  void Serve();

  void Start(const std::shared_ptr<Job>& job);
  void Finish(Job& job, const std::function<StatusOr<std::string>()>& make_reply);

  const DispatchOptions options_;
  const CurrentCatalog* const catalog_;
  Metrics* const metrics_;
  mutable std::mutex mutex_;
  std::condition_variable has_task_;
  std::condition_variable is_idle_;
  std::deque<std::function<void()>> tasks_;
  int in_flight_ = 0;
  bool is_ending_ = false;
  Batcher batcher_;
  std::vector<std::jthread> workers_;
};

}  // namespace graphrun::server

#endif  // GRAPHRUN_SERVER_DISPATCH_DISPATCHER_H_
