#include "runtime/core/cancellation.h"

namespace graphrun {

Status Cancellation::Check() const {
  if (is_cancelled_.load(std::memory_order_relaxed)) {
    return errors::Cancelled("the run was cancelled");
  }
  if (timeout_ && std::chrono::steady_clock::now() - start_ >= *timeout_) {
    return errors::DeadlineExceeded("the run passed its time limit of ", timeout_->count(), " s");
  }
  return OkStatus();
}

}  // namespace graphrun
