// Math ops whose every output element follows from the inputs' elements in the same place.
#include "ops/each_element_trait.h"
#include "ops/math/elementwise_shapes.h"
#include "ops/symbolic_inference.h"
#include "runtime/registry/common_shape_fns.h"
#include "runtime/registry/op.h"
#include "runtime/registry/op_roles.h"
#include "runtime/registry/size_traits.h"

namespace graphrun {
namespace {

using shape_inference::DimensionHandle;
using shape_inference::InferenceContext;
using shape_inference::ShapeHandle;

constexpr char kFloats[] = "T: {bfloat16, half, float, double}";
constexpr char kFloatsOrComplex[] = "T: {bfloat16, half, float, double, complex64, complex128}";
constexpr char kSignedNumbers[] =
    "T: {bfloat16, half, float, double, int8, int16, int32, int64, complex64, complex128}";
constexpr char kRealNumbers[] = "T: realnumbertype";
constexpr char kNumbers[] = "T: {realnumbertype, complex64, complex128}";
constexpr char kWideFloats[] = "T: {float, double}";
constexpr char kIntegers[] = "T: {int8, int16, int32, int64, uint8, uint16, uint32, uint64}";

#define REGISTER_UNARY_OP(name, y_type) \
  REGISTER_OP(name)                     \
      .Input("x: T")                    \
      .Output("y: " y_type)             \
      .Trait(trait::Elementwise{name})  \
      .SetShapeFn(shape_inference::UnchangedShape)

REGISTER_UNARY_OP("Neg", "T")
    .Attr(kSignedNumbers)
    .Trait(trait::CombinesSizes{SizeOperation::kNegate});
REGISTER_UNARY_OP("Abs", "T").Attr("T: {bfloat16, half, float, double, int8, int16, int32, int64}");
REGISTER_UNARY_OP("Sign", "T").Attr(kSignedNumbers);
REGISTER_UNARY_OP("Square", "T").Attr(kNumbers);
REGISTER_UNARY_OP("Reciprocal", "T").Attr(kSignedNumbers);
REGISTER_UNARY_OP("Inv", "T").Attr(kSignedNumbers);
REGISTER_UNARY_OP("Sqrt", "T").Attr(kFloatsOrComplex);
REGISTER_UNARY_OP("Rsqrt", "T").Attr(kFloatsOrComplex);
REGISTER_UNARY_OP("Exp", "T").Attr(kFloatsOrComplex);
REGISTER_UNARY_OP("Log", "T").Attr(kFloatsOrComplex);
REGISTER_UNARY_OP("Log1p", "T").Attr(kFloatsOrComplex);
REGISTER_UNARY_OP("Sin", "T").Attr(kFloatsOrComplex);
REGISTER_UNARY_OP("Cos", "T").Attr(kFloatsOrComplex);
REGISTER_UNARY_OP("Tanh", "T").Attr(kFloatsOrComplex);
REGISTER_UNARY_OP("Sigmoid", "T").Attr(kFloatsOrComplex).Trait(trait::GivesProbabilities{});
REGISTER_UNARY_OP("Erf", "T").Attr(kFloats);
REGISTER_UNARY_OP("Erfc", "T").Attr(kFloats);
REGISTER_UNARY_OP("Floor", "T").Attr(kFloats);
REGISTER_UNARY_OP("Ceil", "T").Attr(kFloats);
REGISTER_UNARY_OP("Round", "T").Attr(kSignedNumbers);
REGISTER_UNARY_OP("IsNan", "bool").Attr(kFloats);
REGISTER_UNARY_OP("IsInf", "bool").Attr(kFloats);
REGISTER_UNARY_OP("IsFinite", "bool").Attr(kFloats);
REGISTER_UNARY_OP("Rint", "T").Attr(kFloats);
REGISTER_UNARY_OP("Expm1", "T").Attr(kFloatsOrComplex);
REGISTER_UNARY_OP("Sinh", "T").Attr(kFloatsOrComplex);
REGISTER_UNARY_OP("Cosh", "T").Attr(kFloatsOrComplex);
REGISTER_UNARY_OP("Asinh", "T").Attr(kFloatsOrComplex);
REGISTER_UNARY_OP("Acosh", "T").Attr(kFloatsOrComplex);
REGISTER_UNARY_OP("Atanh", "T").Attr(kFloatsOrComplex);
REGISTER_UNARY_OP("Lgamma", "T").Attr(kFloats);
REGISTER_UNARY_OP("Digamma", "T").Attr(kFloats);
REGISTER_UNARY_OP("Ndtri", "T").Attr(kFloats);
REGISTER_UNARY_OP("Erfinv", "T").Attr(kFloats);
REGISTER_UNARY_OP("BesselI0", "T").Attr(kFloats);
REGISTER_UNARY_OP("BesselI0e", "T").Attr(kFloats);
REGISTER_UNARY_OP("BesselI1", "T").Attr(kFloats);
REGISTER_UNARY_OP("BesselI1e", "T").Attr(kFloats);
REGISTER_UNARY_OP("BesselJ0", "T").Attr(kFloats);
REGISTER_UNARY_OP("BesselJ1", "T").Attr(kFloats);
REGISTER_UNARY_OP("BesselK0", "T").Attr(kFloats);
REGISTER_UNARY_OP("BesselK0e", "T").Attr(kFloats);
REGISTER_UNARY_OP("BesselK1", "T").Attr(kFloats);
REGISTER_UNARY_OP("BesselK1e", "T").Attr(kFloats);
REGISTER_UNARY_OP("BesselY0", "T").Attr(kFloats);
REGISTER_UNARY_OP("BesselY1", "T").Attr(kFloats);
REGISTER_UNARY_OP("Dawsn", "T").Attr(kFloats);
REGISTER_UNARY_OP("Expint", "T").Attr(kFloats);
REGISTER_UNARY_OP("FresnelCos", "T").Attr(kFloats);
REGISTER_UNARY_OP("FresnelSin", "T").Attr(kFloats);
REGISTER_UNARY_OP("Spence", "T").Attr(kFloats);
REGISTER_UNARY_OP("Invert", "T").Attr(kIntegers);
REGISTER_UNARY_OP("PopulationCount", "uint8").Attr(kIntegers);

// Only old releases allowed integers for these four.
REGISTER_UNARY_OP("Tan", "T").Attr(kSignedNumbers);
REGISTER_UNARY_OP("Asin", "T").Attr(kSignedNumbers);
REGISTER_UNARY_OP("Acos", "T").Attr(kSignedNumbers);
REGISTER_UNARY_OP("Atan", "T").Attr(kSignedNumbers);

REGISTER_OP("LogicalNot")
    .Input("x: bool")
    .Output("y: bool")
    .Trait(trait::Elementwise{"LogicalNot"})
    .SetShapeFn(shape_inference::UnchangedShape)
    .Trait(trait::CombinesSizes{SizeOperation::kNot});

#define REGISTER_BINARY_FORMULA(name, formula, operand_type, z_type) \
  REGISTER_OP(name)                                                  \
      .Input("x: " operand_type)                                     \
      .Input("y: " operand_type)                                     \
      .Output("z: " z_type)                                          \
      .Trait(trait::Elementwise{formula})                            \
      .SetShapeFn(shape_inference::BroadcastBinaryOpShapeFn)
#define REGISTER_BINARY_OP(name, operand_type, z_type) \
  REGISTER_BINARY_FORMULA(name, name, operand_type, z_type)

REGISTER_BINARY_OP("Add", "T", "T")
    .Attr(
        "T: {bfloat16, half, float, double, uint8, int8, int16, int32, int64, complex64, "
        "complex128, string}")
    .Trait(trait::CombinesSizes{SizeOperation::kAdd});
REGISTER_BINARY_FORMULA("AddV2", "Add", "T", "T")
    .Attr(kNumbers)
    .SetIsCommutative()
    .SetIsAggregate()
    .Trait(trait::CombinesSizes{SizeOperation::kAdd});
REGISTER_BINARY_OP("Sub", "T", "T")
    .Attr(kNumbers)
    .Trait(trait::CombinesSizes{SizeOperation::kSubtract});
REGISTER_BINARY_OP("Mul", "T", "T")
    .Attr(kNumbers)
    .SetIsCommutative()
    .Trait(trait::CombinesSizes{SizeOperation::kMultiply});
REGISTER_BINARY_OP("Div", "T", "T").Attr(kNumbers);
REGISTER_BINARY_FORMULA("RealDiv", "Div", "T", "T").Attr(kNumbers);
REGISTER_BINARY_OP("DivNoNan", "T", "T").Attr(kFloatsOrComplex);
REGISTER_BINARY_OP("MulNoNan", "T", "T").Attr(kFloatsOrComplex);
REGISTER_BINARY_OP("TruncateDiv", "T", "T").Attr(kNumbers);
REGISTER_BINARY_OP("FloorDiv", "T", "T")
    .Attr(kNumbers)
    .Trait(trait::CombinesSizes{SizeOperation::kFloorDiv});
REGISTER_BINARY_OP("Mod", "T", "T").Attr("T: {int32, int64, half, bfloat16, float, double}");
REGISTER_BINARY_OP("TruncateMod", "T", "T")
    .Attr("T: {int32, int64, bfloat16, half, float, double}");
REGISTER_BINARY_OP("FloorMod", "T", "T")
    .Attr(kRealNumbers)
    .Trait(trait::CombinesSizes{SizeOperation::kFloorMod});
REGISTER_BINARY_OP("Maximum", "T", "T")
    .Attr(kRealNumbers)
    .Trait(trait::CombinesSizes{SizeOperation::kMax})
    .Trait(trait::Clamps{});
REGISTER_BINARY_OP("Minimum", "T", "T")
    .Attr(kRealNumbers)
    .Trait(trait::CombinesSizes{SizeOperation::kMin})
    .Trait(trait::Clamps{});
REGISTER_BINARY_OP("Pow", "T", "T").Attr(kSignedNumbers);
REGISTER_BINARY_OP("SquaredDifference", "T", "T")
    .Attr("T: {bfloat16, half, float, double, int32, int64, complex64, complex128}")
    .SetIsCommutative();
REGISTER_BINARY_OP("Xdivy", "T", "T").Attr(kFloatsOrComplex);
REGISTER_BINARY_OP("Xlogy", "T", "T").Attr(kFloatsOrComplex);
REGISTER_BINARY_OP("Xlog1py", "T", "T").Attr(kFloatsOrComplex);
REGISTER_BINARY_OP("BitwiseAnd", "T", "T").Attr(kIntegers).SetIsCommutative();
REGISTER_BINARY_OP("BitwiseOr", "T", "T").Attr(kIntegers).SetIsCommutative();
REGISTER_BINARY_OP("BitwiseXor", "T", "T").Attr(kIntegers).SetIsCommutative();
REGISTER_BINARY_OP("LeftShift", "T", "T").Attr(kIntegers);
REGISTER_BINARY_OP("RightShift", "T", "T").Attr(kIntegers);

// For the functions whose arguments have names of their own.
#define REGISTER_FUNCTION_OF(name, first, second, result) \
  REGISTER_OP(name)                                       \
      .Input(first ": T")                                 \
      .Input(second ": T")                                \
      .Output(result ": T")                               \
      .SetShapeFn(shape_inference::BroadcastBinaryOpShapeFn)

REGISTER_FUNCTION_OF("Atan2", "y", "x", "z").Attr(kFloats);
REGISTER_FUNCTION_OF("Igamma", "a", "x", "z").Attr(kFloats);
REGISTER_FUNCTION_OF("Igammac", "a", "x", "z").Attr(kFloats);
REGISTER_FUNCTION_OF("IgammaGradA", "a", "x", "z").Attr(kWideFloats);
REGISTER_FUNCTION_OF("RandomGammaGrad", "alpha", "sample", "output").Attr(kWideFloats);
REGISTER_FUNCTION_OF("Polygamma", "a", "x", "z").Attr(kWideFloats);
REGISTER_FUNCTION_OF("Zeta", "x", "q", "z").Attr(kWideFloats);
REGISTER_FUNCTION_OF("NextAfter", "x1", "x2", "output").Attr("T: {double, float} = DT_FLOAT");

REGISTER_OP("Betainc")
    .Input("a: T")
    .Input("b: T")
    .Input("x: T")
    .Output("z: T")
    .Attr(kWideFloats)
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return BetaincShape(c.shape(0), c.shape(1), c.shape(2));
    }));

