// The gradients of warping images by projective maps. Each output pixel hands its gradient to the
// pixels that it was read from, which are numbered from 1; 0 stands for the fill value.
#include "ops/gradient_terms.h"

namespace graphrun::build {
namespace {

Value Choose(Value condition, const Operand& if_true, const Operand& if_false) {
  return Op("SelectV2", {condition, if_true, if_false});
}

// A position along an axis of the input, and its derivative by the position that it stands for.
struct Folded {
  Value position;
  Value slope;
};

// Takes the kernel's steps, to bring a position that is outside an axis of `size` pixels into it.
Folded FoldInside(const std::string& fill_mode, Value position, Value size) {
  const Value one = Like(1, position);
  if (fill_mode == "CONSTANT") return {position, one};
  const Value last = size - 1;
  const auto clamped = [&](Value p) { return Op("Minimum", {Op("Maximum", {p, 0.}), last}); };
  Value moved = position;
  Value slope = one;
  if (fill_mode == "REFLECT") {
    moved = Op("Mod", {position, 2 * size});
    moved = Choose(Op("Less", {moved, -size}), moved + 2 * size, moved);
    const Value is_before = Op("Less", {moved, 0.});
    moved = Choose(is_before, -moved - 1, moved);
    const Value is_after = Op("GreaterEqual", {moved, size});
    moved = Choose(is_after, 2 * size - moved - 1, moved);
    slope = Choose(Op("Equal", {is_before, is_after}), one, -one);
  } else if (fill_mode == "WRAP") {
    const Value periods = Op("Floor", {Op("Abs", {position}) / Op("Maximum", {last, 1.})});
    moved = position - size * Choose(Op("Less", {position, 0.}), -periods - 1, periods);
    moved = Choose(Op("Equal", {clamped(position), position}), position, moved);
  }
  const Value inside = clamped(moved);
  return {inside, slope * Cast(Op("Equal", {inside, moved}), DT_FLOAT)};
}

// One of the two rows, or columns, that a position lies between.
struct Neighbor {
  Neighbor(Value position, Value size, bool is_later) : weight_slope(is_later ? 1 : -1) {
    const Value earlier = Op("Floor", {position});
    const Value place = is_later ? earlier + 1 : earlier;
    weight = is_later ? position - earlier : earlier + 1 - position;
    exists = Op("LogicalAnd", {Op("GreaterEqual", {place, 0.}), Op("Less", {place, size})});
    index = Cast(Choose(exists, place, Like(0, place)), DT_INT32);
  }

  double weight_slope;
  Value weight;
  Value exists;
  Value index;
};

class WarpGradient {
 public:
  explicit WarpGradient(const ForwardOp& op)
      : op_(op),
        images_(op.input(0)),
        grad_(Cast(op.grad(), images_.dtype() == DT_DOUBLE ? DT_DOUBLE : DT_FLOAT)),
        grid_(Op("Slice", {Shape(images_), Ints{0}, Ints{3}})),
        pixel_count_(Op("Prod", {grid_, 0})) {}

  // Warping the pixels' numbers shows where each went, whichever way ties are rounded.
  Gradients OfNearest() const {
    const Value numbers =
        Op("Reshape", {Op("Range", {1, pixel_count_ + 1, 1}), Op("ConcatV2", {grid_, Ints{1}, 0})});
    const Value warped =
        Op("ImageProjectiveTransformV2", {numbers, op_.input(1), op_.input(2)}, op_.attrs());
    const Value origins = Op("Squeeze", {warped}, {{"squeeze_dims", Ints{3}}});
    return Results(SumByPixel(grad_, origins), ZerosLike(op_.input(1)));
  }

