#include "runtime/gradients/function_gradients.h"

#include <deque>
#include <numeric>

#include "runtime/gradients/function_maker.h"
#include "runtime/gradients/split_function.h"
#include "runtime/gradients/while_gradient.h"
#include "runtime/graph/late_lowering.h"

namespace graphrun {
namespace {

using build::BuildError;
using build::ForwardOp;
using build::Gradients;
using build::Op;
using build::Operand;
using build::Value;

// The attrs that give a call, an If or a Case these functions.
AttrMap BranchAttrs(FunctionUse use, std::vector<NameAttrList> functions) {
  AttrMap attrs = {{"Tout", functions.front().body->result_types()}};
  if (use == FunctionUse::kCall) attrs.Set("f", functions[0]);
  if (use == FunctionUse::kCase) attrs.Set("branches", functions);
  if (use == FunctionUse::kIf) {
    attrs.Set("then_branch", functions[0]);
    attrs.Set("else_branch", functions[1]);
  }
  return attrs;
}

// Whatever the original was, its gradient may read a variable or a TensorArray.
const char* StatefulOp(FunctionUse use) {
  if (use == FunctionUse::kCall) return "StatefulPartitionedCall";
  return use == FunctionUse::kIf ? "If" : "Case";
}

// The node gains, as further outputs, what each of its branches keeps. A second node of its kind
// then chooses among their backward parts as it did.
class BranchGradient {
 public:
  BranchGradient(const ForwardOp& op, FunctionUse use, std::vector<NameAttrList> functions)
      : op_(op),
        use_(use),
        first_(FirstArgument(use)),
        functions_(std::move(functions)),
        own_outputs_(op.num_outputs()) {
    for (int i = first_; i < op.num_inputs(); ++i) {
      request_.arguments.push_back(op.input(i).facts());
      request_.shared.push_back(true);
      if (op.wants(i)) request_.wanted_arguments.push_back(i - first_);
    }
    for (int i = 0; i < own_outputs_; ++i) {
      if (!op.incoming(i)) continue;
      if (op.output(i).dtype() == DT_RESOURCE) {
        throw BuildError(errors::Unimplemented("it returns the handle of a variable"));
      }
      request_.seeded_results.push_back(i);
      seeds_.push_back(op.grad(i));
    }
  }

  Gradients Build(const Sweep& sweep) && {
    const NodeInfo& info = *op_.node().info();
    for (const NameAttrList& function : functions_) {
      const auto body = FittingBody(
          op_.node(), function, DataTypeSlice(info.input_types).subspan(first_), info.output_types);
      branches_.emplace_back(PreparedCopy(*body, request_.wanted_arguments), request_, sweep);
      for (const Value value : branches_.back().kept()) kept_types_.push_back(value.dtype());
    }
    for (int i = 0; i < std::ssize(request_.wanted_arguments); ++i) {
      const auto has_one = [i](const SplitFunction& branch) {
        return static_cast<bool>(branch.gradient(i));
      };
      if (std::any_of(branches_.begin(), branches_.end(), has_one)) reached_.push_back(i);
    }
    if (reached_.empty()) return {};

    std::vector<NameAttrList> backward;
    for (size_t i = 0; i < branches_.size(); ++i) backward.push_back(BackwardBranch(i));
    ReplaceForward();
    std::vector<Operand> inputs;
    for (int i = 0; i < op_.num_inputs(); ++i) inputs.emplace_back(op_.input(i));
    inputs.insert(inputs.end(), seeds_.begin(), seeds_.end());
    for (int i = own_outputs_; i < op_.num_outputs(); ++i) inputs.emplace_back(op_.output(i));
    const Value first =
        op_.builder().Op(StatefulOp(use_), inputs, BranchAttrs(use_, std::move(backward)));

    Gradients gradients(op_.num_inputs());
    for (int i = 0; i < std::ssize(reached_); ++i) {
      gradients[first_ + request_.wanted_arguments[reached_[i]]] = first.sibling(i);
    }
    return gradients;
  }

