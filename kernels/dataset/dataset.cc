#include "kernels/dataset/dataset.h"

#include "runtime/core/cancellation.h"
#include "runtime/core/machine.h"

namespace graphrun::datasets {

ElementSpec::ElementSpec(DataTypeVector component_types,
                         absl::Span<const PartialTensorShape> component_shapes)
    : types(std::move(component_types)), shapes(component_shapes.begin(), component_shapes.end()) {
  if (shapes.size() != types.size()) shapes.assign(types.size(), PartialTensorShape());
}

Status ElementSpec::CheckTypes(DataTypeSlice found) const {
  if (found == DataTypeSlice(types)) return OkStatus();
  return errors::InvalidArgument("expected elements of (", StrJoin(types, ", "), "), found (",
                                 StrJoin(found, ", "), ")");
}

Status ElementSpec::Check(const ElementSpec& found) const {
  TF_RETURN_IF_ERROR(CheckTypes(found.types));
  for (size_t i = 0; i < shapes.size(); ++i) {
    if (shapes[i].IsCompatibleWith(found.shapes[i])) continue;
    return errors::InvalidArgument("component ", i, " must have shape ", shapes[i], ", found ",
                                   found.shapes[i]);
  }
  return OkStatus();
}

Status ElementSpec::Check(const Element& found) const {
  if (found.size() != types.size()) {
    return errors::InvalidArgument("expected elements of ", types.size(), " components, found ",
                                   found.size());
  }
  for (size_t i = 0; i < types.size(); ++i) {
    if (found[i].dtype() == types[i] && shapes[i].IsCompatibleWith(found[i].shape())) continue;
    return errors::InvalidArgument("component ", i, " must be ", types[i], shapes[i], ", found ",
                                   found[i]);
  }
  return OkStatus();
}

Status Pull::CheckCancellation() const {
  return run->cancellation == nullptr ? OkStatus() : run->cancellation->Check();
}

void Stage::Deleter::operator()(const Stage* stage) const {
  static thread_local const Stage* pending = nullptr;
  static thread_local bool is_deleting = false;
  stage->next_to_delete_ = std::exchange(pending, stage);
  if (std::exchange(is_deleting, true)) return;
  while (pending != nullptr) delete std::exchange(pending, pending->next_to_delete_);
  is_deleting = false;
}

Dataset::Dataset(NodeInfoPtr node, ElementSpec spec, int64_t cardinality, int64_t stages,
                 Element sources, std::function<IteratorPtr()> start)
    : node(std::move(node)),
      spec(std::move(spec)),
      cardinality(cardinality),
      stages(stages),
      sources(std::move(sources)),
      start(std::move(start)) {}

Tensor AsTensor(DatasetPtr dataset) {
  Tensor tensor(DT_VARIANT, {});
  *tensor.data<Variant>() = HolderPtr(std::move(dataset));
  return tensor;
}

StatusOr<DatasetPtr> DatasetIn(const Tensor& tensor) {
  if (tensor.dtype() == DT_VARIANT && tensor.dims() == 0) {
    const auto* const holder = tensor.data<Variant>()->get<HolderPtr>();
    DatasetPtr dataset =
        holder != nullptr ? std::dynamic_pointer_cast<const Dataset>(*holder) : nullptr;
    if (dataset != nullptr) return dataset;
  }
  return errors::InvalidArgument("expected a scalar that holds a dataset, found another ", tensor);
}

Cursor::Cursor(const DatasetPtr& dataset) : dataset_(dataset) {
  OrThrow(errors::WithContext(CheckStackSpace(), "the chain of datasets is too long"));
  iterator_ = dataset->start();
}

StatusOr<bool> Cursor::Next(Pull& pull, Element* element) {
  TF_RETURN_IF_ERROR(pull.CheckCancellation());
  if (has_ended()) return false;
  TF_RETURN_IF_ERROR(errors::WithContext(CheckStackSpace(), "the chain of datasets is too long"));
  pull.is_error_named = false;
  StatusOr<bool> has_element = iterator_->Next(pull, element);
  if (has_element.ok()) {
    if (!*has_element) iterator_.reset();
  } else if (!std::exchange(pull.is_error_named, true)) {
    return errors::WithContext(has_element.status(), *dataset_->node);
  }
  return has_element;
}

bool IsErrorOfData(const Status& status) {
  return !errors::IsCancelled(status) && !errors::IsDeadlineExceeded(status) &&
         !errors::IsResourceExhausted(status) && !errors::IsPermissionDenied(status);
}

}  // namespace graphrun::datasets
