#include "kernels/control/run_resource.h"

#include <atomic>

#include "runtime/registry/ref_cell.h"
#include "runtime/registry/step_context.h"

namespace graphrun {
namespace {

constexpr char kContainer[] = "_run";

struct NamedResource final : Resource {
  static constexpr std::string_view kKind = "stack or TensorArray of this run";

  NamedResource(const std::string& name, Tensor handle)
      : handle(std::move(handle)), names(name, TensorShape({2})) {
    names.Assign(MakeStringHandle(kContainer, name));
  }

  Tensor handle;
  RefCell names;
};

}  // namespace

void SetHandleOutput(OpKernelContext* context, std::shared_ptr<Resource> resource) {
  const OpKernel& kernel = context->op_kernel();
  // Graphs record that even a DT_RESOURCE handle has the two elements that the strings had.
  const ResourceHandle element{kContainer, kernel.name(), std::move(resource)};
  Tensor handle = Tensor::FromValues<ResourceHandle>({2}, {element, element});
  if (kernel.output_type(0) == DT_RESOURCE) {
    context->set_output(0, std::move(handle));
    return;
  }
  static std::atomic<uint64_t> count = 0;
  const std::string name = StrCat(kernel.name(), "_", count++);
  const auto named = StepOf(context).run()->resources.LookupOrCreate<NamedResource>(
      kContainer, name, name, std::move(handle));
  if (IsRefType(kernel.output_type(0))) {
    StepOf(context).set_output_ref(0, &named->names);
  } else {
    context->set_output(0, MakeStringHandle(kContainer, name));
  }
}

StatusOr<const Tensor*> HandleInput(const OpKernelContext& context) {
  const DataType dtype = context.op_kernel().input_type(0);
  if (dtype == DT_RESOURCE) return &context.input(0);
  const Tensor names = IsRefType(dtype) ? context.mutable_input(0, false) : context.input(0);
  TF_ASSIGN_OR_RETURN(const NamedResource* named,
                      ResourceOf<NamedResource>(names, &StepOf(&context).run()->resources));
  return &named->handle;
}

}  // namespace graphrun