 private:
  NameAttrList BackwardBranch(size_t index) {
    FunctionMaker maker(op_.builder().graph());
    SplitFunction::BackwardInputs inputs{&maker.builder()};
    for (int i = first_; i < op_.num_inputs(); ++i)
      inputs.arguments.push_back(maker.AddArgumentLike(op_.input(i)));
    for (const Value seed : seeds_) inputs.seeds.push_back(maker.AddArgumentLike(seed));
    for (size_t branch = 0; branch < branches_.size(); ++branch) {
      for (const Value value : branches_[branch].kept()) {
        const Value argument = maker.AddArgumentLike(value);
        if (branch == index) inputs.kept.push_back(argument);
      }
    }
    const Gradients gradients = branches_[index].AddBackward(inputs);
    std::vector<Value> results;
    for (const int i : reached_) {
      results.push_back(gradients[i] ? gradients[i].Dense()
                                     : ZerosLike(inputs.arguments[request_.wanted_arguments[i]]));
    }
    return std::move(maker).Finish(functions_[index].name + "_backward", results);
  }

  void ReplaceForward() {
    std::vector<NameAttrList> forward;
    size_t start = 0;
    for (size_t index = 0; index < branches_.size(); ++index) {
      SplitFunction& branch = branches_[index];
      const size_t end = start + branch.kept().size();
      std::vector<Value> results;
      for (size_t i = 0; i < kept_types_.size(); ++i) {
        results.push_back(i >= start && i < end ? branch.kept()[i - start]
                                                : Dummy(branch.builder(), kept_types_[i]));
      }
      start = end;
      forward.push_back({functions_[index].name + "_forward",
                         {},
                         std::make_shared<CallGraph>(std::move(branch).FinishForward(results))});
    }
    ReplaceCaller(op_.builder(), op_.node(), StatefulOp(use_), op_.node().inputs(),
                  BranchAttrs(use_, std::move(forward)));
  }

