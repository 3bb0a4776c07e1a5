// The special functions that are defined by an integral. They compute in double, on the host only.
#ifndef GRAPHRUN_KERNELS_FORMULAS_INTEGRALS_H_
#define GRAPHRUN_KERNELS_FORMULAS_INTEGRALS_H_

#include <cmath>
#include <complex>
#include <limits>
#include <numbers>

#include "kernels/formulas/taylor_table.h"

namespace graphrun::formula {

namespace integrals {

inline constexpr double kPi = std::numbers::pi;
inline constexpr double kNotANumber = std::numeric_limits<double>::quiet_NaN();

// A term below this share of the sum no longer changes it.
inline constexpr double kNegligible = std::numeric_limits<double>::epsilon() / 4;

// The integral of exp(rate t^2) from 0 to x, term by term.
template <typename T>
T OfGaussian(T rate, double x) {
  T power = x;
  T sum = x;
  for (double n = 1; std::abs(power) > kNegligible * std::abs(sum); ++n) {
    power *= rate * (x * x / n);
    sum += power / (2 * n + 1);
  }
  return sum;
}

// exp(-x^2) times the integral of exp(t^2) from 0 to x.
inline double DawsonBySeries(double x) {
  // From here on, the terms of the asymptotic series become negligible before they grow.
  constexpr double kFar = 6.5;
  if (!(std::abs(x) >= kFar)) return std::exp(-x * x) * OfGaussian(1.0, x);
  double term = 1;
  double sum = 1;
  for (double n = 1; term > kNegligible; ++n) {
    term *= (n - 0.5) / (x * x);
    sum += term;
  }
  return sum / 2 / x;
}

// The same, from a table where the series are long. It follows from f' = 1 - 2 x f.
inline double Dawson(double x) {
  constexpr int kLast = 16;
  static const TaylorTable table(0, kLast, [](double centre) {
    TaylorTable::Coefficients c = {DawsonBySeries(centre)};
    c[1] = 1 - 2 * centre * c[0];
    for (int n = 2; n < std::ssize(c); ++n) c[n] = -2 * (centre * c[n - 1] + c[n - 2]) / n;
    return c;
  });
  return std::abs(x) <= kLast ? std::copysign(table(std::abs(x)), x) : DawsonBySeries(x);
}

// The principal value of the integral of exp(t) / t up to x. Like TensorFlow's, it is NaN below 0.
inline double Exponential(double x) {
  if (!(x >= 0)) return kNotANumber;
  constexpr int kFirst = 1;
  constexpr int kLast = 40;
  static const TaylorTable table(kFirst, kLast, [](double centre) {
    TaylorTable::Coefficients c = {std::expint(centre)};
    double of_exp = std::exp(centre);
    double of_integrand = 0;
    for (int n = 1; n < std::ssize(c); of_exp /= n++) {
      of_integrand = (of_exp - of_integrand) / centre;
      c[n] = of_integrand / n;
    }
    return c;
  });
  if (x >= kFirst && x <= kLast) return table(x);
  return std::isinf(x) ? x : std::expint(x);
}

// The integral of exp(i pi t^2 / 2) from 0 to x.
inline std::complex<double> Fresnel(double x) {
  constexpr double kFar = 2;
  constexpr double kAtTheLimit = 1e17;
  const double distance = std::abs(x);
  if (std::isnan(x)) return {x, x};
  if (distance < kFar) return OfGaussian(std::complex(0.0, kPi / 2), x);
  const std::complex limit(std::copysign(0.5, x), std::copysign(0.5, x));
  if (distance > kAtTheLimit) return limit;
  // It is the limit times erf(z), and erfc has Laplace's continued fraction.
  const std::complex<double> z = std::complex(0.5, -0.5) * (distance / std::numbers::inv_sqrtpi);
  std::complex<double> fraction = z;
  for (int depth = 10 + static_cast<int>(300 / (x * x)); depth > 0; --depth) {
    fraction = z + depth / 2.0 / fraction;
  }
  const std::complex<double> turn = std::polar(1.0, kPi / 2 * std::fmod(x * x, 4));
  return limit * (1.0 - turn * std::numbers::inv_sqrtpi / fraction);
}

inline double FresnelCosine(double x) { return Fresnel(x).real(); }
inline double FresnelSine(double x) { return Fresnel(x).imag(); }

// For |y| of a half or less.
inline double Dilogarithm(double y) {
  double power = y;
  double sum = y;
  for (double n = 2; std::abs(power) > kNegligible * std::abs(sum); ++n) {
    power *= y;
    sum += power / (n * n);
  }
  return sum;
}

// The integral of log(t) / (1 - t) from 1 to x, which is the dilogarithm of 1 - x.
inline double Spence(double x) {
  const auto up_to_one = [](double y) {
    if (y >= 0.5) return Dilogarithm(1 - y);
    return kPi * kPi / 6 - Dilogarithm(y) - (y == 0 ? 0 : std::log(y) * std::log1p(-y));
  };
  if (!(x >= 0)) return kNotANumber;
  if (x <= 1.5) return up_to_one(x);
  return -up_to_one(1 / x) - std::log(x) * std::log(x) / 2;
}

}  // namespace integrals

template <double (*kFunction)(double)>
struct Integral {
  static constexpr double kCycles = 500;

  template <typename T>
  T operator()(T x) const {
    return static_cast<T>(kFunction(x));
  }
};

using Dawsn = Integral<integrals::Dawson>;
using Expint = Integral<integrals::Exponential>;
using FresnelCos = Integral<integrals::FresnelCosine>;
using FresnelSin = Integral<integrals::FresnelSine>;
using Spence = Integral<integrals::Spence>;

}  // namespace graphrun::formula

#endif  // GRAPHRUN_KERNELS_FORMULAS_INTEGRALS_H_
