// What the ops of tf.data declare about themselves.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_DATASET_TRAITS_H_
#define GRAPHRUN_RUNTIME_REGISTRY_DATASET_TRAITS_H_

namespace graphrun::trait {

// It deals in datasets or iterators. A dataset may have state of its own, such as a shuffle's
// seeds, so the node is never folded, merged or moved. Its functions run through the FunctionHost,
// and those of a dataset do so whenever it is read.
struct UsesDatasets {};

// Its output is the handle of an iterator that may have been given its dataset by another call.
struct SharesIterator {};

}  // namespace graphrun::trait

#endif  // GRAPHRUN_RUNTIME_REGISTRY_DATASET_TRAITS_H_
