#include "kernels/state/queue.h"

#include "absl/cleanup/cleanup.h"
#include "kernels/random/random_source.h"
#include "kernels/working_memory.h"
#include "runtime/registry/resource_handle.h"

namespace graphrun {
namespace {

// Neither a cancellation nor the end of a thread wakes anybody.
constexpr std::chrono::milliseconds kQueuePollPeriod{10};

Philox StreamOfQueue(const QueueSpec& spec) {
  return spec.kind == QueueSpec::Kind::kShuffled ? FirstPosition(spec.seed, spec.seed2) : Philox{};
}

}  // namespace

Status QueueSpec::Validate() const {
  if (shapes.size() != dtypes.size() && (!shapes.empty() || kind == Kind::kPadding)) {
    return errors::InvalidArgument("there are ", dtypes.size(), " component_types, but ",
                                   shapes.size(), " shapes");
  }
  for (const PartialTensorShape& shape : shapes) {
    if (kind == Kind::kPadding ? !shape.unknown_rank() : shape.IsFullyDefined()) continue;
    return errors::InvalidArgument("each of the shapes must have a known ",
                                   kind == Kind::kPadding ? "rank" : "size", ", found ", shape);
  }
  if (kind == Kind::kShuffled && (min_after_dequeue < 0 || min_after_dequeue >= capacity)) {
    return errors::InvalidArgument(
        "min_after_dequeue must be at least 0 and below the capacity of ", capacity, ", found ",
        min_after_dequeue);
  }
  return OkStatus();
}

Queue::Queue(const std::string& container, const std::string& name, QueueSpec spec)
    : spec_(std::move(spec)), stream_(StreamOfQueue(spec_)), string_handle_(name, {2}) {
  string_handle_.Assign(MakeStringHandle(container, name));
}

Status Queue::CheckElement(const Element& element) const {
  if (element.size() != spec_.dtypes.size()) {
    return errors::InvalidArgument("queue '", name(), "' has ", spec_.dtypes.size(),
                                   " components, not ", element.size());
  }
  for (size_t i = 0; i < element.size(); ++i) {
    const PartialTensorShape shape = spec_.shapes.empty() ? PartialTensorShape() : spec_.shapes[i];
    if (element[i].dtype() == spec_.dtypes[i] && shape.IsCompatibleWith(element[i].shape()))
      continue;
    return errors::InvalidArgument("component ", i, " of queue '", name(), "' is ", spec_.dtypes[i],
                                   shape, ", not ", element[i]);
  }
  return OkStatus();
}

Status Queue::ClosedError() const { return errors::Cancelled("queue '", name(), "' is closed"); }

StatusOr<bool> Queue::Await(Lock& lock, QueueUsers& helpers, const Patience& patience,
                            absl::FunctionRef<bool()> is_ready) {
  if (is_ready()) return true;
  const QueueUsers::Waiting waiting;
  auto last_hope = std::chrono::steady_clock::now();
  while (!is_ready()) {
    if (patience.cancellation != nullptr) TF_RETURN_IF_ERROR(patience.cancellation->Check());
    const auto now = std::chrono::steady_clock::now();
    if (helpers.AnotherMayCome()) {
      last_hope = now;
    } else if (now - last_hope >= patience.for_newcomers) {
      return false;
    }
    changed_.wait_for(lock, kQueuePollPeriod);
  }
  return true;
}

void Queue::AdmitPending() {
  for (; !pending_.empty() && std::ssize(elements_) < spec_.capacity; pending_.pop_front()) {
    elements_.push_back(std::move(pending_.front()));
  }
  changed_.notify_all();
}

Status Queue::Enqueue(std::vector<Element> elements, const Patience& patience) {
  Lock lock(mutex_);
  if (is_closed_) return ClosedError();
  producers_.AddThisThread();
  TF_ASSIGN_OR_RETURN(const bool has_turn, Await(lock, consumers_, patience, [this] {
                        return pending_.empty() || drops_pending_;
                      }));
  if (drops_pending_) return ClosedError();
  if (!has_turn) {
    return errors::FailedPrecondition("queue '", name(), "' is full, with ", elements_.size(),
                                      " elements, and no other thread takes from it");
  }
  TF_RETURN_IF_ERROR(CheckWorkingMemory(std::ssize(elements_) + std::ssize(elements),
                                        "elements of a queue",
                                        static_cast<double>(spec_.dtypes.size() * sizeof(Tensor))));
  std::ranges::move(elements, std::back_inserter(pending_));
  const uint64_t number = ++num_enqueues_;
  AdmitPending();
  if (pending_.empty()) return OkStatus();

  const auto is_in = [&] { return pending_.empty() || num_enqueues_ != number; };
  const Status status = Await(lock, consumers_, {{}, patience.cancellation}, is_in).status();
  if (!status.ok()) pending_.clear();
  return status.ok() && drops_pending_ ? ClosedError() : status;
}

Queue::Element Queue::TakeOne() {
  Element element;
  if (spec_.kind == QueueSpec::Kind::kShuffled) {
    const uint32_t word = stream_.Advanced(num_draws_ / 4).Generate()[num_draws_ % 4];
    ++num_draws_;
    std::swap(elements_[word % elements_.size()], elements_.back());
    element = std::move(elements_.back());
    elements_.pop_back();
  } else {
    element = std::move(elements_.front());
    elements_.pop_front();
  }
  return element;
}

Status Queue::TakeElements(Lock& lock, int64_t count, bool takes_fewer, const Patience& patience,
                           std::vector<Element>& taken) {
  const auto available = [this] {
    return std::ssize(elements_) - (is_closed_ ? 0 : spec_.min_after_dequeue);
  };
  while (std::ssize(taken) < count) {
    TF_ASSIGN_OR_RETURN(const bool may_go_on, Await(lock, producers_, patience,
                                                    [&] { return available() > 0 || is_closed_; }));
    const int64_t total = std::ssize(taken) + std::ssize(elements_) + std::ssize(pending_);
    if (!may_go_on) {
      return errors::FailedPrecondition(
          "queue '", name(), "' has ", total, " of the ", count + spec_.min_after_dequeue,
          " elements that this needs, and no other thread fills it. Enqueue them first, or close "
          "the queue; 'graphrun inspect' shows what to feed in place of an input pipeline");
    }
    if (is_closed_ && total < count && takes_fewer && total > 0) count = total;
    if (is_closed_ && (total < count || (elements_.empty() && std::ssize(taken) < count))) {
      return errors::OutOfRange("queue '", name(), "' is closed, and has ", total, " of the ",
                                count, " elements that are asked for");
    }
    while (available() > 0 && std::ssize(taken) < count) taken.push_back(TakeOne());
    AdmitPending();
  }
  return OkStatus();
}

// The dequeue that has the turn gives up by itself if it has to.
Status Queue::AwaitTurnToDequeue(Lock& lock, const Patience& patience) {
  const Patience endless{std::chrono::duration<double>::max(), patience.cancellation};
  return Await(lock, producers_, endless, [this] { return !is_being_emptied_; }).status();
}

StatusOr<std::vector<Queue::Element>> Queue::Dequeue(int64_t count, bool takes_fewer,
                                                     const Patience& patience) {
  Lock lock(mutex_);
  consumers_.AddThisThread();
  TF_RETURN_IF_ERROR(AwaitTurnToDequeue(lock, patience));
  is_being_emptied_ = true;
  const absl::Cleanup end_turn = [this] {
    is_being_emptied_ = false;
    changed_.notify_all();
  };
  std::vector<Element> taken;
  const Status status = TakeElements(lock, count, takes_fewer, patience, taken);
  if (status.ok()) return taken;
  elements_.insert(elements_.begin(), taken.begin(), taken.end());
  return status;
}

void Queue::Close(bool drops_pending) {
  const Lock lock(mutex_);
  is_closed_ = true;
  if (drops_pending) {
    drops_pending_ = true;
    pending_.clear();
  }
  changed_.notify_all();
}

bool Queue::is_closed() {
  const Lock lock(mutex_);
  return is_closed_;
}

int64_t Queue::size() {
  const Lock lock(mutex_);
  return std::ssize(elements_);
}

// Whether it is closed, the number of draws, and then the components of each element.
std::vector<Tensor> Queue::Held() const {
  std::vector<Tensor> held;
  if (std::ranges::none_of(spec_.dtypes, HoldsTensors)) return held;
  const Lock lock(mutex_);
  for (const std::deque<Element>* elements : {&elements_, &pending_}) {
    for (const Element& element : *elements)
      held.insert(held.end(), element.begin(), element.end());
  }
  return held;
}

StatusOr<std::vector<Tensor>> Queue::Save() {
  const Lock lock(mutex_);
  std::vector<Tensor> tensors = {Tensor::Scalar(is_closed_), Tensor::Scalar<uint64>(num_draws_)};
  for (const std::deque<Element>* part : {&elements_, &pending_}) {
    for (const Element& element : *part)
      tensors.insert(tensors.end(), element.begin(), element.end());
  }
  return tensors;
}

Status Queue::Load(const std::vector<Tensor>& tensors) {
  const size_t width = spec_.dtypes.size();
  if (tensors.size() < 2 || (tensors.size() - 2) % width != 0 || tensors[0].dtype() != DT_BOOL ||
      tensors[1].dtype() != DT_UINT64 || tensors[0].dims() != 0 || tensors[1].dims() != 0) {
    return errors::InvalidArgument("its tensors are not those of a queue of ", width,
                                   " components");
  }
  const Lock lock(mutex_);
  is_closed_ = *tensors[0].data<bool>();
  num_draws_ = *tensors[1].data<uint64>();
  for (auto next = tensors.begin() + 2; next != tensors.end(); next += std::ssize(spec_.dtypes)) {
    Element element(next, next + std::ssize(spec_.dtypes));
    TF_RETURN_IF_ERROR(CheckElement(element));
    pending_.push_back(std::move(element));
  }
  AdmitPending();
  return OkStatus();
}

}  // namespace graphrun
