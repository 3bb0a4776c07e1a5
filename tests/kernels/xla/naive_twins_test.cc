// XLA's operations against their definitions, element by element, on random shapes.
#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "ops/xla/indexing.h"
#include "ops/xla/products.h"
#include "ops/xla/reduce.h"
#include "ops/xla/sort.h"
#include "tests/kernels/xla/operation_test.h"
#include "tests/support/naive_array.h"

namespace graphrun::test {
namespace {

class XlaTwinTest : public XlaOperationTest {
 protected:
  static constexpr int kTrials = 60;

  struct Combiner {
    const char* op;
    float (*combine)(float, float);
    float neutral;
  };

  // A window as numbers.
  struct PlainWindow {
    hlo::Window Built() const {
      return {hlo::KnownSizes(sizes),     hlo::KnownSizes(strides), hlo::KnownSizes(spreads),
              hlo::KnownSizes(dilations), hlo::KnownSizes(low),     hlo::KnownSizes(high)};
    }

    Dims Positions(const Dims& input) const {
      Dims counts;
      for (size_t i = 0; i < input.size(); ++i) {
        const int64_t padded = low[i] + (input[i] - 1) * spreads[i] + 1 + high[i];
        const int64_t room = padded - ((sizes[i] - 1) * dilations[i] + 1);
        counts.push_back(room < 0 ? 0 : room / strides[i] + 1);
      }
      return counts;
    }

    // Out of range where it is in the padding, or between elements.
    Dims Source(const Dims& position, const Dims& offset) const {
      Dims index;
      for (size_t i = 0; i < sizes.size(); ++i) {
        const int64_t place = position[i] * strides[i] + offset[i] * dilations[i] - low[i];
        index.push_back(place % spreads[i] == 0 ? place / spreads[i] : -1);
      }
      return index;
    }

    Dims sizes, strides, spreads, dilations, low, high;
  };

  // Indices with their components last, and how they address an operand.
  struct Indexing {
    // The element of the operand for an index of the result. `clamps` moves its window within.
    Dims Source(const Dims& index, bool clamps) const {
      const Dims batch = hlo::Picked(index, hlo::OtherAxes(axes.window, std::ssize(index)));
      Dims source(operand.size());
      for (int64_t i = 0; i < std::ssize(axes.indexed); ++i) {
        const int64_t axis = axes.indexed[i];
        const auto start = static_cast<int64_t>(ElementAt(starts, hlo::Joined(batch, {i})));
        source[axis] = clamps ? std::clamp<int64_t>(start, 0, operand[axis] - window[axis]) : start;
      }
      if (!axes.operand_batching.empty()) source[axes.operand_batching[0]] = batch[0];
      for (size_t i = 0; i < kept.size(); ++i) source[kept[i]] += index[axes.window[i]];
      return source;
    }

    hlo::IndexingAxes axes;
    Dims operand, window, kept, result;
    Tensor starts;
  };

  static void ForEach(const Dims& sizes, const std::function<void(const Dims&)>& visit) {
    Tabulate(sizes, [&](const Dims& index) {
      visit(index);
      return 0;
    });
  }

  static bool IsWithin(const Dims& index, const Dims& sizes) {
    return std::ranges::equal(index, sizes, [](int64_t i, int64_t n) { return i >= 0 && i < n; });
  }

  static float& ElementOf(Tensor& x, const Dims& index) {
    int64_t place = 0;
    for (int axis = 0; axis < x.dims(); ++axis) place = place * x.dim_size(axis) + index[axis];
    return x.data<float>()[place];
  }

  // With many ties, and exact sums.
  Tensor Whole(const Dims& sizes, int64_t low = -3, int64_t high = 3) {
    return Tabulate(sizes, [&](const Dims&) { return Between(low, high); });
  }

  Dims Shuffled(int64_t rank) {
    Dims axes(rank);
    std::iota(axes.begin(), axes.end(), 0);
    std::ranges::shuffle(axes, random_);
    return axes;
  }

  Dims SomeAxes(int64_t rank, int64_t count) {
    Dims axes = Shuffled(rank);
    axes.resize(count);
    std::ranges::sort(axes);
    return axes;
  }