  const ForwardOp& op_;
  FunctionUse use_;
  int first_;
  std::vector<NameAttrList> functions_;
  int own_outputs_;
  SplitFunction::Request request_;
  std::vector<Value> seeds_;
  std::deque<SplitFunction> branches_;
  DataTypeVector kept_types_;  // Of all branches, one after another.
  // The wanted arguments, by position, that some branch has a gradient for.
  std::vector<int> reached_;
};

// Such a function takes the arguments, and then a gradient for each result.
Gradients CallOwnGradient(const ForwardOp& op, const NameAttrList& gradient) {
  std::vector<Operand> inputs;
  for (int i = 0; i < op.num_inputs(); ++i) inputs.emplace_back(op.input(i));
  for (int i = 0; i < op.num_outputs(); ++i) inputs.emplace_back(op.grad(i));
  const auto body = build::OrThrow(BodyOf(gradient, op.node().functions()));
  const Node* call = op.builder().AddNode("StatefulPartitionedCall", inputs,
                                          {{"f", gradient}, {"Tout", body->result_types()}});
  Gradients gradients;
  for (int i = 0; i < std::min(call->num_outputs(), op.num_inputs()); ++i) {
    const Value result(&op.builder(), call->output(i));
    const DataType wanted = op.input(i).dtype();
    if (op.wants(i) && wanted != DT_RESOURCE && result.dtype() != wanted) {
      throw BuildError(errors::InvalidArgument("result ", i, " of its gradient function '",
                                               gradient.name, "' must be ", wanted, ", found ",
                                               result.dtype()));
    }
    gradients.emplace_back(result);
  }
  return gradients;
}

std::optional<NameAttrList> OwnGradient(const NameAttrList& function,
                                        const FunctionLibrary* library) {
  if (library == nullptr || function.body != nullptr) return std::nullopt;
  const std::string name = library->GradientOf(function.name);
  return name.empty() ? std::nullopt : std::optional(NameAttrList{name, function.attrs});
}

NameAttrList BuildSymbolicGradient(const NodeInfo& node, const FunctionLibrary* library,
                                   Sweep sweep) {
  const NameAttrList& function = node.attrs.at("f").func();
  if (std::optional<NameAttrList> own = OwnGradient(function, library)) return *std::move(own);
  const size_t count = node.output_types.size();
  if (node.input_types.size() <= count) {
    throw BuildError(errors::InvalidArgument("it needs more inputs than outputs"));
  }
  FunctionMaker maker(Graph(kGraphDefVersion, UnownedPointer(library)));
  std::vector<Operand> arguments;
  std::vector<Output> xs;
  std::vector<Value> given;
  for (const DataType dtype : node.input_types) given.push_back(maker.AddArgument(dtype));
  for (size_t i = 0; i < count; ++i) {
    arguments.emplace_back(given[i]);
    xs.push_back(given[i].output());
  }
  // The function may also be an op.
  const DataTypeVector result_types(node.input_types.begin() + count, node.input_types.end());
  const bool is_op = function.body == nullptr && build::OrThrow(FindOp(function.name)) != nullptr;
  const Node* call = is_op ? maker.builder().AddNode(function.name, arguments, function.attrs)
                           : maker.builder().AddNode("StatefulPartitionedCall", arguments,
                                                     {{"f", function}, {"Tout", result_types}});
  if (call->info()->output_types != result_types) {
    throw BuildError(
        errors::InvalidArgument("its last inputs do not fit the results of ", function.name));
  }
  std::vector<Seed> seeds;
  for (int i = 0; i < call->num_outputs(); ++i) {
    if (CarriesGradients(result_types[i])) seeds.push_back({call->output(i), given[count + i]});
  }
  sweep.source = "gradients";
  const Gradients gradients = Backpropagate(&maker.builder(), seeds, xs, sweep);
  std::vector<Value> results;
  for (size_t i = 0; i < count; ++i) {
    const bool has_one = gradients[i] && CarriesGradients(given[i].dtype());
    const bool is_handle = given[i].dtype() == DT_RESOURCE;
    if (has_one || !is_handle) {
      results.push_back(has_one ? gradients[i].Dense() : ZerosLike(given[i]));
    } else {
      results.push_back(
          Op("Fill", {Shape(given[i]), maker.builder().Scalar(0, node.output_types[i])}));
    }
  }
  return std::move(maker).Finish(function.name + "_gradient", results);
}

NameAttrList LoweredFunctionOf(const ForwardOp& op) {
  KnownInputs known{.library = op.node().functions()};
  for (int i = 0; i < op.num_inputs(); ++i) {
    TensorFacts& facts = known.facts.emplace_back(op.input(i).facts());
    const Constant* constant = BehindIdentities(op.node().input(i)).node->constant();
    if (constant == nullptr || op.wants(i) || facts.shape.dims() != 0) continue;
    facts.value = build::OrThrow(constant->Load());
  }
  return build::OrThrow(LowerLate(*op.node().info(), known));
}

}  // namespace

bool RunsDifferentiableFunctions(const Node& node) {
  return FunctionUseOf(*node.info()) != FunctionUse::kNone || node.op() == "SymbolicGradient" ||
         IsLoweredLate(*node.info());
}

Gradients DifferentiateFunctions(const ForwardOp& op, const Sweep& sweep) {
  const NodeInfo& info = *op.node().info();
  const FunctionUse use = FunctionUseOf(info);
  if (use == FunctionUse::kWhile) return DifferentiateWhile(op, sweep);
  if (use == FunctionUse::kNone) {
    const NameAttrList function = IsLoweredLate(info)
                                      ? LoweredFunctionOf(op)
                                      : BuildSymbolicGradient(info, op.node().functions(), sweep);
    return BranchGradient(op, FunctionUse::kCall, {function}).Build(sweep);
  }
  if (const std::optional<NameAttrList> own = OwnGradientOf(op.node()))
    return CallOwnGradient(op, *own);
  std::vector<NameAttrList> functions;
  for (const NameAttrList* function : FunctionsOf(info)) functions.push_back(*function);
  return BranchGradient(op, use, std::move(functions)).Build(sweep);
}

std::optional<NameAttrList> OwnGradientOf(const Node& call) {
  std::string name = DeclaredGradientOf(call);
  if (name.empty()) return std::nullopt;
  return NameAttrList{std::move(name), call.attrs().at("f").func().attrs};
}

StatusOr<NameAttrList> SymbolicGradientOf(const NodeInfo& node, const FunctionLibrary* library) {
  NameAttrList gradient;
  TF_RETURN_IF_ERROR(build::Catching([&] { gradient = BuildSymbolicGradient(node, library, {}); }));
  return gradient;
}

}  // namespace graphrun
