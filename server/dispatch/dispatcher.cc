#include "server/dispatch/dispatcher.h"

namespace graphrun::server {
namespace {

using Clock = std::chrono::steady_clock;

template <typename Function>
auto Catching(const Function& function) -> decltype(function()) {
  try {
    return function();
  } catch (const std::bad_alloc&) {
    return errors::ResourceExhausted("the server is out of memory");
  } catch (const std::exception& exception) {
    return errors::Internal(exception.what());
  }
}

}  // namespace

struct Dispatcher::Job {
  Request request;
  Clock::time_point arrival = Clock::now();
  Clock::time_point run_start;
  std::string model;
  Work work;
};

Dispatcher::Dispatcher(DispatchOptions options, const CurrentCatalog* catalog, Metrics* metrics)
    : options_(std::move(options)),
      catalog_(catalog),
      metrics_(metrics),
      batcher_(options_.batch_threads, options_.batch_patience, metrics) {
  for (int i = 0; i < options_.workers; ++i) workers_.emplace_back([this] { Serve(); });
}

Dispatcher::~Dispatcher() {
  Hurry();
  std::unique_lock lock(mutex_);
  is_idle_.wait(lock, [this] { return in_flight_ == 0; });
  is_ending_ = true;
  has_task_.notify_all();
}

void Dispatcher::Hurry() { batcher_.Hurry(); }

int Dispatcher::requests_in_flight() const {
  const std::lock_guard lock(mutex_);
  return in_flight_;
}

void Dispatcher::Submit(Request request) {
  const auto job = std::make_shared<Job>(Job{std::move(request)});
  std::unique_lock lock(mutex_);
  const bool has_room = ++in_flight_ <= options_.max_requests;
  lock.unlock();
  if (has_room) return Post([this, job] { Start(job); });
  Finish(*job, [this] {
    return errors::Unavailable("the server is busy with ", options_.max_requests,
                               " requests, which is its limit (--max_queued_requests)");
  });
}

void Dispatcher::Post(std::function<void()> task) {
  {
    const std::lock_guard lock(mutex_);
    tasks_.push_back(std::move(task));
  }
  has_task_.notify_one();
}

void Dispatcher::Serve() {
  while (true) {
    std::unique_lock lock(mutex_);
    has_task_.wait(lock, [this] { return !tasks_.empty() || is_ending_; });
    if (tasks_.empty()) return;
    const std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task();
  }
}

void Dispatcher::Start(const std::shared_ptr<Job>& job) {
  DecodeContext context = options_.decoding;
  context.find = [this, &job](const serving::ModelSpec& spec) {
    const std::shared_ptr<const Catalog> catalog = catalog_->Get();
    if (catalog->models.contains(spec.name())) job->model = spec.name();
    return catalog->Find(spec);
  };
  Status status = Catching([&]() -> Status {
    TF_RETURN_IF_ERROR(job->request.cancellation->Check());
    TF_ASSIGN_OR_RETURN(job->work, std::exchange(job->request.decode, nullptr)(context));
    return OkStatus();
  });
  job->run_start = Clock::now();

  const auto run_alone = [this, job] {
    Finish(*job, [&job] { return job->work.Do(*job->request.cancellation); });
  };
  if (status.ok()) {
    const std::vector<Call>& calls = job->work.calls;
    if (calls.size() != 1 || Batcher::RowsOf(calls[0]) == 0) return run_alone();
    status = batcher_.Add(calls.data(), [this, job, run_alone](std::optional<Tensors> results) {
      if (!results) return Post(run_alone);
      Finish(*job, [&] { return job->work.encode(job->work, {*std::move(results)}); });
    });
  }
  if (!status.ok()) Finish(*job, [&status] { return status; });
}

void Dispatcher::Finish(Job& job, const std::function<StatusOr<std::string>()>& make_reply) {
  StatusOr<std::string> body = Catching(make_reply);
  const Request& request = job.request;
  if (metrics_ != nullptr) {
    const Clock::time_point now = Clock::now();
    metrics_->CountRequest(job.model, request.api, request.entrypoint, body.status().code(),
                           now - job.arrival);
    if (body.ok() && !job.work.calls.empty())
      metrics_->CountRun(job.model, request.api, now - job.run_start);
  }
  // Its place is free before the client can send another.
  const auto reply = std::exchange(job.request.reply, nullptr);
  {
    const std::lock_guard lock(mutex_);
    if (--in_flight_ == 0) is_idle_.notify_all();
  }
  reply(std::move(body));
}

}  // namespace graphrun::server
