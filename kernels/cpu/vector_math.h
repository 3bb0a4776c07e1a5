// Float arithmetic over arrays, in the widest instruction set that the CPU has.
//
// Every function takes any argument: NaN propagates, and infinities, zeros and arguments outside a
// function's domain give what libm gives. Results are within a few units in the last place, except
// that those below the smallest normal float may be zero. An element's result does not depend on
// its position.
//
// Arrays need no alignment. `out` may be an input, but must not overlap one otherwise. Everything
// runs on the calling thread.
#ifndef GRAPHRUN_KERNELS_CPU_VECTOR_MATH_H_
#define GRAPHRUN_KERNELS_CPU_VECTOR_MATH_H_

#include <cstdint>

#include "kernels/cpu/operand.h"

namespace graphrun::vector_math {

// out[i] = f(in[i]) for i < n.

void Abs(const float* in, float* out, int64_t n);
void Ceil(const float* in, float* out, int64_t n);
void Cos(const float* in, float* out, int64_t n);
void Cube(const float* in, float* out, int64_t n);
void Elu(const float* in, float* out, int64_t n);
void Erf(const float* in, float* out, int64_t n);
void Erfc(const float* in, float* out, int64_t n);
void Exp(const float* in, float* out, int64_t n);
void Floor(const float* in, float* out, int64_t n);
void Log(const float* in, float* out, int64_t n);
void Log1p(const float* in, float* out, int64_t n);
void Neg(const float* in, float* out, int64_t n);
void Reciprocal(const float* in, float* out, int64_t n);
void Relu(const float* in, float* out, int64_t n);
void Relu6(const float* in, float* out, int64_t n);
void Round(const float* in, float* out, int64_t n);  // Ties go to even.
void Rsqrt(const float* in, float* out, int64_t n);
void Selu(const float* in, float* out, int64_t n);
void Sigmoid(const float* in, float* out, int64_t n);
void Sin(const float* in, float* out, int64_t n);
void Softplus(const float* in, float* out, int64_t n);
void Sqrt(const float* in, float* out, int64_t n);
void Square(const float* in, float* out, int64_t n);
void Tanh(const float* in, float* out, int64_t n);

// The activations of runtime/graph/elementwise_program.h. Where a GELU's argument is below -2 and
// its result tends to zero, the error is small only in absolute terms: under 1e-7.

void Gelu(const float* in, float* out, int64_t n);
void HardSwish(const float* in, float* out, int64_t n);
void Swish(const float* in, float* out, int64_t n);
void TanhGelu(const float* in, float* out, int64_t n);

// out[i] = f(x[i], y[i]) for i < n. At most one of the operands repeats.

void Add(Operand<float> x, Operand<float> y, float* out, int64_t n);
void Div(Operand<float> x, Operand<float> y, float* out, int64_t n);
void LeakyRelu(Operand<float> x, Operand<float> alpha, float* out, int64_t n);
void Maximum(Operand<float> x, Operand<float> y, float* out, int64_t n);
void Minimum(Operand<float> x, Operand<float> y, float* out, int64_t n);
void Mul(Operand<float> x, Operand<float> y, float* out, int64_t n);
void Pow(Operand<float> x, Operand<float> y, float* out, int64_t n);  // Fast if y repeats 2 or 3.
void SquaredDifference(Operand<float> x, Operand<float> y, float* out, int64_t n);
void Sub(Operand<float> x, Operand<float> y, float* out, int64_t n);

// out[i] = (in[i] - mean[i]) * scale[i] + offset[i]. All three operands repeat, or none does.
void Normalize(const float* in, Operand<float> mean, Operand<float> scale, Operand<float> offset,
               float* out, int64_t n);

// values[i] = other[i] wherever condition[i] == wanted.
void ReplaceWhere(Operand<bool> condition, bool wanted, Operand<float> other, float* values,
                  int64_t n);

// Reductions of a row-major matrix that is not empty, to an `out` that does not overlap it.

enum class Fold { kSum, kMax, kMin };

// One result for each row.
void FoldRows(Fold fold, const float* in, int64_t rows, int64_t columns, float* out);

// One result for each column. Rows start `stride` elements apart, and may overlap.
void FoldColumns(Fold fold, const float* in, int64_t rows, int64_t columns, int64_t stride,
                 float* out);

// The softmax, or its logarithm, of each row of a row-major matrix that is not empty.

void Softmax(const float* in, int64_t rows, int64_t columns, float* out);
void LogSoftmax(const float* in, int64_t rows, int64_t columns, float* out);

}  // namespace graphrun::vector_math

#endif  // GRAPHRUN_KERNELS_CPU_VECTOR_MATH_H_
