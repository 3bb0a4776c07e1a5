#include "tests/support/gradient_cases.h"

namespace graphrun::test {
namespace {

const X kSignal({2, 3, 2, 4});
const X kRealSignal = kSignal.As(DT_DOUBLE);
const AttrMap kWide = {{"Treal", DT_DOUBLE}, {"Tcomplex", DT_COMPLEX128}};

const GradientCases kTransforms("Fourier", kComplex,
                                {
                                    {"FFT", {kSignal}},
                                    {"FFT2D", {kSignal}},
                                    {"FFT3D", {kSignal}},
                                    {"IFFT", {kSignal}},
                                    {"IFFT2D", {kSignal}},
                                    {"IFFT3D", {kSignal}},
                                    {"RFFT", {kRealSignal, Ints{4}}, kWide},
                                    {"RFFT", {kRealSignal, Ints{3}}, kWide},
                                    {"RFFT2D", {kRealSignal, Ints{2, 3}}, kWide},
                                    {"RFFT3D", {kRealSignal, Ints{2, 2, 4}}, kWide},
                                    {"IRFFT", {kSignal, Ints{6}}, kWide},
                                    {"IRFFT", {kSignal, Ints{5}}, kWide},
                                    {"IRFFT2D", {kSignal, Ints{2, 7}}, kWide},
                                    {"IRFFT3D", {kSignal, Ints{3, 2, 4}}, kWide},
                                    {"FFTND", {kSignal, Ints{3, 2}, Ints{0, -1}}},
                                    {"IFFTND", {kSignal, Ints{2, 3}, Ints{1, 2}}},
                                    {"RFFTND", {kRealSignal, Ints{5, 4}, Ints{3, 1}}, kWide},
                                    {"IRFFTND", {kSignal, Ints{3, 4}, Ints{-1, 1}}, kWide},
                                    {"IRFFTND", {kSignal, Ints{5}, Ints{-2}}, kWide},
                                });

}  // namespace
}  // namespace graphrun::test
