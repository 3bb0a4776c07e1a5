// The complex functions of array_formulas.h. Each has a plain formula for ordinary numbers, and
// leaves zeros, extremes and NaN to the standard library.
#include <cmath>
#include <cstring>

#include "kernels/cpu/array_blocks.h"
#include "kernels/cpu/array_formulas.h"
#include "kernels/cpu/for_each_index.h"
#include "kernels/cpu/libm_arrays.h"
#include "kernels/cpu/vector_math.h"
#include "kernels/cpu/wide_loop.h"

namespace graphrun::array_formula {
namespace {

// It neither overflows nor underflows for complex64.
template <typename T>
double SquaredMagnitude(std::complex<T> z) {
  return double{z.real()} * z.real() + double{z.imag()} * z.imag();
}

// Whether its square, and its product with another such number, are far from the limits of double.
template <typename T>
bool IsOrdinary(std::complex<T> z) {
  const double square = SquaredMagnitude(z);
  return square > 1e-200 && square < 1e200;
}

// `plain(size, out, operands...)` computes a block, and `exact` each element that it does not suit.
template <typename Out, typename Suits, typename Plain, typename Exact, typename... In>
void ComputeAndMend(int64_t n, Out* out, Suits suits, Plain plain, Exact exact,
                    Operand<In>... operands) {
  const auto compute = [&](int64_t size, Out* to, Operand<In>... from) {
    ArrayBlock<uint8> is_suited;
    MapWide(size, suits, is_suited.data, from...);
    if (std::memchr(is_suited.data, 0, size) == nullptr) return plain(size, to, from...);
    ArrayBlock<Out> results;
    plain(size, results.data, from...);
    for (int64_t i = 0; i < size; ++i) {
      to[i] = is_suited.data[i] ? results.data[i] : exact(from[i]...);
    }
  };
  ForEachArrayBlock(n, out, compute, operands...);
}

// A `plain` of a single pass.
template <typename Formula>
auto InOnePass(Formula formula) {
  return
      [=](int64_t size, auto* out, auto... operands) { MapWide(size, formula, out, operands...); };
}

struct ComplexParts {
  ComplexParts(const complex64* values, int64_t size) {
    ForEachIndex<true>(size, [values, to_real = real.data, to_imag = imag.data](int64_t i) {
      to_real[i] = values[i].real();
      to_imag[i] = values[i].imag();
    });
  }

  ArrayBlock<float> real;
  ArrayBlock<float> imag;
};

}  // namespace

void Apply(Of<formula::Angle>, const complex64* in, float* out, int64_t n) {
  const auto compute = [](int64_t size, float* to, Operand<complex64> from) {
    const ComplexParts parts(from.data, size);
    Apply(Of<formula::Atan2>(), parts.imag.operand(), parts.real.operand(), to, size);
  };
  ForEachArrayBlock(n, out, compute, Operand<complex64>{in});
}

void Apply(Of<formula::ComplexAbs>, const complex64* in, float* out, int64_t n) {
  ComputeAndMend(
      n, out, [](complex64 z) { return !std::isnan(SquaredMagnitude(z)); },
      InOnePass([](complex64 z) { return static_cast<float>(std::sqrt(SquaredMagnitude(z))); }),
      [](complex64 z) { return std::abs(z); }, Operand<complex64>{in});
}

void Apply(Of<formula::Exp>, const complex64* in, complex64* out, int64_t n) {
  const auto suits = [](complex64 z) { return std::abs(z.real()) < 80 && std::isfinite(z.imag()); };
  const auto plain = [](int64_t size, complex64* to, Operand<complex64> from) {
    static const LibmFunction<float> cos("cos", std::cos);
    static const LibmFunction<float> sin("sin", std::sin);
    ComplexParts parts(from.data, size);
    ArrayBlock<float> cosines;
    vector_math::Exp(parts.real.data, parts.real.data, size);
    cos(parts.imag.data, cosines.data, size);
    sin(parts.imag.data, parts.imag.data, size);
    MapWide(
        size, [](float radius, float x, float y) { return complex64(radius * x, radius * y); }, to,
        parts.real.operand(), cosines.operand(), parts.imag.operand());
  };
  ComputeAndMend(
      n, out, suits, plain, [](complex64 z) { return std::exp(z); }, Operand<complex64>{in});
}

void Apply(Of<formula::Log>, const complex64* in, complex64* out, int64_t n) {
  // Close to the unit circle, even a double has too few digits of the square.
  const auto suits = [](complex64 z) {
    return IsOrdinary(z) && std::abs(SquaredMagnitude(z) - 1) > 1e-8;
  };
  const auto plain = [](int64_t size, complex64* to, Operand<complex64> from) {
    ArrayBlock<double> logarithms;
    ArrayBlock<float> angles;
    MapWide(
        size, [](complex64 z) { return SquaredMagnitude(z); }, logarithms.data, from);
    Apply(Of<formula::Log>(), logarithms.data, logarithms.data, size);
    Apply(Of<formula::Angle>(), from.data, angles.data, size);
    MapWide(
        size,
        [](double twice, float angle) { return complex64(static_cast<float>(twice / 2), angle); },
        to, logarithms.operand(), angles.operand());
  };
  ComputeAndMend(
      n, out, suits, plain, [](complex64 z) { return std::log(z); }, Operand<complex64>{in});
}

void Apply(Of<formula::Sqrt>, const complex64* in, complex64* out, int64_t n) {
  const auto root = [](complex64 z) {
    const double wide = std::sqrt((std::sqrt(SquaredMagnitude(z)) + std::abs(z.real())) / 2);
    const auto larger = static_cast<float>(wide);
    const float smaller = std::abs(z.imag()) / (2 * larger);
    const bool is_left = z.real() < 0;
    return complex64(is_left ? smaller : larger,
                     std::copysign(is_left ? larger : smaller, z.imag()));
  };
  ComputeAndMend(
      n, out, [](complex64 z) { return IsOrdinary(z); }, InOnePass(root),
      [](complex64 z) { return std::sqrt(z); }, Operand<complex64>{in});
}

template <typename T>
void Apply(Of<formula::Div>, Operand<std::complex<T>> x, Operand<std::complex<T>> y,
           std::complex<T>* out, int64_t n) {
  using Complex = std::complex<T>;
  const auto quotient = [](Complex a, Complex b) {
    const double real = double{a.real()} * b.real() + double{a.imag()} * b.imag();
    const double imag = double{a.imag()} * b.real() - double{a.real()} * b.imag();
    const double square = SquaredMagnitude(b);
    if constexpr (std::is_same_v<T, double>) return Complex(real / square, imag / square);
    const double inverse = 1 / square;  // Its rounding is far below that of the result.
    return Complex(static_cast<T>(real * inverse), static_cast<T>(imag * inverse));
  };
  const auto suits = [](Complex a, Complex b) {
    const bool is_first_ordinary = IsOrdinary(a);
    const bool is_second_ordinary = IsOrdinary(b);
    return is_first_ordinary && is_second_ordinary;
  };
  ComputeAndMend(
      n, out, suits, InOnePass(quotient), [](Complex a, Complex b) { return a / b; }, x, y);
}

template void Apply(Of<formula::Div>, Operand<complex64>, Operand<complex64>, complex64*, int64_t);
template void Apply(Of<formula::Div>, Operand<complex128>, Operand<complex128>, complex128*,
                    int64_t);

}  // namespace graphrun::array_formula
