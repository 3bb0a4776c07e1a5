// The ops of tf.CriticalSection.
#include "ops/gradient_terms.h"
#include "runtime/registry/common_shape_fns.h"
#include "runtime/registry/lock_trait.h"
#include "runtime/registry/op_roles.h"

namespace graphrun {

REGISTER_OP("MutexV2")
    .Output("resource: resource")
    .Attr("container: string = ''")
    .Attr("shared_name: string = ''")
    .SetIsStateful()
    .SetShapeFn(shape_inference::ScalarShape);

REGISTER_OP("MutexLock")
    .Input("mutex: resource")
    .Output("mutex_lock: variant")
    .SetIsStateful()
    .Trait(trait::Locks{})
    .Trait(trait::Plumbing{})
    .SetShapeFn(shape_inference::ScalarShape);

REGISTER_OP("ConsumeMutexLock")
    .Input("mutex_lock: variant")
    .SetIsStateful()
    .SetShapeFn(shape_inference::NoOutputs);

REGISTER_NOT_DIFFERENTIABLE("MutexLock");

}  // namespace graphrun
