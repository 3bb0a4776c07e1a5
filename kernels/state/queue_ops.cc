// The CPU kernels of the queue ops. Each serves string handles and resources alike.
#include "kernels/cpu/strided_copy.h"
#include "kernels/scalars.h"
#include "kernels/state/queue.h"
#include "kernels/working_memory.h"
#include "runtime/registry/kernel_environment.h"
#include "runtime/registry/lending.h"
#include "runtime/registry/queue_traits.h"
#include "runtime/registry/resource_handle.h"
#include "runtime/registry/step_context.h"

namespace graphrun {
namespace {

template <QueueSpec::Kind kKind>
class NewQueueOp final : public OpKernel {
 public:
  explicit NewQueueOp(OpKernelConstruction* context) : OpKernel(context) {
    const AttrMap& attrs = context->attrs();
    container_ = attrs.at("container").s().empty() ? "localhost" : attrs.at("container").s();
    // No node's name starts with an underscore, so a private queue meets no other.
    name_ = attrs.at("shared_name").s().empty() ? StrCat("_", name()) : attrs.at("shared_name").s();
    QueueSpec spec{.kind = kKind, .capacity = attrs.at("capacity").i()};
    if (spec.capacity < 0 || spec.capacity > INT32_MAX) spec.capacity = INT32_MAX;
    OP_REQUIRES_OK(context, attrs.Get("component_types", &spec.dtypes));
    OP_REQUIRES_OK(context, attrs.Get("shapes", &spec.shapes));
    if (kKind == QueueSpec::Kind::kShuffled) {
      spec.min_after_dequeue = attrs.at("min_after_dequeue").i();
      spec.seed = attrs.at("seed").i();
      spec.seed2 = attrs.at("seed2").i();
    }
    OP_REQUIRES_OK(context, spec.Validate());
    ResourceStore* const resources = EnvironmentOf(context).resources;
    queue_ = resources->LookupOrCreate<Queue>(container_, name_, container_, name_, spec);
    OP_REQUIRES(
        context, queue_->spec() == spec,
        errors::InvalidArgument("queue '", name_, "' is shared with a node of other attrs"));
    OP_REQUIRES_OK(context,
                   TrackState(resources, {std::string(Queue::kKind), container_, name_}, queue_));
  }

  void Compute(OpKernelContext* context) override {
    if (output_type(0) != DT_RESOURCE) {
      return StepOf(context).set_output_ref(0, queue_->string_handle());
    }
    context->set_output(0, MakeHandle(queue_, container_, name_));
  }

 private:
  std::string container_;
  std::string name_;
  std::shared_ptr<Queue> queue_;
};

// The base of the kernels whose first input is a queue.
class QueueOp : public OpKernel {
 public:
  explicit QueueOp(OpKernelConstruction* context)
      : OpKernel(context),
        resources_(EnvironmentOf(context).resources),
        wait_(*resources_->LookupOrCreate<QueueWait>("", "")) {
    if (node().registration->def.FindAttr("timeout_ms") == nullptr) return;
    OP_REQUIRES(context, context->attrs().at("timeout_ms").i() == -1,
                errors::InvalidArgument("timeout_ms must be -1; give the run a timeout instead"));
  }

  void Compute(OpKernelContext* context) final {
    const Tensor handle = IsRefType(input_type(0)) ? context->mutable_input(0, /*lock_held=*/false)
                                                   : context->input(0);
    OP_REQUIRES_VALUE(Queue * queue, context, ResourceOf<Queue>(handle, resources_));
    OP_REQUIRES_OK(context, Use(context, queue));
  }

 protected:
  Queue::Patience PatienceOf(OpKernelContext* context) const {
    return {wait_.time, StepOf(context).run()->cancellation};
  }

  Status CheckOutputTypes(const Queue& queue) const {
    if (std::ranges::equal(queue.spec().dtypes, node().output_types)) return OkStatus();
    return errors::InvalidArgument("component_types are not those of the queue");
  }

 private:
  virtual Status Use(OpKernelContext* context, Queue* queue) const = 0;

