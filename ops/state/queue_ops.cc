// Queues. The first ops name a queue by a ref to two strings, and the V2 ops by a resource.
#include "runtime/graph/gradient.h"
#include "runtime/registry/common_shape_fns.h"
#include "runtime/registry/op_roles.h"
#include "runtime/registry/queue_traits.h"

namespace graphrun {
namespace {

using shape_inference::DimensionHandle;
using shape_inference::InferenceContext;
using shape_inference::ShapeHandle;

// A resource's handle data has the shapes of one element's components, if those are declared.
Status NewQueueShape(InferenceContext* c) {
  if (c->node().output_types[0] != DT_RESOURCE) {
    c->set_output(0, c->Vector(2));
    return OkStatus();
  }
  const auto types = c->attrs().at("component_types").types();
  const auto shapes = c->attrs().at("shapes").shapes();
  if (shapes.size() == types.size()) {
    shape_inference::HandleData components;
    for (size_t i = 0; i < types.size(); ++i) {
      ShapeHandle shape;
      TF_RETURN_IF_ERROR(c->MakeShapeFromPartialTensorShape(shapes[i], &shape));
      components.push_back({shape, types[i]});
    }
    c->set_output_handle_shapes_and_types(0, components);
  }
  return shape_inference::ScalarShape(c);
}

// Each output has the shape `leading` and then that of its component. Sizes that vary among the
// elements of a queue also vary among its dequeues.
Status SetDequeuedShapes(InferenceContext* c, ShapeHandle leading) {
  const shape_inference::HandleData* queue = c->input_handle_shapes_and_types(0);
  if (queue == nullptr || std::ssize(*queue) != c->num_outputs()) {
    return shape_inference::UnknownShape(c);
  }
  for (int i = 0; i < c->num_outputs(); ++i) {
    ShapeHandle shape = (*queue)[i].shape;
    if (!c->FullyDefined(shape) && c->RankKnown(shape)) shape = c->UnknownShapeOfRank(shape.rank());
    TF_RETURN_IF_ERROR(c->Concatenate(leading, shape, &shape));
    c->set_output(i, shape);
  }
  return OkStatus();
}

Status DequeuedOneShape(InferenceContext* c) { return SetDequeuedShapes(c, c->Scalar()); }

Status DequeuedManyShape(InferenceContext* c) {
  DimensionHandle count;
  TF_RETURN_IF_ERROR(c->MakeDimForScalarInput(1, &count));
  return SetDequeuedShapes(c, c->Vector(count));
}

Status DequeuedUpToShape(InferenceContext* c) {
  return SetDequeuedShapes(c, c->Vector(c->UnknownDim()));
}

void QueueElements(OpDefBuilder& op) {
  op.Attr("component_types: list(type) >= 1")
      .Attr("shapes: list(shape) >= 0 = []")
      .Attr("capacity: int = -1");
}

void QueueSharing(OpDefBuilder& op) {
  op.Attr("container: string = ''")
      .Attr("shared_name: string = ''")
      .SetIsStateful()
      .Trait(trait::Plumbing{})
      .SetShapeFn(NewQueueShape);
}

void InOrderQueue(OpDefBuilder& op) { op.Apply(QueueElements).Apply(QueueSharing); }

void ShuffledQueue(OpDefBuilder& op) {
  op.Apply(QueueElements)
      .Attr("min_after_dequeue: int = 0")
      .Attr("seed: int = 0")
      .Attr("seed2: int = 0")
      .Apply(QueueSharing);
}

constexpr const char* kQueueByName = "handle: Ref(string)";
constexpr const char* kQueueResource = "handle: resource";

REGISTER_OP("FIFOQueue").Output(kQueueByName).Apply(InOrderQueue);
REGISTER_OP("FIFOQueueV2").Output(kQueueResource).Apply(InOrderQueue);
REGISTER_OP("PaddingFIFOQueue").Output(kQueueByName).Apply(InOrderQueue);
REGISTER_OP("PaddingFIFOQueueV2").Output(kQueueResource).Apply(InOrderQueue);
REGISTER_OP("RandomShuffleQueue").Output(kQueueByName).Apply(ShuffledQueue);
REGISTER_OP("RandomShuffleQueueV2").Output(kQueueResource).Apply(ShuffledQueue);

void Enqueue(OpDefBuilder& op) {
  op.Input("components: Tcomponents")
      .Attr("Tcomponents: list(type) >= 1")
      .Attr("timeout_ms: int = -1")
      .Trait(trait::UsesQueue::kFills)
      .SetShapeFn(shape_inference::NoOutputs);
}

void Dequeued(OpDefBuilder& op) {
  op.Output("components: component_types")
      .Attr("component_types: list(type) >= 1")
      .Attr("timeout_ms: int = -1")
      .Trait(trait::UsesQueue::kTakes)
      .Trait(trait::EndsPipeline{});
}

void DequeueOne(OpDefBuilder& op) { op.Apply(Dequeued).SetShapeFn(DequeuedOneShape); }

void DequeueMany(OpDefBuilder& op) {
  op.Input("n: int32").Apply(Dequeued).SetShapeFn(DequeuedManyShape);
}

void DequeueUpTo(OpDefBuilder& op) {
  op.Input("n: int32").Apply(Dequeued).SetShapeFn(DequeuedUpToShape);
}

void CloseQueue(OpDefBuilder& op) {
  op.Attr("cancel_pending_enqueues: bool = false")
      .Trait(trait::UsesQueue::kCloses)
      .SetShapeFn(shape_inference::NoOutputs);
}

void QueueIsClosed(OpDefBuilder& op) {
  op.Output("is_closed: bool").Trait(trait::Upkeep{}).SetShapeFn(shape_inference::ScalarShape);
}

void QueueSize(OpDefBuilder& op) {
  op.Output("size: int32").Trait(trait::Upkeep{}).SetShapeFn(shape_inference::ScalarShape);
}

#define REGISTER_QUEUE_OP(name, signature)                                       \
  REGISTER_OP(name).Input(kQueueByName).Apply(signature);                        \
  REGISTER_OP(name "V2").Input(kQueueResource).Apply(signature).SetIsStateful(); \
  REGISTER_NOT_DIFFERENTIABLE(name);                                             \
  REGISTER_NOT_DIFFERENTIABLE(name "V2")

REGISTER_QUEUE_OP("QueueEnqueue", Enqueue);
REGISTER_QUEUE_OP("QueueEnqueueMany", Enqueue);
REGISTER_QUEUE_OP("QueueDequeue", DequeueOne);
REGISTER_QUEUE_OP("QueueDequeueMany", DequeueMany);
REGISTER_QUEUE_OP("QueueDequeueUpTo", DequeueUpTo);
REGISTER_QUEUE_OP("QueueClose", CloseQueue);
REGISTER_QUEUE_OP("QueueIsClosed", QueueIsClosed);
REGISTER_QUEUE_OP("QueueSize", QueueSize);

}  // namespace
}  // namespace graphrun
