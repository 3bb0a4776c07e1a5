// The datasets that other ops are composed of. Each becomes one of the node of `call`.
#ifndef GRAPHRUN_KERNELS_DATASET_BUILDING_BLOCKS_H_
#define GRAPHRUN_KERNELS_DATASET_BUILDING_BLOCKS_H_

#include "kernels/dataset/dataset_op.h"

namespace graphrun::datasets {

// A negative count is for ever. With `starts_once_more`, the input is started after its last epoch
// too, which takes seeds from the shuffles in it.
DatasetPtr Repeated(const OpCall& call, const DatasetPtr& input, int64_t count,
                    bool starts_once_more = false);

// By the node's inputs `batch_size` and `drop_remainder`.
StatusOr<DatasetPtr> Batched(const OpCall& call, const DatasetPtr& input);

}  // namespace graphrun::datasets

#endif  // GRAPHRUN_KERNELS_DATASET_BUILDING_BLOCKS_H_
