// Costly formulas over whole arrays, where that is much faster than one element at a time. The
// element-wise kernels call the overload of Apply for their formula and type, if there is one.
//
// Results are within a few units in the last place of the formula's, have its special values, and
// do not depend on an element's position. `out` may be an input that does not repeat.
#ifndef GRAPHRUN_KERNELS_CPU_ARRAY_FORMULAS_H_
#define GRAPHRUN_KERNELS_CPU_ARRAY_FORMULAS_H_

#include <cstdint>

#include "kernels/cpu/operand.h"
#include "runtime/core/data_type.h"

namespace graphrun::formula {
struct Acos;
struct Acosh;
struct Angle;
struct Asin;
struct Asinh;
struct Atan;
struct Atan2;
struct Atanh;
struct ComplexAbs;
struct Cosh;
struct Div;
struct Elu;
struct Erf;
struct Erfc;
struct Erfinv;
struct Exp;
struct Expm1;
struct Log;
struct Log1p;
struct Ndtri;
struct Selu;
struct Sigmoid;
struct Sinh;
struct Softplus;
struct SoftplusGrad;
struct Sqrt;
struct Tan;
struct Tanh;
struct Xlog1py;
struct Xlogy;
}  // namespace graphrun::formula

namespace graphrun::array_formula {

// Names a formula without its header, which may be slow to compile.
template <typename Formula>
struct Of {};

void Apply(Of<formula::Acos>, const float* in, float* out, int64_t n);
void Apply(Of<formula::Acosh>, const float* in, float* out, int64_t n);
void Apply(Of<formula::Asin>, const float* in, float* out, int64_t n);
void Apply(Of<formula::Asinh>, const float* in, float* out, int64_t n);
void Apply(Of<formula::Atan>, const float* in, float* out, int64_t n);
void Apply(Of<formula::Atanh>, const float* in, float* out, int64_t n);
void Apply(Of<formula::Cosh>, const float* in, float* out, int64_t n);
void Apply(Of<formula::Erfinv>, const float* in, float* out, int64_t n);
void Apply(Of<formula::Expm1>, const float* in, float* out, int64_t n);
void Apply(Of<formula::Ndtri>, const float* in, float* out, int64_t n);
void Apply(Of<formula::Sinh>, const float* in, float* out, int64_t n);
void Apply(Of<formula::Tan>, const float* in, float* out, int64_t n);

void Apply(Of<formula::Atan>, const double* in, double* out, int64_t n);
void Apply(Of<formula::Atanh>, const double* in, double* out, int64_t n);
void Apply(Of<formula::Elu>, const double* in, double* out, int64_t n);
void Apply(Of<formula::Erf>, const double* in, double* out, int64_t n);
void Apply(Of<formula::Erfc>, const double* in, double* out, int64_t n);
void Apply(Of<formula::Exp>, const double* in, double* out, int64_t n);
void Apply(Of<formula::Expm1>, const double* in, double* out, int64_t n);
void Apply(Of<formula::Log>, const double* in, double* out, int64_t n);
void Apply(Of<formula::Log1p>, const double* in, double* out, int64_t n);
void Apply(Of<formula::Selu>, const double* in, double* out, int64_t n);
void Apply(Of<formula::Sigmoid>, const double* in, double* out, int64_t n);
void Apply(Of<formula::Softplus>, const double* in, double* out, int64_t n);
void Apply(Of<formula::Tanh>, const double* in, double* out, int64_t n);

void Apply(Of<formula::Angle>, const complex64* in, float* out, int64_t n);
void Apply(Of<formula::ComplexAbs>, const complex64* in, float* out, int64_t n);
void Apply(Of<formula::Exp>, const complex64* in, complex64* out, int64_t n);
void Apply(Of<formula::Log>, const complex64* in, complex64* out, int64_t n);
void Apply(Of<formula::Sqrt>, const complex64* in, complex64* out, int64_t n);

// `T` is float or double.

template <typename T>
void Apply(Of<formula::Atan2>, Operand<T> y, Operand<T> x, T* out, int64_t n);
template <typename T>
void Apply(Of<formula::SoftplusGrad>, Operand<T> dy, Operand<T> x, T* out, int64_t n);

void Apply(Of<formula::Xlogy>, Operand<float> x, Operand<float> y, float* out, int64_t n);
void Apply(Of<formula::Xlogy>, Operand<double> x, Operand<double> y, double* out, int64_t n);
void Apply(Of<formula::Xlog1py>, Operand<float> x, Operand<float> y, float* out, int64_t n);
void Apply(Of<formula::Xlog1py>, Operand<double> x, Operand<double> y, double* out, int64_t n);

template <typename T>
void Apply(Of<formula::Div>, Operand<std::complex<T>> x, Operand<std::complex<T>> y,
           std::complex<T>* out, int64_t n);

}  // namespace graphrun::array_formula

#endif  // GRAPHRUN_KERNELS_CPU_ARRAY_FORMULAS_H_
