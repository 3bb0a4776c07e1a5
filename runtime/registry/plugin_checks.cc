#include "runtime/registry/plugin_checks.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <set>

#include "runtime/registry/plugin_abi.h"

int graphrun_abi_version() { return GRAPHRUN_ABI_VERSION; }

namespace graphrun {
namespace {

constexpr char kRemedy[] = "; compile its source with $(graphrun config --cflags --libs)";

// Any plugin for TensorFlow needs one of these, even if it was linked without naming the library.
bool IsTensorFlowSymbol(std::string_view symbol) {
  return symbol.starts_with("_ZN10tensorflow12OpDefBuilder") ||
         symbol.starts_with("_ZN10tensorflow11register_op") ||
         symbol.starts_with("_ZN10tensorflow14kernel_factory");
}

bool IsTensorFlowLibrary(std::string_view name) {
  return name.starts_with("libtensorflow_framework.") || name.starts_with("libtensorflow_cc.");
}

Status CheckAbi(const PluginAbi& theirs) {
  constexpr PluginAbi kOurs;
  if (theirs.version != kOurs.version) {
    return errors::FailedPrecondition("it was built for graphrun's ABI ", theirs.version,
                                      ", but this graphrun has ABI ", kOurs.version, kRemedy);
  }
  if (theirs.string_abi != kOurs.string_abi) {
    return errors::FailedPrecondition(
        "it was built with another C++ library, or another _GLIBCXX_USE_CXX11_ABI", kRemedy);
  }
  if (theirs.abseil != kOurs.abseil) {
    return errors::FailedPrecondition("it was built with Abseil ", theirs.abseil,
                                      ", but graphrun with ", kOurs.abseil, kRemedy);
  }
  return OkStatus();
}

// Each source of the plugin has left a note. AddressSanitizer puts zeros between them.
Status CheckNotes(std::string_view notes) {
  while (notes.size() >= sizeof(PluginAbiNote)) {
    PluginAbiNote note;
    std::memcpy(&note, notes.data(), sizeof note);
    const bool is_padding = note.name_size == 0;
    if (!is_padding) TF_RETURN_IF_ERROR(CheckAbi(note.abi));
    notes.remove_prefix(is_padding ? sizeof note.name_size : sizeof note);
  }
  return OkStatus();
}

bool HaveTypesInCommon(const KernelDef& a, const KernelDef& b) {
  for (const KernelDef::TypeConstraint& mine : a.constraints) {
    for (const KernelDef::TypeConstraint& other : b.constraints) {
      if (mine.attr == other.attr &&
          std::ranges::find_first_of(mine.allowed, other.allowed) == mine.allowed.end()) {
        return false;
      }
    }
  }
  return true;
}

// Two kernels that fit one node equally well would break an op that works now. The GPU's built-in
// kernels may load after any plugin, and must not be refused on its account.
Status CheckIsNewKernel(const KernelDef& kernel) {
  if (kernel.device != DEVICE_CPU) return OkStatus();
  for (const KernelDef* other : KernelsForOp(kernel.op)) {
    if (other->device == kernel.device && other->label == kernel.label &&
        other->priority == kernel.priority && HaveTypesInCommon(kernel, *other)) {
      return errors::AlreadyExists("a CPU kernel for ", kernel.op,
                                   " is already registered for these types; to replace it, give "
                                   "the new one a higher Priority");
    }
  }
  return OkStatus();
}

Status CheckAreNewTypes(const std::vector<CustomType>& types) {
  std::map<std::string_view, const CustomType*> seen;
  for (const CustomType& type : types) {
    const CustomType* const first = FindCustomType(type.name).value_or(&type);
    if (seen.try_emplace(type.name, first).first->second->cpp_type == type.cpp_type) continue;
    return errors::AlreadyExists("another C++ type is already registered as '", type.name, "'");
  }
  return OkStatus();
}

}  // namespace

Status CheckPluginBinary(const SharedObject& plugin) {
  if (std::ranges::any_of(plugin.needed_libraries, IsTensorFlowLibrary) ||
      std::ranges::any_of(plugin.undefined_symbols, IsTensorFlowSymbol)) {
    return errors::FailedPrecondition(
        "it was built for TensorFlow, whose binaries graphrun cannot load", kRemedy);
  }
  TF_RETURN_IF_ERROR(CheckNotes(plugin.graphrun_notes));
  const std::string soname = StrCat("libgraphrun.so.", GRAPHRUN_ABI_VERSION);
  for (const std::string& library : plugin.needed_libraries) {
    if (!library.starts_with("libgraphrun.so") || library == soname) continue;
    return errors::FailedPrecondition("it was built for another ABI of graphrun: for ", library,
                                      ", not ", soname, kRemedy);
  }
  return OkStatus();
}

Status CheckRegistrations(const PendingRegistrations& pending) {
  TF_RETURN_IF_ERROR(CheckAreNewTypes(pending.types));
  std::map<std::string, RegisteredOp> new_ops;
  for (const OpDefBuilder& builder : pending.ops) {
    TF_ASSIGN_OR_RETURN(RegisteredOp op, builder.Finalize());
    TF_ASSIGN_OR_RETURN(const RegisteredOp* existing, FindLoadedOp(builder.name()));
    if (existing != nullptr || !new_ops.emplace(builder.name(), std::move(op)).second) {
      return errors::AlreadyExists(builder, " is already registered");
    }
  }
  for (const KernelDef& kernel : pending.kernels) {
    TF_ASSIGN_OR_RETURN(const RegisteredOp* op, FindLoadedOp(kernel.op));
    if (const auto found = new_ops.find(kernel.op); found != new_ops.end()) op = &found->second;
    // The op itself may come with a later plugin.
    if (op != nullptr) TF_RETURN_IF_ERROR(kernel.Validate(op->def));
    TF_RETURN_IF_ERROR(CheckIsNewKernel(kernel));
  }
  std::set<std::string_view> new_gradients;
  for (const PendingRegistrations::Gradient& gradient : pending.gradients) {
    if (gradient.is_taken || !new_gradients.insert(gradient.op).second) {
      return errors::AlreadyExists("a gradient for ", gradient.op, " is already registered");
    }
  }
  return OkStatus();
}

}  // namespace graphrun
