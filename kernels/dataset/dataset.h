// A dataset is a recipe for a sequence of elements. Reading it starts an Iterator, which makes each
// element when it is asked for it, on the thread that asks.
#ifndef GRAPHRUN_KERNELS_DATASET_DATASET_H_
#define GRAPHRUN_KERNELS_DATASET_DATASET_H_

#include <functional>
#include <memory>
#include <vector>

#include "runtime/core/file_access.h"
#include "runtime/core/opaque_types.h"
#include "runtime/registry/function_host.h"
#include "runtime/registry/holder.h"

namespace graphrun::datasets {

// One tensor for each component. None is lent.
using Element = std::vector<Tensor>;

// Cardinalities, beside the counts. The numbers are TensorFlow's.
inline constexpr int64_t kEndless = -1;
inline constexpr int64_t kUnknownCount = -2;

struct ElementSpec {
  // All shapes are unknown unless there is one for each type.
  ElementSpec(DataTypeVector component_types,
              absl::Span<const PartialTensorShape> component_shapes);

  // Each fails unless the other side fits this one.
  Status CheckTypes(DataTypeSlice found) const;
  Status Check(const ElementSpec& found) const;
  Status Check(const Element& found) const;

  DataTypeVector types;
  std::vector<PartialTensorShape> shapes;
};

// What the kernel that reads a dataset lends it meanwhile. A dataset keeps nothing of a run, a plan
// or a session, so it may outlive them all.
struct Pull {
  Status CheckCancellation() const;

  RunState* run = nullptr;
  FunctionHost* functions = nullptr;
  const FileAccess* files = nullptr;
  bool is_error_named = false;  // Whether the error under way names the dataset that had it.
};

// A link in a chain of datasets or iterators. A loop can make that as long as it likes.
class Stage {
 public:
  // Deletes the stages that one owns after it, rather than by recursion.
  struct Deleter {
    void operator()(const Stage* stage) const;
  };

  Stage() = default;
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  virtual ~Stage() = default;

 private:
  mutable const Stage* next_to_delete_ = nullptr;
};

// What every kind of dataset implements. Not thread-safe.
class Iterator : public Stage {
 public:
  // Replaces `element` with the next one, or returns false at the end. It may be called again after
  // an error, to go on behind what failed, but not after the end.
  virtual StatusOr<bool> Next(Pull& pull, Element* element) = 0;
};

using IteratorPtr = std::unique_ptr<Iterator, Stage::Deleter>;

// Immutable, and so thread-safe.
struct Dataset final : Stage, Holder {
  Dataset(NodeInfoPtr node, ElementSpec spec, int64_t cardinality, int64_t stages, Element sources,
          std::function<IteratorPtr()> start);

  std::vector<Tensor> Held() const override { return sources; }

  NodeInfoPtr node;
  ElementSpec spec;  // The elements do have these types. The shapes are only what a graph claims.
  int64_t cardinality;
  int64_t stages;   // This one and its inputs, each as often as it is used.
  Element sources;  // The datasets, handles and other variants that it is made from.
  std::function<IteratorPtr()> start;
};

using DatasetPtr = std::shared_ptr<const Dataset>;

// A dataset whose iterators are `Kind(arguments...)`.
template <typename Kind, typename... Arguments>
DatasetPtr NewDataset(NodeInfoPtr node, ElementSpec spec, int64_t cardinality, int64_t stages,
                      Element sources, Arguments... arguments) {
  auto start = [... arguments = std::move(arguments)] {
    return IteratorPtr(new Kind(arguments...));
  };
  return {new Dataset(std::move(node), std::move(spec), cardinality, stages, std::move(sources),
                      std::move(start)),
          Stage::Deleter()};
}

// The variant scalar that stands for a dataset, and the way back.
Tensor AsTensor(DatasetPtr dataset);
StatusOr<DatasetPtr> DatasetIn(const Tensor& tensor);

// A position in a dataset. All reading goes through one, which sees to the run's cancellation and
// the thread's stack, and says in an error which dataset had it.
class Cursor {
 public:
  // One that is at its end.
  Cursor() = default;

  // Throws a StatusError if the chain of datasets is too long for the stack.
  explicit Cursor(const DatasetPtr& dataset);

  bool has_ended() const { return iterator_ == nullptr; }

  // As Iterator::Next, but at the end it frees the iterator and stays there.
  StatusOr<bool> Next(Pull& pull, Element* element);

 private:
  DatasetPtr dataset_;
  IteratorPtr iterator_;
};

// False for a limit, a permission or a cancellation, which no dataset may put off or ignore.
bool IsErrorOfData(const Status& status);

}  // namespace graphrun::datasets

#endif  // GRAPHRUN_KERNELS_DATASET_DATASET_H_
