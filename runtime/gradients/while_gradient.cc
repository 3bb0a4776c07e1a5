#include "runtime/gradients/while_gradient.h"

#include <set>

#include "absl/algorithm/container.h"
#include "runtime/gradients/function_maker.h"
#include "runtime/gradients/split_function.h"
#include "runtime/graph/function_library.h"

namespace graphrun {
namespace {

using build::Builder;
using build::ForwardOp;
using build::Gradient;
using build::Gradients;
using build::Ints;
using build::Op;
using build::Operand;
using build::Value;

Value EmptyList(Builder& builder, DataType dtype) {
  return builder.Op("EmptyTensorList", {-1, -1}, {{"element_dtype", dtype}});
}

// TensorFlow cannot pop a handle from a list, so that goes into an optional first.
DataType ElementType(Value kept) { return kept.dtype() == DT_RESOURCE ? DT_VARIANT : kept.dtype(); }

Value AsElement(Value kept) {
  return kept.dtype() == DT_RESOURCE ? Op("OptionalFromValue", {kept}) : kept;
}

Value FromElement(Value element, DataType dtype) {
  if (dtype != DT_RESOURCE) return element;
  return Op("OptionalGetValue", {element},
            {{"output_types", DataTypeVector{dtype}},
             {"output_shapes", std::vector<PartialTensorShape>(1)}});
}

// The loop's variables that depend on a wanted input, in some iteration, and that a seeded output
// depends on.
std::vector<int> ActiveVariables(const ForwardOp& op, const CallGraph& body) {
  std::set<int> varied;
  std::set<int> useful;
  for (int i = 0; i < op.num_inputs(); ++i) {
    if (op.wants(i)) varied.insert(i);
    if (op.incoming(i)) useful.insert(i);
  }
  for (size_t known = 0; known != varied.size() + useful.size();) {
    known = varied.size() + useful.size();
    std::vector<Output> ys;
    for (const int i : useful) ys.push_back(body.results->input(i));
    const Activity activity(body.graph, FeedsOf(body, {varied.begin(), varied.end()}), ys);
    for (int i = 0; i < op.num_inputs(); ++i) {
      if (activity.FollowsAnX(body.results->input(i))) varied.insert(i);
    }
    for (const Node* node : body.graph.nodes()) {
      const int i = FeedIndex(*node);
      if (i >= 0 && activity.LeadsToAY(node->output(0))) useful.insert(i);
    }
  }
  std::vector<int> active;
  absl::c_set_intersection(varied, useful, std::back_inserter(active));
  return active;
}

// The variables of the backward loop are the iterations that are left, the gradients for the
// forward variables that change, the sums of those for its invariants, those invariants, and the
// lists. The rows of a sparse sum are collected in two lists.
class WhileGradient {
 public:
  explicit WhileGradient(const ForwardOp& op)
      : op_(op), builder_(op.builder()), count_(op.num_inputs()) {}

  Gradients Build(const Sweep& sweep) && {
    Split(sweep);
    // The first is a place for the count.
    std::vector<Operand> first_values = {op_.builder().Scalar(0, DT_INT32)};
    for (const int i : request_.seeded_results) first_values.emplace_back(op_.grad(i));
    for (const int position : summed_)
      absl::c_copy(EmptySum(position), std::back_inserter(first_values));
    for (const int i : invariants_) first_values.emplace_back(op_.input(i));

    const std::string name = op_.attr("body").func().name;
    const NameAttrList body = BackwardBody(name + "_backward", first_values);
    const NameAttrList cond = BackwardCondition(name + "_backward_cond", *body.body);
    const std::vector<bool> is_sparse = SparseSums();
    ReplaceForward();
    first_values.front() = op_.output(count_);
    for (int i = count_ + 1; i < op_.num_outputs(); ++i) first_values.emplace_back(op_.output(i));
    return Results(builder_.Op("While", first_values, {{"cond", cond}, {"body", body}}), is_sparse);
  }

 private:
  void Split(const Sweep& sweep) {
    const DataTypeVector& types = op_.node().info()->input_types;
    const auto original = FittingBody(op_.node(), op_.attr("body").func(), types, types);
    CallGraph body = PreparedCopy(*original, ActiveVariables(op_, *original));
    request_.wanted_arguments = ActiveVariables(op_, body);
    for (int i = 0; i < count_; ++i) {
      // What holds after any number of iterations holds before each.
      request_.arguments.push_back(op_.output(i).facts());
      request_.shared.push_back(PassesOnArgument(body, i));
      if (request_.shared[i]) invariants_.push_back(i);
    }
    for (const int i : request_.wanted_arguments) {
      if (request_.shared[i]) continue;
      if (types[i] == DT_RESOURCE)
        throw build::BuildError(errors::Unimplemented("it passes on one handle as another"));
      request_.seeded_results.push_back(i);
    }
    split_.emplace(std::move(body), request_, sweep);
    for (int position = 0; position < std::ssize(request_.wanted_arguments); ++position) {
      if (request_.shared[request_.wanted_arguments[position]] && split_->gradient(position))
        summed_.push_back(position);
    }
  }

  std::vector<bool> SparseSums() const {
    std::vector<bool> is_sparse;
    for (const int position : summed_) is_sparse.push_back(split_->gradient(position).is_sparse());
    return is_sparse;
  }

