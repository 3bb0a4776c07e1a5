// A queue of tuples of tensors, which concurrent runs fill and empty. docs/state.md has the
// rules.
#ifndef GRAPHRUN_KERNELS_STATE_QUEUE_H_
#define GRAPHRUN_KERNELS_STATE_QUEUE_H_

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "kernels/random/philox.h"
#include "kernels/state/queue_users.h"
#include "runtime/core/cancellation.h"
#include "runtime/registry/holder.h"
#include "runtime/registry/ref_cell.h"
#include "runtime/registry/savable.h"

namespace graphrun {

struct QueueSpec {
  enum class Kind { kInOrder, kPadding, kShuffled };

  bool operator==(const QueueSpec&) const = default;
  Status Validate() const;

  Kind kind = Kind::kInOrder;
  std::vector<DataType> dtypes;
  std::vector<PartialTensorShape> shapes;  // None, or one for each dtype.
  int64_t capacity = 0;
  int64_t min_after_dequeue = 0;
  int64_t seed = 0;
  int64_t seed2 = 0;
};

// Thread-safe.
class Queue final : public Savable, public Holder {
 public:
  static constexpr std::string_view kKind = "queue";
  using Element = std::vector<Tensor>;

  // An op waits for as long as a thread that has served the queue could do so again. For one that
  // has yet to turn up, it waits this long.
  struct Patience {
    std::chrono::duration<double> for_newcomers;
    const Cancellation* cancellation;  // May be null.
  };

  Queue(const std::string& container, const std::string& name, QueueSpec spec);

  const QueueSpec& spec() const { return spec_; }
  RefCell* string_handle() { return &string_handle_; }

  // Checks the dtypes and the shapes.
  Status CheckElement(const Element& element) const;

  // The elements have been checked, and may outlive the run. Those that find no room stay pending.
  // Only a later enqueue waits for that, unless another thread is there to make room.
  Status Enqueue(std::vector<Element> elements, const Patience& patience);

  // OUT_OF_RANGE if the queue is closed and has too few, or with `takes_fewer`, none. A failure
  // takes nothing.
  StatusOr<std::vector<Element>> Dequeue(int64_t count, bool takes_fewer, const Patience& patience);

  void Close(bool drops_pending);
  bool is_closed();
  int64_t size();

  StatusOr<std::vector<Tensor>> Save() override;
  Status Load(const std::vector<Tensor>& tensors) override;

 private:
  using Lock = std::unique_lock<std::mutex>;

  const std::string& name() const { return string_handle_.name; }
  std::vector<Tensor> Held() const override;

  // False if `is_ready` has not come true, and none of `helpers` can make it so.
  StatusOr<bool> Await(Lock& lock, QueueUsers& helpers, const Patience& patience,
                       absl::FunctionRef<bool()> is_ready);
  Status AwaitTurnToDequeue(Lock& lock, const Patience& patience);
  Status TakeElements(Lock& lock, int64_t count, bool takes_fewer, const Patience& patience,
                      std::vector<Element>& taken);
  Element TakeOne();
  void AdmitPending();
  Status ClosedError() const;

  const QueueSpec spec_;
  const Philox stream_;
  RefCell string_handle_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Element> elements_;
  std::deque<Element> pending_;  // The rest of the last enqueue.
  uint64_t num_enqueues_ = 0;
  uint64_t num_draws_ = 0;
  bool is_closed_ = false;
  bool drops_pending_ = false;
  bool is_being_emptied_ = false;  // A batch is of consecutive elements, so dequeues take turns.
  QueueUsers producers_;
  QueueUsers consumers_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_STATE_QUEUE_H_
