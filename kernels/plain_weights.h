// The weights of a packed op as its model has them, for the kernel that packs them.
#ifndef GRAPHRUN_KERNELS_PLAIN_WEIGHTS_H_
#define GRAPHRUN_KERNELS_PLAIN_WEIGHTS_H_

#include "runtime/core/weight_cache.h"
#include "runtime/registry/attr_value.h"

namespace graphrun {

class PlainWeights {
 public:
  // From the attr "weights", and "weight_order" if there is one.
  explicit PlainWeights(const AttrMap& attrs);

  int64_t size() const { return constant_.shape().num_elements(); }

  // Of the weights in their order.
  const Fingerprint& id() const { return id_; }

  // Whether they are stored as [columns, depth].
  bool is_transposed_matrix() const { return is_transposed_matrix_; }

  bool is_stored_in_order() const { return order_.empty(); }
  const Constant& stored() const { return constant_; }

  // Neither keeps anything in memory.
  StatusOr<Tensor> LoadInOrder() const;
  StatusOr<Tensor> LoadAsStored() const { return constant_.LoadOnce(); }

  // For when a packed form is in the cache.
  void Discard() const { constant_.Discard(); }

  // A bool scalar, which is false too if they cannot be read. While it is held, no plan that shares
  // `cache` reads them for this again.
  SharedTensor AreFinite(WeightCache* cache) const;

 private:
  Constant constant_;
  Dims order_;  // Empty if it moves nothing.
  bool is_transposed_matrix_ = false;
  Fingerprint id_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_PLAIN_WEIGHTS_H_
