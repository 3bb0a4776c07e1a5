// Joins the calls of several requests into one run.
#ifndef GRAPHRUN_SERVER_DISPATCH_BATCHER_H_
#define GRAPHRUN_SERVER_DISPATCH_BATCHER_H_

#include <chrono>
#include <condition_variable>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <thread>

#include "server/dispatch/metrics.h"
#include "server/models/model_version.h"

namespace graphrun::server {

// Thread-safe.
class Batcher {
 public:
  // Gets the call's own rows of the results. It gets none if the run failed or its results could
  // not be divided: the call is then to run by itself, so that only one that is at fault fails.
  using Done = std::function<void(std::optional<Tensors> results)>;

  // A run of a batch is given up after `patience`. `metrics` may be null.
  Batcher(int threads, std::chrono::duration<double> patience, Metrics* metrics);

  // Runs what is still waiting.
  ~Batcher();

  // The number of its rows, or 0 if it cannot be a part of a batch.
  static int64_t RowsOf(const Call& call);

  // For a call that has rows, and that lives until `done` is called. UNAVAILABLE if too many wait.
  Status Add(const Call* call, Done done);

  // From now on no batch waits for more rows.
  void Hurry();

 private:
  using Clock = std::chrono::steady_clock;

  struct Member {
    const Call* call;
    int64_t rows;
    Done done;
  };

  struct Batch {
    std::vector<Member> members;
    int64_t rows = 0;
    Clock::time_point due;
  };

  void Serve();
  std::optional<Batch> TakeBatch();
  void Run(const Batch& batch) const;

  const std::chrono::duration<double> patience_;
  Metrics* const metrics_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::list<Batch> waiting_;  // The oldest first.
  std::map<const ModelVersion*, int64_t> waiting_rows_;
  bool hurries_ = false;
  bool is_ending_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace graphrun::server

#endif  // GRAPHRUN_SERVER_DISPATCH_BATCHER_H_
