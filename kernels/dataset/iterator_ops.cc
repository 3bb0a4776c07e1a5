// The kernels that make, start, name and read iterators.
#include <atomic>

#include "kernels/control/variant_values.h"
#include "kernels/dataset/dataset_op.h"
#include "kernels/dataset/shared_iterator.h"
#include "runtime/registry/resource_handle.h"

namespace graphrun::datasets {
namespace {

// What a string handle stands for.
struct NamedHandle {
  explicit NamedHandle(Tensor handle) : handle(std::move(handle)) {}

  const Tensor handle;
};

Status AnonymousIterator(OpCall& call) {
  call.ReturnHandle(std::make_shared<SharedIterator>(call.DeclaredSpec()));
  return OkStatus();
}

// Only an anonymous iterator has a handle without a container.
Status NamedIterator(OpCall& call) {
  std::string name = call.attr("shared_name").s();
  if (name == kAnonymousName) return AnonymousIterator(call);
  if (name.empty()) name = StrCat("_", call.node()->name);
  std::string container = call.attr("container").s();
  if (container.empty()) container = "localhost";
  const ElementSpec spec = call.DeclaredSpec();
  auto iterator = call.resources()->LookupOrCreate<SharedIterator>(container, name, spec);
  TF_RETURN_IF_ERROR(
      errors::WithContext(spec.Check(iterator->spec()), "another node shares the iterator"));
  call.context()->set_output(
      0, MakeHandle(std::move(iterator), std::move(container), std::move(name)));
  return OkStatus();
}

Status OneShotIterator(OpCall& call) {
  TF_RETURN_IF_ERROR(NamedIterator(call));
  TF_ASSIGN_OR_RETURN(SharedIterator * iterator,
                      ResourceOf<SharedIterator>(*call.context()->mutable_output(0)));
  Pull pull = call.NewPull();
  return iterator->StartOnce(pull, [&]() -> StatusOr<DatasetPtr> {
    TF_ASSIGN_OR_RETURN(ElementFunction factory,
                        call.Function("dataset_factory", "", {DT_VARIANT}));
    Element result;
    TF_RETURN_IF_ERROR(factory.Call(pull, &result));
    return DatasetIn(result.front());
  });
}

Status MakeIterator(OpCall& call) {
  TF_ASSIGN_OR_RETURN(const DatasetPtr dataset, call.Input("dataset"));
  TF_ASSIGN_OR_RETURN(SharedIterator * iterator,
                      ResourceOf<SharedIterator>(call.tensor("iterator")));
  return iterator->Start(call.NewPull(), dataset);
}

Status DeleteIterator(OpCall& call) {
  TF_ASSIGN_OR_RETURN(SharedIterator * iterator, ResourceOf<SharedIterator>(call.tensor("handle")));
  return iterator->Start(call.NewPull(), nullptr);
}

StatusOr<bool> Advance(OpCall& call, Element* element) {
  TF_ASSIGN_OR_RETURN(SharedIterator * iterator,
                      ResourceOf<SharedIterator>(call.context()->input(0)));
  Pull pull = call.NewPull();
  return iterator->Next(pull, element);
}

Status GetNext(OpCall& call) {
  Element element;
  TF_ASSIGN_OR_RETURN(const bool has_element, Advance(call, &element));
  if (!has_element) return errors::OutOfRange("End of sequence: the dataset has no more elements");
  return call.Return(std::move(element));
}

Status GetNextAsOptional(OpCall& call) {
  OptionalTensors optional;
  TF_ASSIGN_OR_RETURN(const bool has_element, Advance(call, &optional.components));
  if (!has_element) return SetVariantOutput(call.context(), OptionalTensors());
  TF_RETURN_IF_ERROR(call.DeclaredSpec().Check(optional.components));
  for (const Tensor& component : optional.components) {
    TF_ASSIGN_OR_RETURN(const int needed, NestingAround(component));
    optional.nesting = std::max(optional.nesting, needed);
  }
  return SetVariantOutput(call.context(), std::move(optional));
}

// The string of an anonymous iterator holds until the run ends.
Status ToStringHandle(OpCall& call) {
  const Tensor& input = call.tensor("resource_handle");
  TF_ASSIGN_OR_RETURN(const SharedIterator* iterator, ResourceOf<SharedIterator>(input));
  const ResourceHandle& handle = *input.data<ResourceHandle>();
  static std::atomic<uint64_t> anonymous_count = 0;
  const bool is_anonymous = handle.container().empty();
  const std::string text =
      StrCat(iterator->kKind, ":", is_anonymous ? StrCat(anonymous_count++) : handle.container(),
             ":", handle.name());
  ResourceStore* const store = is_anonymous ? &call.NewPull().run->resources : call.resources();
  TF_ASSIGN_OR_RETURN(const Tensor copy, input.Reshaped({}).DeepCopy());
  store->LookupOrCreate<NamedHandle>("", text, copy);
  call.context()->set_output(0, Tensor::Scalar<tstring>(text));
  return OkStatus();
}

Status FromStringHandle(OpCall& call) {
  TF_ASSIGN_OR_RETURN(const std::string text, call.Text("string_handle"));
  auto named = call.resources()->Lookup<NamedHandle>("", text);
  if (named == nullptr) named = call.NewPull().run->resources.Lookup<NamedHandle>("", text);
  if (named == nullptr) {
    return errors::InvalidArgument(
        "'", text, "' is not what an IteratorToStringHandle of this session has given");
  }
  TF_ASSIGN_OR_RETURN(const SharedIterator* iterator, ResourceOf<SharedIterator>(named->handle));
  const ElementSpec declared = call.DeclaredSpec();
  if (!declared.types.empty()) TF_RETURN_IF_ERROR(declared.Check(iterator->spec()));
  call.context()->set_output(0, named->handle);
  return OkStatus();
}

REGISTER_DATASET_OP(AnonymousIterator, "AnonymousIterator", "AnonymousIteratorV2",
                    "AnonymousIteratorV3");
REGISTER_DATASET_OP(NamedIterator, "Iterator", "IteratorV2");
REGISTER_DATASET_OP(OneShotIterator, "OneShotIterator");
REGISTER_DATASET_OP(MakeIterator, "MakeIterator");
REGISTER_DATASET_OP(DeleteIterator, "DeleteIterator");
REGISTER_DATASET_OP(GetNext, "IteratorGetNext", "IteratorGetNextSync");
REGISTER_DATASET_OP(GetNextAsOptional, "IteratorGetNextAsOptional");
REGISTER_DATASET_OP(ToStringHandle, "IteratorToStringHandle");
REGISTER_DATASET_OP(FromStringHandle, "IteratorFromStringHandle", "IteratorFromStringHandleV2");

}  // namespace
}  // namespace graphrun::datasets
