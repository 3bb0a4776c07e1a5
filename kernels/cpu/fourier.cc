// A real signal of even length is transformed as a complex one of half that length. Two lines
// could share a transform too, but each would then get the other's rounding errors and NaNs.
#include "kernels/cpu/fourier.h"

#include <array>

#include "kernels/ceil_divide.h"
#include "kernels/cpu/fourier_plans.h"
#include "kernels/working_memory.h"
#include "runtime/core/parallel.h"

namespace graphrun {
namespace fourier {
namespace {

// Transforms as many lines at a time as `V` has lanes of `T`.
template <typename T, typename V>
class LineGroup {
 public:
  static constexpr int64_t kLanes = sizeof(V) / sizeof(T);

  static int64_t ComplexLength(const FourierLines& lines) {
    return lines.is_real && lines.length % 2 == 0 ? lines.length / 2 : lines.length;
  }

  explicit LineGroup(const FourierLines& lines)
      : lines_(lines), size_(ComplexLength(lines)), transform_(size_), values_(2 * (size_ + 1)) {
    if (!is_halved()) return;
    const Roots roots(lines.length);
    turns_.resize(size_);
    for (int64_t k = 0; k < size_; ++k) turns_[k] = roots.At<T>(k);
  }

  // The inverse transform is the forward one between two conjugations.
  void Run(int64_t first_line, int64_t count, const T* input, T* output) {
    Parts<V>* first = values_.data();
    Parts<V>* second = first + size_ + 1;
    Load(first_line, count, input, first);
    if (lines_.is_real && lines_.is_inverse) {
      first[0].im = V();
      if (is_halved()) {
        JoinHalves(first, second);
        std::swap(first, second);
      } else {
        for (int64_t k = lines_.spectrum_size(); k < size_; ++k) {
          first[k] = first[size_ - k].Conjugate();
        }
      }
    }
    if (transform_.Run(first, second) == second) std::swap(first, second);
    if (lines_.is_real && !lines_.is_inverse) {
      if (is_halved()) {
        SplitHalves(first, second);
        std::swap(first, second);
      }
      first[0].im = V();
    }
    Store(first, first_line, count, output);
  }

 private:
  // Where the parts of the complex numbers of some lines are, in elements of `T`.
  struct Layout {
    std::array<int64_t, kLanes> starts;
    int64_t step;
    int64_t to_imaginary;
  };

  bool is_halved() const { return size_ != lines_.length; }

  // Lanes beyond `count` repeat the last line.
  Layout LayoutOf(bool is_real, int64_t size, int64_t first_line, int64_t count) const {
    const int64_t inner = lines_.inner;
    const int64_t parts = is_real ? 1 : 2;
    Layout layout = {.step = is_real && !is_halved() ? inner : 2 * inner,
                     .to_imaginary = is_real ? inner : 1};
    int64_t outer = first_line / inner;
    int64_t offset = first_line % inner;
    for (int64_t lane = 0; lane < kLanes; ++lane) {
      layout.starts[lane] = parts * (outer * size * inner + offset);
      if (lane + 1 < count && ++offset == inner) {
        offset = 0;
        ++outer;
      }
    }
    return layout;
  }

  template <size_t... kLane>
  static void Gather(const T* from, const Layout& layout, V* to, std::index_sequence<kLane...>) {
    *to = V{from[layout.starts[kLane]]...};
  }

  static void Scatter(const V& from, const Layout& layout, T* to) {
#pragma GCC unroll 8
    for (int64_t lane = 0; lane < kLanes; ++lane) {
      to[layout.starts[lane]] = reinterpret_cast<const T*>(&from)[lane];
    }
  }

  void Load(int64_t first_line, int64_t count, const T* input, Parts<V>* to) const {
    const bool is_real = lines_.is_real && !lines_.is_inverse;
    const int64_t given =
        std::min(lines_.input_size, lines_.is_inverse ? lines_.spectrum_size() : lines_.length);
    const int64_t real_parts = is_real && is_halved() ? (given + 1) / 2 : given;
    const int64_t imaginary_parts = is_real ? given - real_parts : given;
    RunWide([=, layout = LayoutOf(is_real, lines_.input_size, first_line, count),
             sign = T(lines_.is_inverse ? -1 : 1), size = size_] {
      constexpr auto kAllLanes = std::make_index_sequence<kLanes>();
      for (int64_t i = 0; i < real_parts; ++i) {
        const T* const from = input + i * layout.step;
        Gather(from, layout, &to[i].re, kAllLanes);
        V imaginary = V();
        if (i < imaginary_parts) Gather(from + layout.to_imaginary, layout, &imaginary, kAllLanes);
        to[i].im = imaginary * sign;
      }
      for (int64_t i = real_parts; i <= size; ++i) to[i] = {V(), V()};
    });
  }

