// The parsing ops name their arguments alike, and differ in which are inputs and which attrs.
#include "runtime/inspect/example_features.h"

#include <map>

#include "graphrun/proto/example.pb.h"
#include "runtime/inspect/graph_view.h"

namespace graphrun {
namespace {

// Null unless it is a constant.
const Constant* ConstantInput(const Node& node, int index) {
  return BehindIdentities(node.input(index)).node->constant();
}

// None if there is no such input or attr, or if one of them is computed.
std::vector<std::string> StringsOfArgument(const Node& node, const std::string& name) {
  if (const AttrValue* attr = FindAttr(node, name, AttrKind::kString, /*is_list=*/true)) {
    return {attr->strings().begin(), attr->strings().end()};
  }
  const ArgRange range = node.info()->InputRange(name).value_or(ArgRange());
  std::vector<std::string> strings;
  for (int i = range.begin; i < range.end; ++i) {
    const Constant* constant = ConstantInput(node, i);
    if (constant == nullptr) return {};
    const StatusOr<Tensor> value = constant->Load();
    if (!value.ok()) return {};
    for (const tstring& text : value->values<tstring>()) strings.push_back(text);
  }
  return strings;
}

// Without a default, a dense feature of fixed size must be there.
bool LacksDefault(const Node& node, const std::string& prefix, int index) {
  const ArgRange range = node.info()->InputRange(prefix + "dense_defaults").value_or(ArgRange());
  if (range.begin + index >= range.end) return false;
  const Constant* value = ConstantInput(node, range.begin + index);
  return value != nullptr && value->shape().num_elements() == 0;
}

// `prefix` is empty for an Example, and `kind` is "dense", "sparse" or "ragged".
void AddFeatures(const Node& node, const std::string& prefix, const std::string& kind,
                 std::vector<ExampleFeature>& features) {
  const std::vector<std::string> keys = StringsOfArgument(node, StrCat(prefix, kind, "_keys"));
  const ArgRange values = node.info()->OutputRange(prefix + kind + "_values").value_or(ArgRange());
  if (values.end - values.begin != std::ssize(keys)) return;
  const AttrValue* shapes =
      FindAttr(node, prefix + kind + "_shapes", AttrKind::kShape, /*is_list=*/true);
  for (int i = 0; i < std::ssize(keys); ++i) {
    const bool has_shape = shapes != nullptr && shapes->size() == keys.size();
    const PartialTensorShape shape = has_shape ? shapes->shapes()[i] : PartialTensorShape({-1});
    features.push_back({.key = keys[i],
                        .dtype = node.output(values.begin + i).dtype(),
                        .shape = shape,
                        .is_required = shape.IsFullyDefined() && LacksDefault(node, prefix, i),
                        .is_sequence = prefix == "feature_list_"});
  }
}

// `room` is the number of values that the message may still take.
Status FillFeature(const ExampleFeature& wanted, int64_t& room, proto::Feature& feature) {
  double count = 1;
  for (int axis = 0; axis < wanted.shape.dims(); ++axis) {
    if (wanted.shape.dim_size(axis) >= 0) count *= static_cast<double>(wanted.shape.dim_size(axis));
  }
  if (count > static_cast<double>(room)) {
    return errors::InvalidArgument("its feature '", wanted.key, "' has too many values");
  }
  room -= static_cast<int64_t>(count);
  for (int i = 0; i < count; ++i) {
    if (wanted.dtype == DT_STRING) feature.mutable_bytes_list()->add_value(std::string(1, '1'));
    if (wanted.dtype == DT_FLOAT) feature.mutable_float_list()->add_value(1);
    if (wanted.dtype == DT_INT64) feature.mutable_int64_list()->add_value(1);
  }
  return OkStatus();
}

}  // namespace

std::vector<ExampleFeature> FeaturesParsedBy(const std::vector<Use>& uses) {
  std::vector<ExampleFeature> found;
  for (const Use& use : uses) {
    if (use.input != 0 || use.node->trait<trait::ParsesFeatures>() == nullptr) continue;
    for (const char* prefix : {"", "context_", "feature_list_"}) {
      for (const char* kind : {"dense", "sparse", "ragged"}) {
        AddFeatures(*use.node, prefix, kind, found);
      }
    }
  }
  // Of two readings of one key, that of a fixed size says more.
  std::map<std::pair<bool, std::string>, ExampleFeature> by_key;
  for (const ExampleFeature& feature : found) {
    const auto [entry, is_new] = by_key.try_emplace({feature.is_sequence, feature.key}, feature);
    if (!entry->second.shape.IsFullyDefined()) entry->second = feature;
  }
  std::vector<ExampleFeature> features;
  for (auto& [key, feature] : by_key) features.push_back(std::move(feature));
  return features;
}

StatusOr<std::string> MakeUpExample(const std::vector<ExampleFeature>& features) {
  int64_t room = 1 << 24;
  proto::SequenceExample example;  // Without feature lists, it is an Example.
  for (const ExampleFeature& feature : features) {
    if (feature.is_sequence) {
      proto::FeatureLists::Entry* entry = example.mutable_feature_lists()->add_feature_list();
      entry->set_key(feature.key);
      TF_RETURN_IF_ERROR(FillFeature(feature, room, *entry->mutable_value()->add_feature()));
    } else {
      proto::Features::Entry* entry = example.mutable_context()->add_feature();
      entry->set_key(feature.key);
      TF_RETURN_IF_ERROR(FillFeature(feature, room, *entry->mutable_value()));
    }
  }
  return example.SerializeAsString();
}

}  // namespace graphrun
