#include "runtime/graph/lowering.h"

#include <memory>

#include "runtime/graph/callee.h"
#include "runtime/graph/function_library.h"
#include "runtime/graph/known_inputs.h"

namespace graphrun::build {

StatusOr<NameAttrList> Lowering::FunctionFor(const NodeInfo& node, const KnownInputs* known,
                                             Function lower) {
  const auto body = std::make_shared<CallGraph>();
  if (known != nullptr) body->graph = Graph(kGraphDefVersion, UnownedPointer(known->library));
  std::vector<Output> results;
  TF_RETURN_IF_ERROR(Catching([&] {
    Lowering lowering(node, known, body.get());
    for (const Value result : lower(lowering)) results.push_back(result.output());
  }));
  body->feed_types = node.input_types;  // With those that were not asked for.
  body->SetResults(std::move(results), {});
  TF_RETURN_IF_ERROR(CheckSignature(node.op, *body, node.input_types, node.output_types));
  return NameAttrList{StrCat(kLoweringPrefix, node.op), {}, body};
}

Value Lowering::input(int index) {
  while (std::ssize(inputs_) <= index) {
    const size_t next = inputs_.size();
    const TensorFacts facts = known_ == nullptr ? TensorFacts() : known_->facts.at(next);
    const Node* feed =
        body_->AddFeed(StrCat("input_", next), node_.input_types.at(next), facts.shape);
    builder_.Infer(*feed);
    if (facts.sizes) builder_.Assume(feed->output(0), facts);
    inputs_.push_back(facts.value.IsInitialized() ? builder_.Constant(facts.value)
                                                  : Value(&builder_, feed->output(0)));
  }
  return inputs_[index];
}

std::vector<Value> Lowering::inputs(std::string_view arg_name) {
  const ArgRange range = OrThrow(node_.InputRange(arg_name));
  std::vector<Value> values;
  for (int i = range.begin; i < range.end; ++i) values.push_back(input(i));
  return values;
}

ScopedNames::ScopedNames(Value any, std::string scope)
    : builder_(any.builder()), outer_(builder_.scope()) {
  builder_.set_scope(std::move(scope));
}

ScopedNames::~ScopedNames() { builder_.set_scope(std::move(outer_)); }

}  // namespace graphrun::build
