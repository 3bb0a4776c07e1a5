// What the shape functions of convolution and pooling share.
#ifndef GRAPHRUN_OPS_NN_WINDOW_INFERENCE_H_
#define GRAPHRUN_OPS_NN_WINDOW_INFERENCE_H_

#include "ops/nn/window_shapes.h"
#include "runtime/registry/shape_inference.h"
#include "runtime/registry/size_algebra.h"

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

// Sets every output to what a window that slides over input 0 gives.
inline Status SetWindowOutputs(shape_inference::InferenceContext* c, const WindowAttrs& attrs,
                               const WindowShape& shape) {
  SizeAlgebra& sizes = c->algebra();
  const auto input = [c](int axis) { return c->Dim(c->input(0), axis).expression(); };
  Dims output = shape.OutputDims();
  if (output.front() == kUnknownDim) output.front() = input(0);
  int index = 0;
  for (const WindowAxis& axis : shape.AllAxes()) {
    if (output[++index] != kUnknownDim || axis.taps == kUnknownDim) continue;
    const int64_t extent = (axis.taps - 1) * axis.dilation + 1;
    const int64_t slack =
        attrs.padding == Padding::kSame ? -1 : axis.pad_before + axis.pad_after - extent;
    const SizeExpr span = sizes.Add(input(attrs.channels_first ? index + 1 : index),
                                    sizes.Number(slack + axis.stride));
    output[index] = sizes.Max(sizes.FloorDiv(span, axis.stride), 0);
  }
  if (attrs.channels_first) output = ToChannelsFirst(output);
  const shape_inference::ShapeHandle handle =
      c->MakeShape(std::vector<shape_inference::DimensionHandle>(output.begin(), output.end()));
  for (int i = 0; i < c->num_outputs(); ++i) c->set_output(i, handle);
  return OkStatus();
}

}  // namespace graphrun

#endif  // GRAPHRUN_OPS_NN_WINDOW_INFERENCE_H_