  // No op reduces by the last.
  Combiner AnyCombiner() {
    const Combiner all[] = {{"AddV2", [](float a, float b) { return a + b; }, 0},
                            {"Maximum", [](float a, float b) { return std::max(a, b); }, -INFINITY},
                            {"Minimum", [](float a, float b) { return std::min(a, b); }, INFINITY},
                            {"MulNoNan", [](float a, float b) { return a * b; }, 1}};
    return all[Between(0, 3)];
  }

  PlainWindow AnyWindow(int64_t rank, bool may_dilate) {
    const auto draw = [&](int64_t low, int64_t high) {
      return RandomSizes(random_, rank, low, high);
    };
    const int64_t most = may_dilate ? Between(1, 2) : 1;
    return {draw(1, 3), draw(1, 2), draw(1, most), draw(1, most), draw(1 - most, 2), draw(1, 2)};
  }

  Indexing AnyIndexing() {
    Indexing at;
    at.operand = RandomSizes(random_, Between(1, 3), 1, 4);
    at.window.assign(at.operand.size(), 1);
    Dims batch = RandomSizes(random_, Between(0, 2), 0, 3);
    for (const int64_t axis : Shuffled(std::ssize(at.operand))) {
      if (!batch.empty() && at.axes.operand_batching.empty() && Between(0, 3) == 0) {
        at.axes.operand_batching = {axis};
        at.axes.indices_batching = {0};
        batch[0] = at.operand[axis];
        continue;
      }
      if (Between(0, 2) > 0) at.axes.indexed.push_back(axis);
      const bool is_kept = Between(0, 1) == 0;
      (is_kept ? at.kept : at.axes.collapsed).push_back(axis);
      if (is_kept) at.window[axis] = Between(1, at.operand[axis]);
    }
    std::ranges::sort(at.kept);
    std::ranges::sort(at.axes.collapsed);
    at.axes.component_axis = std::ssize(batch);
    at.axes.window = SomeAxes(std::ssize(batch) + std::ssize(at.kept), std::ssize(at.kept));
    at.result = batch;
    for (size_t i = 0; i < at.kept.size(); ++i) {
      at.result.insert(at.result.begin() + at.axes.window[i], at.window[at.kept[i]]);
    }
    at.starts = Whole(hlo::Joined(batch, {std::ssize(at.axes.indexed)}), -1, 4);
    return at;
  }

