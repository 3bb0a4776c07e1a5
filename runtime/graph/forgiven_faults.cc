#include "runtime/graph/forgiven_faults.h"

#include <optional>
#include <set>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "graphrun/proto/graph.pb.h"
#include "runtime/graph/function_library.h"
#include "runtime/graph/infer_shapes.h"
#include "runtime/graph/names.h"
#include "runtime/io/encoded_nodes.h"

namespace graphrun {
namespace {

using Findings = std::set<std::string>;

struct Fault {
  std::string_view what;
  std::string_view consequence;
  Findings (*find)(const Graph&);
  StatusCode strict_code =
      StatusCode::kInvalidArgument;  // kOk where even strict loading accepts it.
  size_t most_listed = 3;
  std::optional<bool> only_if_has_gpu;
};

struct UnknownAttrs {
  Findings harmless;
  Findings others;
};

// The graph has lost some of them, and its functions have yet to be decoded, so this reads the
// file.
UnknownAttrs FindUnknownAttrs(const FunctionLibrary& library) {
  UnknownAttrs found;
  const auto look_at = [&](EncodedNode encoded) {
    ScratchArena scratch;
    const proto::NodeDef& node = encoded.Decode(scratch.get());
    const RegisteredOp* op = FindOp(node.op()).value_or(nullptr);
    if (op == nullptr || op->is_internal) return;
    for (const proto::AttrEntry& attr : node.attr()) {
      if (attr.key().starts_with('_') || op->def.FindAttr(attr.key()) != nullptr) continue;
      const bool is_harmless = library.attr_rules().IsHarmless(node.op(), attr.key(), attr.value());
      (is_harmless ? found.harmless : found.others)
          .insert(StrCat("'", attr.key(), "' of ", node.op()));
    }
  };
  const EncodedNodes& nodes = library.file().encoded_nodes();
  absl::c_for_each(nodes.samples(), look_at);
  if (found.harmless.empty() && found.others.empty()) return found;

  found = {};  // The file may have other graphs.
  const proto::GraphDef& graph = library.file().outline();
  std::ranges::for_each(nodes.Of(graph), look_at);
  for (const proto::FunctionDef& function : graph.library().function()) {
    std::ranges::for_each(nodes.Of(function), look_at);
  }
  return found;
}

template <bool kAfterDeprecation>
Findings DeprecatedOps(const Graph& graph) {
  Findings found;
  for (const Node* node : graph.nodes()) {
    if (!node->is_known()) continue;
    const std::optional<OpDeprecation>& deprecation = node->info()->registration->def.deprecation;
    if (!deprecation || (graph.producer_version() >= deprecation->version) != kAfterDeprecation) {
      continue;
    }
    found.insert(StrCat(node->op(), " (since version ", deprecation->version, ": ",
                        deprecation->explanation, ")"));
  }
  return found;
}

template <bool kHasGpu>
Findings AbsentDevices(const Graph& graph) {
  Findings devices;
  for (const Node* node : graph.nodes()) devices.insert(node->requested_device());
  // The first GPU is named as the first CPU is.
  std::erase_if(devices, [](const std::string& device) {
    return IsLocalCpu(kHasGpu ? absl::StrReplaceAll(device, {{"gpu", "cpu"}, {"GPU", "CPU"}})
                              : device);
  });
  return devices;
}

Findings DanglingColocations(const Graph& graph) {
  Findings found;
  for (const Node* node : graph.nodes()) {
    const AttrValue* groups = node->attrs().Find("_class");
    if (groups == nullptr || !groups->Is(AttrKind::kString, true)) continue;
    for (const std::string_view group : groups->strings()) {
      if (!group.starts_with(kColocationPrefix)) continue;
      const std::string_view name = group.substr(kColocationPrefix.size());
      if (graph.NodeNamed(name) == nullptr) found.insert(StrCat("'", name, "'"));
    }
  }
  return found;
}

Findings FrozenRefInputs(const Graph& graph) {
  Findings found;
  for (const Node* node : graph.nodes()) {
    if (!node->is_known()) continue;
    for (int i = 0; i < node->num_inputs(); ++i) {
      if (IsRefType(node->info()->input_types[i]) && !IsRefType(node->input(i).dtype())) {
        found.insert(node->DebugString());
      }
    }
  }
  return found;
}

Findings StaleHints(const Graph& graph) {
  const auto has_hint = [](const Node* node) {
    return node->attrs().Find(kOutputShapesAttr) != nullptr;
  };
  if (absl::c_none_of(graph.nodes(), has_hint)) return {};
  const std::vector<std::string> stale = FindStaleHints(graph);
  return {stale.begin(), stale.end()};
}

constexpr Fault kFaults[] = {
    {"ops used after their deprecation", "they run as they used to", DeprecatedOps<true>,
     StatusCode::kUnimplemented},
    {"ops that have since been deprecated", "they run as they used to", DeprecatedOps<false>,
     StatusCode::kOk},
    {.what = "devices that are not here",
     .consequence = "their nodes run on the CPU",
     .find = AbsentDevices<false>,
     .only_if_has_gpu = false},
    {.what = "devices that are not here",
     .consequence = "their nodes run on a device of their kind",
     .find = AbsentDevices<true>,
     .only_if_has_gpu = true},
    {"colocation with nodes that do not exist", "it is ignored", DanglingColocations},
    {"variable inputs fed by plain tensors", "an assignment to one fails if it runs",
     FrozenRefInputs},
    {"stale _output_shapes", "the inferred shapes are used", StaleHints},
};

std::string List(const Findings& findings, size_t most) {
  std::vector<std::string_view> items(findings.begin(), findings.end());
  if (items.size() <= most) return StrJoin(items, ", ");
  items.resize(most);
  return StrCat(StrJoin(items, ", "), " and ", findings.size() - most, " more");
}

Status Report(const Fault& fault, const Findings& findings, const ImportOptions& options) {
  if (findings.empty()) return OkStatus();
  const std::string description =
      StrCat("the graph has ", fault.what, ": ", List(findings, fault.most_listed));
  if (options.strict && fault.strict_code != StatusCode::kOk) {
    return {fault.strict_code, description};
  }
  if (options.warn) options.warn(StrCat(description, "; ", fault.consequence));
  return OkStatus();
}

Status ReportUnknownAttrs(const FunctionLibrary& library, const ImportOptions& options) {
  const UnknownAttrs found = FindUnknownAttrs(library);
  Fault fault{.what = "unknown attrs", .most_listed = SIZE_MAX};
  fault.consequence = options.ignores_unknown_attrs ? "they are ignored, which may change results"
                                                    : "a run that needs their nodes is refused";
  TF_RETURN_IF_ERROR(Report(fault, found.others, options));
  fault.consequence = "they are empty, zero, false or the producer's default, and are ignored";
  return Report(fault, found.harmless, options);
}

}  // namespace

bool IsLocalCpu(const std::string& device) {
  static constexpr std::string_view kFitting[] = {
      "job:localhost", "job:*", "replica:0",  "replica:*",    "task:0",       "task:*",
      "cpu:0",         "cpu:*", "device:cpu", "device:cpu:0", "device:cpu:*", "device:*"};
  const std::vector<std::string> parts =
      absl::StrSplit(absl::AsciiStrToLower(device), '/', absl::SkipEmpty());
  return absl::c_all_of(
      parts, [](const std::string& part) { return absl::c_linear_search(kFitting, part); });
}

Status CheckForgivenFaults(const Graph& graph, const FunctionLibrary& library,
                           const ImportOptions& options) {
  if (!options.strict && !options.warn) return OkStatus();
  TF_RETURN_IF_ERROR(ReportUnknownAttrs(library, options));
  for (const Fault& fault : kFaults) {
    if (fault.only_if_has_gpu == !options.has_gpu) continue;
    TF_RETURN_IF_ERROR(Report(fault, fault.find(graph), options));
  }
  return OkStatus();
}

}  // namespace graphrun
