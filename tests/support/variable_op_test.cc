#include "tests/support/variable_op_test.h"

#include "tests/support/test_graph.h"

namespace graphrun::test {

StatusOr<std::vector<Tensor>> UpdateVariables(const std::string& op,
                                              const std::vector<Tensor>& inputs,
                                              const AttrMap& attrs) {
  const OpDef& def = ValueOf(FindOp(op))->def;
  TestGraph g;
  std::vector<std::string> names;
  size_t variable_count = 0;
  for (const Tensor& input : inputs) {
    const ArgDef& arg = def.inputs.at(names.size());
    if (arg.is_ref || arg.type == DT_RESOURCE) {
      names.push_back(g.Op(arg.is_ref ? "VariableV2" : "VarHandleOp", {},
                           {{"dtype", input.dtype()}, {"shape", input.shape()}}));
      ++variable_count;
    } else {
      names.push_back(g.Const(input));
    }
  }
  g.Add("update", op, names, attrs);

  Session session(g.get());
  const auto variable = [&](size_t i) -> const Node& {
    return *ValueOf(g.get()->FindNode(names[i]));
  };
  for (size_t i = 0; i < variable_count; ++i) {
    TF_RETURN_IF_ERROR(session.AssignVariable(variable(i), inputs[i]));
  }
  TF_RETURN_IF_ERROR(session.Run({}, {}, {"update"}).status());
  std::vector<Tensor> values;
  for (size_t i = 0; i < variable_count; ++i) {
    values.push_back(ValueOf(session.ReadVariable(variable(i))));
  }
  return values;
}

}  // namespace graphrun::test
