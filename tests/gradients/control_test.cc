// Gradients through branches, loops, functions, arrays and lists.
#include "tests/support/gradient_cases.h"
#include "tests/support/test_control_flow.h"

namespace graphrun::test {
namespace {

std::string Int(TestGraph& g, int value) { return g.Const(Scalar(value)); }

// sin(x * w) or x * x. The first branch reads w without a Switch.
GradientCase::Build Cond(bool predicate) {
  return [predicate](TestGraph& g, const Names& in) -> Names {
    const std::string x = g.Op("Switch", {in[0], g.Const(Scalar(predicate))});
    return {g.Op("Merge", {g.Op("Mul", {x, x}), g.Op("Sin", {g.Op("Mul", {x + ":1", in[1]})})})};
  };
}

const GradientCases kBranches(
    "Branches", kReal,
    {
        {"Taken", {X({2}), X({2})}, Cond(true)},
        {"NotTaken", {X({2}), X({2})}, Cond(false)},
        {"MergeOfTwoValues",
         {X({2}), X({2})},
         [](TestGraph& g, const Names& in) -> Names {
           return {g.Op("Square", {g.Op("Merge", in)})};
         }},
        {"SwitchN",
         {X({2}), 1},
         [](TestGraph& g, const Names& in) -> Names {
           const std::string x = g.Op("_SwitchN", in, {{"num_outs", 3}});
           return {g.Op("Merge", {x, g.Op("Sin", {x + ":1"}), g.Op("Exp", {x + ":2"})})};
         }},
        {"Refs",
         {X({2})},
         [](TestGraph& g, const Names& in) -> Names {
           // Freezing leaves the Ref forms behind.
           const std::string x = g.Op("RefSwitch", {in[0], g.Const(Scalar(true))});
           return {g.Op("Sin", {g.Op("RefIdentity", {g.Op("RefMerge", {x, x + ":1"})})})};
         }},
    });

// A v1 loop of `count` iterations, whose other variables `step` takes to their next values.
Names Loop(TestGraph& g, const std::string& zero, const std::string& count, Names values,
           const std::function<Names(TestLoop&)>& step) {
  values.insert(values.begin(), zero);
  TestLoop loop(&g, StrCat("loop_", g.get()->num_nodes()), values);
  loop.While(g.Op("Less", {loop.Head(0), loop.Invariant(count)}));
  Names next = step(loop);
  next.insert(next.begin(), g.Op("Add", {loop.Value(0), loop.Const(Scalar(1))}));
  const Names exits = loop.End(next);
  return {exits.begin() + 1, exits.end()};
}

// Of (x, w, count).
Names Recurrence(TestGraph& g, const Names& in) {
  return Loop(g, Int(g, 0), in[2], {in[0]}, [&](TestLoop& loop) -> Names {
    return {g.Op("Sin", {g.Op("Mul", {loop.Value(1), loop.Invariant(in[1])})})};
  });
}

// A recurrence over the rows of the first input, with all its states as the result.
GradientCase::Build OverTensorArrays(const std::string& version) {
  return [version](TestGraph& g, const Names& in) -> Names {
    const auto op = [&](const std::string& name, const Names& inputs, const AttrMap& attrs = {}) {
      return g.Op("TensorArray" + name + version, inputs, attrs);
    };
    const AttrMap doubles = {{"dtype", DT_DOUBLE}};
    const std::string indices = g.Const(Vector({0, 1, 2}));
    const std::string flow = g.Const(Scalar(0.F));
    const std::string steps = op("", {Int(g, 3)}, doubles);
    const std::string states = op("", {Int(g, 3)}, doubles);
    const std::string filled = op("Scatter", {steps, indices, in[0], flow});
    const Names last = Loop(g, Int(g, 0), Int(g, 3), {in[1], flow}, [&](TestLoop& loop) -> Names {
      const std::string step =
          op("Read", {loop.Invariant(steps), loop.Value(0), loop.Invariant(filled)}, doubles);
      const std::string state = g.Op("Sin", {g.Op("Mul", {step, loop.Value(1)})});
      return {state, op("Write", {loop.Invariant(states), loop.Value(0), state, loop.Value(2)})};
    });
    return {op("Gather", {states, indices, last[1]}, doubles)};
  };
}

// Each iteration makes a TensorArray of its own, whose handle the gradient needs.
Names WithInnerTensorArrays(TestGraph& g, const Names& in) {
  return Loop(g, Int(g, 0), Int(g, 2), in, [&](TestLoop& loop) -> Names {
    const AttrMap doubles = {{"dtype", DT_DOUBLE}};
    const std::string zero = loop.Const(Scalar(0));
    const std::string array = g.Op("TensorArrayV3", {loop.Const(Scalar(1))}, doubles);
    const std::string flow = g.Op("TensorArrayWriteV3", {array, zero, loop.Value(1), array + ":1"});
    return {g.Op("Sin", {g.Op("TensorArrayReadV3", {array, zero, flow}, doubles)})};
  });
}

const GradientCases kLoops(
    "Loops", kReal,
    {
        {"Recurrence", {X({2}), X({}), 3}, Recurrence},
        {"NoIterations", {X({2}), X({}), 0}, Recurrence},
        {"Nested",
         {X({2}), X({2})},
         [](TestGraph& g, const Names& in) {
           return Loop(g, Int(g, 0), Int(g, 3), {in[0]}, [&](TestLoop& outer) {
             const std::string w = outer.Invariant(in[1]);
             return Loop(
                 g, outer.Const(Scalar(0)), outer.Value(0), {outer.Value(1)},
                 [&](TestLoop& inner) -> Names {
                   return {g.Op("Sin", {g.Op("Mul", {inner.Value(1), inner.Invariant(w)})})};
                 });
           });
         }},
        {"WithABranch",
         {X({2}), X({2})},
         [](TestGraph& g, const Names& in) {
           return Loop(g, Int(g, 0), Int(g, 4), {in[0]}, [&](TestLoop& loop) -> Names {
             const std::string is_late = g.Op("Greater", {loop.Value(0), loop.Const(Scalar(1))});
             const std::string x = g.Op("Switch", {loop.Value(1), is_late});
             const std::string w = g.Op("Switch", {loop.Invariant(in[1]), is_late});
             return {g.Op("Merge", {g.Op("Sin", {g.Op("Mul", {x, w})}), g.Op("Tanh", {x + ":1"})})};
           });
         }},
        {"InABranchThatIsNotTaken",
         {X({2}), X({})},
         [](TestGraph& g, const Names& in) -> Names {
           const std::string never = g.Const(Scalar(false));
           const std::string x = g.Op("Switch", {in[0], never});
           const std::string w = g.Op("Switch", {in[1], never});
           const std::string count = g.Op("Switch", {Int(g, 2), never});
           return {g.Op("Merge",
                        {g.Op("Sin", {x}), Recurrence(g, {x + ":1", w + ":1", count + ":1"})[0]})};
         }},
        {"Growing",
         {X({1})},
         [](TestGraph& g, const Names& in) {
           return Loop(g, Int(g, 0), Int(g, 2), {in[0], in[0]}, [&](TestLoop& loop) -> Names {
             const std::string grown = g.Op(
                 "ConcatV2", {loop.Value(1), g.Op("Sin", {loop.Value(1)}), loop.Const(Scalar(0))});
             return {grown, g.Op("Exp", {grown})};  // The second is never read.
           });
         }},
        {"Embedding",
         {X({4, 2}), X({2})},
         [](TestGraph& g, const Names& in) {
           return Loop(g, Int(g, 0), Int(g, 3), {in[1]}, [&](TestLoop& loop) -> Names {
             return {g.Op("Mul",
                          {loop.Value(1), g.Op("Gather", {loop.Invariant(in[0]), loop.Value(0)})})};
           });
         }},
        {"InnerTensorArrays", {X({2})}, WithInnerTensorArrays},
        {"TensorArraysV2", {X({3, 2}), X({2})}, OverTensorArrays("V2")},
        {"TensorArraysV3", {X({3, 2}), X({2})}, OverTensorArrays("V3")},
    });

// Of (x, w): op(x * w), where w is a tensor or a variable.
NameAttrList Layer(const std::string& op, DataType w_type) {
  return TestFunction(
      op + "_layer", {DT_DOUBLE, w_type}, [&](TestGraph& f, const Names& in) -> Names {
        const std::string w =
            w_type == DT_RESOURCE ? f.Op("ReadVariableOp", {in[1]}, {{"dtype", DT_DOUBLE}}) : in[1];
        return {f.Op(op, {f.Op("Mul", {in[0], w})})};
      });
}

NameAttrList IgnoringW(DataType w_type) {
  return TestFunction("ignoring", {DT_DOUBLE, w_type}, [](TestGraph& f, const Names& in) -> Names {
    return {f.Op("Exp", {in[0]})};
  });
}

DataType TypeOf(TestGraph& g, const std::string& tensor) {
  return ValueOf(g.get()->FindTensor(tensor)).dtype();
}

// Of (condition, x, w).
Names If(TestGraph& g, const Names& in) {
  const DataType w_type = TypeOf(g, in[2]);
  return {g.Op("If", in,
               {{"then_branch", Layer("Sin", w_type)},
                {"else_branch", IgnoringW(w_type)},
                {"Tout", DataTypeVector{DT_DOUBLE}}})};
}

// Of (count, x, w). Each iteration but the last takes If's first branch.
Names While(TestGraph& g, const Names& in) {
  const DataTypeVector types = {DT_INT32, DT_DOUBLE, TypeOf(g, in[2])};
  const NameAttrList cond = TestFunction(
      "cond", types, [](TestGraph&, const Names& values) -> Names { return {values[0]}; });
  const NameAttrList body =
      TestFunction("body", types, [](TestGraph& f, const Names& values) -> Names {
        const std::string left = f.Op("Sub", {values[0], Int(f, 1)});
        return {left, If(f, {left, values[1], values[2]})[0], values[2]};
      });
  return {g.Op("While", in, {{"cond", cond}, {"body", body}}) + ":1"};
}

const GradientCases kFunctions(
    "Functions", kReal,
    {
        {"Call",
         {X({2}), X({2}).InVariable()},
         [](TestGraph& g, const Names& in) -> Names {
           return {g.Op("PartitionedCall", in, CallOf(Layer("Sin", DT_RESOURCE)))};
         }},
        {"CallInABranch",
         {X({2}), X({2})},
         [](TestGraph& g, const Names& in) -> Names {
           const std::string x = g.Op("Switch", {in[0], g.Const(Scalar(true))});
           return {g.Op("Merge", {x, g.Op("PartitionedCall", {x + ":1", in[1]},
                                          CallOf(Layer("Sin", DT_DOUBLE)))})};
         }},
        {"Then", {1, X({2}), X({})}, If},
        {"Else", {0, X({2}), X({})}, If},
        {"ElseWithAVariable", {0, X({2}), X({}).InVariable()}, If},
        {"Case",
         {1, X({2}), X({2})},
         [](TestGraph& g, const Names& in) -> Names {
           const std::vector branches = {IgnoringW(DT_DOUBLE), Layer("Tanh", DT_DOUBLE),
                                         Layer("Sin", DT_DOUBLE)};
           return {g.Op("Case", in, {{"branches", branches}, {"Tout", DataTypeVector{DT_DOUBLE}}})};
         }},
        {"While", {3, X({2}), X({2})}, While},
        {"WhileWithAVariable", {3, X({2}), X({2}).InVariable()}, While},
        {"SymbolicGradient",
         {X({2}), X({2}), X({2})},
         [](TestGraph& g, const Names& in) -> Names {
           const std::string node =
               g.Op("SymbolicGradient", in,
                    {{"f", Layer("Sin", DT_DOUBLE)}, {"Tout", DataTypeVector(2, DT_DOUBLE)}});
           return {node, node + ":1"};
         }},
    });

GradientCase::Build ThroughTensorArray(const std::string& version) {
  return [version](TestGraph& g, const Names& in) -> Names {
    const AttrMap attrs = {{"dtype", DT_DOUBLE}, {"clear_after_read", false}};
    const AttrMap doubles = {{"dtype", DT_DOUBLE}};
    const auto array = [&] { return g.Op("TensorArray" + version, {Int(g, 2)}, attrs); };
    const auto op = [&](const std::string& name, const Names& inputs, const AttrMap& more = {}) {
      return g.Op("TensorArray" + name + version, inputs, more);
    };
    const std::string flow = g.Const(Scalar(0.F));
    const std::string pieces = array();
    const std::string split = op("Split", {pieces, in[0], g.Const(Vector<int64>({1, 1})), flow});
    const std::string rows = array();
    const std::string scattered =
        op("Scatter",
           {rows, g.Const(Vector({0})), op("Read", {pieces, Int(g, 1), split}, doubles), flow});
    const std::string written = op("Write", {rows, Int(g, 1), in[1], scattered});
    return {op("Concat", {pieces, split}, doubles),
            op("Gather", {rows, g.Const(Vector({1, 0, 1})), written}, doubles)};
  };
}

std::string ListOf(TestGraph& g, const std::string& rows) {
  return g.Op("TensorListFromTensor", {rows, Int(g, -1)});
}

std::string Read(TestGraph& g, const std::string& op, Names inputs) {
  inputs.push_back(Int(g, -1));
  return g.Op(op, inputs, {{"element_dtype", DT_DOUBLE}});
}

// Something whose second derivative is not zero.
Names Stacked(TestGraph& g, const std::string& list) {
  return {g.Op("Sin", {Read(g, "TensorListStack", {list})})};
}

const GradientCases kContainers(
    "Containers", kReal,
    {
        {"TensorArray", {X({2, 3}), X({3})}, ThroughTensorArray(""), {.order = 1}},
        {"TensorArrayV2", {X({2, 3}), X({3})}, ThroughTensorArray("V2"), {.order = 1}},
        {"TensorArrayV3", {X({2, 3}), X({3})}, ThroughTensorArray("V3"), {.order = 1}},
        {"TensorArrayPack",
         {X({2, 3})},
         [](TestGraph& g, const Names& in) -> Names {
           const std::string array = g.Op("TensorArray", {Int(g, 2)}, {{"dtype", DT_DOUBLE}});
           const std::string flow = g.Op("TensorArrayUnpack", {array, in[0], g.Const(Scalar(0.F))});
           return {g.Op("TensorArrayPack", {array, flow}, {{"dtype", DT_DOUBLE}})};
         }},
        {"PushAndPop",
         {X({2, 3}), X({3})},
         [](TestGraph& g, const Names& in) -> Names {
           const std::string popped = Read(g, "TensorListPopBack", {ListOf(g, in[0])});
           return Stacked(
               g, g.Op("TensorListPushBack", {popped, g.Op("Mul", {popped + ":1", in[1]})}));
         }},
        {"GetAndSet",
         {X({2, 3}), X({3})},
         [](TestGraph& g, const Names& in) -> Names {
           const std::string list = ListOf(g, in[0]);
           const std::string item =
               g.Op("Mul", {Read(g, "TensorListGetItem", {list, Int(g, 0)}), in[1]});
           const std::string set = g.Op("TensorListSetItem", {list, Int(g, 1), item});
           return Stacked(g, g.Op("TensorListSetItem", {set, Int(g, 2), item},
                                  {{"resize_if_index_out_of_bounds", true}}));
         }},
        {"GatherAndScatter",
         {X({2, 3})},
         [](TestGraph& g, const Names& in) -> Names {
           const std::string swap = g.Const(Vector({1, 0}));
           const std::string first = g.Op("TensorListScatter", {in[0], swap, Int(g, -1)});
           const std::string rows = Read(g, "TensorListGather", {first, g.Const(Vector({1, 1}))});
           const std::string second =
               g.Op("TensorListScatterV2", {rows, swap, Int(g, -1), Int(g, 3)});
           return Stacked(g, g.Op("TensorListScatterIntoExistingList",
                                  {second, in[0], g.Const(Vector({3, 1}))}));
         }},
        {"ScatterTwiceToOnePlace",
         {X({3, 2})},
         [](TestGraph& g, const Names& in) -> Names {
           const std::string places = g.Const(Vector({1, 0, 1}));
           return Stacked(g, g.Op("TensorListScatter", {in[0], places, Int(g, -1)}));
         }},
        {"SplitAndConcat",
         {X({3, 2})},
         [](TestGraph& g, const Names& in) -> Names {
           const std::string lengths = g.Const(Vector<int64>({2, 1}));
           const std::string list = g.Op("TensorListSplit", {in[0], Int(g, -1), lengths});
           const AttrMap attrs = {{"element_dtype", DT_DOUBLE}};
           return {g.Op("Sin", {g.Op("TensorListConcat",
                                     {g.Op("TensorListResize", {list, Int(g, 1)})}, attrs)}),
                   g.Op("TensorListConcatV2", {list, Int(g, -1), lengths}, attrs)};
         }},
        {"Optional",
         {X({2}), X({})},
         [](TestGraph& g, const Names& in) -> Names {
           const AttrMap attrs = {{"output_types", DataTypeVector(2, DT_DOUBLE)},
                                  {"output_shapes", std::vector<PartialTensorShape>(2)}};
           return {g.Op("Sin", {g.Op("OptionalGetValue", {g.Op("OptionalFromValue", in)}, attrs)})};
         }},
    });

}  // namespace
}  // namespace graphrun::test