REGISTER_OP("Cross")
    .Input("a: T")
    .Input("b: T")
    .Output("product: T")
    .Attr(kRealNumbers)
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return CrossShape(c.shape(0), c.shape(1));
    }));

REGISTER_OP("ClipByValue")
    .Input("t: T")
    .Input("clip_value_min: T")
    .Input("clip_value_max: T")
    .Output("output: T")
    .Attr("T: numbertype")
    .Trait(trait::Clamps{})
    .SetShapeFn(shape_inference::UnchangedShape);

REGISTER_BINARY_OP("Less", "T", "bool")
    .Attr(kRealNumbers)
    .Trait(trait::CombinesSizes{SizeOperation::kLess});
REGISTER_BINARY_OP("LessEqual", "T", "bool")
    .Attr(kRealNumbers)
    .Trait(trait::CombinesSizes{SizeOperation::kLessEqual});
REGISTER_BINARY_OP("Greater", "T", "bool")
    .Attr(kRealNumbers)
    .Trait(trait::CombinesSizes{SizeOperation::kGreater});
REGISTER_BINARY_OP("GreaterEqual", "T", "bool")
    .Attr(kRealNumbers)
    .Trait(trait::CombinesSizes{SizeOperation::kGreaterEqual});
REGISTER_BINARY_OP("LogicalAnd", "bool", "bool")
    .SetIsCommutative()
    .Trait(trait::CombinesSizes{SizeOperation::kMin});
