#include "kernels/cpu/random_fill.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <vector>

#include "kernels/ceil_divide.h"
#include "kernels/random/sample_groups.h"
#include "runtime/core/float16.h"
#include "runtime/core/parallel.h"

namespace graphrun {
namespace {

// SampleGroup g of `out` becomes `make(g)`, narrowed if `out` is half or bfloat16.
template <typename T, typename Make>
void FillGroups(double cycles_per_group, Tensor* out, Make make) {
  constexpr int64_t kSize = std::tuple_size_v<SampleGroup<T>>;
  const int64_t count = out->NumElements();
  const bool narrows = IsFloat16Type(out->dtype());
  ParallelFor(CeilDivide(count, kSize), cycles_per_group, [&](int64_t begin, int64_t end) {
    for (int64_t g = begin; g < end; ++g) {
      const SampleGroup<T> group = make(g);
      const int64_t used = std::min(kSize, count - g * kSize);
      if constexpr (std::is_same_v<T, float>) {
        if (narrows) {
          NarrowFromFloat(out->dtype(), group.data(), static_cast<uint16*>(out->data()) + g * kSize,
                          used);
          continue;
        }
      }
      for (int64_t i = 0; i < used; ++i) static_cast<T*>(out->data())[g * kSize + i] = group[i];
    }
  });
}

template <template <typename> class Groups>
void FillReals(Philox stream, double cycles_per_group, Tensor* out) {
  if (out->dtype() == DT_DOUBLE)
    return FillGroups<double>(cycles_per_group, out, Groups<double>{stream, DT_DOUBLE});
  FillGroups<float>(cycles_per_group, out, Groups<float>{stream, out->dtype()});
}

template <typename Word>
void FillWords(Philox stream, Word low, Word range, Tensor* out) {
  FillGroups<Word>(/*cycles_per_group=*/60, out, [=](int64_t g) {
    const Philox::Block block = stream.Advanced(g).Generate();
    SampleGroup<Word> group;
    for (size_t i = 0; i < group.size(); ++i) {
      Word bits = block[i];
      if constexpr (sizeof(Word) == 8) bits = Philox::Join(block[2 * i], block[2 * i + 1]);
      group[i] = low + (range == 0 ? bits : bits % range);
    }
    return group;
  });
}

// Marsaglia and Tsang, "A simple method for generating gamma variables".
double DrawGamma(Variates& variates, double alpha) {
  if (alpha == 1) return -std::log1p(-variates.Uniform());
  // Below 1, a sample for alpha + 1 is scaled down.
  const double d = alpha + (alpha < 1 ? 2.0 / 3 : -1.0 / 3);
  const double c = 1.0 / 3 / std::sqrt(d);
  while (true) {
    const double x = variates.Normal();
    const double root = 1 + c * x;
    if (root <= 0) continue;
    const double v = root * root * root;
    const double u = variates.Uniform();
    const double square = x * x;
    if (u < 1 - 0.0331 * square * square || std::log(u) < square / 2 + d * (1 - v + std::log(v))) {
      return alpha < 1 ? d * v * std::pow(variates.Uniform(), 1 / alpha) : d * v;
    }
  }
}

// By Knuth's product of uniform numbers for small rates, and otherwise by Hoermann, "The
// transformed rejection method for generating Poisson random variables".
double DrawPoisson(Variates& variates, double rate, double highest) {
  if (rate < 10) {
    const double threshold = std::exp(-rate);
    double events = 0;
    double product = variates.Uniform();
    while (product > threshold) {
      product *= variates.Uniform();
      ++events;
    }
    return events;
  }
  if (!std::isfinite(rate)) return rate;
  const double b = 0.931 + 2.53 * std::sqrt(rate);
  const double a = 0.02483 * b - 0.059;
  while (true) {
    const double u = variates.Uniform() - 0.5;
    const double v = variates.Uniform();
    const double margin = 0.5 - std::abs(u);
    const double k = std::floor((2 * a / margin + b) * u + rate + 0.43);
    if (k > highest) continue;
    if (margin >= 0.07 && v <= 0.9277 - 3.6224 / (b - 2)) return k;
    if (k < 0 || (margin < 0.013 && v > margin)) continue;
    const double height = v * (1.1239 + 1.1328 / (b - 3.4)) / (a / (margin * margin) + b);
    int sign = 0;  // std::lgamma would write it to a global.
    if (std::log(height) <= k * std::log(rate) - rate - lgamma_r(k + 1, &sign)) return k;
  }
}

// Each sample has 256 blocks to draw on, and those of one parameter follow each other.
template <typename Draw>
void FillSamples(Philox stream, absl::Span<const double> parameters, Tensor* out, Draw draw) {
  const int64_t count = std::ssize(parameters);
  const int64_t samples_each = out->NumElements() / count;
  ParallelFor(out->NumElements(), /*cycles_per_item=*/400, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      const uint64_t turn = i % count * samples_each + i / count;
      Variates variates(stream.Advanced(256 * turn));
      out->data<double>()[i] = draw(variates, parameters[i % count]);
    }
  });
}

}  // namespace

void FillUniform(Philox stream, Tensor* out) { FillReals<UniformGroups>(stream, 40, out); }
void FillNormal(Philox stream, Tensor* out) { FillReals<NormalGroups>(stream, 200, out); }
void FillTruncatedNormal(Philox stream, Tensor* out) {
  FillReals<TruncatedNormalGroups>(stream, 200, out);
}

void FillIntegers(Philox stream, uint64_t low, uint64_t range, Tensor* out) {
  if (DataTypeSize(out->dtype()) == 8) return FillWords<uint64>(stream, low, range, out);
  FillWords(stream, static_cast<uint32>(low), static_cast<uint32>(range), out);
}

void FillGamma(Philox stream, absl::Span<const double> alphas, Tensor* out) {
  FillSamples(stream, alphas, out, DrawGamma);
}

void FillPoisson(Philox stream, absl::Span<const double> rates, double highest, Tensor* out) {
  FillSamples(stream, rates, out, [highest](Variates& variates, double rate) {
    return DrawPoisson(variates, rate, highest);
  });
}

void DrawClasses(Philox stream, const Tensor& logits, Tensor* out) {
  const int64_t classes = logits.dim_size(1);
  const int64_t samples = out->dim_size(1);
  std::vector<double> cumulative(classes);
  PhiloxWords words(stream);
  for (int64_t row = 0; row < logits.dim_size(0); ++row) {
    const absl::Span<const double> values = logits.values<double>().subspan(row * classes, classes);
    double peak = std::numeric_limits<double>::lowest();
    for (const double value : values) {
      if (std::isfinite(value)) peak = std::max(peak, value);
    }
    double total = 0;
    for (int64_t i = 0; i < classes; ++i) {
      if (std::isfinite(values[i])) total += std::exp(values[i] - peak);
      cumulative[i] = total;
    }
    for (int64_t i = row * samples; i < (row + 1) * samples; ++i) {
      const int64_t drawn =
          std::ranges::upper_bound(cumulative, NextFraction<double>(words) * total) -
          cumulative.begin();
      if (out->dtype() == DT_INT64) {
        out->data<int64>()[i] = drawn;
      } else {
        out->data<int32>()[i] = static_cast<int32>(drawn);
      }
    }
  }
}

}  // namespace graphrun