  std::vector<Value> EmptySum(int position) const {
    const Value x = op_.input(request_.wanted_arguments[position]);
    const Gradient& term = split_->gradient(position);
    if (!term.is_sparse()) return {ZerosLike(x)};
    // An empty first element gives the rows their shape, should the loop not run at all.
    const Value row_shape = Op("Slice", {Shape(x), Ints{1}, Ints{-1}});
    const Value no_rows = Op("Fill", {Op("ConcatV2", {Ints{0}, row_shape, 0}),
                                      builder_.Scalar(0, term.values().dtype())});
    const Value no_indices = builder_.Constant(Tensor(term.indices().dtype(), {0}));
    return {Op("TensorListPushBack", {EmptyList(builder_, no_rows.dtype()), no_rows}),
            Op("TensorListPushBack", {EmptyList(builder_, no_indices.dtype()), no_indices})};
  }

  NameAttrList BackwardBody(std::string name, const std::vector<Operand>& first_values) {
    FunctionMaker maker(builder_.graph());
    std::vector<Value> values;
    for (const Operand& first : first_values)
      values.push_back(maker.AddArgument(std::get<Value>(first.contents).dtype()));
    const auto gradients_start = values.begin() + 1;
    const size_t sums_start = 1 + request_.seeded_results.size();
    const size_t invariants_start = values.size() - invariants_.size();

    SplitFunction::BackwardInputs inputs{
        &maker.builder(),
        std::vector<Value>(count_),
        {gradients_start, values.begin() + static_cast<int>(sums_start)}};
    for (size_t i = 0; i < invariants_.size(); ++i)
      inputs.arguments[invariants_[i]] = values[invariants_start + i];
    for (const Value kept : split_->kept()) {
      const Value rest = Op("TensorListPopBack", {maker.AddArgument(DT_VARIANT), -1},
                            {{"element_dtype", ElementType(kept)}});
      values.push_back(rest);
      inputs.kept.push_back(FromElement(rest.sibling(1), kept.dtype()));
    }
    const Gradients gradients = split_->AddBackward(inputs);

    values[0] = values[0] - 1;
    size_t next = 1;
    for (size_t position = 0; position < gradients.size(); ++position) {
      if (request_.shared[request_.wanted_arguments[position]]) continue;
      values[next++] = gradients[position].Dense();
    }
    for (const int position : summed_) {
      const Gradient& term = gradients[position];
      if (!term.is_sparse()) {
        values[next] = Op("AddN", {values[next], term.values()});
        ++next;
        continue;
      }
      for (const Value part : {term.values(), term.indices()}) {
        values[next] = Op("TensorListPushBack", {values[next], part});
        ++next;
      }
    }
    return std::move(maker).Finish(std::move(name), values);
  }

  NameAttrList BackwardCondition(std::string name, const CallGraph& body) const {
    FunctionMaker maker(builder_.graph());
    std::vector<Value> values;
    for (const DataType dtype : body.feed_types) values.push_back(maker.AddArgument(dtype));
    const Value goes_on = Op("Greater", {values.front(), 0});
    return std::move(maker).Finish(std::move(name), {goes_on});
  }

  void ReplaceForward() {
    std::vector<Output> inputs = op_.node().inputs();
    inputs.push_back(builder_.Scalar(0, DT_INT32).output());
    Builder& inner = split_->builder();
    std::vector<Value> results = {AddArgument(&split_->forward(), inner, DT_INT32) + 1};
    for (const Value kept : split_->kept()) {
      inputs.push_back(EmptyList(builder_, ElementType(kept)).output());
      results.push_back(Op("TensorListPushBack",
                           {AddArgument(&split_->forward(), inner, DT_VARIANT), AsElement(kept)}));
    }
    const auto body = std::make_shared<CallGraph>(std::move(*split_).FinishForward(results));

    const NameAttrList& old_cond = op_.attr("cond").func();
    const auto cond = std::make_shared<CallGraph>(
        CopyCall(*build::OrThrow(BodyOf(old_cond, op_.node().functions()))));
    cond->feed_types.insert(cond->feed_types.end(), body->feed_types.begin() + count_,
                            body->feed_types.end());
    AttrMap attrs = {{"cond", NameAttrList{old_cond.name + "_forward", {}, cond}},
                     {"body", NameAttrList{op_.attr("body").func().name + "_forward", {}, body}}};
    ReplaceCaller(builder_, op_.node(), "While", std::move(inputs), std::move(attrs));
  }

  Gradients Results(Value loop, const std::vector<bool>& is_sparse) const {
    Gradients gradients(count_);
    int next = 1;
    for (const int i : request_.seeded_results) gradients[i] = loop.sibling(next++);
    for (size_t sum = 0; sum < summed_.size(); ++sum) {
      const int i = request_.wanted_arguments[summed_[sum]];
      if (!is_sparse[sum]) {
        gradients[i] = loop.sibling(next++);
        continue;
      }
      const auto joined = [&] {
        const Value first = Value(&builder_, loop.output().node->input(next));
        const AttrMap attrs = {{"element_dtype", first.output().node->attrs().at("element_dtype")}};
        return Op("TensorListConcatV2", {loop.sibling(next++), -1, Tensor(DT_INT64, {0})}, attrs);
      };
      const Value rows = joined();
      gradients[i] = Gradient::Rows(rows, joined(), Op("GatherV2", {Shape(op_.input(i)), 0, 0}));
    }
    // An invariant is also an output.
    for (const int i : invariants_) gradients[i] = build::Sum({gradients[i], op_.incoming(i)});
    return gradients;
  }

  const ForwardOp& op_;
  Builder& builder_;
  const int count_;  // Of the original loop's variables.
  SplitFunction::Request request_;
  std::optional<SplitFunction> split_;
  std::vector<int> invariants_;
  std::vector<int> summed_;  // The invariants that get a gradient, by position among the wanted.
};

}  // namespace

Gradients DifferentiateWhile(const ForwardOp& op, const Sweep& sweep) {
  return WhileGradient(op).Build(sweep);
}

}  // namespace graphrun
