// Parses the strings given to REGISTER_OP. docs/custom-ops.md describes their language.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_OP_SPEC_H_
#define GRAPHRUN_RUNTIME_REGISTRY_OP_SPEC_H_

#include <string_view>

#include "runtime/registry/op_def.h"

namespace graphrun {

// "name: type >= minimum = default". Errors give the column.
StatusOr<AttrDef> ParseAttrSpec(std::string_view spec);

// "name: type", "name: N * type" or either within "Ref(...)", where the attrs are those of `op`.
StatusOr<ArgDef> ParseArgSpec(std::string_view spec, const OpDef& op);

// Spreads `doc` over `op`. The first line is the summary and what follows is the description, up to
// the lines of the form "name: text" that describe inputs, outputs and attrs.
void ApplyDoc(std::string_view doc, OpDef* op);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_REGISTRY_OP_SPEC_H_
