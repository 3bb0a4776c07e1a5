// Tensors that know how to be read again, so that a weight which has been packed need not stay in
// memory as it was restored, too.
#ifndef GRAPHRUN_RUNTIME_CORE_REREAD_H_
#define GRAPHRUN_RUNTIME_CORE_REREAD_H_

#include "runtime/core/constant.h"

namespace graphrun {

// The same elements, which nobody may write to. `reread` gives a new copy of them, or an error.
Tensor Rereadable(Tensor value, Constant::Loader reread);

// Null unless `value` is the whole of such a tensor.
Constant::Loader RereaderOf(const Tensor& value);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_CORE_REREAD_H_
