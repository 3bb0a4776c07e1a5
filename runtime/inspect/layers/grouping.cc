#include "runtime/inspect/layers/grouping.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "runtime/core/fingerprint.h"

namespace graphrun {
namespace {

using Parts = std::vector<ModelPart>;
using PartKind = ModelPart::Kind;
using OpSet = absl::flat_hash_set<int>;

constexpr int kLongestTurn = 200;  // Of a repeat, in parts.
constexpr int kLongestList = 400;  // Of parts that are shown at once.
constexpr int kSequenceLength = 100;
constexpr int kWidestBlock = 5000;  // From its first op to its last.

void CollectOps(const ModelPart& part, OpSet* ops) {
  if (part.kind == PartKind::kOp) ops->insert(part.last_op);
  for (const ModelPart& inner : part.parts) CollectOps(inner, ops);
}

OpSet OpsOfParts(absl::Span<const ModelPart> parts) {
  OpSet ops;
  for (const ModelPart& part : parts) CollectOps(part, &ops);
  return ops;
}

bool ReadsFrom(const FlowOp& op, const OpSet& sources) {
  return absl::c_any_of(op.inputs, [&](FlowTensor input) { return sources.contains(input.op); });
}

// Whether no path leaves the ops and comes back to them.
bool IsSelfContained(const OpSet& members, const DataFlow& flow) {
  const auto [first, last] = std::ranges::minmax(members);
  if (last - first > kWidestBlock) return false;
  OpSet outside;
  for (int op = first; op <= last; ++op) {
    const bool follows_outside = ReadsFrom(flow.ops[op], outside);
    if (members.contains(op)) {
      if (follows_outside) return false;
    } else if (follows_outside || ReadsFrom(flow.ops[op], members)) {
      outside.insert(op);
    }
  }
  return true;
}

// The shortest start of `label`, longer than `skipped`, that ends in a word with a digit and is
// followed by more than a number: "conv2" and "conv2_block1" of "conv2_block1_relu".
std::string BlockNameIn(const std::string& label, size_t skipped) {
  const std::string name = label.substr(0, label.find('/'));
  for (size_t start = skipped, end; (end = name.find('_', start)) != std::string::npos;
       start = end + 1) {
    if (std::any_of(name.begin() + start, name.begin() + end, absl::ascii_isdigit) &&
        std::any_of(name.begin() + end, name.end(), absl::ascii_isalpha)) {
      return name.substr(0, end);
    }
  }
  return "";
}

Parts FindGroupsAfter(Parts parts, size_t skipped, int depth, const DataFlow& flow);

Parts FindBlocks(Parts parts, size_t skipped, int depth, const DataFlow& flow) {
  const size_t count = parts.size();
  std::map<std::string, Parts> by_name;
  for (ModelPart& part : parts)
    by_name[BlockNameIn(part.label, skipped)].push_back(std::move(part));
  Parts grouped;
  for (auto& [name, members] : by_name) {
    if (name.empty() || members.size() == 1 || members.size() == count ||
        !IsSelfContained(OpsOfParts(members), flow)) {
      absl::c_move(members, std::back_inserter(grouped));
      continue;
    }
    Parts inner = FindGroupsAfter(std::move(members), name.size() + 1, depth + 1, flow);
    grouped.push_back(GroupOf(PartKind::kBlock, name, std::move(inner), flow));
  }
  std::ranges::sort(grouped, {}, &ModelPart::last_op);
  return grouped;
}

// The same for parts that differ only in their names and the values of their weights.
Fingerprint BuildOf(const ModelPart& part, const DataFlow& flow) {
  Fingerprint build = Fingerprint().With(part.parameters);
  for (const ModelPart& inner : part.parts) build = build.With(BuildOf(inner, flow));
  if (part.kind != PartKind::kOp) return build;
  const FlowOp& op = flow.ops[part.last_op];
  build = build.With(op.op).With(std::ssize(op.inputs));
  for (const FlowType& output : op.outputs) build = build.With(output.shape.DebugString());
  return build;
}

struct Repetition {
  int saving() const { return length * (turns - 1); }

