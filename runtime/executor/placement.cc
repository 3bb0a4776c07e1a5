#include "runtime/executor/placement.h"

#include <string_view>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "runtime/core/float16.h"
#include "runtime/executor/colocation.h"
#include "runtime/graph/unfused.h"
#include "runtime/passes/passes.h"
#include "runtime/registry/placement_traits.h"

namespace graphrun {
namespace {

enum class Request { kNone, kCpu, kGpu };

// Jobs, tasks and device numbers do not count, since there is one device of each kind.
Request RequestOf(const Node& node) {
  const std::string device = absl::AsciiStrToLower(node.requested_device());
  const auto names = [&device](std::string_view kind) {
    return device.starts_with(StrCat(kind, ":")) ||
           device.find(StrCat("/", kind, ":")) != device.npos ||
           device.find(StrCat("device:", kind)) != device.npos;
  };
  return names("cpu") ? Request::kCpu : names("gpu") ? Request::kGpu : Request::kNone;
}

bool TakesMemoryByType(const Node& node) {
  return node.runs_functions() || node.trait<trait::HandsOnLists>() != nullptr;
}

bool IsLogic(const Node& node) {
  const auto is_bool = [](DataType dtype) { return dtype == DT_BOOL; };
  return node.trait<trait::Elementwise>() != nullptr &&
         absl::c_all_of(node.info()->input_types, is_bool);
}

// The ops that are not worth a copy: they hand on their input, read just its shape, or may be part
// of a predicate.
bool FollowsInput(const Node& node) {
  return node.control_flow() == ControlFlow::kSwitch ||
         node.control_flow() == ControlFlow::kMerge ||
         (node.trait<trait::ForwardsInputs>() != nullptr && !TakesMemoryByType(node)) ||
         node.trait<trait::Reshapes>() != nullptr ||
         node.trait<trait::ReadsShapesOnly>() != nullptr || IsLogic(node);
}

bool IsGpuFloat(DataType dtype) {
  return dtype == DT_FLOAT || dtype == DT_DOUBLE || IsFloat16Type(dtype);
}

void KeepNonFloatsOnHost(DataTypeSlice types, std::vector<MemoryType>* memory) {
  for (size_t i = 0; i < types.size(); ++i) {
    if (!IsGpuFloat(BaseType(types[i]))) (*memory)[i] = HOST_MEMORY;
  }
}

bool HasFloats(const Node& node) {
  const auto is_float = [](DataType dtype) {
    return DataTypeIsFloating(BaseType(dtype)) || DataTypeIsComplex(BaseType(dtype));
  };
  return absl::c_any_of(node.info()->input_types, is_float) ||
         absl::c_any_of(node.info()->output_types, is_float);
}

bool ForcesHostMemory(const Node& node) {
  return absl::c_any_of(std::array{"_input_hostmem", "_output_hostmem"}, [&node](const char* name) {
    const AttrValue* positions = node.attrs().Find(name);
    return positions != nullptr && positions->Is(AttrKind::kInt, true) &&
           !positions->ints().empty();
  });
}

bool HasMemberWithClass(const Node& fused) {
  return absl::c_any_of(UnfusedOf(*fused.info())->graph.nodes(), [](const Node* member) {
    return !member->inputs().empty() && member->attrs().Find("_class") != nullptr;
  });
}

class Placer {
 public:
  Placer(const CallGraph& call, const PlacementOptions& options, Caller caller)
      : call_(call),
        nodes_(call.graph.nodes()),
        options_(options),
        caller_(caller),
        placement_(nodes_.size()),
        choices_(nodes_.size()) {}

  StatusOr<Placement> Run() && {
    if (options_.has_gpu) {
      for (const Node* node : nodes_) TF_RETURN_IF_ERROR(FindGpuKernel(*node));
      Colocate();
    }
    for (const Node* node : nodes_) TF_RETURN_IF_ERROR(Place(*node));
    if (options_.has_gpu) FollowConsumers();
    return std::move(placement_);
  }

 private:
  struct Choice {
    const KernelDef* gpu_kernel = nullptr;
    std::string obstacle;     // What keeps it off the GPU, if anything.
    bool is_binding = false;  // That also goes for the nodes that `_class` joins it to.
    bool wants_gpu = false;   // It asks for the GPU, or shares state with a node that does.
    bool shares_state = false;
  };

  bool IsBoundary(const Node& node) const { return &node == call_.results || FeedIndex(node) >= 0; }

