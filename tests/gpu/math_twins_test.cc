// Element-wise ops, reductions and products.
#include <limits>

#include "tests/gpu/twin_cases.h"

namespace graphrun::test {
namespace {

// Some of the trailing sizes of `shape`, with some set to 1.
TensorShape BroadcastableTo(Scene& s, const TensorShape& shape) {
  TensorShape result;
  for (int axis = static_cast<int>(s.Size(0, shape.dims() / 2)); axis < shape.dims(); ++axis) {
    result.AddDim(s.Flip() ? 1 : shape.dim_size(axis));
  }
  return result;
}

std::string Specials(Scene& s, const TensorShape& shape) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  return s.Feed(Numbers(s.dtype, shape, {std::nan(""), kInfinity, -kInfinity, 0, -1.5, 2.5}));
}

const TwinCase kUnary("Unary", [](Scene& s) {
  const std::string x = s.X(s.Shape(static_cast<int>(s.Size(0, 3)), 0, 12), -8, 8);
  const std::string specials = Specials(s, {6});
  for (const char* op :
       {"Neg",  "Abs",   "Sign",    "Square",   "Reciprocal", "Inv",      "Sqrt",  "Rsqrt",
        "Exp",  "Log",   "Log1p",   "Sin",      "Cos",        "Erf",      "Erfc",  "Floor",
        "Ceil", "Round", "IsNan",   "IsInf",    "IsFinite",   "Relu",     "Relu6", "Elu",
        "Selu", "Tanh",  "Sigmoid", "Softplus", "Softsign",   "LeakyRelu"}) {
    s.Check(op, {x});
    s.Check(op, {specials});
  }
});

const TwinCase kBinary("Binary", [](Scene& s) {
  // Rank 7 can be too deep for one launch.
  const TensorShape shape = s.Flip() ? s.Shape(7, 2, 3) : s.Shape(3, 0, 9);
  const std::string x = s.X(BroadcastableTo(s, shape));
  const std::string y = s.X(BroadcastableTo(s, shape));
  const std::string rows = Specials(s, {6, 1});
  const std::string columns = Specials(s, {6});
  for (const char* op :
       {"Add",      "AddV2",    "Sub",      "Mul",       "Div",     "RealDiv",
        "DivNoNan", "MulNoNan", "FloorDiv", "FloorMod",  "Pow",     "SquaredDifference",
        "Maximum",  "Minimum",  "Less",     "LessEqual", "Greater", "GreaterEqual",
        "Equal",    "NotEqual"}) {
    s.Check(op, {x, y});
    s.Check(op, {rows, columns});
  }
  s.Check("Sub", {s.X({2, 1, 2, 1, 2, 1, 3}), s.X({2, 1, 3, 1, 2, 1})});
  s.Check(s.Flip() ? "Equal" : "NotEqual", {s.X({2}), s.X({3})},
          {{"incompatible_shape_error", false}});
  const std::string less = s.Check("Less", {x, y});
  s.Check("LogicalAnd", {less, s.Check("IsNan", {x})});
  s.Check("LogicalOr", {s.Check("LogicalNot", {less}), s.Check("IsFinite", {y})});
  s.Check("SelectV2", {less, x, s.X(BroadcastableTo(s, shape))});
});

const TwinCase kSameShape("SameShape", [](Scene& s) {
  const TensorShape shape = s.Shape(4, 0, 6);
  const std::string x = s.X(shape, -8, 8);
  const std::string y = s.X(shape, -8, 8);
  for (const char* op : {"ReluGrad", "Relu6Grad", "LeakyReluGrad", "EluGrad", "SeluGrad",
                         "SoftplusGrad", "SoftsignGrad", "TanhGrad", "SigmoidGrad", "SqrtGrad",
                         "RsqrtGrad", "ReciprocalGrad", "InvGrad"}) {
    s.Check(op, {x, y});
  }
  s.Check("AddN", {x});
  s.Check("AddN", {s.g.Op("Neg", {x}), y, x});
  s.Check("BiasAdd", {x, s.X({shape.dim_size(1)})}, {{"data_format", "NCHW"}});
  s.Check("BiasAddV1", {x, s.X({shape.dim_size(3)})});
  s.Check("BiasAddGrad", {x}, {{"data_format", s.Flip() ? "NCHW" : "NHWC"}});
  for (const TensorShape& condition : {shape, TensorShape({shape.dim_size(0)}), TensorShape()}) {
    s.Check("Select", {s.g.Op("Less", {s.X(condition), s.X({})}), x, y});
  }
});

const TwinCase kCast("Cast", [](Scene& s) {
  const std::string x = s.X({20}, 0, 200);
  for (const DataType other :
       {DT_FLOAT, DT_DOUBLE, DT_HALF, DT_BFLOAT16, DT_BOOL, DT_UINT8, DT_INT32, DT_INT64}) {
    const std::string cast = s.Check("Cast", {x}, {{"DstT", other}, {"Truncate", s.Flip()}});
    s.Check("Cast", {cast}, {{"DstT", s.dtype}});
    s.Check("Cast", {Specials(s, {6})}, {{"DstT", other}});
  }
});

const TwinCase kReductions("Reductions", [](Scene& s) {
  const TensorShape shape = s.Shape(4, 0, 7);
  Ints axes;
  for (int axis = 0; axis < 4; ++axis) {
    if (s.Flip()) axes.push_back(s.Flip() ? axis : axis - 4);
  }
  const std::string x = s.X(shape, 0.9, 1.1);
  for (const char* op : {"Sum", "Mean", "Prod", "Max", "Min"}) {
    s.Check(op, {x, s.Vec(axes)}, {{"keep_dims", s.Flip()}});
    s.Check(op, {Specials(s, {3, 2}), s.Int(1)});
  }
  s.Check("L2Loss", {x});
  // Long enough for several passes.
  s.Check("Sum", {s.X({2, s.Size(4000, 9000)}, 0, 1), s.Int(1)});
  s.Check("Mean", {s.X({s.Size(4000, 5000), 3}, 0, 1), s.Int(0)});
  s.Check("Max", {s.X({70, 3, 40}), s.Vec({0, 2})});
});

const TwinCase kSearches("Searches", [](Scene& s) {
  // Rounding makes ties, in different lanes.
  const std::string x = s.g.Op("Round", {s.X({s.Size(1, 3), s.Size(1, 100), s.Size(1, 4)})});
  for (const char* op : {"ArgMax", "ArgMin"}) {
    s.Check(op, {x, s.Int(static_cast<int>(s.Size(-3, 2)))},
            {{"output_type", s.Flip() ? DT_INT32 : DT_INT64}});
    s.Check(op, {Specials(s, {3, 2}), s.Int(s.Flip() ? 1 : 0)});
  }
});

const TwinCase kSoftmax("Softmax", [](Scene& s) {
  const int64_t rows = s.Size(0, 5);
  const int64_t classes = s.Size(1, 90);
  const std::string logits = s.X({rows, classes}, -30, 30);
  s.Check("Softmax", {logits});
  s.Check("LogSoftmax", {s.g.Op("Neg", {logits})});
  s.Check("SoftmaxCrossEntropyWithLogits", {logits, s.X({s.Flip() ? rows : 1, classes}, 0, 1)});
  Ints labels(rows);
  for (int64_t& label : labels) label = s.Size(0, classes - 1);
  s.Check("SparseSoftmaxCrossEntropyWithLogits", {logits, s.Vec(labels)});
});

const TwinCase kProducts("Products", [](Scene& s) {
  const int64_t rows = s.Size(0, 20);
  const int64_t depth = s.Size(0, 20);
  const int64_t columns = s.Size(1, 20);
  const bool turn_a = s.Flip();
  const bool turn_b = s.Flip();
  const auto matrices = [&s](TensorShape batch, int64_t m, int64_t n, bool is_turned) {
    batch.AppendShape(is_turned ? TensorShape({n, m}) : TensorShape({m, n}));
    return s.X(batch);
  };
  const auto product = [&](const char* op, const TensorShape& a, const TensorShape& b) {
    const bool is_plain = std::string_view(op) == "MatMul";
    s.Check(op, {matrices(a, rows, depth, turn_a), matrices(b, depth, columns, turn_b)},
            {{is_plain ? "transpose_a" : "adj_x", turn_a},
             {is_plain ? "transpose_b" : "adj_y", turn_b}});
  };
  const TensorShape batch = s.Shape(3, 1, 3);
  product("MatMul", {}, {});
  product("BatchMatMul", batch, batch);
  product("BatchMatMulV2", batch, {});
  product("BatchMatMulV2", BroadcastableTo(s, batch), BroadcastableTo(s, batch));
});

const TwinCase kEinsum("Einsum", [](Scene& s) {
  const int64_t i = s.Size(1, 4);
  const int64_t j = s.Size(0, 40);
  const int64_t k = s.Size(1, 5);
  const auto check = [&s](const char* equation, const Names& operands) {
    s.Check("Einsum", operands, {{"equation", equation}});
  };
  check("bij,bjk->bik", {s.X({2, i, j}), s.X({2, j, k})});
  check("jbi,bkj->kib", {s.X({j, 2, i}), s.X({2, k, j})});
  check("...ji,...kj->...ik", {s.X({3, 1, j, i}), s.X({2, k, j})});
  check("iij,kl->li", {s.X({i, i, j}), s.X({k, 3})});
  check("ij->ii", {s.X({i, j})});
  s.Check("BatchMatMulV3", {s.X({2, j, i}), s.X({j, k})}, {{"Tout", s.dtype}, {"adj_x", true}});
});

const TwinCase kLongRows("LongRows", [](Scene& s) {
  const std::string x = s.X({s.Size(1, 3), s.Size(1000, 1100)});
  s.Check("Softmax", {x});
  s.Check("Max", {x, s.Int(1)});
  s.Check("ArgMin", {x, s.Int(1)});
});

const TwinCase kRandom("Random", [](Scene& s) {
  const std::string shape = s.Vec({s.Size(0, 3), s.Size(1, 9)});
  const std::string key = s.Feed(Vector<uint64>({s.random()}));
  const std::string counter = s.Feed(Vector<uint64>({s.random(), 3}));
  for (const char* op : {"RandomUniform", "RandomStandardNormal", "TruncatedNormal"}) {
    s.Check(op, {shape}, {{"dtype", s.dtype}, {"seed", s.Size(1, 99)}});
  }
  for (const char* op :
       {"StatelessRandomUniform", "StatelessRandomNormal", "StatelessTruncatedNormal"}) {
    s.Check(op, {shape, s.Vec({s.Size(0, 99), 7})}, {{"dtype", s.dtype}});
    s.Check(StrCat(op, "V2"), {shape, key, counter, s.Int(1)}, {{"dtype", s.dtype}});
  }
});

}  // namespace
}  // namespace graphrun::test