  int start;
  int length;  // Of a turn.
  int turns;
};

// Those that save the most parts come first.
std::vector<Repetition> FindRepetitions(const Parts& parts, const DataFlow& flow) {
  std::vector<Fingerprint> builds;
  for (const ModelPart& part : parts) builds.push_back(BuildOf(part, flow));
  const int count = static_cast<int>(parts.size());
  std::vector<Repetition> found;
  for (int length = 1; length <= std::min(count / 2, kLongestTurn); ++length) {
    for (int start = 0, end = 0; start + length < count; start = ++end) {
      while (end + length < count && builds[end] == builds[end + length]) ++end;
      const Repetition repetition{start, length, (end - start) / length + 1};
      if (repetition.turns > 2 || repetition.saving() > 5) found.push_back(repetition);
    }
  }
  std::ranges::stable_sort(found, std::greater(), &Repetition::saving);
  return found;
}

// Layers side by side, such as those of a query, a key and a value, are no repeat.
bool IsChain(absl::Span<const ModelPart> parts, const Repetition& repetition,
             const DataFlow& flow) {
  const auto first_turn = parts.subspan(repetition.start, repetition.length);
  if (absl::c_none_of(first_turn, std::mem_fn(&ModelPart::has_work))) return false;
  const OpSet first = OpsOfParts(first_turn);
  return absl::c_any_of(
      OpsOfParts(parts.subspan(repetition.start + repetition.length, repetition.length)),
      [&](int op) { return ReadsFrom(flow.ops[op], first); });
}

ModelPart RangeOf(PartKind kind, Parts parts, const DataFlow& flow) {
  const auto end_of = [](const ModelPart& whole, bool is_first) {
    const ModelPart* part = &whole;
    while (part->kind == PartKind::kSequence || part->kind == PartKind::kRepeat) {
      part = is_first ? &part->parts.front() : &part->parts.back();
    }
    return part->label;
  };
  std::string label = StrCat(end_of(parts.front(), true), " to ", end_of(parts.back(), false));
  return GroupOf(kind, std::move(label), std::move(parts), flow);
}

// Each `length` of them as one part.
Parts InSequences(absl::Span<ModelPart> parts, size_t length, const DataFlow& flow) {
  Parts sequences;
  for (size_t start = 0; start < parts.size(); start += length) {
    Parts members;
    absl::c_move(parts.subspan(start, length), std::back_inserter(members));
    sequences.push_back(members.size() == 1
                            ? std::move(members.front())
                            : RangeOf(PartKind::kSequence, std::move(members), flow));
  }
  return sequences;
}

Parts Shortened(Parts parts, const DataFlow& flow) {
  while (parts.size() > kLongestList) {
    parts = InSequences(absl::MakeSpan(parts), kSequenceLength, flow);
  }
  return parts;
}

ModelPart RepeatOf(Parts turns, const DataFlow& flow) {
  const int count = static_cast<int>(turns.size());
  if (count > 2) {
    Parts others(std::make_move_iterator(turns.begin() + 1), std::make_move_iterator(turns.end()));
    turns.resize(1);
    turns.push_back(RangeOf(PartKind::kRepeat, Shortened(std::move(others), flow), flow));
    turns.back().turns = count - 1;
  }
  ModelPart repeat = RangeOf(PartKind::kRepeat, std::move(turns), flow);
  repeat.turns = count;
  return repeat;
}

Parts FindRepeats(Parts parts, const DataFlow& flow) {
  std::map<int, Repetition> chosen;  // By their ends.
  for (const Repetition& repetition : FindRepetitions(parts, flow)) {
    const int end = repetition.start + repetition.length * repetition.turns;
    const auto next = chosen.upper_bound(repetition.start);
    const bool is_free = next == chosen.end() || next->second.start >= end;
    if (is_free && IsChain(parts, repetition, flow)) chosen.emplace(end, repetition);
  }
  Parts grouped;
  auto rest = parts.begin();
  for (const auto& [end, repetition] : chosen) {
    std::move(rest, parts.begin() + repetition.start, std::back_inserter(grouped));
    const auto members = absl::MakeSpan(parts).subspan(repetition.start, end - repetition.start);
    grouped.push_back(RepeatOf(InSequences(members, repetition.length, flow), flow));
    rest = parts.begin() + end;
  }
  std::move(rest, parts.end(), std::back_inserter(grouped));
  return grouped;
}

Parts FindGroupsAfter(Parts parts, size_t skipped, int depth, const DataFlow& flow) {
  constexpr int kDeepestBlock = 4;
  if (depth < kDeepestBlock) parts = FindBlocks(std::move(parts), skipped, depth, flow);
  return Shortened(FindRepeats(std::move(parts), flow), flow);
}

}  // namespace

ModelPart GroupOf(ModelPart::Kind kind, std::string label, std::vector<ModelPart> parts,
                  const DataFlow& flow) {
  std::ranges::sort(parts, {}, &ModelPart::last_op);
  ModelPart group{.kind = kind, .label = std::move(label), .op_count = 0};
  const auto importance = [&flow](int index) {
    const FlowOp& op = flow.ops[index];
    return std::tuple(std::isnan(op.flops) ? HUGE_VAL : op.flops, !op.weights.empty(), index);
  };
  const auto depth = [&flow](const ModelPart& part) {
    return std::pair(flow.ops[part.last_op].depth, part.last_op);
  };
  group.last_op = std::ranges::max_element(parts, {}, depth)->last_op;
  group.main_op = group.last_op;
  for (const ModelPart& part : parts) {
    group.op_count += part.op_count;
    group.parameters += std::min(part.parameters, INT64_MAX - group.parameters);
    group.flops += part.flops;
    if (importance(part.main_op) > importance(group.main_op)) group.main_op = part.main_op;
  }
  group.parts = std::move(parts);
  return group;
}

std::vector<ModelPart> FindGroups(std::vector<ModelPart> parts, const DataFlow& flow) {
  return FindGroupsAfter(std::move(parts), 0, 0, flow);
}

}  // namespace graphrun
