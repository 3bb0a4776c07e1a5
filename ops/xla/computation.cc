#include "ops/xla/computation.h"

#include <map>

#include "ops/xla/arrays.h"
#include "runtime/core/limit_errors.h"
#include "runtime/graph/dependencies.h"

namespace graphrun::hlo {
namespace {

bool OnlyPassesOn(const Node& node) {
  return node.num_inputs() == 1 && (node.op() == "Identity" || node.op() == "EnsureShape");
}

// `room` is the number of nodes that may still be spelled.
bool Spell(Output tensor, absl::FunctionRef<std::string(int)> spell_argument, int& room,
           std::string& text) {
  if (--room < 0) return false;
  tensor = Computation::Source(tensor);
  const Node& node = *tensor.node;
  if (const int index = FeedIndex(node); index >= 0) {
    text += spell_argument(index);
    return true;
  }
  text += node.op();
  if (const Constant* constant = node.constant()) {
    const Tensor value = OrThrow(constant->Load());
    if (value.NumElements() != 1 || value.dtype() == DT_STRING) return false;
    StrAppend(&text, "[", value.dtype());
    for (const char byte : value.tensor_data()) StrAppend(&text, " ", static_cast<int>(byte));
    text += "]";
  } else if (node.op() == "Cast" || node.op() == "Bitcast") {
    StrAppend(&text, "[", tensor.dtype(), "]");
  }
  for (int i = 0; i < node.num_inputs(); ++i) {
    text += i == 0 ? "(" : ",";
    if (!Spell(node.input(i), spell_argument, room, text)) return false;
  }
  if (node.num_inputs() > 0) text += ")";
  return true;
}

}  // namespace

Computation::Computation(NameAttrList function, Values captures, bool broadcasts)
    : function_(std::move(function)), captures_(std::move(captures)), broadcasts_(broadcasts) {}

Output Computation::Source(Output tensor) {
  while (OnlyPassesOn(*tensor.node) && tensor.node->control_inputs().empty()) {
    tensor = tensor.node->input(0);
  }
  return tensor;
}

std::string Computation::Formula(Output tensor,
                                 absl::FunctionRef<std::string(int)> spell_argument) {
  int room = 512;
  std::string text;
  return Spell(tensor, spell_argument, room, text) ? text : "";
}

std::string Computation::Formula(Output tensor) {
  return Formula(tensor, [](int index) { return StrCat(index); });
}

Computation::Kind Computation::kind() const {
  if (body().results->num_inputs() != 1) return Kind::kOther;
  const std::string formula = Formula(result(0));
  if (formula == "1") return Kind::kSecond;
  if (!formula.ends_with("(0,1)") && !formula.ends_with("(1,0)")) return Kind::kOther;
  static const auto* const kinds = new std::map<std::string, Kind>{
      {"Add", Kind::kAdd},         {"AddV2", Kind::kAdd},       {"Mul", Kind::kMultiply},
      {"Maximum", Kind::kMaximum}, {"Minimum", Kind::kMinimum}, {"LogicalAnd", Kind::kAnd},
      {"LogicalOr", Kind::kOr}};
  const auto found = kinds->find(formula.substr(0, formula.rfind('(')));
  return found == kinds->end() ? Kind::kOther : found->second;
}

Values Computation::Evaluate(const std::vector<Output>& tensors, const Values& arguments) const {
  const Values all = Joined(arguments, captures_);
  Require(all.size() == body().feed_types.size(), "a body takes ",
          body().feed_types.size() - captures_.size(), " arguments, not ", arguments.size());
  Builder& builder = all.at(0).builder();
  std::vector<Value> copies(body().graph.num_nodes());
  const auto copy_of = [&](Output x) { return copies[x.node->id()].sibling(x.index); };
  for (const Node* node : NeededNodes(body().graph, {.fetches = tensors})) {
    std::vector<build::Operand> inputs;
    for (const Output input : node->inputs()) inputs.emplace_back(copy_of(input));
    if (const int index = FeedIndex(*node); index >= 0) {
      Require(all[index].dtype() == body().feed_types[index], "a body takes ",
              body().feed_types[index], ", not ", all[index].dtype());
      copies[node->id()] =
          all[index].output().index == 0 ? all[index] : Op("Identity", {all[index]});
    } else if (OnlyPassesOn(*node)) {
      copies[node->id()] =
          node->input(0).index == 0 ? copy_of(node->input(0)) : Op("Identity", inputs);
    } else {
      copies[node->id()] = builder.Op(node->op(), inputs, node->attrs());
    }
  }
  if (builder.graph().num_nodes() > GetLimit(Limit::kNodes)) {
    throw BuildError(LimitExceeded(Limit::kNodes, "a body is too large for its many uses"));
  }
  Values results;
  for (const Output tensor : tensors) results.push_back(copy_of(tensor));
  return results;
}

Values Computation::Apply(const Values& arguments, const Sizes& sizes) const {
  if (!broadcasts_) return ApplyInALoop(arguments, sizes);
  Values results = Evaluate(body().results->inputs(), arguments);
  for (Value& result : results) result = BroadcastTo(result, sizes);
  return results;
}

Values Computation::ApplyInALoop(const Values& arguments, const Sizes& sizes) const {
  const Size count = Product(sizes);
  Builder& builder = arguments.at(0).builder();
  Values variables;
  for (const Value x : arguments) variables.push_back(Reshape(BroadcastTo(x, sizes), {count}));
  for (const DataType dtype : body().result_types()) {
    variables.push_back(BroadcastTo(builder.Scalar(0, dtype), {count}));
  }
  const size_t num_arguments = arguments.size();
  variables = Repeat(count, variables, [&](const Computation& inner, const Size& i, Values all) {
    const Value place = i.In(all[0].builder());
    Values scalars;
    for (size_t k = 0; k < num_arguments; ++k)
      scalars.push_back(Op("GatherV2", {all[k], place, 0}));
    size_t k = num_arguments;
    for (const Value result : build::Call(function_, Joined(scalars, inner.captures_))) {
      all[k] = Op("TensorScatterUpdate", {all[k], Reshape(place, {1, 1}), Reshape(result, {1})});
      ++k;
    }
    return all;
  });
  Values results;
  for (size_t k = num_arguments; k < variables.size(); ++k) {
    results.push_back(Reshape(variables[k], sizes));
  }
  return results;
}

Values Computation::Repeat(const Size& count, const Values& variables, Step step) const {
  Builder& builder = variables.at(0).builder();
  const Values first =
      Joined(Joined({Size(0).In(builder), count.In(builder)}, variables), captures_);
  const auto of_same_ranks = [&first](Values all) {
    for (size_t i = 0; i < all.size(); ++i) {
      all[i] = Shaped(all[i], PartialTensorShape(Dims(RankOf(first.at(i)), kUnknownDim)));
    }
    return all;
  };
  const auto variables_of = [&](const Values& all) {
    return Values(all.begin() + 2, all.begin() + 2 + std::ssize(variables));
  };
  const Values last = build::Loop(
      "repeat", first,
      [](const Values& all) {
        return Values{Op("Less", {all[0], all[1]})};
      },
      [&](const Values& given) {
        const Values all = of_same_ranks(given);
        const Values captures(all.end() - std::ssize(captures_), all.end());
        const Values next =
            step(Computation(function_, captures, broadcasts_), Size(all[0]), variables_of(all));
        Require(next.size() == variables.size(), "a body gives ", next.size(), " results");
        return Joined(Joined({all[0] + 1, given[1]}, next),
                      Values(given.end() - std::ssize(captures_), given.end()));
      });
  return variables_of(of_same_ranks(last));
}

}  // namespace graphrun::hlo