REGISTER_BINARY_OP("LogicalOr", "bool", "bool")
    .SetIsCommutative()
    .Trait(trait::CombinesSizes{SizeOperation::kMax});

Status EqualityShape(InferenceContext* c) {
  ShapeHandle shape;
  TF_RETURN_IF_ERROR(BroadcastBinaryOpOutputShapeFnHelper(
      c, c->input(0), c->input(1), c->attrs().at("incompatible_shape_error").b(), &shape));
  c->set_output(0, shape);
  return OkStatus();
}

#define REGISTER_EQUALITY_OP(name)                   \
  REGISTER_OP(name)                                  \
      .Input("x: T")                                 \
      .Input("y: T")                                 \
      .Output("z: bool")                             \
      .Attr("T: type")                               \
      .Attr("incompatible_shape_error: bool = true") \
      .Trait(trait::ActsOnEachElement{})             \
      .SetIsCommutative()                            \
      .SetShapeFn(EqualityShape)

REGISTER_EQUALITY_OP("Equal").Trait(trait::CombinesSizes{SizeOperation::kEqual});
REGISTER_EQUALITY_OP("NotEqual").Trait(trait::CombinesSizes{SizeOperation::kNotEqual});

REGISTER_OP("ApproximateEqual")
    .Input("x: T")
    .Input("y: T")
    .Output("z: bool")
    .Attr("T: numbertype")
    .Attr("tolerance: float = 0.00001")
    .SetIsCommutative()
    .SetShapeFn(shape_inference::MergeBothInputsShapeFn);

