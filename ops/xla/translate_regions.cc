// The operations that have regions: loops, branches, and those that are given a body.
#include <algorithm>

#include "ops/xla/indexing.h"
#include "ops/xla/instruction.h"
#include "ops/xla/reduce.h"
#include "ops/xla/sort.h"
#include "ops/xla/windows.h"

namespace graphrun::hlo {
namespace {

// The results of a region, in a function whose first `count` arguments are the region's.
Values RunInFunction(const Instruction& in, const Region& region, const Captures& captures,
                     const Values& arguments, size_t count) {
  Translator inner(in.translator().translation(), arguments.at(0).builder());
  const Values own(arguments.begin(), arguments.begin() + static_cast<int64_t>(count));
  return inner.AfterEffects(inner.Run(region, ArraysOf(own), captures.ScopeWithin(arguments)));
}

Arrays TranslateWhile(const Instruction& in) {
  const std::vector<Region>& regions = in.operation().regions;
  const size_t count = in.num_inputs();
  if (count == 0) return {};
  const Captures captures(regions, in.scope());
  std::vector<bool> is_invariant(count);
  const Values last = build::Loop(
      "while", Joined(in.inputs(), captures.passed()),
      [&](const Values& all) { return RunInFunction(in, regions.at(0), captures, all, count); },
      [&](const Values& all) {
        const Values next = RunInFunction(in, regions.at(1), captures, all, count);
        Require(next.size() == count, "its body gives ", next.size(), " results for ", count);
        for (size_t i = 0; i < count; ++i) is_invariant[i] = next[i].output() == all[i].output();
        return Joined(next, {all.begin() + std::ssize(next), all.end()});
      });
  Arrays results = in.operands();
  for (size_t i = 0; i < count; ++i) {
    if (!is_invariant[i]) results[i] = last[i];
  }
  return results;
}

// `index` counts the regions. One that is out of range chooses the last.
Arrays Branch(const Instruction& in, Value index) {
  const std::vector<Region>& regions = in.operation().regions;
  Require(!regions.empty(), "it has no branch");
  if (const std::optional<int64_t> known = Size(index).known()) {
    const Region& chosen = regions[std::min<size_t>(*known, regions.size() - 1)];
    Translator::Scope captured;
    for (const stablehlo::ValueId id : chosen.captures) captured[id] = in.scope().at(id);
    return in.translator().Run(chosen, {}, std::move(captured));
  }
  const Captures captures(regions, in.scope());
  const Values arguments = Joined({index}, captures.passed());  // A function needs one.
  std::vector<NameAttrList> branches;
  for (const Region& region : regions) {
    branches.push_back(build::FunctionOf("branch", arguments, [&](const Values& all) {
      return RunInFunction(in, region, captures, all, 0);
    }));
  }
  const Values inputs = Joined({index}, arguments);
  const Node* node =
      in.builder().AddNode("StatelessCase", {inputs.begin(), inputs.end()},
                           {{"branches", branches}, {"Tout", branches[0].body->result_types()}});
  Arrays results;
  for (int i = 0; i < node->num_outputs(); ++i)
    results.emplace_back(Value(&in.builder(), node->output(i)));
  return results;
}

Arrays TranslateCase(const Instruction& in) { return Branch(in, in.input(0)); }

Arrays TranslateIf(const Instruction& in) {
  return Branch(in, build::Cast(Op("LogicalNot", {in.input(0)}), DT_INT32));
}

Arrays TranslateMap(const Instruction& in) {
  return ArraysOf(in.Body(0).Apply(in.inputs(), SizesOf(in.input(0))));
}

Arrays TranslateReduce(const Instruction& in) {
  const size_t count = in.num_inputs() / 2;
  return ArraysOf(Reduce(in.inputs(0, count), in.inputs(count), in.Ints("dimensions"), in.Body(0)));
}

Window WindowOf(const Instruction& in) {
  Window window = {in.SizesIn("window_dimensions"), in.SizesIn("window_strides"),
                   in.SizesIn("base_dilations"), in.SizesIn("window_dilations")};
  window.SetPadding(in.SizesIn("padding"));
  return window;
}

Arrays TranslateReduceWindow(const Instruction& in) {
  const size_t count = in.num_inputs() / 2;
  return ArraysOf(ReduceWindow(in.inputs(0, count), in.inputs(count), WindowOf(in), in.Body(0)));
}

Arrays TranslateSelectAndScatter(const Instruction& in) {
  return {SelectAndScatter(in.input(0), in.input(1), in.input(2), WindowOf(in), in.Body(0),
                           in.Body(1))};
}

Arrays TranslateScatter(const Instruction& in) {
  const IndexingAxes axes = {
      in.Ints("update_window_dims"),           in.Ints("inserted_window_dims"),
      in.Ints("input_batching_dims"),          in.Ints("scatter_indices_batching_dims"),
      in.Ints("scatter_dims_to_operand_dims"), in.Int("index_vector_dim")};
  const size_t count = in.num_inputs() / 2;
  return ArraysOf(
      Scatter(in.inputs(0, count), in.input(count), in.inputs(count + 1), axes, in.Body(0)));
}

Arrays TranslateSort(const Instruction& in) {
  return ArraysOf(Sort(in.inputs(), in.Int("dimension"), in.Body(0)));
}

}  // namespace

Handlers RegionHandlers() {
  return {
      {"case", {TranslateCase}},
      {"if", {TranslateIf}},
      {"map", {TranslateMap}},
      {"reduce", {TranslateReduce}},
      {"reduce_window", {TranslateReduceWindow}},
      {"scatter", {TranslateScatter}},
      {"select_and_scatter", {TranslateSelectAndScatter}},
      {"sort", {TranslateSort}},
      {"while", {TranslateWhile}},
  };
}

}  // namespace graphrun::hlo
