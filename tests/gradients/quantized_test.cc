#include "tests/support/gradient_cases.h"

namespace graphrun::test {
namespace {

// So many levels that a difference quotient does not notice the rounding.
const AttrMap kFine = {{"num_bits", 16}};
const X kPartlyClamped = X({3, 2}).Holding({-0.5, 0.05, 0.1, -0.6, 0.7, 0.4});

const GradientCases kFakeQuantization("FakeQuant", kFloat,
                                      {
                                          {"FakeQuantWithMinMaxArgs",
                                           {kPartlyClamped},
                                           {{"num_bits", 16}, {"min", -0.2f}, {"max", 0.2f}},
                                           {.order = 1}},
                                          {"FakeQuantWithMinMaxVars",
                                           {kPartlyClamped, X({}, -0.3, -0.2), X({}, 0.2, 0.3)},
                                           kFine,
                                           {.order = 1}},
                                          {"FakeQuantWithMinMaxVarsPerChannel",
                                           {kPartlyClamped, X({2}, -0.3, -0.2), X({2}, 0.2, 0.3)},
                                           kFine,
                                           {.order = 1}},
                                      });

const X kLowLimits({2}, -0.3, -0.2);
const X kHighLimits({2}, 0.3, 0.4);
const AttrMap kFineRange = {{"num_bits", 60}, {"range_given", true}, {"axis", 1}};

const GradientCases kLevels("Levels", kReal,
                            {
                                {"QuantizeAndDequantize", {kPartlyClamped}, {{"num_bits", 60}}},
                                {"QuantizeAndDequantizeV2",
                                 {X({3, 2}, -0.2, 0.2), kLowLimits.Fixed(), kHighLimits.Fixed()},
                                 kFineRange},
                                {"QuantizeAndDequantizeV3",
                                 {kPartlyClamped, Scalar(-1.0), Scalar(1.0), 60}},
                                {"QuantizeAndDequantizeV4",
                                 {kPartlyClamped, kLowLimits.Fixed(), kHighLimits.Fixed()},
                                 kFineRange},
                            });

}  // namespace
}  // namespace graphrun::test
