#include "runtime/registry/kernel_registry.h"

#include <algorithm>
#include <deque>
#include <mutex>
#include <utility>

#include "absl/algorithm/container.h"
#include "runtime/core/name_map.h"
#include "runtime/registry/lowered_trait.h"
#include "runtime/registry/modules.h"
#include "runtime/registry/pending_registrations.h"

namespace graphrun {
namespace {

struct KernelRegistry {
  struct Entry {
    KernelDef def;
    const Entry* previous;  // Of the same op.
  };

  std::mutex mutex;
  std::deque<Entry> kernels;
  NameMap<const Entry*> last_by_op;
};

KernelRegistry& Kernels() {
  static auto* const registry = new KernelRegistry;
  return *registry;
}

// Leads to all that the op has now, which can be read without the lock.
const KernelRegistry::Entry* LastKernelOf(std::string_view op) {
  KernelRegistry& registry = Kernels();
  const std::lock_guard lock(registry.mutex);
  const auto found = registry.last_by_op.find(op);
  return found == registry.last_by_op.end() ? nullptr : found->second;
}

std::string_view LabelOf(const NodeInfo& node) {
  const AttrValue* label = node.attrs.Find("_kernel");
  if (label == nullptr || !label->Is(AttrKind::kString, false)) return {};
  return label->s();
}

bool MeetsConstraints(const NodeInfo& node, const KernelDef& kernel) {
  return absl::c_all_of(kernel.constraints, [&node](const KernelDef::TypeConstraint& constraint) {
    return absl::c_all_of(node.attrs.at(constraint.attr).types(), [&constraint](DataType dtype) {
      return absl::c_linear_search(constraint.allowed, dtype);
    });
  });
}

Status NoKernelError(const NodeInfo& node, std::string_view device) {
  if (const auto* lowered = node.trait<trait::Lowered>(); lowered != nullptr && !lowered->is_late) {
    const Status cause = lowered->function_for(node, nullptr).status();
    if (!cause.ok())
      return errors::Unimplemented("no form of ", node.op, " that runs: ", cause.message());
  }
  if (KernelsForOp(node.op).empty()) return errors::Unimplemented("no kernel for ", node.op);
  std::vector<std::string> details;
  for (const AttrDef& attr : node.registration->def.attrs) {
    if (attr.kind != AttrKind::kType) continue;
    details.push_back(StrCat(attr.name, "=", node.attrs.at(attr.name)));
  }
  if (!LabelOf(node).empty()) details.push_back(StrCat("_kernel='", LabelOf(node), "'"));
  return errors::Unimplemented("no ", device, " kernel for ", node.op,
                               details.empty() ? "" : " with ", StrJoin(details, ", "));
}

std::vector<MemoryType> DefaultMemoryTypes(DataTypeSlice types, const KernelDef& kernel) {
  std::vector<MemoryType> memory;
  memory.reserve(types.size());
  for (const DataType dtype : types) {
    const bool on_host = kernel.device == DEVICE_CPU || !DataTypeCanUseMemcpy(BaseType(dtype));
    memory.push_back(on_host ? HOST_MEMORY : DEVICE_MEMORY);
  }
  return memory;
}

void KeepOnHost(const StatusOr<ArgRange>& range, std::vector<MemoryType>* memory) {
  if (!range.ok()) return;
  std::fill(memory->begin() + range->begin, memory->begin() + range->end, HOST_MEMORY);
}

}  // namespace

Status KernelDef::Validate(const OpDef& def) const {
  if (device.empty()) return errors::InvalidArgument("a kernel for ", op, " names no device");
  for (const TypeConstraint& constraint : constraints) {
    const AttrDef* attr = def.FindAttr(constraint.attr);
    if (attr != nullptr && attr->kind == AttrKind::kType) continue;
    return errors::InvalidArgument("a ", device, " kernel for ", op, " constrains '",
                                   constraint.attr, "', which is not one of the op's type attrs");
  }
  for (const std::string& name : host_memory_args) {
    const auto is_named = [&name](const ArgDef& arg) { return arg.name == name; };
    if (absl::c_any_of(def.inputs, is_named) || absl::c_any_of(def.outputs, is_named)) continue;
    return errors::InvalidArgument("a ", device, " kernel for ", op, " keeps '", name,
                                   "' in host memory, which is not one of the op's arguments");
  }
  return OkStatus();
}

// Out of line, so that each registration is a few calls rather than pages of inlined code.
KernelDefBuilder::KernelDefBuilder(std::string_view op) { def_.op = op; }
KernelDefBuilder::~KernelDefBuilder() = default;

KernelDefBuilder& KernelDefBuilder::Device(std::string_view device) {
  def_.device = device;
  return *this;
}

KernelDefBuilder& KernelDefBuilder::TypeConstraint(std::string_view attr, DataTypeSlice allowed) {
  def_.constraints.push_back({std::string(attr), DataTypeVector(allowed.begin(), allowed.end())});
  return *this;
}

KernelDefBuilder& KernelDefBuilder::TypeConstraint(std::string_view attr, DataType allowed) {
  return TypeConstraint(attr, DataTypeSlice(&allowed, 1));
}

KernelDefBuilder& KernelDefBuilder::HostMemory(std::string_view arg) {
  def_.host_memory_args.emplace_back(arg);
  return *this;
}

KernelDefBuilder& KernelDefBuilder::Label(std::string_view label) {
  def_.label = label;
  return *this;
}

KernelDefBuilder& KernelDefBuilder::Priority(int priority) {
  def_.priority = priority;
  return *this;
}

bool KernelDefBuilder::Register(KernelFactory factory) {
  def_.factory = factory;
  RegisterKernel(def_);
  return true;
}

void RegisterKernel(KernelDef kernel) {
  if (PendingRegistrations* pending = PendingRegistrations::Current()) {
    pending->kernels.push_back(std::move(kernel));
    return;
  }
  KernelRegistry& registry = Kernels();
  const std::lock_guard lock(registry.mutex);
  KernelRegistry::Entry& stored =
      registry.kernels.emplace_back(KernelRegistry::Entry{std::move(kernel)});
  stored.previous = std::exchange(registry.last_by_op[stored.def.op], &stored);
}

void WithdrawKernel(const KernelDef& kernel) {
  KernelRegistry& registry = Kernels();
  const std::lock_guard lock(registry.mutex);
  // Entries are read without the lock, so the others get new ones.
  std::vector<KernelDef> others;
  const KernelRegistry::Entry*& last = registry.last_by_op.at(kernel.op);
  for (; last != nullptr; last = last->previous) {
    if (last->def.factory != kernel.factory) others.insert(others.begin(), last->def);
  }
  for (KernelDef& other : others) {
    last = &registry.kernels.emplace_back(KernelRegistry::Entry{std::move(other), last});
  }
}

std::vector<const KernelDef*> KernelsForOp(std::string_view op) {
  std::vector<const KernelDef*> kernels;
  for (const auto* entry = LastKernelOf(op); entry != nullptr; entry = entry->previous) {
    kernels.push_back(&entry->def);
  }
  std::ranges::reverse(kernels);
  return kernels;
}

StatusOr<const KernelDef*> FindKernel(const NodeInfo& node, std::string_view device) {
  if (node.registration == nullptr) return errors::Unimplemented(DescribeUnknownOp(node.op));
  const KernelDef* best = nullptr;
  bool is_tied = false;
  const std::string_view op = IsLoweredLate(node) ? kLateLoweringKernel : node.op.c_str();
  const std::string_view label = LabelOf(node);
  for (const auto* entry = LastKernelOf(op); entry != nullptr; entry = entry->previous) {
    const KernelDef* kernel = &entry->def;
    TF_RETURN_IF_ERROR(kernel->Validate(node.registration->def));
    if (kernel->device != device || kernel->label != label) continue;
    if (!MeetsConstraints(node, *kernel)) continue;
    if (best != nullptr && kernel->priority < best->priority) continue;
    is_tied = best != nullptr && kernel->priority == best->priority;
    best = kernel;
  }
  if (best == nullptr) return NoKernelError(node, device);
  if (is_tied) {
    return errors::InvalidArgument("several ", device, " kernels for ", node.op,
                                   " fit; give one of them a higher Priority");
  }
  return best;
}

ArgMemoryTypes MemoryTypesForNode(const NodeInfo& node, const KernelDef& kernel) {
  ArgMemoryTypes memory{DefaultMemoryTypes(node.input_types, kernel),
                        DefaultMemoryTypes(node.output_types, kernel)};
  for (const std::string& arg : kernel.host_memory_args) {
    KeepOnHost(node.InputRange(arg), &memory.inputs);
    KeepOnHost(node.OutputRange(arg), &memory.outputs);
  }
  return memory;
}

}  // namespace graphrun
