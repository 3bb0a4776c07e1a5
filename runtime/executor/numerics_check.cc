#include "runtime/executor/numerics_check.h"

#include "absl/algorithm/container.h"
#include "runtime/executor/plan.h"
#include "runtime/executor/real_parts.h"
#include "runtime/graph/function_library.h"
#include "runtime/registry/lowered_trait.h"
#include "runtime/registry/op_roles.h"
#include "runtime/registry/resource_handle.h"
#include "runtime/registry/variable.h"

namespace graphrun {
namespace {

// The steps within it are checked instead.
bool RunsOtherSteps(const NodeInfo& node) {
  return !FunctionsOf(node).empty() || IsLoweredLate(node);
}

// Infinities that no training gives: a mask, a filling, or the outer ends of some intervals.
bool AreMeantInfinities(const ValueCensus& values) {
  const bool are_boundaries = values.shape.dims() == 1 && values.ascends && values.count > 2;
  return values.nans == 0 &&
         (values.is_mask() || values.infinities() == values.count || are_boundaries);
}

RefCell* VariableAt(const StepContext& context, int index) {
  if (RefCell* const cell = context.input_ref(index)) return cell;
  if (context.input(index).dtype() != DT_RESOURCE) return nullptr;
  const StatusOr<Variable*> variable = ResourceOf<Variable>(context.input(index));
  return variable.ok() ? &(*variable)->cell : nullptr;
}

// Without a value if the variable has none.
Tensor PresentValue(RefCell& cell) {
  const std::lock_guard lock(cell.mutex);
  const StatusOr<Tensor*> value = cell.Value();
  return value.ok() ? **value : Tensor();
}

}  // namespace

Status NumericsCheck::SeeFeed(const std::string& name, const Tensor& value) {
  TF_ASSIGN_OR_RETURN(const ValueCensus census, ValueCensus::Of(value));
  if (census.is_finite()) return OkStatus();
  // A model may take NaN for a missing value, and replace it.
  Remember(
      value,
      std::make_shared<Source>(Source{
          census.is_mask() ? Source::Verdict::kMeant : Source::Verdict::kSuspect,
          StrCat("the feed for '", name, "' holds ", census.WorstKind(), "\nvalue: ", census)}));
  return OkStatus();
}

Status NumericsCheck::SeeResult(const std::string& name, const Tensor& value) const {
  TF_ASSIGN_OR_RETURN(const Value result, Recall(value));
  if (result.source == nullptr || result.source->verdict == Source::Verdict::kMeant) {
    return OkStatus();
  }
  return errors::InvalidArgument(result.source->story, "\nIt reaches the result '", name,
                                 "': ", result.census);
}

Status NumericsCheck::EnterPlan(const Plan& plan) {
  if (!plans_.insert(&plan).second) return OkStatus();
  for (const Plan::Resident& constant : plan.constants) {
    TF_RETURN_IF_ERROR(SeeConstant(*constant.node, *constant.tensor));
  }
  return OkStatus();
}

void NumericsCheck::Begin(StepContext& context) {
  const NodeInfo& node = context.op_kernel().node();
  OpenStep& step = open_.emplace_back(OpenStep{&node, ++executions_[&node], std::vector<Value>()});
  if (!RunsOtherSteps(node)) step.inputs = SeeInputs(context, &step);
}

Status NumericsCheck::End(StepContext& context) {
  const OpenStep step = std::move(open_.back());
  open_.pop_back();
  if (RunsOtherSteps(*step.node)) return OkStatus();
  TF_RETURN_IF_ERROR(step.inputs.status());
  for (const Value& input : *step.inputs) {
    if (input.source == nullptr || input.source->verdict != Source::Verdict::kFault) continue;
    return errors::InvalidArgument(input.source->story, "\nIt is read by ", *step.node,
                                   Circumstances(step));
  }
  TF_RETURN_IF_ERROR(SeeOutputs(context, step));
  return SeeWrites(step);
}

StatusOr<NumericsCheck::Value> NumericsCheck::Recall(const Tensor& tensor) const {
  TF_ASSIGN_OR_RETURN(const ValueCensus census, ValueCensus::Of(tensor));
  if (census.is_finite()) return Value{census};
  const auto found = sources_.find(tensor.data());
  return Value{census, found != sources_.end() ? found->second : latest_};
}

// A buffer that is used again is filled by a step, so an old entry never outlives its values.
void NumericsCheck::Remember(const Tensor& tensor, std::shared_ptr<const Source> source) {
  if (source == nullptr) return;
  if (source->verdict != Source::Verdict::kFault) latest_ = source;
  sources_[tensor.data()] = std::move(source);
}

Status NumericsCheck::SeeConstant(const NodeInfo& node, const Tensor& value) {
  TF_ASSIGN_OR_RETURN(const ValueCensus census, ValueCensus::Of(value));
  if (census.is_finite()) return OkStatus();
  // A lone NaN marks what is missing or out of range, and is mostly not selected.
  const bool is_weight = value.NumElements() > 1;
  const Source::Verdict verdict = AreMeantInfinities(census) ? Source::Verdict::kMeant
                                  : is_weight                ? Source::Verdict::kFault
                                                             : Source::Verdict::kSuspect;
  Remember(value, std::make_shared<Source>(Source{
                      verdict, StrCat(is_weight ? "the weight '" : "the constant '", node.name,
                                      "' holds ", census.WorstKind(), "\nvalue: ", census)}));
  return OkStatus();
}

StatusOr<NumericsCheck::Value> NumericsCheck::SeeVariable(RefCell& cell) {
  const uint64_t version = cell.version();
  const auto known = variables_.find(&cell);
  if (known != variables_.end() && known->second.first == version) return known->second.second;
  const Tensor tensor = PresentValue(cell);
  Value value;
  TF_ASSIGN_OR_RETURN(value.census, ValueCensus::Of(tensor));
  if (!value.census.is_finite()) {
    const bool is_meant =
        value.census.is_mask() || (value.census.count == 1 && value.census.nans == 0);
    value.source = std::make_shared<Source>(
        Source{is_meant ? Source::Verdict::kMeant : Source::Verdict::kFault,
               StrCat("the weight '", cell.name, "' holds ", value.census.WorstKind(),
                      "\nvalue: ", value.census)});
  }
  Remember(tensor, value.source);
  variables_[&cell] = {version, value};
  return value;
}

StatusOr<std::vector<NumericsCheck::Value>> NumericsCheck::SeeInputs(const StepContext& context,
                                                                     OpenStep* step) {
  const NodeInfo& node = *step->node;
  // Neither the node that replaces a variable's value nor one that hands it on reads that.
  const bool replaces = node.trait<trait::Initializes>() != nullptr;
  const bool forwards =
      node.trait<trait::ForwardsInputs>() != nullptr || node.trait<ControlFlow>() != nullptr;
  std::vector<Value> inputs;
  for (int i = 0; i < context.num_inputs(); ++i) {
    RefCell* const cell = context.has_input(i) ? VariableAt(context, i) : nullptr;
    if (cell == nullptr) {
      TF_ASSIGN_OR_RETURN(inputs.emplace_back(), Recall(context.input(i)));
      continue;
    }
    step->variables.emplace_back(cell, cell->version());
    inputs.emplace_back();
    if (replaces || forwards) continue;
    TF_ASSIGN_OR_RETURN(inputs.back(), SeeVariable(*cell));
  }
  return inputs;
}

Status NumericsCheck::SeeOutputs(StepContext& context, const OpenStep& step) {
  for (int i = 0; i < context.num_outputs(); ++i) {
    const Slot& output = context.output_slots()[i];
    if (output.ref != nullptr) {
      // Its readers get the plain tensor, which no longer says whose it is.
      if (DeclaresVariable(*step.node)) TF_RETURN_IF_ERROR(SeeVariable(*output.ref).status());
    } else if (step.node->op == "Const") {
      TF_RETURN_IF_ERROR(SeeConstant(*step.node, output.tensor));
    } else {
      TF_ASSIGN_OR_RETURN(const ValueCensus census, ValueCensus::Of(output.tensor));
      if (census.is_finite()) continue;
      TF_ASSIGN_OR_RETURN(const auto source, Judge(step, StrCat("output ", i), census));
      Remember(output.tensor, source);
    }
  }
  return OkStatus();
}

Status NumericsCheck::SeeWrites(const OpenStep& step) {
  for (const auto& [cell, old_version] : step.variables) {
    const uint64_t version = cell->version();
    if (version == old_version) continue;
    const Tensor tensor = PresentValue(*cell);
    Value value;
    TF_ASSIGN_OR_RETURN(value.census, ValueCensus::Of(tensor));
    if (!value.census.is_finite()) {
      TF_ASSIGN_OR_RETURN(value.source,
                          Judge(step, StrCat("variable '", cell->name, "'"), value.census));
    }
    Remember(tensor, value.source);
    variables_[cell] = {version, value};
  }
  return OkStatus();
}

StatusOr<std::shared_ptr<const NumericsCheck::Source>> NumericsCheck::Judge(
    const OpenStep& step, const std::string& what, const ValueCensus& output) {
  const std::vector<Value>& inputs = *step.inputs;
  const auto any_input = [&inputs](auto holds) {
    const auto found = absl::c_find_if(inputs, [&](const Value& in) { return holds(in.census); });
    return found == inputs.end() ? nullptr : &*found;
  };
  if (const Value* nan = any_input([](const ValueCensus& in) { return in.nans > 0; })) {
    return nan->source;
  }
  const Value* infinite = any_input([](const ValueCensus& in) { return !in.is_finite(); });
  if (infinite != nullptr && output.nans == 0) return infinite->source;

  std::string details = StrCat(Circumstances(step), "\n", what, ": ", output);
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].census.dtype == DT_INVALID) continue;
    StrAppend(&details, "\ninput ", i, ": ", inputs[i].census);
  }
  if (infinite != nullptr) {
    const std::string story = StrCat(*step.node, " turns an infinity into NaN", details);
    if (infinite->source == nullptr) return errors::InvalidArgument(story);
    const std::string& earlier = infinite->source->story;
    return infinite->source->verdict == Source::Verdict::kMeant
               ? errors::InvalidArgument(story, "\nBefore that, ", earlier)
               : errors::InvalidArgument(earlier, "\nAfter that, ", story);
  }

  const auto suspect = [&](std::string_view verb) {
    return std::make_shared<Source>(
        Source{Source::Verdict::kSuspect, StrCat(*step.node, verb, output.WorstKind(), details)});
  };
  if (any_input([](const ValueCensus& in) {
        return in.dtype == DT_VARIANT || in.dtype == DT_RESOURCE;
      })) {
    return latest_ != nullptr ? latest_ : suspect(" brings in ");
  }
  if (any_input([](const ValueCensus& in) { return in.dtype == DT_STRING; }) ||
      !any_input([](const ValueCensus& in) { return HasRealParts(in.dtype); })) {
    return suspect(" brings in ");
  }
  // The logarithm of zeros and ones, or the overflow of a mask that was only nearly infinite.
  const bool may_be_mask = output.nans == 0 && output.plus_infinities == 0 &&
                           (output.is_mask() || any_input(std::mem_fn(&ValueCensus::is_mask)));
  const auto made = suspect(" turns finite inputs into ");
  if (may_be_mask) return made;
  return errors::InvalidArgument(made->story);
}

// For a step that has just ended.
std::string NumericsCheck::Circumstances(const OpenStep& step) const {
  std::string text = step.execution > 1 ? StrCat(", in iteration ", step.execution) : "";
  for (auto outer = open_.rbegin(); outer != open_.rend(); ++outer) {
    StrAppend(&text, "\nwithin ", *outer->node);
  }
  return text;
}

}  // namespace graphrun
