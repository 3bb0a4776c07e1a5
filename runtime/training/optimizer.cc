#include "runtime/training/optimizer.h"

#include <cmath>

namespace graphrun {
namespace {

using build::Builder;
using build::Op;
using build::Operand;
using build::Value;

bool IsResource(Value variable) { return variable.dtype() == DT_RESOURCE; }

// The form of an op for ref variables that suits this variable.
std::string FormFor(Value variable, std::string_view op) {
  return StrCat(IsResource(variable) ? "Resource" : "", op);
}

void CheckOptions(const OptimizerOptions& options) {
  const auto check = [](bool is_valid, const char* name, const char* range, double value) {
    if (is_valid && std::isfinite(value)) return;
    throw build::BuildError(errors::InvalidArgument(name, " must be ", range, ", found ", value));
  };
  const auto check_decay = [&check](const char* name, double value) {
    check(value >= 0 && value < 1, name, "at least 0 and below 1", value);
  };
  if (const auto rate = options.learning_rate) {
    check(*rate > 0, "the learning rate", "positive", *rate);
  }
  check_decay("the momentum", options.momentum);
  check_decay("beta1", options.beta1);
  check_decay("beta2", options.beta2);
  check(options.epsilon > 0, "epsilon", "positive", options.epsilon);
}

// Each row once, with the sum of its gradients.
VariableGradient WithDistinctRows(const VariableGradient& gradient) {
  const Value rows = Op("Unique", {gradient.indices});
  return {gradient.variable,
          Op("UnsortedSegmentSum", {gradient.values, rows.sibling(1), Op("Size", {rows})}), rows};
}

class Optimizer {
 public:
  Optimizer(Builder* builder, const std::vector<const Node*>& initializers,
            const OptimizerOptions& options)
      : builder_(builder), options_(options), variable_inits_(initializers), inits_(initializers) {}

  OptimizerNodes Add(Value loss, const std::vector<VariableGradient>& gradients) && {
    builder_->set_scope("train");
    std::vector<const Node*> awaited = {loss.output().node};
    for (const VariableGradient& gradient : gradients) {
      awaited.push_back(gradient.values.output().node);
      if (gradient.indices) awaited.push_back(gradient.indices.output().node);
    }
    gradients_ready_ = builder_->AddNode("NoOp", {}, {}, std::move(awaited), "gradients_ready");
    AddLearningRate(loss.dtype());
    if (options_.kind == OptimizerKind::kAdam) CountSteps(IsResource(gradients.front().variable));

    std::vector<const Node*> updates;
    for (const VariableGradient& gradient : gradients) {
      builder_->set_scope(StrCat("train/", gradient.variable.output().node->name()));
      updates.push_back(Update(gradient.indices ? WithDistinctRows(gradient) : gradient));
    }
    builder_->set_scope("");
    return {builder_->AddNode("NoOp", {}, {}, std::move(inits_), "init"),
            builder_->AddNode("NoOp", {}, {}, std::move(updates), "train"),
            learning_rate_.output().node};
  }

 private:
  Value OpAfter(std::vector<const Node*> awaited, std::string_view op, Value input,
                AttrMap attrs = {}) {
    return {builder_,
            builder_->AddNode(op, {input}, std::move(attrs), std::move(awaited))->output(0)};
  }

  const Node* Write(std::string_view op, const std::vector<Operand>& inputs, AttrMap attrs = {}) {
    return builder_->AddNode(op, inputs, std::move(attrs), {gradients_ready_});
  }

  void AddLearningRate(DataType dtype) {
    const Value rate = builder_->Scalar(LearningRateOf(options_), dtype);
    builder_->set_scope("");
    const Node* node = builder_->AddNode("PlaceholderWithDefault", {rate},
                                         {{"shape", rate.shape()}}, {}, "learning_rate");
    builder_->set_scope("train");
    learning_rate_ = {builder_, node->output(0)};
  }

  // A variable that `init` sets to `initial`.
  Value AddVariable(std::string_view name, Value initial, bool is_resource) {
    const std::string unique = builder_->graph().UniqueName(StrCat(builder_->scope(), "/", name));
    const AttrMap attrs = {
        {"dtype", initial.dtype()}, {"shape", initial.shape()}, {"shared_name", unique}};
    const Node* node =
        builder_->AddNode(is_resource ? "VarHandleOp" : "VariableV2", {}, attrs, {}, name);
    const Value variable(builder_, node->output(0));
    inits_.push_back(builder_->AddNode(is_resource ? "AssignVariableOp" : "Assign",
                                       {variable, initial}, {{"validate_shape", false}}));
    return variable;
  }

  // Spares each slot an edge from each initialiser.
  const Node* VariablesReady() {
    if (variables_ready_ == nullptr) {
      variables_ready_ = builder_->AddNode("NoOp", {}, {}, variable_inits_, "variables_ready");
      inits_.push_back(variables_ready_);
    }
    return variables_ready_;
  }

