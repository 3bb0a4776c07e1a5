#include "runtime/registry/op.h"

#include "runtime/registry/kernel_registry.h"
#include "runtime/registry/lowered_trait.h"
#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

OpDef Parse(const OpDefBuilder& builder) { return ValueOf(builder.Finalize()).def; }

AttrDef ParseAttr(const std::string& spec) { return Parse(OpDefBuilder("Op").Attr(spec)).attrs[0]; }

std::string DefaultOf(const std::string& spec) {
  return ParseAttr(spec).default_value->DebugString();
}

Status AttrError(const std::string& spec) {
  return OpDefBuilder("Op").Attr(spec).Finalize().status();
}

Status InputError(const std::string& spec) {
  OpDefBuilder op("Op");
  op.Attr("T: type").Attr("L: list(type)").Attr("N: int").Attr("M: int >= -1").Attr("s: string");
  return op.Input(spec).Finalize().status();
}

TEST(OpSpec, HasEveryAttrType) {
  for (const std::string type :
       {"string", "int", "float", "bool", "type", "shape", "tensor", "func"}) {
    for (const std::string& spelling : {type, "list(" + type + ")"}) {
      const AttrDef attr = ParseAttr("a: " + spelling);
      EXPECT_EQ(AttrTypeString(attr.kind, attr.is_list), spelling);
    }
  }
}

TEST(OpSpec, HasEnumsAndUnions) {
  EXPECT_EQ(ParseAttr(R"(e: {'it\'s', "b"})").allowed_values.DebugString(), "['it's', 'b']");
  EXPECT_EQ(ParseAttr("t: list({int32, float32, bool}) >= 3").allowed_values.DebugString(),
            "[int32, float, bool]");
  EXPECT_EQ(ParseAttr("t: numbertype").allowed_values.types(), NumberTypes());
  EXPECT_EQ(ParseAttr("t: numerictype").allowed_values.types(), NumberTypes());
  EXPECT_EQ(ParseAttr("t: realnumbertype").allowed_values.types(), RealNumberTypes());
  EXPECT_EQ(ParseAttr("t: {quantizedtype, bool, qint8}").allowed_values.size(), 6);
}

TEST(OpSpec, HasDefaultsOfEveryType) {
  EXPECT_EQ(DefaultOf("s: string = 'foo'"), "'foo'");
  EXPECT_EQ(DefaultOf("i: int >= 1 = 1"), "1");
  EXPECT_EQ(DefaultOf("f: float = -1.5e2"), "-150");
  EXPECT_EQ(DefaultOf("b: bool = true"), "true");
  EXPECT_EQ(DefaultOf("ty: type = DT_INT32"), "int32");
  EXPECT_EQ(DefaultOf("sh: shape = { dim { size: 1 } dim { size: -1 } }"), "[1,?]");
  EXPECT_EQ(DefaultOf("fn: func = { name: 'body' }"), "body");
  EXPECT_EQ(DefaultOf("l: list(int) = []"), "[]");
  EXPECT_EQ(DefaultOf("l: list(int) = [2, 3]"), "[2, 3]");
  EXPECT_EQ(DefaultOf("l: list(shape) = [{}, { unknown_rank: true }]"), "[[], ?]");
  const AttrDef tensor = ParseAttr("te: tensor = { dtype: DT_INT32 int_val: 5 }");
  EXPECT_TENSOR(ValueOf(tensor.default_value->tensor().Load()), Scalar<int32>(5));
}

TEST(OpSpec, ListsHaveOneTensorUnlessStated) {
  const OpDef def = Parse(OpDefBuilder("Op")
                              .Input("a: Ref(N * T)")
                              .Input("b: M*int32")
                              .Output("c: L")
                              .Attr("N: int")
                              .Attr("M: int >= 0")
                              .Attr("L: list(type)")
                              .Attr("T: type"));
  EXPECT_EQ(def.FindAttr("N")->minimum, 1);
  EXPECT_EQ(def.FindAttr("M")->minimum, 0);
  EXPECT_EQ(def.FindAttr("L")->minimum, 1);
  EXPECT_TRUE(def.inputs[0].is_ref);
  EXPECT_EQ(def.inputs[0].number_attr, "N");
  EXPECT_EQ(def.inputs[0].type_attr, "T");
  EXPECT_EQ(def.inputs[1].type, DT_INT32);
  EXPECT_EQ(def.outputs[0].type_list_attr, "L");
}

TEST(OpSpec, KeepsFlagsAndDocs) {
  const OpDef def = Parse(OpDefBuilder("Addons>Op")
                              .Input("x: float")
                              .SetIsStateful()
                              .Deprecated(7, "use another")
                              .Doc("\nDoes it.\n\nNote: at length.\n\nx: The\n  input.\n"));
  EXPECT_TRUE(def.is_stateful);
  EXPECT_EQ(def.deprecation->version, 7);
  EXPECT_EQ(def.summary, "Does it.");
  EXPECT_EQ(def.description, "Note: at length.");
  EXPECT_EQ(def.inputs[0].description, "The\ninput.");
}