  Status FindGpuKernel(const Node& node) {
    if (IsBoundary(node)) return OkStatus();
    Choice& choice = choices_[node.id()];
    const Request request = RequestOf(node);
    const StatusOr<const KernelDef*> kernel = FindKernel(*node.info(), DEVICE_GPU);
    if (!kernel.ok() && !errors::IsUnimplemented(kernel.status())) {
      return errors::WithContext(kernel.status(), node);
    }
    choice.gpu_kernel = kernel.value_or(nullptr);
    choice.wants_gpu = request == Request::kGpu;
    choice.is_binding = request == Request::kCpu || HasFloats(node);
    if (kernel.ok() && !FindKernel(*node.info(), DEVICE_CPU).ok()) {
      choice.wants_gpu = true;
    } else if (request == Request::kCpu) {
      choice.obstacle = StrCat("it asks for '", node.requested_device(), "'");
    } else if (!kernel.ok()) {
      choice.obstacle = HasFloats(node) ? std::string(kernel.status().message())
                                        : "integers, booleans and strings are computed on the host";
    } else if (ForcesHostMemory(node)) {
      choice.obstacle = "its _input_hostmem or _output_hostmem attr";
    } else if (caller_ == Caller::kCpuKernel && !choice.wants_gpu) {
      choice.obstacle = "its caller is on the CPU";
    }
    return OkStatus();
  }

  // State cannot be in two places, so one obstacle holds for its whole group. `_class` is a wish,
  // which yields to a request for the GPU.
  void Colocate() {
    const NodeGroups by_state = GroupByState(call_.graph, [this](const Node& node) {
      return &node == call_.results || TakesMemoryByType(node);
    });
    std::vector<int> sizes(nodes_.size());
    std::vector<bool> wants_gpu(nodes_.size());
    for (const Node* node : nodes_) {
      ++sizes[by_state[node->id()]];
      if (choices_[node->id()].wants_gpu) wants_gpu[by_state[node->id()]] = true;
    }
    for (const Node* node : nodes_) {
      choices_[node->id()].shares_state = sizes[by_state[node->id()]] > 1;
      choices_[node->id()].wants_gpu = wants_gpu[by_state[node->id()]];
    }
    SpreadObstacles(by_state, /*is_wish=*/false);
    SpreadObstacles(GroupByClass(call_.graph, by_state), /*is_wish=*/true);
  }

  void SpreadObstacles(const NodeGroups& groups, bool is_wish) {
    std::vector<const Node*> causes(nodes_.size());
    for (const Node* node : nodes_) {
      const Choice& choice = choices_[node->id()];
      const Node*& cause = causes[groups[node->id()]];
      if (cause == nullptr && !choice.obstacle.empty() && (choice.is_binding || !is_wish)) {
        cause = node;
      }
    }
    for (const Node* node : nodes_) {
      Choice& choice = choices_[node->id()];
      const Node* cause = causes[groups[node->id()]];
      if (cause == nullptr || !choice.obstacle.empty()) continue;
      if (is_wish && choice.wants_gpu && options_.is_soft) continue;
      choice.obstacle = StrCat(is_wish ? "its _class joins it to " : "it shares state with ",
                               *cause, ", where ", choices_[cause->id()].obstacle);
    }
  }

  bool MayFollow(const Node& node) const {
    const Choice& choice = choices_[node.id()];
    if (!options_.has_gpu || !choice.obstacle.empty() || choice.shares_state) return false;
    return node.constant() != nullptr || (FollowsInput(node) && !choice.wants_gpu);
  }

  MemoryType MemoryOf(Output tensor) const {
    return placement_[tensor.node->id()].memory.outputs[tensor.index];
  }

  bool HasInputOnGpu(const Node& node) const {
    const ArgMemoryTypes memory = MemoryTypesForNode(*node.info(), *choices_[node.id()].gpu_kernel);
    for (int i = 0; i < node.num_inputs(); ++i) {
      if (memory.inputs[i] == DEVICE_MEMORY && MemoryOf(node.input(i)) == DEVICE_MEMORY)
        return true;
    }
    return false;
  }

  std::vector<MemoryType> BoundaryMemory(DataTypeSlice types, bool is_kept_on_host) const {
    const bool on_gpu = caller_ == Caller::kGpuKernel && !is_kept_on_host;
    std::vector<MemoryType> memory(types.size(), on_gpu ? DEVICE_MEMORY : HOST_MEMORY);
    KeepNonFloatsOnHost(types, &memory);
    return memory;
  }

