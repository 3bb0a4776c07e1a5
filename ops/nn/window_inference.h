// What the shape functions of convolution and pooling share.
#ifndef GRAPHRUN_OPS_NN_WINDOW_INFERENCE_H_
#define GRAPHRUN_OPS_NN_WINDOW_INFERENCE_H_

#include "ops/nn/window_shapes.h"
#include "runtime/registry/shape_inference.h"

namespace graphrun {

// The sizes of a filter. An unknown rank is taken to be the op's.
inline Dims SizesOf(const WindowAttrs& attrs, shape_inference::ShapeHandle shape) {
  if (shape.rank() == kUnknownRank) return Dims(attrs.rank, kUnknownDim);
  const PartialTensorShape partial = shape.ToPartialShape();
  return {partial.dim_sizes().begin(), partial.dim_sizes().end()};
}

// The same for an image, with the channels last.
inline Dims ImageSizes(const WindowAttrs& attrs, shape_inference::ShapeHandle shape) {
  return attrs.channels_first ? ToChannelsLast(SizesOf(attrs, shape)) : SizesOf(attrs, shape);
}

// Sets every output. An unknown batch stays the very dimension that it is in `batch_source`.
inline Status SetImageOutputs(shape_inference::InferenceContext* c, const WindowAttrs& attrs,
                              const Dims& sizes, shape_inference::ShapeHandle batch_source) {
  c->set_output_shape(0, PartialTensorShape(attrs.channels_first ? ToChannelsFirst(sizes) : sizes));
  shape_inference::ShapeHandle output = c->output(0);
  if (sizes.front() == kUnknownDim) {
    TF_RETURN_IF_ERROR(c->ReplaceDim(output, 0, c->Dim(batch_source, 0), &output));
  }
  for (int i = 0; i < c->num_outputs(); ++i) c->set_output(i, output);
  return OkStatus();
}

}  // namespace graphrun

#endif  // GRAPHRUN_OPS_NN_WINDOW_INFERENCE_H_