TEST(OpSpec, AnErrorNamesTheOpAndThePlace) {
  EXPECT_ERROR(OpDefBuilder("Bad", "bad.cc", 12).Attr("n: integer").Finalize().status(),
               InvalidArgument,
               R"(op 'Bad' (bad.cc:12): Attr("n: integer"): column 4: expected an attr type)");
}

TEST(OpSpec, RefusesBadAttrs) {
  EXPECT_ERROR(AttrError("1a: int"), InvalidArgument, "starts with a letter");
  EXPECT_ERROR(AttrError("a int"), InvalidArgument, "expected ':'");
  EXPECT_ERROR(AttrError("float: int"), InvalidArgument, "named like a dtype");
  EXPECT_ERROR(AttrError("a: list(list(int))"), InvalidArgument, "not a list");
  EXPECT_ERROR(AttrError("a: {}"), InvalidArgument, "expected a dtype");
  EXPECT_ERROR(AttrError("a: {'x', int32}"), InvalidArgument, "expected a quoted string");
  EXPECT_ERROR(AttrError("a: {'x}"), InvalidArgument, "no closing quote");
  EXPECT_ERROR(AttrError("a: float >= 1"), InvalidArgument, "only ints and lists");
  EXPECT_ERROR(AttrError("a: int junk"), InvalidArgument, "unexpected 'junk'");
  EXPECT_ERROR(AttrError("a: int = 1.5"), InvalidArgument, "not a valid int");
  EXPECT_ERROR(AttrError("a: list(int) = 1"), InvalidArgument, "[brackets]");
  EXPECT_ERROR(AttrError("a: int >= 2 = 1"), InvalidArgument, "the default: expected at least 2");
  EXPECT_ERROR(AttrError("a: {float} = DT_INT32"), InvalidArgument, "int32 is not one of [float]");
}

TEST(OpSpec, RefusesBadArgumentsAndNames) {
  EXPECT_ERROR(InputError("x: U"), InvalidArgument, "found 'U'");
  EXPECT_ERROR(InputError("x: s"), InvalidArgument, "has type string");
  EXPECT_ERROR(InputError("x: N * L"), InvalidArgument, "has type list(type)");
  EXPECT_ERROR(InputError("x: T * T"), InvalidArgument, "int attrs");
  EXPECT_ERROR(InputError("x: M * T"), InvalidArgument, "cannot be negative");
  EXPECT_ERROR(InputError("x: Ref(T"), InvalidArgument, "expected ')'");
  EXPECT_ERROR(InputError("s: T"), InvalidArgument, "'s' is used twice");
  EXPECT_ERROR(OpDefBuilder("lower").Finalize().status(), InvalidArgument, "CamelCase");
}

REGISTER_OP("TestTwice");
REGISTER_OP("TestTwice");

TEST(OpRegistry, ReportsTwoOpsOfOneName) {
  EXPECT_ERROR(FindOp("TestTwice").status(), AlreadyExists, "repeats op 'TestTwice'");
  EXPECT_EQ(ValueOf(FindOp("TestNever")), nullptr);
}

TEST(OpRegistry, EveryBuiltInOpAndKernelIsValid) {
  int checked = 0;
  for (const std::string& name : RegisteredOpNames()) {
    if (name.starts_with("Test")) continue;
    const RegisteredOp& op = *ValueOf(FindOp(name));
    EXPECT_TRUE(op.shape_fn || op.def.outputs.empty() || op.trait<trait::Lowered>() != nullptr)
        << name << " has no shape function";
    for (const KernelDef* kernel : KernelsForOp(name)) EXPECT_OK(kernel->Validate(op.def));
    ++checked;
  }
  EXPECT_GT(checked, 0);
}

TEST(AttrMap, ChecksTypeAndRangeWhenReading) {
  const AttrMap attrs = {{"big", int64_t{1} << 40}, {"list", Ints{1, 2}}, {"none", AttrValue()}};
  int32 number = 0;
  std::vector<int32> numbers;
  std::vector<std::string> strings = {"stale"};
  EXPECT_ERROR(attrs.Get("big", &number), InvalidArgument, "does not fit");
  EXPECT_ERROR(attrs.Get("list", &number), InvalidArgument, "expected int, found list(int)");
  EXPECT_ERROR(attrs.Get("absent", &number), NotFound, "'absent'");
  ASSERT_OK(attrs.Get("list", &numbers));
  EXPECT_EQ(numbers, std::vector<int32>({1, 2}));
  ASSERT_OK(attrs.Get("none", &strings));
  EXPECT_TRUE(strings.empty());
}

}  // namespace
}  // namespace graphrun::test
