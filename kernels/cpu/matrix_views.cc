#include "kernels/cpu/matrix_views.h"

#include <algorithm>

#include "kernels/cpu/direct_convolution.h"
#include "kernels/cpu/packed_product.h"
#include "kernels/cpu/thin_product.h"

namespace graphrun {

namespace {

int64_t ColumnFloatsOf(const FactorView& factor) {
  return factor.format ? factor.format->ColumnWords(factor.depth) : factor.depth;
}

}  // namespace

int64_t FactorView::PackedFloats() const { return ColumnFloatsOf(*this) * PaddedToPanels(columns); }

bool FactorView::WantsPacking(int64_t rows) const {
  constexpr int64_t kMaxThinRows = 3;
  return rows > kMaxThinRows || (depth > 1 && depth_step != 1 && columns > 1 && column_step != 1);
}

void FactorView::Pack(float* panels) const {
  const int64_t panel = packed::PanelColumns();
  for (int64_t first = 0; first < columns; first += panel) {
    const packed::Rows rows = {.data = data + first * column_step,
                               .rows = depth,
                               .columns = std::min(panel, columns - first),
                               .row_step = depth_step,
                               .column_step = column_step};
    float* const to = panels + first * ColumnFloatsOf(*this);
    format ? static_cast<void>(reduced::EncodePanel(*format, rows, to))
           : packed::PackRows(rows, to);
  }
}

void FactorView::Multiply(int64_t rows, RowsView<const float> a, const float* panels,
                          RowsView<float> c) const {
  if (panels == nullptr && depth > 1 && depth_step != 1) {
    for (int64_t r = 0; r < rows; ++r) {
      thin::WeighRows(a.row(r), data, depth, columns, depth_step, c.row(r));
    }
    return;
  }
  const float* sources[packed::kMaxRows];
  float* results[packed::kMaxRows];
  const int64_t start = 0;
  const int64_t blocks = CeilDivide(rows, packed::kMaxRows);
  for (int64_t block = 0; block < blocks; ++block) {
    const Interval part = PieceOf(rows, blocks, block, packed::kTileRows);
    for (int64_t r = 0; r < part.size(); ++r) {
      sources[r] = a.row(part.begin + r);
      results[r] = c.row(part.begin + r);
    }
    const packed::Product product = {.rows = part.size(),
                                     .columns = columns,
                                     .sources = sources,
                                     .segments = {&start, 1},
                                     .segment_length = depth,
                                     .panels = panels,
                                     .panel_stride = packed::PanelColumns() * ColumnFloatsOf(*this),
                                     .results = results};
    if (panels == nullptr) {
      thin::DotProducts(product, data, column_step);
    } else {
      format ? reduced::Multiply(*format, product) : packed::Multiply(product);
    }
  }
}

}  // namespace graphrun