  // Positions have the axes image, row and column of the output.
  Gradients OfBilinear() const {
    const auto places = [this](int axis, const Ints& shape) {
      return Op("Reshape", {Op("Range", {0, SizeAlong(op_.output(), axis), 1}), shape});
    };
    const Value u = Cast(places(2, {-1}), DT_FLOAT);
    const Value v = Cast(places(1, {-1, 1}), DT_FLOAT);
    const Value maps =
        Op("Unpack", {Op("Reshape", {op_.input(1), Ints{-1, 8, 1, 1}})}, {{"num", 8}, {"axis", 1}});
    const auto linear = [&](int first) {
      return maps.sibling(first) * u + maps.sibling(first + 1) * v;
    };
    const Value plain_depth = linear(6) + 1;
    const Value is_seen = Op("NotEqual", {plain_depth, 0.});
    const Value depth = Choose(is_seen, plain_depth, Like(1, plain_depth));
    const Value x = (linear(0) + maps.sibling(2)) / depth;
    const Value y = (linear(3) + maps.sibling(5)) / depth;

    const Value height = Cast(SizeAlong(images_, 1), DT_FLOAT);
    const Value width = Cast(SizeAlong(images_, 2), DT_FLOAT);
    const Folded down = FoldInside(op_.attr("fill_mode").s(), y, height);
    const Folded across = FoldInside(op_.attr("fill_mode").s(), x, width);
    const Value first_rows = places(0, {-1, 1, 1}) * SizeAlong(images_, 1);
    const Value pixels = NumberedPixels();
    Gradients for_pixels;
    Gradients for_down;
    Gradients for_across;
    for (const bool is_lower : {false, true}) {
      const Neighbor row(down.position, height, is_lower);
      for (const bool is_right : {false, true}) {
        const Neighbor column(across.position, width, is_right);
        const Value exists =
            Op("LogicalAnd", {is_seen, Op("LogicalAnd", {row.exists, column.exists})});
        const Value origins =
            Choose(exists, (first_rows + row.index) * SizeAlong(images_, 2) + column.index + 1, 0);
        const Value weight = Cast(row.weight * column.weight, grad_.dtype());
        for_pixels.emplace_back(SumByPixel(grad_ * Op("ExpandDims", {weight, -1}), origins));
        const Value for_weight =
            Cast(Op("Sum", {grad_ * Op("GatherV2", {pixels, origins, 0}), -1}), DT_FLOAT);
        for_down.emplace_back(for_weight * column.weight * row.weight_slope);
        for_across.emplace_back(for_weight * row.weight * column.weight_slope);
      }
    }

    // These are for the numerators of x and y, and for their denominator.
    const Value for_x = Sum(for_across).values() * across.slope / depth;
    const Value for_y = Sum(for_down).values() * down.slope / depth;
    const Value for_depth = -(for_x * x + for_y * y);
    std::vector<Operand> for_maps;
    for (const Value term :
         {for_x * u, for_x * v, for_x, for_y * u, for_y * v, for_y, for_depth * u, for_depth * v}) {
      for_maps.emplace_back(Op("Sum", {term, Ints{1, 2}}));
    }
    return Results(Sum(for_pixels).values(),
                   SumLike(Op("Pack", for_maps, {{"axis", 1}}), op_.input(1)));
  }

 private:
  bool has_fill_value() const { return op_.num_inputs() > 3; }

  // A row for each number.
  Value NumberedPixels() const {
    const Value channels = SizeAlong(images_, 3);
    const Value fill = has_fill_value() ? Cast(op_.input(3), grad_.dtype()) : Like(0, grad_);
    return Op(
        "ConcatV2",
        {Op("Fill", {Op("Pack", {1, channels}), fill}),
         Op("Reshape", {Cast(images_, grad_.dtype()), Op("Pack", {pixel_count_, channels})}), 0});
  }

  Value SumByPixel(Value terms, Value origins) const {
    return Op("UnsortedSegmentSum", {terms, origins, pixel_count_ + 1});
  }

  Gradients Results(Value for_pixels, Value for_maps) const {
    const Value for_images = Op("Slice", {for_pixels, Ints{1, 0}, Ints{-1, -1}});
    Gradients gradients = {Cast(ReshapeLike(for_images, images_), images_.dtype()), for_maps, {}};
    if (has_fill_value()) {
      gradients.emplace_back(Cast(SumAll(Op("GatherV2", {for_pixels, 0, 0})), DT_FLOAT));
    }
    return gradients;
  }

  const ForwardOp& op_;
  Value images_;
  Value grad_;  // In float or double.
  Value grid_;  // The images' shape without the channels.
  Value pixel_count_;
};

REGISTER_GRADIENTS({"ImageProjectiveTransformV2", "ImageProjectiveTransformV3"},
                   [](const ForwardOp& op) {
                     const WarpGradient gradient(op);
                     return op.attr("interpolation").s() == "BILINEAR" ? gradient.OfBilinear()
                                                                       : gradient.OfNearest();
                   });

}  // namespace
}  // namespace graphrun::build
