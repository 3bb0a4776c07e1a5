// Ops that read and write files and checkpoints.
#include "runtime/io/checkpoint/tensor_slice.h"
#include "runtime/registry/common_shape_fns.h"
#include "runtime/registry/op_roles.h"

namespace graphrun {
namespace {

using shape_inference::InferenceContext;
using shape_inference::ShapeHandle;

// The first `count` inputs are scalars, and so is each output.
Status ScalarsShape(InferenceContext* c, int count) {
  ShapeHandle unused;
  for (int i = 0; i < count; ++i) TF_RETURN_IF_ERROR(c->WithRank(c->input(i), 0, &unused));
  for (int i = 0; i < c->num_outputs(); ++i) c->set_output(i, c->Scalar());
  return OkStatus();
}

Status AllScalarsShape(InferenceContext* c) { return ScalarsShape(c, c->num_inputs()); }

// Input 0 is a path, and the `lists` inputs after it have an element for each of `count` tensors.
Status CheckLists(InferenceContext* c, int lists, int count) {
  ShapeHandle unused;
  TF_RETURN_IF_ERROR(c->WithRank(c->input(0), 0, &unused));
  for (int i = 1; i <= lists; ++i) {
    TF_RETURN_IF_ERROR(c->Merge(c->input(i), c->Vector(count), &unused));
  }
  return OkStatus();
}

// Each output has the shape of its slice, where input 2 is known and gives one.
Status SetSliceShapes(InferenceContext* c) {
  const Tensor* specs = c->num_inputs() > 2 ? c->input_tensor(2) : nullptr;
  for (int i = 0; i < c->num_outputs(); ++i) {
    c->set_output(i, c->UnknownShape());
    if (specs == nullptr || i >= specs->NumElements()) continue;
    TF_ASSIGN_OR_RETURN(const auto slice, TensorSlice::Parse(specs->values<tstring>()[i]));
    if (slice) c->set_output_shape(i, slice->shape());
  }
  return OkStatus();
}

Status RestoreShape(InferenceContext* c) {
  TF_RETURN_IF_ERROR(AllScalarsShape(c));
  return SetSliceShapes(c);
}

Status SaveSlicesShape(InferenceContext* c) { return CheckLists(c, 2, c->num_inputs() - 3); }

}  // namespace

REGISTER_OP("Restore")
    .Input("file_pattern: string")
    .Input("tensor_name: string")
    .Output("tensor: dt")
    .Attr("dt: type")
    .Attr("preferred_shard: int = -1")
    .SetIsStateful()
    .Trait(trait::Checkpoint::kRestores)
    .SetShapeFn(RestoreShape);

REGISTER_OP("RestoreSlice")
    .Input("file_pattern: string")
    .Input("tensor_name: string")
    .Input("shape_and_slice: string")
    .Output("tensor: dt")
    .Attr("dt: type")
    .Attr("preferred_shard: int = -1")
    .SetIsStateful()
    .Trait(trait::Checkpoint::kRestores)
    .SetShapeFn(RestoreShape);

// What DeferRestores makes of a RestoreV2. An output of type variant holds the Constant of a float
// tensor, for _AssignLater.
REGISTER_OP("_RestoreLater")
    .Input("prefix: string")
    .Input("tensor_names: string")
    .Input("shape_and_slices: string")
    .Output("tensors: dtypes")
    .Attr("dtypes: list(type) >= 1")
    .SetIsStateful()
    .SetIsInternal()
    .Trait(trait::Checkpoint::kRestores)
    .SetShapeFn(shape_inference::UnknownShape);

REGISTER_OP("RestoreV2")
    .Input("prefix: string")
    .Input("tensor_names: string")
    .Input("shape_and_slices: string")
    .Output("tensors: dtypes")
    .Attr("dtypes: list(type) >= 1")
    .SetIsStateful()
    .Trait(trait::Checkpoint::kRestores)
    .SetShapeFn([](InferenceContext* c) {
      TF_RETURN_IF_ERROR(CheckLists(c, 2, c->num_outputs()));
      return SetSliceShapes(c);
    });

REGISTER_OP("Save")
    .Input("filename: string")
    .Input("tensor_names: string")
    .Input("data: T")
    .Attr("T: list(type) >= 1")
    .SetIsStateful()
    .Trait(trait::Checkpoint::kSaves)
    .SetShapeFn([](InferenceContext* c) { return CheckLists(c, 1, c->num_inputs() - 2); });

REGISTER_OP("SaveSlices")
    .Input("filename: string")
    .Input("tensor_names: string")
    .Input("shapes_and_slices: string")
    .Input("data: T")
    .Attr("T: list(type) >= 1")
    .SetIsStateful()
    .Trait(trait::Checkpoint::kSaves)
    .SetShapeFn(SaveSlicesShape);

REGISTER_OP("SaveV2")
    .Input("prefix: string")
    .Input("tensor_names: string")
    .Input("shape_and_slices: string")
    .Input("tensors: dtypes")
    .Attr("dtypes: list(type) >= 1")
    .SetIsStateful()
    .Trait(trait::Checkpoint::kSaves)
    .SetShapeFn(SaveSlicesShape);

REGISTER_OP("MergeV2Checkpoints")
    .Input("checkpoint_prefixes: string")
    .Input("destination_prefix: string")
    .Attr("delete_old_dirs: bool = true")
    .Attr("allow_missing_files: bool = false")
    .SetIsStateful()
    .SetShapeFn([](InferenceContext* c) {
      ShapeHandle unused;
      TF_RETURN_IF_ERROR(c->WithRank(c->input(0), 1, &unused));
      return c->WithRank(c->input(1), 0, &unused);
    });

REGISTER_OP("ShardedFilename")
    .Input("basename: string")
    .Input("shard: int32")
    .Input("num_shards: int32")
    .Output("filename: string")
    .Trait(trait::Upkeep{})
    .SetShapeFn(AllScalarsShape);

REGISTER_OP("ShardedFilespec")
    .Input("basename: string")
    .Input("num_shards: int32")
    .Output("filename: string")
    .Trait(trait::Upkeep{})
    .SetShapeFn(AllScalarsShape);

REGISTER_OP("ReadFile")
    .Input("filename: string")
    .Output("contents: string")
    .Trait(trait::ReadsStrings{"the path of a file"})
    .SetShapeFn(AllScalarsShape);

REGISTER_OP("WriteFile")
    .Input("filename: string")
    .Input("contents: string")
    .SetIsStateful()
    .SetShapeFn(AllScalarsShape);

REGISTER_OP("MatchingFiles")
    .Input("pattern: string")
    .Output("filenames: string")
    .SetShapeFn([](InferenceContext* c) {
      ShapeHandle unused;
      c->set_output(0, c->Vector(c->UnknownDim()));
      return c->WithRankAtMost(c->input(0), 1, &unused);
    });

}  // namespace graphrun