  Value AddSlot(std::string_view name, const VariableGradient& gradient) {
    const Value variable = gradient.variable;
    const PartialTensorShape declared = variable.output().node->attrs().at("shape").shape();
    // The oldest graphs write an unknown shape as that of a scalar.
    const Value sizes =
        declared.IsFullyDefined() && declared.dims() > 0
            ? builder_->Constant(Tensor::FromValues<int64>({declared.dims()}, declared.dim_sizes()))
            : OpAfter({VariablesReady()}, IsResource(variable) ? "VariableShape" : "Shape",
                      variable);
    return AddVariable(name, Op("Fill", {sizes, Like(0, gradient.values)}), IsResource(variable));
  }

  void CountSteps(bool is_resource) {
    const Value counter = AddVariable("step", builder_->Scalar(0, DT_INT64), is_resource);
    const Node* counted = Write(is_resource ? "AssignAddVariableOp" : "AssignAdd",
                                {counter, builder_->Scalar(1, DT_INT64)});
    const Value step =
        Cast(is_resource ? OpAfter({counted}, "ReadVariableOp", counter, {{"dtype", DT_INT64}})
                         : Value(builder_, counted->output(0)),
             DT_DOUBLE);
    beta1_power_ = Op("Pow", {options_.beta1, step});
    beta2_power_ = Op("Pow", {options_.beta2, step});
  }

  const Node* Update(const VariableGradient& gradient) {
    const Value rate = Cast(learning_rate_, gradient.values.dtype());
    if (options_.kind == OptimizerKind::kSgd) return Descend(gradient, rate);
    if (options_.kind == OptimizerKind::kMomentum) return Momentum(gradient, rate);
    return Adam(gradient, rate);
  }

  const Node* Descend(const VariableGradient& gradient, Value rate) {
    const auto [variable, values, indices] = gradient;
    return indices ? Write(FormFor(variable, "ScatterSub"), {variable, indices, rate * values})
                   : Write(FormFor(variable, "ApplyGradientDescent"), {variable, rate, values});
  }

  const Node* Momentum(const VariableGradient& gradient, Value rate) {
    const auto [variable, values, indices] = gradient;
    std::vector<Operand> inputs = {variable, AddSlot("velocity", gradient), rate, values};
    if (indices) inputs.emplace_back(indices);
    inputs.emplace_back(Like(options_.momentum, values));
    return Write(FormFor(variable, indices ? "SparseApplyMomentum" : "ApplyMomentum"), inputs,
                 {{"use_nesterov", options_.nesterov}});
  }

  const Node* Adam(const VariableGradient& gradient, Value rate) {
    const auto [variable, values, indices] = gradient;
    const DataType dtype = values.dtype();
    const Value m = AddSlot("m", gradient);
    const Value v = AddSlot("v", gradient);
    if (!indices) {
      return Write(FormFor(variable, "ApplyAdam"),
                   {variable, m, v, Cast(beta1_power_, dtype), Cast(beta2_power_, dtype), rate,
                    Like(options_.beta1, rate), Like(options_.beta2, rate),
                    Like(options_.epsilon, rate), values});
    }
    const auto [m_rows, m_written] = Average(m, indices, values, options_.beta1);
    const auto [v_rows, v_written] = Average(v, indices, values * values, options_.beta2);
    const Value correction = Cast(Op("Sqrt", {1 - beta2_power_}) / (1 - beta1_power_), dtype);
    const Value move = rate * correction * m_rows / (Op("Sqrt", {v_rows}) + options_.epsilon);
    return builder_->AddNode(FormFor(variable, "ScatterSub"), {variable, indices, move}, {},
                             {m_written, v_written});
  }

  // Moves some rows of a running average towards `sample`. Returns them, and what stores them.
  std::pair<Value, const Node*> Average(Value slot, Value indices, Value sample, double decay) {
    const Value before = IsResource(slot)
                             ? Op("ResourceGather", {slot, indices}, {{"dtype", sample.dtype()}})
                             : Op("GatherV2", {slot, indices, 0});
    const Value after = before * decay + sample * (1 - decay);
    return {after, Write(FormFor(slot, "ScatterUpdate"), {slot, indices, after})};
  }

  Builder* builder_;
  const OptimizerOptions& options_;
  const std::vector<const Node*>& variable_inits_;
  std::vector<const Node*> inits_;
  const Node* variables_ready_ = nullptr;
  const Node* gradients_ready_ = nullptr;
  Value learning_rate_;
  Value beta1_power_;
  Value beta2_power_;
};

}  // namespace

double LearningRateOf(const OptimizerOptions& options) {
  return options.learning_rate.value_or(options.kind == OptimizerKind::kAdam ? 0.001 : 0.01);
}

OptimizerNodes AddOptimizer(Value loss, const std::vector<VariableGradient>& gradients,
                            const std::vector<const Node*>& initializers,
                            const OptimizerOptions& options) {
  CheckOptions(options);
  if (gradients.empty()) {
    throw build::BuildError(errors::InvalidArgument("no gradient reaches any of the weights"));
  }
  return Optimizer(&loss.builder(), initializers, options).Add(loss, gradients);
}

}  // namespace graphrun