Status AddNShape(InferenceContext* c) {
  ShapeHandle shape = c->input(0);
  for (int i = 1; i < c->num_inputs(); ++i) {
    ShapeHandle merged;
    if (!c->Merge(shape, c->input(i), &merged).ok()) {
      return AddNShapeMismatch(shape.ToPartialShape(), i, c->input_shape(i));
    }
    shape = merged;
  }
  c->set_output(0, shape);
  return OkStatus();
}

REGISTER_OP("AddN")
    .Input("inputs: N * T")
    .Output("sum: T")
    .Attr("N: int >= 1")
    .Attr("T: {numbertype, variant}")
    .SetIsCommutative()
    .SetIsAggregate()
    .SetShapeFn(AddNShape);

REGISTER_OP("AccumulateNV2")
    .Input("inputs: N * T")
    .Output("sum: T")
    .Attr("N: int >= 1")
    .Attr("T: numbertype")
    .Attr("shape: shape")
    .SetIsCommutative()
    .SetIsAggregate()
    .SetShapeFn(shape_inference::ExplicitShape);

Status BiasAddShape(InferenceContext* c) {
  ShapeHandle value = c->input(0);
  ShapeHandle bias;
  TF_RETURN_IF_ERROR(errors::WithContext(c->WithRank(c->input(1), 1, &bias), "bias"));
  if (c->RankKnown(value)) {
    TF_ASSIGN_OR_RETURN(const int axis, BiasAxis(value.ToPartialShape().dim_sizes(),
                                                 bias.ToPartialShape().dim_sizes(),
                                                 BiasIsChannelsFirst(c->node())));
    DimensionHandle channels;
    TF_RETURN_IF_ERROR(c->Merge(c->Dim(value, axis), c->Dim(bias, 0), &channels));
    TF_RETURN_IF_ERROR(c->ReplaceDim(value, axis, channels, &value));
  }
  c->set_output(0, value);
  return OkStatus();
}

