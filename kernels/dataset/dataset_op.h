// The kernels of tf.data are functions of an OpCall. One that makes a dataset returns it.
//
//   StatusOr<DatasetPtr> Take(OpCall& call) {
//     TF_ASSIGN_OR_RETURN(const DatasetPtr input, call.Input());
//     TF_ASSIGN_OR_RETURN(const int64_t count, call.Integer("count"));
//     return call.Make<TakeIterator>(input->spec, kUnknownCount, input, count);
//   }
//   REGISTER_DATASET_OP(Take, "TakeDataset");
#ifndef GRAPHRUN_KERNELS_DATASET_DATASET_OP_H_
#define GRAPHRUN_KERNELS_DATASET_DATASET_OP_H_

#include <limits>
#include <optional>

#include "kernels/dataset/element_function.h"
#include "kernels/function_kernel.h"
#include "runtime/registry/kernel_environment.h"

namespace graphrun::datasets {

// For a number of threads or of elements: that the runtime should choose.
inline constexpr int64_t kAutotune = -1;

// Loads the node's functions.
class DatasetKernelBase : public OpKernel {
 public:
  explicit DatasetKernelBase(OpKernelConstruction* context);

 private:
  friend class OpCall;

  NodeInfoPtr shared_node_;
  ResourceStore* resources_;
  FunctionHost* host_;
  std::vector<std::pair<std::string_view, StatusOr<std::shared_ptr<const NameAttrList>>>>
      functions_;  // By attr.
};

// One run of a node. Inputs and attrs go by name, so one kernel serves all versions of an op.
class OpCall {
 public:
  OpCall(const DatasetKernelBase& kernel, OpKernelContext* context)
      : kernel_(kernel), context_(context) {}

  OpKernelContext* context() const { return context_; }
  const NodeInfoPtr& node() const { return kernel_.shared_node_; }
  ResourceStore* resources() const { return kernel_.resources_; }
  Pull NewPull() const;

  bool HasInput(std::string_view name) const;
  bool HasAttr(std::string_view name) const;
  const AttrValue& attr(std::string_view name) const { return node()->attrs.at(name); }

  // It may be lent.
  const Tensor& tensor(std::string_view name) const;

  // A single input or a list, which may be kept.
  StatusOr<Element> Tensors(std::string_view name) const;

  // Scalars.
  StatusOr<int64_t> Integer(std::string_view name,
                            int64_t least = std::numeric_limits<int64_t>::min()) const;
  StatusOr<std::string> Text(std::string_view name) const;

  // A bool that is an input or an attr; `otherwise` where the op has neither.
  StatusOr<bool> Flag(std::string_view name, bool otherwise = false) const;

  // Where the op has such an input, it must be positive or kAutotune.
  Status CheckTunable(std::string_view name) const;

  StatusOr<DatasetPtr> Input(std::string_view name = "input_dataset");
  StatusOr<std::vector<DatasetPtr>> Inputs(std::string_view name);

  // The function in the attr `name`, which captures the input list `captured`, if that is not
  // empty.
  StatusOr<ElementFunction> Function(std::string_view name, std::string_view captured) const;

  // The same for one that must return these types.
  StatusOr<ElementFunction> Function(std::string_view name, std::string_view captured,
                                     DataTypeSlice results) const;

  // What the attrs `output_types` and `output_shapes` say, or the latter with other types.
  ElementSpec DeclaredSpec() const { return SpecOf(attr("output_types").types()); }
  ElementSpec SpecOf(DataTypeSlice types) const;

  // A dataset of this node, which reads the inputs that have been asked for.
  template <typename Kind, typename... Arguments>
  DatasetPtr Make(ElementSpec spec, int64_t cardinality, Arguments... arguments) const {
    return NewDataset<Kind>(node(), std::move(spec), cardinality, stages_, OpaqueInputs(),
                            std::move(arguments)...);
  }

  // Sets all outputs. The element must fit DeclaredSpec.
  Status Return(Element element) const;

  // Sets the output `handle`, and the `deleter` if there is one. A null `resource` is a dummy.
  void ReturnHandle(std::shared_ptr<Resource> resource) const;

  // Reports what a kernel's function has returned.
  void Finish(const Status& status) const { context_->SetStatus(status); }
  void Finish(StatusOr<DatasetPtr> dataset) const;

 private:
  ArgRange RangeOf(std::string_view name) const;
  Element OpaqueInputs() const;
  StatusOr<const Tensor*> Scalar(std::string_view name) const;

  const DatasetKernelBase& kernel_;
  OpKernelContext* context_;
  int64_t stages_ = 1;
};

template <auto kCompute>
class DatasetKernel final : public DatasetKernelBase {
 public:
  using DatasetKernelBase::DatasetKernelBase;

  void Compute(OpKernelContext* context) override {
    OpCall call(*this, context);
    call.Finish(kCompute(call));
  }
};

// Returns true.
bool RegisterDatasetKernel(KernelFactory factory, std::initializer_list<const char*> ops);

}  // namespace graphrun::datasets

// Makes `function` the kernel of the ops named after it.
#define REGISTER_DATASET_OP(function, ...)                                   \
  [[maybe_unused]] static const bool GRAPHRUN_UNIQUE_NAME(graphrun_kernel) = \
      RegisterDatasetKernel(register_kernel::Create<DatasetKernel<function>>, {__VA_ARGS__})

#endif  // GRAPHRUN_KERNELS_DATASET_DATASET_OP_H_
