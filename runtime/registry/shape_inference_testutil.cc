#include "runtime/registry/shape_inference_testutil.h"

#include <algorithm>
#include <cstdio>

#include "absl/algorithm/container.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"

namespace graphrun::shape_inference {
namespace {

std::vector<std::string> Split(std::string_view text, char separator) {
  std::string compact(text);
  std::erase(compact, ' ');
  return absl::StrSplit(compact, separator, absl::SkipEmpty());
}

bool IsBracketed(std::string_view text) { return text.starts_with('[') && text.ends_with(']'); }

std::vector<std::string> SplitDims(std::string_view bracketed) {
  return Split(bracketed.substr(1, bracketed.size() - 2), ',');
}

StatusOr<std::vector<PartialTensorShape>> ParseShapes(std::string_view text) {
  const Status malformed = errors::InvalidArgument("malformed shapes '", text, "'");
  std::vector<PartialTensorShape> shapes;
  for (const std::string& shape : Split(text, ';')) {
    shapes.emplace_back();
    if (shape == "?") continue;
    if (!IsBracketed(shape)) return malformed;
    Dims sizes;
    for (const std::string& size : SplitDims(shape)) {
      sizes.push_back(kUnknownDim);
      if (size != "?" && !absl::SimpleAtoi(size, &sizes.back())) return malformed;
    }
    shapes.back() = PartialTensorShape(sizes);
  }
  return shapes;
}

// One call of a shape function, which keeps its handles.
class Trial final : private InferenceInputs {
 public:
  Status Run(const ShapeInferenceTestOp& op, absl::Span<const PartialTensorShape> shapes) {
    values_ = op.input_tensors;
    values_.resize(shapes.size());
    DataTypeVector types;
    for (size_t i = 0; i < shapes.size(); ++i) {
      inputs_.push_back(arena_.MakeShape(shapes[i]));
      types.push_back(values_[i] == nullptr ? DT_INVALID : values_[i]->dtype());
    }
    TF_ASSIGN_OR_RETURN(const NodeInfoPtr node,
                        MakeNodeInfoForInputs("test", op.name, op.attrs, types));
    InferenceContext context(*node, op.graph_def_version, this, &arena_);
    TF_RETURN_IF_ERROR(context.Run());
    for (int i = 0; i < context.num_outputs(); ++i) outputs_.push_back(context.output(i));
    return OkStatus();
  }

  const std::vector<ShapeHandle>& outputs() const { return outputs_; }

  bool Matches(ShapeHandle shape, const std::string& expected) const {
    if (!IsBracketed(expected)) {
      return absl::c_any_of(Split(expected, '|'), [&](const std::string& choice) {
        return choice == "?" ? shape.rank() == kUnknownRank : IsInput(shape, choice);
      });
    }
    const std::vector<std::string> dims = SplitDims(expected);
    return shape.rank() != kUnknownRank &&
           absl::c_equal(shape.dims(), dims, [&](DimensionHandle dim, const std::string& choices) {
             return absl::c_any_of(Split(choices, '|'),
                                   [&](const std::string& choice) { return Matches(dim, choice); });
           });
  }

 private:
  ShapeHandle Shape(int index) override { return inputs_[index]; }
  const Tensor* Value(int index) override { return values_[index]; }
  const PartialValue* Partial(int /*index*/) override { return nullptr; }

  static bool AreEqual(DimensionHandle a, DimensionHandle b) {
    return a.SameHandle(b) || (a.value() != kUnknownDim && a.value() == b.value());
  }

  bool IsInput(ShapeHandle shape, const std::string& name) const {
    size_t input = 0;
    return std::sscanf(name.c_str(), "in%zu", &input) == 1 && input < inputs_.size() &&
           shape.rank() == inputs_[input].rank() &&
           absl::c_equal(shape.dims(), inputs_[input].dims(), AreEqual);
  }

  bool Matches(DimensionHandle dim, const std::string& expected) const {
    size_t input = 0;
    size_t axis = 0;
    if (std::sscanf(expected.c_str(), "d%zu_%zu", &input, &axis) != 2) {
      return expected == InferenceContext::DebugString(dim);
    }
    return input < inputs_.size() && axis < inputs_[input].dims().size() &&
           AreEqual(dim, inputs_[input].dims()[axis]);
  }

  ShapeArena arena_;
  std::vector<ShapeHandle> inputs_;
  std::vector<const Tensor*> values_;
  std::vector<ShapeHandle> outputs_;
};

}  // namespace

StatusOr<std::vector<PartialTensorShape>> InferOutputShapes(
    const ShapeInferenceTestOp& op, absl::Span<const PartialTensorShape> inputs) {
  Trial trial;
  TF_RETURN_IF_ERROR(trial.Run(op, inputs));
  std::vector<PartialTensorShape> shapes;
  for (const ShapeHandle shape : trial.outputs()) shapes.push_back(shape.ToPartialShape());
  return shapes;
}

std::string CheckInferredShapes(const ShapeInferenceTestOp& op, std::string_view inputs,
                                std::string_view expected) {
  const StatusOr<std::vector<PartialTensorShape>> shapes = ParseShapes(inputs);
  if (!shapes.ok()) return shapes.status().ToString();
  Trial trial;
  if (const Status status = trial.Run(op, *shapes); !status.ok()) return status.ToString();
  const auto matches = [&trial](ShapeHandle shape, const std::string& wanted) {
    return trial.Matches(shape, wanted);
  };
  if (absl::c_equal(trial.outputs(), Split(expected, ';'), matches)) return "";
  return StrCat("expected ", expected, ", inferred ", StrJoin(trial.outputs(), ";"));
}

std::string CheckInferenceError(const ShapeInferenceTestOp& op, std::string_view inputs,
                                std::string_view message_part) {
  const StatusOr<std::vector<PartialTensorShape>> shapes = ParseShapes(inputs);
  if (!shapes.ok()) return shapes.status().ToString();
  Trial trial;
  const Status status = trial.Run(op, *shapes);
  if (status.ok()) return StrCat("expected an error, inferred ", StrJoin(trial.outputs(), ";"));
  if (status.error_message().find(message_part) != std::string::npos) return "";
  return StrCat("expected an error with '", message_part, "', got ", status.ToString());
}

}  // namespace graphrun::shape_inference
