#include "runtime/graph/lowering.h"

#include <memory>

#include "runtime/graph/function_library.h"

namespace graphrun::build {

StatusOr<NameAttrList> Lowering::FunctionFor(const NodeInfo& node, Function lower) {
  const auto body = std::make_shared<CallGraph>();
  std::vector<Output> results;
  TF_RETURN_IF_ERROR(Catching([&] {
    Lowering lowering(node, body.get());
    for (const Value result : lower(lowering)) results.push_back(result.output());
  }));
  body->feed_types = node.input_types;  // With those that were not asked for.
  body->SetResults(std::move(results), {});
  TF_RETURN_IF_ERROR(CheckSignature(node.op, *body, node.input_types, node.output_types));
  // The name of a function in a file must differ from every op's, and start with a letter.
  return NameAttrList{StrCat("lowered", node.op), {}, body};
}

Value Lowering::input(int index) {
  while (std::ssize(inputs_) <= index) {
    const Node* feed =
        body_->AddFeed(StrCat("input_", inputs_.size()), node_.input_types.at(inputs_.size()));
    builder_.Infer(*feed);
    inputs_.emplace_back(&builder_, feed->output(0));
  }
  return inputs_[index];
}

ScopedNames::ScopedNames(Value any, std::string scope)
    : builder_(any.builder()), outer_(builder_.scope()) {
  builder_.set_scope(std::move(scope));
}

ScopedNames::~ScopedNames() { builder_.set_scope(std::move(outer_)); }

}  // namespace graphrun::build