  ResourceStore* resources_;
  QueueWait wait_;
};

StatusOr<Queue::Element> KeptComponents(OpKernelContext* context, const Queue& queue) {
  Queue::Element components;
  for (int i = 1; i < context->num_inputs(); ++i) {
    TF_RETURN_IF_ERROR(queue.CheckMayHold(context->input(i)));
    TF_ASSIGN_OR_RETURN(components.emplace_back(), Kept(context->input(i)));
  }
  return components;
}

class EnqueueOp final : public QueueOp {
  using QueueOp::QueueOp;
  Status Use(OpKernelContext* context, Queue* queue) const override {
    TF_ASSIGN_OR_RETURN(Queue::Element element, KeptComponents(context, *queue));
    TF_RETURN_IF_ERROR(queue->CheckElement(element));
    return queue->Enqueue({std::move(element)}, PatienceOf(context));
  }
};

class EnqueueManyOp final : public QueueOp {
  using QueueOp::QueueOp;
  Status Use(OpKernelContext* context, Queue* queue) const override {
    TF_ASSIGN_OR_RETURN(const Queue::Element batch, KeptComponents(context, *queue));
    for (const Tensor& component : batch) {
      if (component.dims() > 0 && component.dim_size(0) == batch[0].dim_size(0)) continue;
      return errors::InvalidArgument("the components must have the same first size, found ",
                                     batch[0].shape(), " and ", component.shape());
    }
    const int64_t count = batch[0].dim_size(0);
    if (count == 0) return OkStatus();
    TF_RETURN_IF_ERROR(CheckWorkingMemory(count, "elements of a queue",
                                          static_cast<double>(batch.size() * sizeof(Tensor))));
    std::vector<Queue::Element> elements(count);
    for (int64_t row = 0; row < count; ++row) {
      for (const Tensor& component : batch) elements[row].push_back(component.SubSlice(row));
    }
    TF_RETURN_IF_ERROR(queue->CheckElement(elements.front()));
    return queue->Enqueue(std::move(elements), PatienceOf(context));
  }
};

class DequeueOp final : public QueueOp {
  using QueueOp::QueueOp;
  Status Use(OpKernelContext* context, Queue* queue) const override {
    TF_RETURN_IF_ERROR(CheckOutputTypes(*queue));
    TF_ASSIGN_OR_RETURN(std::vector<Queue::Element> elements,
                        queue->Dequeue(1, /*takes_fewer=*/false, PatienceOf(context)));
    for (int i = 0; i < num_outputs(); ++i) context->set_output(i, std::move(elements[0][i]));
    return OkStatus();
  }
};

// Sizes that the queue leaves open are those of the largest element. The others are padded.
Status StackComponent(OpKernelContext* context, int index, const PartialTensorShape& declared,
                      const std::vector<Queue::Element>& elements) {
  Dims sizes = {std::ssize(elements)};
  for (int axis = 0; axis < declared.dims(); ++axis) {
    int64_t& size = sizes.emplace_back(std::max<int64_t>(declared.dim_size(axis), 0));
    for (const auto& element : elements) size = std::max(size, element[index].dim_size(axis));
  }
  Tensor* output = nullptr;
  TF_RETURN_IF_ERROR(context->allocate_output(index, TensorShape(sizes), &output));
  if (output->NumElements() == 0) return OkStatus();
  if (!declared.IsFullyDefined()) FillView(nullptr, output, StridedView(output->shape()));
  for (int64_t row = 0; row < std::ssize(elements); ++row) {
    const Tensor& component = elements[row][index];
    StridedView place(output->shape());
    place.Slice(0, row, 1);
    for (int axis = 0; axis < component.dims(); ++axis) {
      place.Slice(axis + 1, 0, component.dim_size(axis));
    }
    CopyToView(component, output, place);
  }
  return OkStatus();
}

template <bool kTakesFewer>
class DequeueManyOp final : public QueueOp {
  using QueueOp::QueueOp;
  Status Use(OpKernelContext* context, Queue* queue) const override {
    TF_RETURN_IF_ERROR(CheckOutputTypes(*queue));
    TF_ASSIGN_OR_RETURN(const int32 count, ScalarInput<int32>(context, 1, "n"));
    if (count < 0) return errors::InvalidArgument("n must not be negative, found ", count);
    const std::vector<PartialTensorShape>& shapes = queue->spec().shapes;
    if (shapes.empty()) {
      return errors::InvalidArgument("a batch can only be taken from a queue that has shapes");
    }
    TF_ASSIGN_OR_RETURN(const std::vector<Queue::Element> elements,
                        queue->Dequeue(count, kTakesFewer, PatienceOf(context)));
    for (int i = 0; i < num_outputs(); ++i) {
      TF_RETURN_IF_ERROR(StackComponent(context, i, shapes[i], elements));
    }
    return OkStatus();
  }
};

class CloseQueueOp final : public QueueOp {
  using QueueOp::QueueOp;
  Status Use(OpKernelContext* /*context*/, Queue* queue) const override {
    queue->Close(node().attrs.at("cancel_pending_enqueues").b());
    return OkStatus();
  }
};

class QueueIsClosedOp final : public QueueOp {
  using QueueOp::QueueOp;
  Status Use(OpKernelContext* context, Queue* queue) const override {
    return SetScalarOutput(context, 0, queue->is_closed());
  }
};

class QueueSizeOp final : public QueueOp {
  using QueueOp::QueueOp;
  Status Use(OpKernelContext* context, Queue* queue) const override {
    return SetScalarOutput(context, 0, static_cast<int32>(queue->size()));
  }
};

}  // namespace

#define REGISTER_QUEUE_KERNEL(op, ...)                              \
  REGISTER_KERNEL_BUILDER(Name(op).Device(DEVICE_CPU), __VA_ARGS__) \
  REGISTER_KERNEL_BUILDER(Name(op "V2").Device(DEVICE_CPU), __VA_ARGS__)

REGISTER_QUEUE_KERNEL("FIFOQueue", NewQueueOp<QueueSpec::Kind::kInOrder>);
REGISTER_QUEUE_KERNEL("PaddingFIFOQueue", NewQueueOp<QueueSpec::Kind::kPadding>);
REGISTER_QUEUE_KERNEL("RandomShuffleQueue", NewQueueOp<QueueSpec::Kind::kShuffled>);
REGISTER_QUEUE_KERNEL("QueueEnqueue", EnqueueOp);
REGISTER_QUEUE_KERNEL("QueueEnqueueMany", EnqueueManyOp);
REGISTER_QUEUE_KERNEL("QueueDequeue", DequeueOp);
REGISTER_QUEUE_KERNEL("QueueDequeueMany", DequeueManyOp<false>);
REGISTER_QUEUE_KERNEL("QueueDequeueUpTo", DequeueManyOp<true>);
REGISTER_QUEUE_KERNEL("QueueClose", CloseQueueOp);
REGISTER_QUEUE_KERNEL("QueueIsClosed", QueueIsClosedOp);
REGISTER_QUEUE_KERNEL("QueueSize", QueueSizeOp);

}  // namespace graphrun