REGISTER_OP("BiasAdd")
    .Input("value: T")
    .Input("bias: T")
    .Output("output: T")
    .Attr("T: numbertype")
    .Attr("data_format: {'NHWC', 'NCHW'} = 'NHWC'")
    .Trait(trait::Elementwise{"BiasAdd"})
    .SetShapeFn(BiasAddShape);

REGISTER_OP("BiasAddV1")
    .Input("value: T")
    .Input("bias: T")
    .Output("output: T")
    .Attr("T: numbertype")
    .Trait(trait::Elementwise{"BiasAdd"})
    .SetShapeFn(BiasAddShape);

Status SelectShape(InferenceContext* c) {
  TF_RETURN_IF_ERROR(CheckSelectShapes(c->input_shape(0), c->input_shape(1), c->input_shape(2)));
  ShapeHandle shape;
  TF_RETURN_IF_ERROR(c->Merge(c->input(1), c->input(2), &shape));
  ShapeHandle condition = c->input(0);
  if (c->Rank(condition) > 1) {
    TF_RETURN_IF_ERROR(c->Merge(shape, condition, &shape));
  } else if (c->Rank(condition) == 1 && c->RankKnown(shape)) {
    TF_RETURN_IF_ERROR(c->MergePrefix(shape, condition, &shape, &condition));
  }
  c->set_output(0, shape);
  return OkStatus();
}

Status SelectV2Shape(InferenceContext* c) {
  ShapeHandle shape = c->input(1);
  for (const int other : {2, 0}) {
    TF_RETURN_IF_ERROR(BroadcastBinaryOpOutputShapeFnHelper(
        c, shape, c->input(other), /*incompatible_shape_error=*/true, &shape));
  }
  c->set_output(0, shape);
  return OkStatus();
}

REGISTER_OP("Select")
    .Input("condition: bool")
    .Input("t: T")
    .Input("e: T")
    .Output("output: T")
    .Attr("T: type")
    .Trait(trait::PassesOn{{1, 2}})
    .SetShapeFn(SelectShape)
    .Trait(trait::CombinesSizes{SizeOperation::kSelect});

REGISTER_OP("SelectV2")
    .Input("condition: bool")
    .Input("t: T")
    .Input("e: T")
    .Output("output: T")
    .Attr("T: type")
    .Trait(trait::PassesOn{{1, 2}})
    .Trait(trait::ActsOnEachElement{})
    .SetShapeFn(SelectV2Shape)
    .Trait(trait::CombinesSizes{SizeOperation::kSelect});

REGISTER_OP("Cast")
    .Input("x: SrcT")
    .Output("y: DstT")
    .Attr("SrcT: type")
    .Attr("DstT: type")
    .Attr("Truncate: bool = false")
    .Trait(trait::ActsOnEachElement{})
    .Trait(trait::PassesOn{})
    .SetShapeFn(shape_inference::UnchangedShape)
    .Trait(trait::CombinesSizes{SizeOperation::kCast});

}  // namespace
}  // namespace graphrun