  Status Place(const Node& node) {
    NodePlacement& placed = placement_[node.id()];
    const Choice& choice = choices_[node.id()];
    const NodeInfo& info = *node.info();
    if (IsBoundary(node)) {
      // Only a ref can be elsewhere than its caller says, since it is just a pointer.
      const bool is_host_ref =
          !choice.obstacle.empty() && absl::c_any_of(info.output_types, IsRefType);
      placed.memory = {BoundaryMemory(info.input_types, false),
                       BoundaryMemory(info.output_types, is_host_ref)};
      return OkStatus();
    }
    if (options_.has_gpu) {
      placed.may_alias_variable =
          FollowsInput(node) && absl::c_any_of(node.inputs(), [this](Output input) {
            return IsRefType(input.dtype()) || placement_[input.node->id()].may_alias_variable;
          });
      if (choice.obstacle.empty() && (!MayFollow(node) || HasInputOnGpu(node))) {
        PlaceOnGpu(node);
        return OkStatus();
      }
      placed.why_on_cpu = !choice.obstacle.empty() ? choice.obstacle
                          : node.inputs().empty()  ? "the host needs its value"
                                                   : "its input is on the host";
      const bool is_refused = !choice.obstacle.empty() && HasFloats(node);
      if (!options_.is_soft && is_refused && RequestOf(node) == Request::kGpu) {
        return errors::InvalidArgument(node, ": it cannot have '", node.requested_device(),
                                       "': ", choice.obstacle);
      }
    }
    const StatusOr<const KernelDef*> kernel = FindKernel(info, DEVICE_CPU);
    TF_RETURN_IF_ERROR(errors::WithContext(kernel.status(), node));
    placed.kernel = *kernel;
    placed.memory = MemoryTypesForNode(info, **kernel);
    return OkStatus();
  }

  void PlaceOnGpu(const Node& node) {
    NodePlacement& placed = placement_[node.id()];
    placed.kernel = choices_[node.id()].gpu_kernel;
    placed.memory = MemoryTypesForNode(*node.info(), *placed.kernel);
    placed.why_on_cpu.clear();
    if (!TakesMemoryByType(node)) return;
    KeepNonFloatsOnHost(node.info()->input_types, &placed.memory.inputs);
    KeepNonFloatsOnHost(node.info()->output_types, &placed.memory.outputs);
  }

  // A constant or a follower moves to the GPU if only the GPU reads it. An alias of a variable does
  // not, since a copy would miss later assignments.
  void FollowConsumers() {
    std::vector<bool> read_on_host(nodes_.size());
    std::vector<bool> read_on_gpu(nodes_.size());
    for (auto next = nodes_.rbegin(); next != nodes_.rend(); ++next) {
      const Node& node = **next;
      const NodePlacement& placed = placement_[node.id()];
      if (read_on_gpu[node.id()] && !read_on_host[node.id()] && !IsBoundary(node) &&
          MayFollow(node) && !placed.may_alias_variable) {
        PlaceOnGpu(node);
      }
      for (int i = 0; i < node.num_inputs(); ++i) {
        const bool on_host = placed.memory.inputs[i] == HOST_MEMORY;
        (on_host ? read_on_host : read_on_gpu)[node.input(i).node->id()] = true;
      }
    }
  }

  const CallGraph& call_;
  const std::vector<const Node*>& nodes_;
  const PlacementOptions& options_;
  const Caller caller_;
  Placement placement_;
  std::vector<Choice> choices_;  // By node id.
};

}  // namespace

Status ExpandFusionsForGpu(CallGraph* call, const PlacementOptions& options, Caller caller) {
  if (!options.has_gpu) return OkStatus();
  Rewriter rewriter(call);
  return ExpandFusions(&rewriter, [caller](const Node& node) {
    const Request request = RequestOf(node);
    const bool stays_on_cpu =
        request == Request::kCpu || (caller == Caller::kCpuKernel && request != Request::kGpu);
    return !stays_on_cpu &&
           (HasMemberWithClass(node) || !FindKernel(*node.info(), DEVICE_GPU).ok());
  });
}

StatusOr<Placement> PlaceNodes(const CallGraph& call, const PlacementOptions& options,
                               Caller caller) {
  return Placer(call, options, caller).Run();
}

}  // namespace graphrun
