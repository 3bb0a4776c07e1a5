// A smooth function on an interval, as a Taylor polynomial around each multiple of an eighth.
#ifndef GRAPHRUN_KERNELS_FORMULAS_TAYLOR_TABLE_H_
#define GRAPHRUN_KERNELS_FORMULAS_TAYLOR_TABLE_H_

#include <array>
#include <vector>

namespace graphrun::formula {

class TaylorTable {
 public:
  using Coefficients = std::array<double, 13>;  // From the constant on.

  TaylorTable(int first, int last, Coefficients (*around)(double centre)) : first_(first) {
    for (int i = 0; i <= (last - first) * kSteps; ++i) polynomials_.push_back(around(Centre(i)));
  }

  // `x` is in [first, last].
  double operator()(double x) const {
    const int nearest = (static_cast<int>((x - first_) * 2 * kSteps) + 1) / 2;
    const double distance = x - Centre(nearest);
    const Coefficients& polynomial = polynomials_[nearest];
    double sum = 0;
    for (auto c = polynomial.rbegin(); c != polynomial.rend(); ++c) sum = sum * distance + *c;
    return sum;
  }

 private:
  static constexpr int kSteps = 8;

  double Centre(int index) const { return first_ + static_cast<double>(index) / kSteps; }

  int first_;
  std::vector<Coefficients> polynomials_;
};

}  // namespace graphrun::formula

#endif  // GRAPHRUN_KERNELS_FORMULAS_TAYLOR_TABLE_H_
