// The datasets of windows that slide over their input.
#include "kernels/dataset/dataset_op.h"
#include "kernels/dataset/element_buffer.h"

namespace graphrun::datasets {
namespace {

struct Sliding {
  int64_t Cardinality(int64_t elements) const {
    const int64_t least = drops_remainder ? span : 1;
    if (elements < 0) return elements;
    return elements < least ? 0 : (elements - least) / shift + 1;
  }

  int64_t span = 0;  // From a window's first element to its last.
  int64_t shift = 0;
  int64_t stride = 0;
  bool drops_remainder = false;
};

StatusOr<Sliding> SlidingOf(const OpCall& call, const std::string& prefix) {
  Sliding sliding;
  TF_ASSIGN_OR_RETURN(const int64_t size, call.Integer(prefix + "size", 1));
  TF_ASSIGN_OR_RETURN(sliding.shift, call.Integer(prefix + "shift", 1));
  TF_ASSIGN_OR_RETURN(sliding.stride, call.Integer(prefix + "stride", 1));
  TF_ASSIGN_OR_RETURN(sliding.drops_remainder, call.Flag("drop_remainder", true));
  if (__builtin_mul_overflow(size - 1, sliding.stride, &sliding.span) ||
      __builtin_add_overflow(sliding.span, 1, &sliding.span)) {
    sliding.span = std::numeric_limits<int64_t>::max();
  }
  return sliding;
}

// An element that failed keeps its place, and fails each window that it is in.
class WindowReader {
 public:
  WindowReader(const DatasetPtr& input, const Sliding& sliding)
      : input_(input), sliding_(sliding), held_(input->spec.types.size()) {}

  // Calls `add` with each element of the next window, whose tensors it may take.
  StatusOr<bool> Next(Pull& pull, absl::FunctionRef<Status(Element*)> add) {
    TF_RETURN_IF_ERROR(Fill(pull));
    if (held_.size() < (sliding_.drops_remainder ? sliding_.span : 1)) return false;
    Status status;
    for (int64_t i = 0; status.ok() && i <= (held_.size() - 1) / sliding_.stride; ++i) {
      status = statuses_[i * sliding_.stride];
      pull.is_error_named = !status.ok();
      if (!status.ok()) break;
      held_.CopyTo(i * sliding_.stride, &element_);
      status = add(&element_);
    }
    for (to_skip_ = sliding_.shift; to_skip_ > 0 && !held_.empty(); --to_skip_) {
      held_.PopFront(&element_);
      statuses_.pop_front();
    }
    TF_RETURN_IF_ERROR(status);
    return true;
  }

 private:
  Status Fill(Pull& pull) {
    while (held_.size() < sliding_.span) {
      const StatusOr<bool> has_element = input_.Next(pull, &element_);
      if (!has_element.value_or(true)) break;
      if (!has_element.ok()) {
        if (!IsErrorOfData(has_element.status())) return has_element.status();
        element_.assign(held_.width(), Tensor());
      }
      if (to_skip_ > 0) {
        --to_skip_;
        continue;
      }
      statuses_.resize(held_.size() + 1);
      statuses_.back() = has_element.status();
      TF_RETURN_IF_ERROR(held_.Push(&element_));
    }
    return OkStatus();
  }

  Cursor input_;
  const Sliding sliding_;
  ElementBuffer held_;
  std::deque<Status> statuses_;  // One for each element that is held.
  int64_t to_skip_ = 0;
  Element element_;
};

// Each component of a window is a dataset.
class WindowIterator final : public Iterator {
 public:
  WindowIterator(const DatasetPtr& input, const Sliding& sliding, NodeInfoPtr node)
      : windows_(input, sliding), spec_(input->spec), node_(std::move(node)) {}

  StatusOr<bool> Next(Pull& pull, Element* element) override {
    std::deque<ElementBuffer> columns;
    for (size_t i = 0; i < spec_.types.size(); ++i) columns.emplace_back(1);
    StatusOr<bool> has_window = windows_.Next(pull, [&](Element* member) {
      for (size_t i = 0; i < columns.size(); ++i) {
        element->assign(1, (*member)[i]);
        TF_RETURN_IF_ERROR(columns[i].Push(element));
      }
      return OkStatus();
    });
    if (!has_window.value_or(false)) return has_window;
    element->clear();
    for (size_t i = 0; i < columns.size(); ++i) {
      element->push_back(AsTensor(
          DatasetOfElements(node_, {{spec_.types[i]}, {spec_.shapes[i]}}, std::move(columns[i]))));
    }
    return true;
  }

 private:
  WindowReader windows_;
  const ElementSpec spec_;
  const NodeInfoPtr node_;
};

StatusOr<DatasetPtr> Window(OpCall& call) {
  TF_ASSIGN_OR_RETURN(const DatasetPtr input, call.Input());
  TF_ASSIGN_OR_RETURN(const Sliding sliding, SlidingOf(call, ""));
  const size_t width = input->spec.types.size();
  const ElementSpec spec(DataTypeVector(width, DT_VARIANT),
                         std::vector<PartialTensorShape>(width, TensorShape()));
  return call.Make<WindowIterator>(spec, sliding.Cardinality(input->cardinality), input, sliding,
                                   call.node());
}

// Each window is a batch.
class SlidingBatchIterator final : public Iterator {
 public:
  SlidingBatchIterator(const DatasetPtr& input, const Sliding& sliding)
      : windows_(input, sliding), width_(input->spec.types.size()) {}

  StatusOr<bool> Next(Pull& pull, Element* element) override {
    ElementBuffer rows(width_);
    TF_ASSIGN_OR_RETURN(const bool has_window,
                        windows_.Next(pull, [&](Element* member) { return rows.Push(member); }));
    if (has_window) TF_RETURN_IF_ERROR(rows.Stack(pull.run->buffers, element));
    return has_window;
  }

 private:
  WindowReader windows_;
  const size_t width_;
};

StatusOr<DatasetPtr> SlidingWindow(OpCall& call) {
  TF_ASSIGN_OR_RETURN(const DatasetPtr input, call.Input());
  TF_ASSIGN_OR_RETURN(const Sliding sliding, SlidingOf(call, "window_"));
  return call.Make<SlidingBatchIterator>(call.SpecOf(input->spec.types),
                                         sliding.Cardinality(input->cardinality), input, sliding);
}

REGISTER_DATASET_OP(Window, "WindowDataset");
REGISTER_DATASET_OP(SlidingWindow, "SlidingWindowDataset", "ExperimentalSlidingWindowDataset");

}  // namespace
}  // namespace graphrun::datasets
