#include "runtime/inspect/inputs.h"

#include <algorithm>
#include <iterator>
#include <optional>

#include "absl/container/flat_hash_set.h"
#include "runtime/inspect/final_uses.h"
#include "runtime/io/format_tensor.h"
#include "runtime/io/number.h"

namespace graphrun {
namespace {

constexpr trait::ReadsStrings kAnyImage = {"a JPEG, PNG, GIF, BMP or WebP image", ".jpg"};

const trait::ReadsStrings* JudgeContents(const std::vector<Use>& final_uses) {
  const trait::ReadsStrings* found = nullptr;
  for (const Use& use : final_uses) {
    const auto* contents = TraitOf<trait::ReadsStrings>(*use.node);
    if (contents == nullptr || use.input != contents->input) continue;
    if (found == nullptr) found = contents;
    // tf.image.decode_image has a branch for each format.
    const bool is_another_image = found->extension != contents->extension &&
                                  found->description.ends_with("image") &&
                                  contents->description.ends_with("image");
    if (is_another_image) return &kAnyImage;
  }
  return found;
}

// tf.random.uniform scales and shifts the result of its op.
bool IsUniformNoise(const Node& node, int steps = 2) {
  if (node.op() == "RandomUniform") return true;
  return steps > 0 && (FormulaOfNode(node) == "Add" || FormulaOfNode(node) == "Mul") &&
         IsUniformNoise(*node.input(0).node, steps - 1);
}

// The value with which dropout keeps everything. Names do not tell, as "dropout" is used for both
// the share to keep and the share to drop. Dropout is floor(keep + noise) or noise >= rate, and
// either may be given one minus the input.
std::optional<int> NoDropoutValue(const GraphView& view, std::vector<Use> uses,
                                  int complements = 2) {
  std::vector<Use> uses_of_complement;
  for (const Use& use : FinalUses(view, std::move(uses))) {
    const Node& node = *use.node;
    if (node.num_inputs() != 2) continue;
    const Node& other = *node.input(1 - use.input).node;
    if (IsUniformNoise(other)) {
      if (node.op() == "GreaterEqual" && use.input == 1) return 0;
      const auto is_floor = [](const Use& next) { return next.node->op() == "Floor"; };
      if (FormulaOfNode(node) == "Add" && std::ranges::any_of(view.Uses(node), is_floor)) return 1;
    } else if (node.op() == "Sub" && use.input == 1 && other.constant() && complements > 0) {
      std::ranges::copy(view.Uses(node), std::back_inserter(uses_of_complement));
    }
  }
  if (uses_of_complement.empty()) return std::nullopt;
  const auto value = NoDropoutValue(view, std::move(uses_of_complement), complements - 1);
  return value ? std::optional(1 - *value) : std::nullopt;
}

// Whether the flag chooses between branches, of which one drops out or normalises by the batch.
bool SelectsTrainingCode(const GraphView& view, Output flag) {
  return std::ranges::any_of(FinalUses(view, view.Uses(flag)), [](const Use& use) {
    return use.node->control_flow() == ControlFlow::kSwitch &&
           Mentions(use.node->name(), {"dropout", "batchnorm", "batch_norm"});
  });
}

std::optional<int> InferenceValue(const GraphView& view, const InputInfo& input) {
  if (input.shape.dims() > 0 && input.shape.num_elements() != 1) return std::nullopt;
  const std::string& name = input.tensor.node->name();
  if (Mentions(name, {"learning_phase"})) return 0;
  if (input.dtype == DT_BOOL) {
    if (Mentions(name, {"train", "phase"})) return 0;
    if (Mentions(name, {"is_test", "testing", "inference"})) return 1;
    if (SelectsTrainingCode(view, input.tensor)) return 0;
  } else if (DataTypeIsFloating(input.dtype)) {
    if (const std::optional<int> value = NoDropoutValue(view, view.Uses(input.tensor)))
      return value;
    if (Mentions(name, {"keep_prob"})) return 1;
  }
  return std::nullopt;
}

std::string InferenceLiteral(const GraphView& view, const InputInfo& input) {
  const std::optional<int> value = InferenceValue(view, input);
  if (!value) return "";
  const int rank = std::max(input.shape.dims(), 0);
  const std::string scalar = input.dtype == DT_BOOL ? (*value ? "true" : "false") : StrCat(*value);
  return StrCat(std::string(rank, '['), scalar, std::string(rank, ']'));
}

std::string ShortLiteral(const Node& node) {
  constexpr int64_t kMaxElements = 8;
  constexpr size_t kMaxLength = 60;
  const Constant* constant = node.constant();
  if (constant == nullptr || constant->shape().num_elements() > kMaxElements) return "";
  const StatusOr<Tensor> value = constant->Load();
  const std::string text = value.ok() ? FormatValues(*value) : "";
  return text.size() <= kMaxLength && text.find('\n') == std::string::npos ? text : "";
}

bool HasDefault(const Node& node) {
  return HasTrait<trait::Placeholder>(node) && node.num_inputs() == 1;
}

// A placeholder that falls back on an input pipeline is there to be fed in its place.
bool NeedsFeed(const Node& node) {
  return IsPlaceholder(node) || IsPipelineEnd(node) ||
         (HasDefault(node) && IsPipelineEnd(*node.input(0).node));
}

bool IsStoredFile(const GraphView& view, Output tensor) {
  if (tensor.node->constant() == nullptr || view.Dtype(tensor) != DT_STRING) return false;
  const auto is_default = [](const Use& use) { return HasDefault(*use.node); };
  if (std::ranges::any_of(view.Uses(*tensor.node), is_default)) return false;
  const trait::ReadsStrings* contents = JudgeContents(FinalUses(view, view.Uses(tensor)));
  return contents != nullptr && !contents->extension.empty();
}

}  // namespace

InputInfo DescribeInput(const GraphView& view, Output tensor) {
  const Node& node = *tensor.node;
  InputInfo input{.tensor = tensor, .dtype = view.Dtype(tensor), .shape = view.Shape(tensor)};
  input.is_required = NeedsFeed(node);
  if (HasDefault(node)) input.default_value = ShortLiteral(*node.input(0).node);
  input.inference_value = InferenceLiteral(view, input);
  if (input.dtype != DT_STRING) return input;
  const std::vector<Use> uses = FinalUsesWithinFunctions(view, tensor);
  input.contents = JudgeContents(uses);
  input.features = FeaturesParsedBy(uses);
  return input;
}

std::vector<InputInfo> FindInputs(const GraphView& view, const Endpoints& endpoints) {
  absl::flat_hash_set<Output> seen(endpoints.feeds.begin(), endpoints.feeds.end());
  absl::flat_hash_set<const Node*> expanded;
  for (const Output feed : endpoints.feeds) {
    if (feed.node->num_outputs() == 1) expanded.insert(feed.node);
  }
  std::vector<Output> found;
  std::vector<const Node*> pending = endpoints.targets;
  const auto reach = [&](Output tensor) {
    if (!seen.insert(tensor).second) return;
    const Node& node = *tensor.node;
    if (NeedsFeed(node) || HasDefault(node) || IsStoredFile(view, tensor)) {
      found.push_back(tensor);
    }
    if (!NeedsFeed(node)) pending.push_back(&node);
  };
  for (const Output fetch : endpoints.fetches) reach(fetch);
  while (!pending.empty()) {
    const Node* node = pending.back();
    pending.pop_back();
    if (!expanded.insert(node).second) continue;
    if (IsPlaceholder(*node)) reach(node->output(0));
    for (const Output input : node->inputs()) reach(input);
    pending.insert(pending.end(), node->control_inputs().begin(), node->control_inputs().end());
  }

  std::ranges::sort(found, {},
                    [](Output input) { return std::pair(input.node->id(), input.index); });
  std::vector<InputInfo> inputs;
  for (const Output tensor : found) inputs.push_back(DescribeInput(view, tensor));
  return inputs;
}

}  // namespace graphrun
