// The resource behind an iterator's handle: a Cursor that runs take turns with.
#ifndef GRAPHRUN_KERNELS_DATASET_SHARED_ITERATOR_H_
#define GRAPHRUN_KERNELS_DATASET_SHARED_ITERATOR_H_

#include <condition_variable>
#include <optional>

#include "absl/functional/function_ref.h"
#include "kernels/dataset/dataset.h"

namespace graphrun::datasets {

// Thread-safe. A run waits for its turn until it is cancelled. One that would wait for itself, as
// when a dataset's function reads the iterator that is running it, fails instead.
class SharedIterator final : public Resource, public Holder {
 public:
  static constexpr std::string_view kKind = "iterator";

  explicit SharedIterator(ElementSpec spec) : spec_(std::move(spec)) {}

  const ElementSpec& spec() const { return spec_; }

  // Goes to the beginning of `dataset`. A null one makes it uninitialised.
  Status Start(const Pull& pull, const DatasetPtr& dataset);

  // The same, unless it has been started already.
  Status StartOnce(const Pull& pull, absl::FunctionRef<StatusOr<DatasetPtr>()> make_dataset);

  StatusOr<bool> Next(Pull& pull, Element* element);

 private:
  class Turn;
  struct Reader;

  Status StartInTurn(const DatasetPtr& dataset);
  std::vector<Tensor> Held() const override;

  const ElementSpec spec_;
  std::optional<Cursor> cursor_;          // For the reader whose turn it is.
  std::weak_ptr<const Dataset> dataset_;  // The cursor's, for any thread.
  const Reader* reader_ = nullptr;
  std::condition_variable is_free_;
};

}  // namespace graphrun::datasets

#endif  // GRAPHRUN_KERNELS_DATASET_SHARED_ITERATOR_H_
