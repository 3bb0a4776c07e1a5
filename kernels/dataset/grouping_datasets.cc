// The datasets that group their input's elements by the key that a function gives each.
#include <map>

#include "kernels/dataset/dataset_op.h"
#include "kernels/dataset/element_buffer.h"

namespace graphrun::datasets {
namespace {

StatusOr<ElementFunction> GroupFunction(const OpCall& call, const std::string& name,
                                        DataTypeSlice results) {
  return call.Function(name, name + "_other_arguments", results);
}

// A group is handed to `reduce` when it is full. Those that are left at the end go in the order of
// their keys.
class GroupByWindowIterator final : public Iterator {
 public:
  struct Functions {
    ElementFunction key;
    ElementFunction window_size;
    ElementFunction reduce;
  };

  GroupByWindowIterator(const DatasetPtr& input, Functions functions, ElementSpec spec,
                        NodeInfoPtr node)
      : input_(input),
        input_spec_(input->spec),
        functions_(std::move(functions)),
        spec_(std::move(spec)),
        node_(std::move(node)) {}

  StatusOr<bool> Next(Pull& pull, Element* element) override {
    while (true) {
      StatusOr<bool> has_element = reduced_.Next(pull, element);
      if (has_element.value_or(true)) return has_element;
      TF_ASSIGN_OR_RETURN(const auto group, FindGroupToReduce(pull, element));
      if (group == groups_.end()) return false;
      *element = {Tensor::Scalar<int64>(group->first),
                  AsTensor(DatasetOfElements(node_, input_spec_, std::move(group->second)))};
      groups_.erase(group);
      TF_ASSIGN_OR_RETURN(reduced_, functions_.reduce.CallForCursor(pull, element, spec_));
    }
  }

 private:
  using Groups = std::map<int64_t, ElementBuffer>;

  StatusOr<Groups::iterator> FindGroupToReduce(Pull& pull, Element* element) {
    while (true) {
      TF_ASSIGN_OR_RETURN(const bool has_element, input_.Next(pull, element));
      if (!has_element) return groups_.begin();
      TF_ASSIGN_OR_RETURN(const int64_t key, functions_.key.CallForScalar<int64>(pull, *element));
      TF_ASSIGN_OR_RETURN(const int64_t size, WindowSize(pull, key));
      const auto group = groups_.try_emplace(key, element->size()).first;
      TF_RETURN_IF_ERROR(group->second.Push(element));
      if (group->second.size() == size) return group;
    }
  }

  // The function is asked once for each key.
  StatusOr<int64_t> WindowSize(Pull& pull, int64_t key) {
    if (const auto known = sizes_.find(key); known != sizes_.end()) return known->second;
    TF_ASSIGN_OR_RETURN(const int64_t size, functions_.window_size.CallForScalar<int64>(
                                                pull, {Tensor::Scalar<int64>(key)}));
    if (size < 1)
      return errors::InvalidArgument("the window size for key ", key, " must be positive, found ",
                                     size);
    constexpr int64_t kBytesOfGroup = 768;  // Mostly the first block of its buffer.
    TF_RETURN_IF_ERROR(charge_.Add(kBytesOfGroup));
    return sizes_[key] = size;
  }

  Cursor input_;
  const ElementSpec input_spec_;
  Functions functions_;
  const ElementSpec spec_;
  const NodeInfoPtr node_;
  Groups groups_;
  std::map<int64_t, int64_t> sizes_;
  MemoryCharge charge_;
  Cursor reduced_;
};

StatusOr<DatasetPtr> GroupByWindow(OpCall& call) {
  TF_ASSIGN_OR_RETURN(const DatasetPtr input, call.Input());
  TF_ASSIGN_OR_RETURN(const ElementFunction key, GroupFunction(call, "key_func", {DT_INT64}));
  TF_ASSIGN_OR_RETURN(const ElementFunction size,
                      GroupFunction(call, "window_size_func", {DT_INT64}));
  TF_ASSIGN_OR_RETURN(const ElementFunction reduce,
                      GroupFunction(call, "reduce_func", {DT_VARIANT}));
  const ElementSpec spec = call.DeclaredSpec();
  return call.Make<GroupByWindowIterator>(
      spec, input->cardinality == kEndless ? kEndless : kUnknownCount, input,
      GroupByWindowIterator::Functions{key, size, reduce}, spec, call.node());
}

// Folds all of the input into one state for each key, and then gives those in the order of the
// keys.
class GroupByReducerIterator final : public Iterator {
 public:
  struct Functions {
    ElementFunction key;
    ElementFunction init;
    ElementFunction reduce;
    ElementFunction finalize;
  };

  GroupByReducerIterator(const DatasetPtr& input, Functions functions)
      : input_(input), functions_(std::move(functions)) {}

  StatusOr<bool> Next(Pull& pull, Element* element) override {
    while (true) {
      TF_ASSIGN_OR_RETURN(const bool has_element, input_.Next(pull, element));
      if (!has_element) break;
      TF_RETURN_IF_ERROR(Fold(pull, element));
    }
    if (states_.empty()) return false;
    *element = std::move(states_.extract(states_.begin()).mapped());
    TF_RETURN_IF_ERROR(functions_.finalize.Call(pull, element));
    return true;
  }

 private:
  Status Fold(Pull& pull, Element* element) {
    TF_ASSIGN_OR_RETURN(const int64_t key, functions_.key.CallForScalar<int64>(pull, *element));
    auto state = states_.find(key);
    if (state == states_.end()) {
      Element first = {Tensor::Scalar<int64>(key)};
      TF_RETURN_IF_ERROR(functions_.init.Call(pull, &first));
      TF_RETURN_IF_ERROR(charge_.Add((std::ssize(first) + 1) * MemoryCharge::For(Tensor())));
      state = states_.emplace(key, std::move(first)).first;
    }
    TF_RETURN_IF_ERROR(functions_.reduce.Call(pull, state->second, element));
    state->second.swap(*element);
    return OkStatus();
  }

  Cursor input_;
  Functions functions_;
  std::map<int64_t, Element> states_;
  MemoryCharge charge_;
};

StatusOr<DatasetPtr> GroupByReducer(OpCall& call) {
  TF_ASSIGN_OR_RETURN(const DatasetPtr input, call.Input());
  const ElementSpec spec = call.DeclaredSpec();
  TF_ASSIGN_OR_RETURN(const ElementFunction key, GroupFunction(call, "key_func", {DT_INT64}));
  TF_ASSIGN_OR_RETURN(const ElementFunction init,
                      call.Function("init_func", "init_func_other_arguments"));
  TF_ASSIGN_OR_RETURN(const ElementFunction reduce,
                      GroupFunction(call, "reduce_func", init.result_types()));
  TF_ASSIGN_OR_RETURN(const ElementFunction finalize,
                      GroupFunction(call, "finalize_func", spec.types));
  return call.Make<GroupByReducerIterator>(
      spec, kUnknownCount, input, GroupByReducerIterator::Functions{key, init, reduce, finalize});
}

REGISTER_DATASET_OP(GroupByWindow, "GroupByWindowDataset", "ExperimentalGroupByWindowDataset");
REGISTER_DATASET_OP(GroupByReducer, "GroupByReducerDataset", "ExperimentalGroupByReducerDataset");

}  // namespace
}  // namespace graphrun::datasets
