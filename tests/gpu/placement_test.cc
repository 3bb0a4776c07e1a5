// Which device each step gets, and where the copies go.
#include "tests/gpu/gpu_fixture.h"

namespace graphrun::test {
namespace {

class Placing : public ::testing::Test {
 protected:
  std::string Steps(const SessionOptions& options = kOnGpu) {
    return StepsOf(ValueOf(s.Plan(options)));
  }

  std::string WhyOnCpu(const std::string& name) {
    const PlanDescription plan = ValueOf(s.Plan());
    return std::ranges::find(plan.steps, name, &PlannedStep::name)->why_on_cpu;
  }

  std::string On(const std::string& device, const std::string& node) {
    s.g.SetDevice(node, device);
    return node;
  }

  // An op that has no GPU kernel.
  std::string OnlyOnCpu(const std::string& input, const AttrMap& attrs = {}) {
    return s.g.Op("Cumsum", {input, s.g.Const(Scalar(0))}, attrs);
  }

  static AttrMap Near(const std::string& node) {
    return {{"_class", std::vector<std::string>{"loc:@" + node}}};
  }

  Scene s;
  const std::string x = s.X({4});
};

TEST_F(Placing, CopiesOnlyFeedsInAndFetchesOut) {
  s.Check("Exp", {s.g.Op("Mul", {s.g.Op("Neg", {x}), s.Const({4})})});
  EXPECT_EQ(Steps(), "CopyToDevice _FusedElementwise CopyToHost");
  EXPECT_EQ(Steps({}), "cpu:_FusedElementwise");
}

TEST_F(Placing, AFusionKeepsTheDeviceThatItsNodesAskFor) {
  const std::string staying = On("/cpu:0", s.g.Op("Sin", {On("/cpu:0", s.g.Op("Cos", {x}))}));
  s.Check("Exp", {s.g.Op("Neg", {staying})});
  EXPECT_EQ(Steps(), "cpu:_FusedElementwise CopyToDevice _FusedElementwise CopyToHost");
  ExpectSameAsOnCpu(s);
}

TEST_F(Placing, APairOfConvolutionsStaysPacked) {
  const AttrMap same = {{"strides", Ints{1, 1, 1, 1}}, {"padding", "SAME"}};
  const std::string wide = s.g.Op("Conv2D", {s.X({1, 4, 4, 2}), s.Const({1, 1, 2, 8})}, same);
  s.Check("DepthwiseConv2dNative", {s.g.Op("Relu", {wide}), s.Const({3, 3, 8, 1})}, same);
  EXPECT_EQ(Steps({}), "cpu:_ConvolutionPair");
  EXPECT_EQ(Steps(), "CopyToDevice _PackedConvolution _PackedConvolution CopyToHost");
  ExpectSameAsOnCpu(s);
}

TEST_F(Placing, CopiesATensorOnceInEachDirection) {
  const std::string y = s.Check("Add", {x, x});
  const std::string sum = OnlyOnCpu(y);
  s.Check("Mul", {s.g.Op("Sub", {sum, x}), OnlyOnCpu(y, {{"reverse", true}})});
  EXPECT_EQ(Steps(),
            "CopyToDevice Add CopyToHost cpu:Cumsum cpu:Cumsum CopyToDevice CopyToDevice "
            "_FusedElementwise CopyToHost");
  EXPECT_EQ(WhyOnCpu(sum), "no GPU kernel for Cumsum with T=float, Tidx=int32");
  ExpectSameAsOnCpu(s);
}

TEST_F(Placing, HostMemoryArgumentsAndShapeArithmeticStayOnTheHost) {
  const std::string y = s.g.Op("Neg", {x});
  const std::string twice = s.g.Op("Mul", {s.g.Op("Shape", {y}), s.Int(2)});
  s.Check("Pad", {y, s.g.Op("Pack", {twice, twice}, {{"axis", 1}})});
  const PlanDescription plan = ValueOf(s.Plan({.optimize = false, .device = DeviceKind::kGpu}));
  EXPECT_EQ(StepsOf(plan), "CopyToDevice Neg Shape cpu:Mul cpu:Pack Pad CopyToHost");
  EXPECT_EQ(plan.steps[5].inputs[0].memory, DEVICE_MEMORY);
  EXPECT_EQ(plan.steps[5].inputs[1].memory, HOST_MEMORY);
}

TEST_F(Placing, AReshapeIsNotWorthACopy) {
  s.fetches = {OnlyOnCpu(s.g.Op("Reshape", {x, s.Vec({2, 2})}))};
  EXPECT_EQ(Steps(), "cpu:Reshape cpu:Cumsum");
  s.fetches = {s.g.Op("Add", {x, s.g.Op("Reshape", {x, s.Vec({4, 1})})})};
  EXPECT_EQ(Steps(), "CopyToDevice Reshape Add CopyToHost");
}

TEST_F(Placing, StringsStayOnTheHostEvenWhereTheGpuIsAskedFor) {
  s.fetches = {On("/gpu:0", s.g.Op("Reshape", {s.Feed(Vector<tstring>({"a"})), s.Vec({1, 1})}))};
  EXPECT_EQ(Steps(), "Reshape");
  ExpectSameAsOnCpu(s);
}

TEST_F(Placing, HonoursARequestForTheCpu) {
  for (const char* device : {"/cpu:0", "CPU:0", "/job:ps/task:1/device:CPU:*", "/device:CPU"}) {
    s.fetches = {On(device, s.g.Op("Neg", {x}))};
    EXPECT_EQ(Steps(), "cpu:Neg") << device;
  }
  s.fetches = {On("/job:cpu_pool/device:GPU:3", s.g.Op("Neg", {x}))};
  EXPECT_EQ(Steps(), "CopyToDevice Neg CopyToHost");
}

TEST_F(Placing, ARequestForTheGpuIsSoftByDefault) {
  s.fetches = {On("/device:GPU:0", OnlyOnCpu(x))};
  EXPECT_EQ(Steps(), "cpu:Cumsum");
  EXPECT_ERROR(s.Plan({.device = DeviceKind::kGpu, .soft_placement = false}).status(),
               InvalidArgument, "it cannot have '/device:GPU:0': no GPU kernel for Cumsum");
}

TEST_F(Placing, ClassJoinsNodesTransitivelyAndThroughAMissingOne) {
  const std::string first = s.g.Op("Neg", {OnlyOnCpu(x, Near("gone"))}, Near("gone"));
  const std::string second = s.Check("Exp", {first}, Near(first));
  EXPECT_EQ(Steps(), "cpu:Cumsum cpu:Neg cpu:Exp");
  EXPECT_TRUE(WhyOnCpu(second).starts_with("its _class joins it to node 'Cumsum_"));
  On("/gpu:0", second);
  EXPECT_EQ(Steps(), "cpu:Cumsum cpu:Neg CopyToDevice Exp CopyToHost");
}

TEST_F(Placing, IntegersInAClassDoNotKeepItsFloatsOffTheGpu) {
  const std::string y = s.Check("Neg", {x});
  s.Check("Neg", {s.Int(1)}, Near(y));
  EXPECT_EQ(Steps(), "CopyToDevice Neg cpu:Neg CopyToHost");
}

TEST_F(Placing, OpsOnOneVariableShareItsDevice) {
  for (const bool is_resource : {false, true}) {
    const std::string prefix = is_resource ? "Resource" : "";
    const std::string v = s.Variable(is_resource, {4});
    const std::string step =
        s.g.Op(prefix + "ApplyGradientDescent", {v, s.Const({}), s.Const({4})});
    s.targets = {step};
    EXPECT_TRUE(Steps().find("cpu:") == std::string::npos) << Steps();
    s.targets.push_back(s.g.Op(prefix + "ScatterMul", {v, s.Vec({1}), s.Const({1}), "^" + step}));
    EXPECT_TRUE(WhyOnCpu(step).starts_with("it shares state with node '" + prefix + "ScatterMul"));
    ExpectSameAsOnCpu(s);
  }
}

TEST_F(Placing, ALoopKeepsItsFloatsOnTheGpuAndItsPredicateOnTheHost) {
  TestLoop loop(&s.g, "loop", {s.Int(0), x});
  loop.While(s.g.Op("Less", {loop.Head(0), loop.Invariant(s.Int(3))}));
  s.fetches = {loop.End({s.g.Op("Add", {loop.Value(0), loop.Const(Scalar(1))}),
                         s.g.Op("Mul", {loop.Value(1), loop.Invariant(s.Const({4}))})})[1]};
  for (const PlannedStep& step : ValueOf(s.Plan()).steps) {
    if (!step.parent) continue;
    EXPECT_FALSE(step.is_copy) << step.name;
    EXPECT_EQ(step.is_on_gpu, step.outputs[0].dtype == DT_FLOAT) << step.name;
  }
  ExpectSameAsOnCpu(s);
}

TEST_F(Placing, AFunctionFollowsACallerOnTheCpu) {
  const NameAttrList negate =
      TestFunction("negate", {DT_FLOAT},
                   [](TestGraph& g, const Names& in) -> Names { return {g.Op("Neg", in)}; });
  s.fetches = {On("/cpu:0", s.g.Op("PartitionedCall", {x}, CallOf(negate)))};
  EXPECT_EQ(Steps(), "cpu:Neg");
  EXPECT_EQ(Steps({.optimize = false, .device = DeviceKind::kGpu}), "cpu:PartitionedCall cpu:Neg");
}

TEST_F(Placing, DotEscapesNames) {
  s.fetches = {s.g.Add("a\"]; b\\&\n", "Neg", {x})};
  const std::string dot = PlanAsDot(ValueOf(s.Plan()));
  EXPECT_NE(dot.find(R"(step_1 [label="Neg\na\"]; b\\&amp;\\n", fillcolor=palegreen];)"), dot.npos)
      << dot;
  EXPECT_NE(dot.find("step_0 -> step_1;"), dot.npos) << dot;
}

}  // namespace
}  // namespace graphrun::test
