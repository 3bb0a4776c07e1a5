#include "tests/support/gradient_cases.h"

namespace graphrun::test {
namespace {

const X kAny({2, 3}, -2, 2);
const X kPositive({2, 3}, 0.5, 2);
const X kRow({3}, 0.5, 2);
const X kColumn({2, 1}, -2, 2);
const X kScalar({}, 0.5, 2);

const GradientCases kUnary("Unary", kRealAndComplex,
                           {
                               {"Neg", {kAny}},
                               {"Square", {kAny}},
                               {"Exp", {kAny}},
                               {"Log", {kPositive}},
                               {"Log1p", {kPositive}},
                               {"Sin", {kAny}},
                               {"Cos", {kAny}},
                               {"Reciprocal", {kPositive}},
                               {"Inv", {kPositive}},
                               {"Sqrt", {kPositive}},
                               {"Rsqrt", {kPositive}},
                               {"Tanh", {X({2, 3})}},
                               {"Sigmoid", {kAny}},
                               {"ReciprocalGrad", {kPositive, kAny}},
                               {"InvGrad", {kPositive, kAny}},
                               {"SqrtGrad", {kPositive, kAny}},
                               {"RsqrtGrad", {kPositive, kAny}},
                               {"TanhGrad", {kAny, kAny}},
                               {"SigmoidGrad", {kAny, kAny}},
                           });

const GradientCases kRealUnary("Unary", kReal,
                               {
                                   {"Abs", {kAny}},
                                   {"Sign", {kAny}},
                                   {"Erf", {kAny}},
                                   {"Erfc", {kAny}},
                                   {"Softplus", {kAny}},
                                   {"Softsign", {kAny}},
                                   {"Relu", {kAny}},
                                   {"Relu6", {X({8}, -4, 10)}},
                                   {"Elu", {kAny}},
                                   {"Selu", {kAny}},
                                   {"LeakyRelu", {kAny}, {{"alpha", 0.3f}}},
                                   {"SoftplusGrad", {kAny, kAny}},
                                   {"SoftsignGrad", {kAny, kAny}},
                                   {"EluGrad", {kAny, kAny}},
                                   {"SeluGrad", {kAny, kAny}},
                                   {"Cast", {kAny}, {{"DstT", DT_FLOAT}}},
                                   {"Cast", {kAny}, {{"DstT", DT_COMPLEX128}}},
                                   {"Complex", {kColumn, kRow}, {{"Tout", DT_COMPLEX128}}},
                               });

const GradientCases kComplexUnary("Unary", kComplex,
                                  {
                                      {"Conj", {kAny}},
                                      {"Real", {kAny}, {{"Tout", DT_DOUBLE}}},
                                      {"Imag", {kAny}, {{"Tout", DT_DOUBLE}}},
                                      {"ComplexAbs", {kAny}, {{"Tout", DT_DOUBLE}}},
                                      {"Angle", {kAny}, {{"Tout", DT_DOUBLE}}},
                                      {"Cast", {kAny}, {{"DstT", DT_DOUBLE}}},
                                  });

const GradientCases kBinary("Binary", kRealAndComplex,
                            {
                                {"Add", {kColumn, kRow}},
                                {"AddV2", {kAny, kScalar}},
                                {"AddV2", {X({0, 3}), kRow}},
                                {"AddN", {kAny, kAny, kAny}},
                                {"Sub", {kColumn, kRow}},
                                {"Mul", {kColumn, kRow}},
                                {"Mul", {kAny, kAny}},
                                {"MulNoNan", {kColumn, kRow}},
                                {"Div", {kColumn, kRow}},
                                {"RealDiv", {kScalar, kPositive}},
                                {"DivNoNan", {kColumn, kRow}},
                                {"SquaredDifference", {kColumn, kRow}},
                                {"Pow", {kRow, kColumn}},
                                {"Select", {Vector<bool>({true, false}), kAny, kAny}},
                                {"Select", {Scalar(false), kAny, kAny}},
                                {"SelectV2",
                                 {Values<bool>({2, 1, 1}, {true, false}), kColumn, kRow}},
                                {"BiasAdd", {kAny, kRow}},
                                {"BiasAdd", {X({2, 3, 2, 2}), kRow}, {{"data_format", "NCHW"}}},
                                {"BiasAddV1", {kAny, kRow}},
                                {"BiasAddGrad", {X({2, 3, 4})}, {{"data_format", "NCHW"}}},
                            });

const GradientCases kRealBinary("Binary", kReal,
                                {
                                    {"FloorMod", {X({4, 1}, -5, 5), kRow}},
                                    {"Mod", {X({4, 1}, -5, 5), kRow}},
                                    {"TruncateMod", {X({4, 1}, -5, 5), kRow}},
                                    {"Maximum", {kColumn, kRow}},
                                    {"Minimum", {kAny, kScalar}},
                                    {"ClipByValue", {kAny, X({}, -1, -0.5), X({}, 0.5, 1)}},
                                    {"ClipByValue", {kAny, X({2, 3}, -1, -0.5), X({2, 3}, 0.5, 1)}},
                                });

const X kSmall({2, 3}, -0.6, 0.6);
const X kAboveOne({2, 3}, 1.5, 3);
const X kFraction({2, 3}, 0.1, 0.9);

const GradientCases kTranscendental(
    "Transcendental", kRealAndComplex,
    {
        {"Sign", {kAny}},
        {"Expm1", {kAny}},
        {"Tan", {kSmall}},
        {"Asin", {kSmall}},
        {"Acos", {kSmall}},
        {"Atan", {kSmall}},
        {"Sinh", {kAny}},
        {"Cosh", {kAny}},
        {"Asinh", {kSmall}},
        {"Acosh", {kAboveOne}},
        {"Atanh", {kSmall}},
        {"Xdivy", {kColumn, kRow}},
        {"Xlogy", {kColumn, kRow}},
        {"Xlog1py", {kColumn, kRow}},
        {"AccumulateNV2", {kAny, kAny}, {{"shape", PartialTensorShape()}}},
    });

const GradientCases kSpecial("Special", kReal,
                             {
                                 {"Xdivy", {X({3}).Holding({0, 1, 0}), kRow}},
                                 {"Xlogy", {X({3}).Holding({0, 1, 0}), kRow}},
                                 {"Xlog1py", {X({3}).Holding({0, 1, 0}), kRow}},
                                 {"OneHot", {Ints{2, -1, 0}, 3, kScalar, kScalar}, {{"axis", 0}}},
                                 {"Range", {X({}, 0, 0.1), X({}, 3.6, 3.7), X({}, 0.95, 1.05)}},
                                 {"LinSpace", {kScalar, X({}, 3, 4), 4}},
                                 {"LinSpace", {kScalar, X({}, 3, 4), 1}},
                                 {"Atan2", {kColumn, kRow}},
                                 {"NextAfter", {kColumn, kRow}},
                                 {"Cross", {kAny, kPositive}},
                                 {"Lgamma", {kPositive}},
                                 {"Digamma", {kPositive}},
                                 {"Erfinv", {kSmall}},
                                 {"Ndtri", {kFraction}},
                                 {"BesselI0", {kAny}},
                                 {"BesselI0e", {kAny}},
                                 {"BesselI1", {kAny}},
                                 {"BesselI1e", {kAny}},
                                 {"BesselJ0", {kAny}},
                                 {"BesselJ1", {kAny}},
                                 {"BesselK0", {kPositive}},
                                 {"BesselK0e", {kPositive}},
                                 {"BesselK1", {kPositive}},
                                 {"BesselK1e", {kPositive}},
                                 {"BesselY0", {kPositive}},
                                 {"BesselY1", {kPositive}},
                                 {"Dawsn", {kAny}},
                                 {"Expint", {kPositive}},
                                 {"FresnelCos", {kAny}},
                                 {"FresnelSin", {kAny}},
                                 {"Spence", {kPositive}},
                                 {"Spence", {X({1}).Holding({1})}},
                                 {"BesselI1", {X({1}).Holding({0})}, {}, {.order = 1}},
                                 {"Igamma", {kRow, kPositive}, {}, {.order = 1}},
                                 {"Igammac", {kPositive, kScalar}, {}, {.order = 1}},
                                 {"Igamma", {kRow.Fixed(), kPositive}},
                                 {"Zeta", {kAboveOne.Fixed(), kRow}},
                                 {"Polygamma", {Vector<double>({0, 1, 2}), kPositive}},
                                 {"Betainc", {kScalar.Fixed(), kAboveOne.Fixed(), kFraction}},
                                 {"Betainc",
                                  {kPositive.Fixed(), kAboveOne.Fixed(), X({}, 0.2, 0.4)}},
                             });

}  // namespace
}  // namespace graphrun::test
