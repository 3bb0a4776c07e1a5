#include "tests/support/test_control_flow.h"

namespace graphrun::test {

TestLoop::TestLoop(TestGraph* graph, std::string frame, const Names& first_values)
    : graph_(graph), frame_(std::move(frame)) {
  for (const std::string& value : first_values) {
    const std::string enter = Op("Enter", {value}, {{"frame_name", frame_}});
    merges_.push_back(Op("Merge", {enter, enter}));
  }
}

std::string TestLoop::Op(const std::string& op, const Names& inputs, const AttrMap& attrs) {
  const bool is_ref = IsRefType(ValueOf(graph_->get()->FindTensor(inputs.front())).dtype());
  return graph_->Op(is_ref ? "Ref" + op : op, inputs, attrs);
}

void TestLoop::While(const std::string& condition) {
  const std::string goes_on = graph_->Op("LoopCond", {condition});
  for (const std::string& merge : merges_) {
    const std::string branch = Op("Switch", {merge, goes_on});
    exits_.push_back(Op("Exit", {branch}));
    values_.push_back(Op("Identity", {branch + ":1"}));
  }
}

std::string TestLoop::Invariant(const std::string& tensor) {
  return Op("Enter", {tensor}, {{"frame_name", frame_}, {"is_constant", true}});
}

std::string TestLoop::Const(const Tensor& value) {
  return graph_->Const(value, {"^" + (values_.empty() ? merges_ : values_).front()});
}

Names TestLoop::End(const Names& next_values) {
  for (size_t i = 0; i < merges_.size(); ++i) {
    graph_->SetInput(merges_[i], 1, Op("NextIteration", {next_values.at(i)}));
  }
  return exits_;
}

NameAttrList TestFunction(const std::string& name, const DataTypeVector& argument_types,
                          const std::function<Names(TestGraph&, const Names&)>& build) {
  TestGraph g;
  Names arguments;
  Endpoints endpoints;
  for (const DataType dtype : argument_types) {
    arguments.push_back(g.Placeholder(StrCat("argument", arguments.size()), {}, dtype));
    endpoints.feeds.push_back(ValueOf(g.get()->FindTensor(arguments.back())));
  }
  for (const std::string& result : build(g, arguments)) {
    if (result.starts_with('^')) {
      endpoints.targets.push_back(ValueOf(g.get()->FindNode(result.substr(1))));
    } else {
      endpoints.fetches.push_back(ValueOf(g.get()->FindTensor(result)));
    }
  }
  const std::vector<PartialTensorShape> shapes(arguments.size());
  return {name, {}, std::make_shared<CallGraph>(ExtractCall(*g.get(), endpoints, shapes))};
}

AttrMap CallOf(const NameAttrList& function) {
  return {{"f", function}, {"Tout", function.body->result_types()}};
}

}  // namespace graphrun::test
