// Signatures, attrs, plugins, single calls, and the comparison of op sets.
#include "bindings/python/native/module.h"
#include "compat/op_changes.h"
#include "runtime/interactive/eager_context.h"
#include "runtime/interactive/plugin_ops.h"
#include "runtime/registry/custom_type.h"

namespace graphrun::python {
namespace {

template <typename Convert>
AttrValue OneOrList(nb::handle value, const AttrDef& def, Convert convert) {
  if (!def.is_list) return convert(value);
  std::vector<decltype(convert(value))> elements;
  for (const nb::handle element : value) elements.push_back(convert(element));
  return elements;
}

std::string BytesOf(nb::handle text) {
  nb::bytes bytes;
  return nb::try_cast(text, bytes) ? std::string(bytes.c_str(), bytes.size())
                                   : nb::cast<std::string>(text);
}

PartialTensorShape ShapeOf(nb::handle sizes) {
  if (sizes.is_none()) return {};
  Dims dims;
  for (const nb::handle size : sizes)
    dims.push_back(size.is_none() ? kUnknownDim : nb::cast<int64_t>(size));
  for (const int64_t size : dims) {
    if (size < kUnknownDim) {
      throw StatusError(
          errors::InvalidArgument("expected a size from 0, -1 or None, found ", size));
    }
  }
  return PartialTensorShape(dims);
}

AttrValue FromPython(nb::handle value, const AttrDef& def) try {
  switch (def.kind) {
    case AttrKind::kString:
      return OneOrList(value, def, BytesOf);
    case AttrKind::kInt:
      return OneOrList(value, def, [](nb::handle x) { return nb::cast<int64_t>(x); });
    case AttrKind::kFloat:
      return OneOrList(value, def, [](nb::handle x) { return nb::cast<float>(x); });
    case AttrKind::kBool:
      return OneOrList(value, def, [](nb::handle x) { return nb::cast<bool>(x); });
    case AttrKind::kType:
      return OneOrList(value, def,
                       [](nb::handle x) { return ParseDtype(nb::cast<std::string>(x)); });
    case AttrKind::kShape:
      return OneOrList(value, def, ShapeOf);
    case AttrKind::kTensor:
      return OneOrList(value, def, [](nb::handle x) {
        return Constant(OrThrow(nb::cast<Tensor>(x).DeepCopy()));
      });
    default:
      return OneOrList(value, def, [](nb::handle x) { return NameAttrList{BytesOf(x)}; });
  }
} catch (const nb::cast_error&) {
  throw StatusError(errors::InvalidArgument("attr '", def.name, "' must be of type ",
                                            AttrTypeString(def.kind, def.is_list), ", found ",
                                            nb::repr(value).c_str()));
}

nb::object ElementOf(const AttrValue& value, AttrKind kind, size_t i) {
  switch (kind) {
    case AttrKind::kString:
      return nb::bytes(value.strings()[i].data(), value.strings()[i].size());
    case AttrKind::kInt:
      return nb::cast(value.ints()[i]);
    case AttrKind::kFloat:
      return nb::cast(value.floats()[i]);
    case AttrKind::kBool:
      return nb::cast(value.ints()[i] != 0);
    case AttrKind::kType:
      return Text(DataTypePythonName(value.types()[i]));
    case AttrKind::kShape:
      return ToPython(value.shapes()[i]);
    case AttrKind::kTensor:
      return nb::cast(OrThrow(value.tensors()[i].Load()));
    default:
      return Text(value.funcs()[i].name);
  }
}

nb::list DescribeArguments(const OpDef& def, const std::vector<ArgDef>& arguments) {
  nb::list described;
  for (const ArgDef& arg : arguments) {
    const std::string dtype = arg.type == DT_INVALID ? "" : DataTypePythonName(arg.type);
    described.append(nb::make_tuple(arg.name, dtype, arg.type_attr, arg.type_list_attr,
                                    arg.number_attr, CustomTypeOfArgument(def, arg),
                                    Text(arg.description)));
  }
  return described;
}

nb::tuple DescribeOp(const std::string& op) {
  const OpDef& def = OrThrow(RequireCallee(op, nullptr)).op->def;
  nb::list attrs;
  for (const AttrDef& attr : def.attrs) {
    attrs.append(nb::make_tuple(
        attr.name, AttrTypeString(attr.kind, attr.is_list), attr.default_value.has_value(),
        attr.default_value ? ToPython(*attr.default_value, attr) : nb::none(),
        Text(attr.description)));
  }
  return nb::make_tuple(Text(def.summary), Text(def.description),
                        DescribeArguments(def, def.inputs), DescribeArguments(def, def.outputs),
                        attrs);
}

std::vector<Tensor> RunOp(const std::string& op, const std::vector<Tensor>& inputs,
                          const std::vector<int>& lengths, const nb::dict& attrs) {
  const OpCall call = MakeCall(op, lengths, attrs);
  const nb::gil_scoped_release released;
  std::vector<Tensor> outputs;
  OrThrow(EagerContext::Shared().Run(call, inputs, INT_MAX, &outputs));
  return outputs;
}

nb::tuple CompareOps(const std::string& before, const std::optional<std::string>& after) {
  using compat::OpSet;
  const OpSet old_ops = OrThrow(OpSet::Read(before));
  const compat::OpChanges changes =
      compat::CompareOps(old_ops, OrThrow(after ? OpSet::Read(*after) : OpSet::Registered()));
  const auto listed = [](const std::vector<compat::OpChange>& some) {
    nb::list rows;
    for (const auto& [op, rule, reason, advice] : some)
      rows.append(Texts({op, rule, reason, advice}));
    return rows;
  };
  return nb::make_tuple(listed(changes.breaking), listed(changes.warnings), Texts(changes.missing));
}

}  // namespace

nb::object ToPython(const AttrValue& value, const AttrDef& def) {
  if (!def.is_list) return ElementOf(value, def.kind, 0);
  nb::list elements;
  for (size_t i = 0; i < value.size(); ++i) elements.append(ElementOf(value, def.kind, i));
  return elements;
}

OpCall MakeCall(const std::string& op, const std::vector<int>& lengths, const nb::dict& attrs) {
  OpCall call{.op = op, .argument_lengths = lengths};
  for (const AttrDef& def : OrThrow(RequireCallee(op, nullptr)).op->def.attrs) {
    if (attrs.contains(def.name.c_str()))
      call.attrs.Set(def.name, FromPython(attrs[def.name.c_str()], def));
  }
  return call;
}

void DefineOps(nb::module_& module) {
  module.def("op_names", RegisteredOpNames);
  module.def("describe_op", DescribeOp);
  module.def("run_op", RunOp);
  module.def("load_plugin",
             [](const std::string& path) { return OrThrow(LoadPluginAndListOps(path)); });
  module.def("compare_ops", CompareOps, nb::arg("before"), nb::arg("after").none());
}

}  // namespace graphrun::python
