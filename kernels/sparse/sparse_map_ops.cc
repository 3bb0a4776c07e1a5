// Kernels that leave sparse tensors in the session under numbers, and that collect them again.
#include <mutex>

#include "absl/container/flat_hash_map.h"
#include "kernels/outputs.h"
#include "kernels/scalars.h"
#include "kernels/sparse/sparse_batch.h"
#include "runtime/registry/kernel_environment.h"
#include "runtime/registry/lending.h"

namespace graphrun {
namespace {

// Thread-safe.
class SparseTensorsMap {
 public:
  // Returns its handle.
  StatusOr<int64> Add(SparseTriple triple) {
    for (Tensor& part : triple) {
      TF_ASSIGN_OR_RETURN(part, Kept(part));
    }
    const std::lock_guard lock(mutex_);
    triples_[next_handle_] = std::move(triple);
    return next_handle_++;
  }

  StatusOr<SparseTriple> Take(int64 handle) {
    const std::lock_guard lock(mutex_);
    if (auto entry = triples_.extract(handle)) return std::move(entry.mapped());
    return errors::InvalidArgument("the map has no sparse tensor with the handle ", handle);
  }

 private:
  std::mutex mutex_;
  absl::flat_hash_map<int64, SparseTriple> triples_;
  int64 next_handle_ = 0;
};

template <Status (*kUse)(OpKernelContext*, SparseTensorsMap*)>
class SparseMapOp final : public OpKernel {
 public:
  explicit SparseMapOp(OpKernelConstruction* context) : OpKernel(context) {
    const std::string& container = node().attrs.at("container").s();
    const std::string& shared_name = node().attrs.at("shared_name").s();
    map_ = EnvironmentOf(context).resources->LookupOrCreate<SparseTensorsMap>(
        container.empty() ? "localhost" : container, shared_name.empty() ? name() : shared_name);
  }

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_OK(context, kUse(context, map_.get()));
  }

 private:
  std::shared_ptr<SparseTensorsMap> map_;
};

Status AddToMap(OpKernelContext* context, SparseTensorsMap* map) {
  TF_ASSIGN_OR_RETURN(SparseTriple triple, InputTriple(*context));
  TF_ASSIGN_OR_RETURN(const int64 handle, map->Add(std::move(triple)));
  return SetScalarOutput(context, 0, handle);
}

// As in TensorFlow, the rows without entries get their handles last.
Status AddRowsToMap(OpKernelContext* context, SparseTensorsMap* map) {
  TF_ASSIGN_OR_RETURN(const std::vector<SparseTriple> rows, SparseRows(context));
  TF_ASSIGN_OR_RETURN(Tensor * handles, NewOutput(context, 0, Dims{std::ssize(rows)}));
  for (const bool is_empty : {false, true}) {
    for (size_t i = 0; i < rows.size(); ++i) {
      if ((rows[i][1].NumElements() == 0) != is_empty) continue;
      TF_ASSIGN_OR_RETURN(handles->data<int64>()[i], map->Add(rows[i]));
    }
  }
  return OkStatus();
}

Status TakeFromMap(OpKernelContext* context, SparseTensorsMap* map) {
  const Tensor& handles = context->input(0);
  TF_RETURN_IF_ERROR(SymbolicShape(handles.shape()).Expect("sparse_handles", {kUnknownDim}));
  std::vector<SparseTriple> triples;
  for (const int64 handle : handles.values<int64>()) {
    TF_ASSIGN_OR_RETURN(triples.emplace_back(), map->Take(handle));
  }
  return SetStackedOutputs(context, triples, {std::ssize(triples)});
}

REGISTER_KERNEL_BUILDER(Name("AddSparseToTensorsMap").Device(DEVICE_CPU), SparseMapOp<AddToMap>);
REGISTER_KERNEL_BUILDER(Name("AddManySparseToTensorsMap").Device(DEVICE_CPU),
                        SparseMapOp<AddRowsToMap>);
REGISTER_KERNEL_BUILDER(Name("TakeManySparseFromTensorsMap").Device(DEVICE_CPU),
                        SparseMapOp<TakeFromMap>);

}  // namespace
}  // namespace graphrun
