#include "kernels/dataset/shared_iterator.h"

#include <mutex>

#include "absl/cleanup/cleanup.h"

namespace graphrun::datasets {
namespace {

// Guards who reads and who awaits each iterator, so that a circle of waiting threads can be seen,
// and which dataset each has.
std::mutex turns_mutex;

}  // namespace

// A thread.
struct SharedIterator::Reader {
  const SharedIterator* awaited = nullptr;
};

class SharedIterator::Turn {
 public:
  explicit Turn(SharedIterator* iterator) : iterator_(iterator) {}
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;

  ~Turn() {
    if (!is_taken_) return;
    const std::lock_guard lock(turns_mutex);
    iterator_->reader_ = nullptr;
    iterator_->is_free_.notify_all();
  }

  Status Take(const Pull& pull) {
    constexpr std::chrono::milliseconds kCancellationDelay(10);
    static thread_local Reader self;
    std::unique_lock lock(turns_mutex);
    self.awaited = iterator_;
    const absl::Cleanup stop_waiting = [] { self.awaited = nullptr; };
    while (iterator_->reader_ != nullptr) {
      if (WaitsForItself(self)) {
        return errors::FailedPrecondition(
            "a function of the iterator's dataset uses that same iterator");
      }
      TF_RETURN_IF_ERROR(pull.CheckCancellation());
      iterator_->is_free_.wait_for(lock, kCancellationDelay);
    }
    iterator_->reader_ = &self;
    is_taken_ = true;
    return OkStatus();
  }

 private:
  // Whoever would close a circle gives up, so there is none that leaves `reader` out.
  static bool WaitsForItself(const Reader& reader) {
    const Reader* next = &reader;
    do {
      next = next->awaited == nullptr ? nullptr : next->awaited->reader_;
    } while (next != nullptr && next != &reader);
    return next != nullptr;
  }

  SharedIterator* iterator_;
  bool is_taken_ = false;
};

Status SharedIterator::StartInTurn(const DatasetPtr& dataset) {
  if (dataset == nullptr) {
    cursor_.reset();
    return OkStatus();
  }
  TF_RETURN_IF_ERROR(
      errors::WithContext(spec_.Check(dataset->spec), "the dataset does not fit the iterator"));
  TF_RETURN_IF_ERROR(CheckMayHold(AsTensor(dataset)));
  cursor_ = Cursor(dataset);
  const std::lock_guard lock(turns_mutex);
  dataset_ = dataset;
  return OkStatus();
}

std::vector<Tensor> SharedIterator::Held() const {
  const std::lock_guard lock(turns_mutex);
  DatasetPtr dataset = dataset_.lock();
  if (dataset == nullptr) return {};
  return {AsTensor(std::move(dataset))};
}

Status SharedIterator::Start(const Pull& pull, const DatasetPtr& dataset) {
  Turn turn(this);
  TF_RETURN_IF_ERROR(turn.Take(pull));
  return StartInTurn(dataset);
}

Status SharedIterator::StartOnce(const Pull& pull,
                                 absl::FunctionRef<StatusOr<DatasetPtr>()> make_dataset) {
  Turn turn(this);
  TF_RETURN_IF_ERROR(turn.Take(pull));
  if (cursor_) return OkStatus();
  TF_ASSIGN_OR_RETURN(const DatasetPtr dataset, make_dataset());
  return StartInTurn(dataset);
}

StatusOr<bool> SharedIterator::Next(Pull& pull, Element* element) {
  Turn turn(this);
  TF_RETURN_IF_ERROR(turn.Take(pull));
  if (!cursor_) {
    return errors::FailedPrecondition(
        "the iterator has not been initialised; run its MakeIterator node first, or feed this "
        "node's outputs");
  }
  return cursor_->Next(pull, element);
}

}  // namespace graphrun::datasets
