// What the signatures of tf.data's ops have in common, for OpDefBuilder::Apply.
#ifndef GRAPHRUN_OPS_DATASET_DATASET_PARTS_H_
#define GRAPHRUN_OPS_DATASET_DATASET_PARTS_H_

#include "runtime/registry/op.h"

namespace graphrun::datasets {

// A trait: the op only shuffles. TensorFlow fuses it with a repeat that follows.
struct OnlyShuffles {};

// The attrs `output_types` and `output_shapes`.
void ElementAttrs(OpDefBuilder& op);

// The output, its shape and the traits of an op that makes a dataset.
void MakesDataset(OpDefBuilder& op);

// The same with ElementAttrs.
void MakesTypedDataset(OpDefBuilder& op);

// The same with the first input, `input_dataset`.
void TransformsDataset(OpDefBuilder& op);

// A name for TensorFlow's profiler.
void MetadataAttr(OpDefBuilder& op);

// Gives the outputs the shapes of the attr `output_shapes`.
Status DeclaredShapes(shape_inference::InferenceContext* c);

}  // namespace graphrun::datasets

#endif  // GRAPHRUN_OPS_DATASET_DATASET_PARTS_H_