  void Store(Parts<V>* from, int64_t first_line, int64_t count, T* output) const {
    const bool is_real = lines_.is_real && lines_.is_inverse;
    const int64_t size = is_real ? size_ : lines_.output_size();
    if (lines_.is_inverse) {
      RunWide([=, scale = 1 / static_cast<T>(lines_.length)] {
        for (int64_t i = 0; i < size; ++i) from[i] = {from[i].re * scale, 0 - from[i].im * scale};
      });
    }
    const Layout layout = LayoutOf(is_real, lines_.output_size(), first_line, count);
    const bool has_imaginary = !is_real || is_halved();
    for (int64_t i = 0; i < size; ++i) {
      T* const to = output + i * layout.step;
      Scatter(from[i].re, layout, to);
      if (has_imaginary) Scatter(from[i].im, layout, to + layout.to_imaginary);
    }
  }

  // From the spectrum of the even samples plus i times the odd ones, to that of the signal.
  void SplitHalves(const Parts<V>* from, Parts<V>* to) const {
    to[0] = {from[0].re + from[0].im, V()};
    to[size_] = {from[0].re - from[0].im, V()};
    Untangle(from, T(0.5), to);
  }

  // The reverse, times two and between conjugates, which makes it the same formula.
  void JoinHalves(const Parts<V>* from, Parts<V>* to) const {
    to[0] = {from[0].re + from[size_].re, from[size_].re - from[0].re};
    Untangle(from, T(1), to);
  }

  void Untangle(const Parts<V>* from, T scale, Parts<V>* to) const {
    RunWide([=, size = size_, turns = turns_.data()] {
      for (int64_t k = 1; k < size; ++k) {
        const Parts<V> mirrored = from[size - k].Conjugate();
        to[k] = (from[k] + mirrored + (from[k] - mirrored).TimesMinusI() * turns[k]).Scaled(scale);
      }
    });
  }

  const FourierLines& lines_;
  int64_t size_;  // Of the complex transform.
  AnyTransform<T, V> transform_;
  std::vector<Parts<V>> values_;
  std::vector<Parts<T>> turns_;
};

template <typename T, typename V>
void TransformInGroups(const FourierLines& lines, const T* input, T* output) {
  using Group = LineGroup<T, V>;
  const int64_t size = Group::ComplexLength(lines);
  const double copies = HasOnlySmallFactors(size) ? 3 : 12;
  OrThrow(CheckWorkingMemory(size, "values in one transform", copies * sizeof(Parts<V>)));
  const int64_t count = lines.outer * lines.inner;
  ParallelFor(CeilDivide(count, Group::kLanes), Group::kLanes * FourierCycles(lines.length),
              [&](int64_t begin, int64_t end) {
                Group group(lines);
                for (int64_t line = begin * Group::kLanes; line < end * Group::kLanes;
                     line += Group::kLanes) {
                  group.Run(line, std::min(Group::kLanes, count - line), input, output);
                }
              });
}

}  // namespace
}  // namespace fourier

// Lines get a lane each, unless they are too long for the cache, or long and too few to fill them.
template <typename T>
void TransformLines(const FourierLines& lines, const T* input, T* output) {
  using Lanes = fourier::Lanes<T>;
  const int64_t longest_in_lanes = lines.outer * lines.inner < Lanes::kCount / 2 ? 2048 : 16384;
  if (lines.length <= longest_in_lanes) {
    fourier::TransformInGroups<T, typename Lanes::Vector>(lines, input, output);
  } else {
    fourier::TransformInGroups<T, T>(lines, input, output);
  }
}

template void TransformLines(const FourierLines&, const float*, float*);
template void TransformLines(const FourierLines&, const double*, double*);

double FourierCycles(int64_t length) {
  const auto n = static_cast<double>(length);
  return n * (2 + std::log2(n) / 3);
}

}  // namespace graphrun
