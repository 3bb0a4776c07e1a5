// The signature of an op: its inputs, outputs and attrs.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_OP_DEF_H_
#define GRAPHRUN_RUNTIME_REGISTRY_OP_DEF_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/registry/attr_value.h"

namespace graphrun {

// An input or output. Exactly one of `type`, `type_attr` and `type_list_attr` is set.
struct ArgDef {
  std::string name;
  DataType type = DT_INVALID;
  std::string type_attr;
  std::string type_list_attr;
  std::string number_attr;  // Makes it a list of that many tensors of one type.
  bool is_ref = false;
  std::string description;
};

// The number of tensors in `arg`, if the attrs say.
std::optional<int64_t> ArgLength(const ArgDef& arg, const AttrMap& attrs);

struct AttrDef {
  std::string name;
  AttrKind kind = AttrKind::kString;
  bool is_list = false;
  std::optional<AttrValue> default_value;
  std::optional<int64_t> minimum;  // Of an int's value, or of a list's length.
  AttrValue allowed_values;        // A list of strings or types. Empty allows all.
  std::string description;

  // Checks the value's type, the minimum and the allowed values.
  Status Validate(const AttrValue& value) const;
};

struct OpDeprecation {
  int version = 0;  // The first GraphDef version that may not use the op.
  std::string explanation;
};

struct OpDef {
  std::string name;
  std::vector<ArgDef> inputs;
  std::vector<ArgDef> outputs;
  std::vector<AttrDef> attrs;
  std::optional<OpDeprecation> deprecation;
  std::string summary;
  std::string description;
  bool is_stateful = false;
  bool is_commutative = false;
  bool is_aggregate = false;
  bool allows_uninitialized_input = false;

  // Null when there is none.
  const AttrDef* FindAttr(std::string_view attr_name) const;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_REGISTRY_OP_DEF_H_
