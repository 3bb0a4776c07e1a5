// The files that one node may touch.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_NODE_FILES_H_
#define GRAPHRUN_RUNTIME_REGISTRY_NODE_FILES_H_

#include <string_view>

#include "runtime/core/env.h"
#include "runtime/registry/op_kernel.h"

namespace graphrun {

// The attr that is compared with FileAccess::trusted_mark.
inline constexpr std::string_view kTrustedMarkAttr = "_trusted";

inline bool HasTrustedMark(const NodeInfo& node, std::string_view mark) {
  const AttrValue* const value = node.attrs.Find(kTrustedMarkAttr);
  return value != nullptr && value->Is(AttrKind::kString, /*is_list=*/false) && !mark.empty() &&
         value->s() == mark;
}

// Those of the session or, for a node that it trusts, all. The result outlives the kernel.
inline const FileAccess* FilesOfNode(const OpKernelConstruction& context) {
  static const auto* const all = new FileAccess{.writable = {"/"}};
  const FileAccess* const files = &context.env()->access();
  return HasTrustedMark(*context.node(), files->trusted_mark) ? all : files;
}

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_REGISTRY_NODE_FILES_H_