  static Value AsStarts(Value starts, const Indexing& at) {
    return hlo::Shaped(build::Cast(starts, DT_INT64), at.starts.shape());
  }
};

TEST_F(XlaTwinTest, Pad) {
  for (int trial = 0; trial < kTrials; ++trial) {
    const Dims sizes = RandomSizes(random_, Between(0, 3), 1, 4);
    PlainWindow window = AnyWindow(std::ssize(sizes), /*may_dilate=*/true);
    window.sizes = window.strides = Dims(sizes.size(), 1);
    if (Between(0, 1) == 0) std::swap(window.low, window.high);
    const Tensor x = Whole(sizes);
    const Tensor want = Tabulate(window.Positions(sizes), [&](const Dims& index) {
      const Dims source = window.Source(index, Dims(sizes.size()));
      return IsWithin(source, sizes) ? ElementAt(x, source) : 9;
    });
    const auto pad = [&](Inputs in) { return hlo::Pad(in[0], in[1], window.Built().AsPadding()); };
    ASSERT_TRUE(TensorsMatch(ResultOf({x, Scalar(9.0F)}, pad), want)) << trial;
  }
}

TEST_F(XlaTwinTest, Gather) {
  for (int trial = 0; trial < kTrials; ++trial) {
    const Indexing at = AnyIndexing();
    const Tensor x = Iota(TensorShape(at.operand));
    const Tensor want = Tabulate(
        at.result, [&](const Dims& index) { return ElementAt(x, at.Source(index, true)); });
    const auto gather = [&](Inputs in) {
      return hlo::Gather(in[0], AsStarts(in[1], at), at.axes, hlo::KnownSizes(at.window));
    };
    ASSERT_TRUE(TensorsMatch(ResultOf({x, at.starts}, gather), want)) << trial;
  }
}

TEST_F(XlaTwinTest, Scatter) {
  for (int trial = 0; trial < kTrials; ++trial) {
    const Indexing at = AnyIndexing();
    const Combiner body = AnyCombiner();
    const Tensor x = Whole(at.operand);
    const Tensor updates = Whole(at.result);
    Tensor want = Tabulate(at.operand, [&](const Dims& index) { return ElementAt(x, index); });
    ForEach(at.result, [&](const Dims& index) {
      const Dims place = at.Source(index, false);
      if (!IsWithin(place, at.operand)) return;
      ElementOf(want, place) = body.combine(ElementAt(want, place), ElementAt(updates, index));
    });
    const auto scatter = [&](Inputs in) {
      return hlo::Scatter({in[0]}, AsStarts(in[1], at), {in[2]}, at.axes,
                          Body(body.op, {in[0], in[0]}))[0];
    };
    ASSERT_TRUE(TensorsMatch(ResultOf({x, at.starts, updates}, scatter), want)) << trial;
  }
}

TEST_F(XlaTwinTest, Reduce) {
  for (int trial = 0; trial < kTrials; ++trial) {
    const int rank = static_cast<int>(Between(0, 3));
    const Dims sizes = RandomSizes(random_, rank, 0, 4);
    const Dims axes = SomeAxes(rank, Between(0, rank));
    const Dims kept = hlo::OtherAxes(axes, rank);
    const Combiner body = AnyCombiner();
    const Tensor x = Whole(sizes, 1, 2);
    Tensor want = Tabulate(hlo::Picked(sizes, kept), [](const Dims&) { return 1.5; });
    ForEach(sizes, [&](const Dims& index) {
      float& result = ElementOf(want, hlo::Picked(index, kept));
      result = body.combine(result, ElementAt(x, index));
    });
    const auto reduce = [&](Inputs in) {
      return hlo::Reduce({in[0]}, {in[1]}, axes, Body(body.op, {in[0], in[0]}))[0];
    };
    ASSERT_TRUE(TensorsMatch(ResultOf({x, Scalar(1.5F)}, reduce), want)) << trial;
  }
}

TEST_F(XlaTwinTest, ReduceWindow) {
  for (int trial = 0; trial < kTrials; ++trial) {
    const Dims sizes = RandomSizes(random_, Between(1, 3), 2, 5);
    const PlainWindow window = AnyWindow(std::ssize(sizes), /*may_dilate=*/true);
    const Combiner body = AnyCombiner();
    const Tensor x = Whole(sizes);
    const Tensor want = Tabulate(window.Positions(sizes), [&](const Dims& position) {
      float result = body.neutral;
      ForEach(window.sizes, [&](const Dims& offset) {
        const Dims source = window.Source(position, offset);
        if (IsWithin(source, sizes)) result = body.combine(result, ElementAt(x, source));
      });
      return result;
    });
    const auto reduce = [&](Inputs in) {
      return hlo::ReduceWindow(in, {build::Like(body.neutral, in[0])}, window.Built(),
                               Body(body.op, {in[0], in[0]}))[0];
    };
    ASSERT_TRUE(TensorsMatch(ResultOf({x}, reduce), want)) << trial;
  }
}

TEST_F(XlaTwinTest, SelectAndScatter) {
  for (int trial = 0; trial < kTrials; ++trial) {
    const Dims sizes = RandomSizes(random_, Between(1, 2), 1, 5);
    const PlainWindow window = AnyWindow(std::ssize(sizes), /*may_dilate=*/false);
    const Tensor x = Whole(sizes);
    const Tensor source = Whole(window.Positions(sizes));
    Tensor want = Tabulate(sizes, [](const Dims&) { return 1; });
    ForEach(window.Positions(sizes), [&](const Dims& position) {
      Dims best;
      ForEach(window.sizes, [&](const Dims& offset) {
        const Dims index = window.Source(position, offset);
        if (!IsWithin(index, sizes)) return;
        if (best.empty() || ElementAt(x, index) > ElementAt(x, best)) best = index;
      });
      if (!best.empty()) ElementOf(want, best) += ElementAt(source, position);
    });
    const auto route = [&](Inputs in) {
      return hlo::SelectAndScatter(in[0], in[1], build::Like(1, in[0]), window.Built(),
                                   Body("GreaterEqual", in), Body("AddV2", in));
    };
    ASSERT_TRUE(TensorsMatch(ResultOf({x, source}, route), want)) << trial;
  }
}

// The second body has no key that could be taken out of it.
TEST_F(XlaTwinTest, Sort) {
  for (int trial = 0; trial < kTrials; ++trial) {
    const Dims sizes = RandomSizes(random_, Between(1, 3), 0, 6);
    const int64_t axis = Between(0, std::ssize(sizes) - 1);
    const Tensor keys = Whole(sizes);
    const Tensor serial = Iota(TensorShape(sizes));
    const Tensor want = Tabulate(sizes, [&](const Dims& index) {
      std::vector<Dims> row(sizes[axis], index);
      for (int64_t i = 0; i < sizes[axis]; ++i) row[i][axis] = i;
      std::ranges::stable_sort(row, {}, [&](const Dims& at) { return ElementAt(keys, at); });
      return ElementAt(serial, row[index[axis]]);
    });
    const auto is_before = [&](Inputs in) {
      return build::Values{trial % 2 == 0 ? build::Op("Less", {in[0], in[1]})
                                          : build::Op("Less", {in[0] - in[1], 0.0})};
    };
    const auto sort = [&](Inputs in) {
      const NameAttrList body = build::FunctionOf("body", hlo::Joined(in, in), is_before);
      return hlo::Sort(in, axis, {body, {}, /*broadcasts=*/true})[1];
    };
    ASSERT_TRUE(TensorsMatch(ResultOf({keys, serial}, sort), want)) << trial;
  }
}

TEST_F(XlaTwinTest, Convolution) {
  for (int trial = 0; trial < kTrials; ++trial) {
    const int64_t spatial = Between(0, 3);
    const PlainWindow window = AnyWindow(spatial, /*may_dilate=*/true);
    hlo::ConvolutionSpec spec;
    spec.window = window.Built();
    for (Dims* order : {&spec.input_order, &spec.kernel_order, &spec.output_order}) {
      *order = Shuffled(spatial + 2);
    }
    spec.reversed = SomeAxes(spatial, Between(0, spatial));
    const int64_t groups = Between(1, 2);
    (Between(0, 1) == 0 ? spec.feature_groups : spec.batch_groups) = groups;
    const int64_t batch = Between(1, 2);
    const int64_t inputs = Between(1, 2);
    const int64_t outputs = Between(1, 2);  // These three are of one group.
    const Dims space = RandomSizes(random_, spatial, 5, 6);
    const auto framed = [](int64_t first, const Dims& middle, int64_t last) {
      return hlo::Joined(hlo::Joined({first}, middle), {last});
    };
    const auto placed = [](const Dims& numbers, const Dims& order) {
      Dims result(order.size());
      for (size_t i = 0; i < order.size(); ++i) result[order[i]] = numbers[i];
      return result;
    };
    const Tensor x = Whole(placed(
        framed(batch * spec.batch_groups, space, inputs * spec.feature_groups), spec.input_order));
    const Tensor kernel =
        Whole(placed(hlo::Joined(window.sizes, {inputs, outputs * groups}), spec.kernel_order));
    const Dims result = framed(batch, window.Positions(space), outputs * groups);
    const Tensor want = Tabulate(placed(result, spec.output_order), [&](const Dims& index) {
      const Dims at = hlo::Picked(index, spec.output_order);
      const int64_t group = at.back() / outputs;
      float sum = 0;
      ForEach(hlo::Joined(window.sizes, {inputs}), [&](Dims tap) {
        const Dims source = framed(group % spec.batch_groups * batch + at[0],
                                   window.Source(Dims(at.begin() + 1, at.end()), tap),
                                   group % spec.feature_groups * inputs + tap.back());
        for (const int64_t axis : spec.reversed) tap[axis] = window.sizes[axis] - 1 - tap[axis];
        sum += ElementAt(x, placed(source, spec.input_order)) *
               ElementAt(kernel, placed(hlo::Joined(tap, {at.back()}), spec.kernel_order));
      });
      return sum;
    });
    const auto convolve = [&](Inputs in) { return hlo::Convolution(in[0], in[1], spec, DT_FLOAT); };
    ASSERT_TRUE(TensorsMatch(ResultOf({x, kernel}, convolve), want)) << trial;
  }
}

}  // namespace
}  // namespace graphrun::test
