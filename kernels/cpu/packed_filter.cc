#include "kernels/cpu/packed_filter.h"

#include <new>

#include "kernels/cpu/sliding_window.h"
#include "kernels/cpu/winograd.h"

namespace graphrun {
namespace {

constexpr std::array kExactForms = {ConvolutionAlgorithm::kDirect,
                                    ConvolutionAlgorithm::kDepthwise};
constexpr std::array kWinogradForms = {ConvolutionAlgorithm::kWinograd2,
                                       ConvolutionAlgorithm::kWinograd4};

bool IsWinograd(std::optional<ConvolutionAlgorithm> algorithm) {
  return algorithm == kWinogradForms[0] || algorithm == kWinogradForms[1];
}

// oneDNN's layouts differ from shape to shape, so a filter in one of them starts with this.
struct alignas(64) LibraryHeader {
  static const LibraryHeader& Of(const Tensor& packed) {
    return *static_cast<const LibraryHeader*>(packed.data());
  }

  Fingerprint layout;
  WindowShape shape;  // One that has the layout of the filter which follows.
};

}  // namespace

const void* PackedFilter::ForLibrary::data() const { return &LibraryHeader::Of(*packed) + 1; }

PackedFilter::PackedFilter(const AttrMap& attrs, WeightCache* cache)
    : weights_(attrs),
      scale_(attrs.at("scale")),
      cache_(cache),
      id_(weights_.id().With({reinterpret_cast<const char*>(scale_.floats().data()),
                              scale_.size() * sizeof(float)})) {}

SharedTensor PackedFilter::Find(ConvolutionAlgorithm algorithm) const {
  return cache_->Find(id_.With(static_cast<int>(algorithm)));
}

bool PackedFilter::HasExactForm() const {
  return Find(kExactForms[0]) || Find(kExactForms[1]) || cache_->Find(id_.With("library"));
}

// Unpacking Winograd's form rounds, which only that algorithm has a guard against.
std::optional<ConvolutionAlgorithm> PackedFilter::Choose(const WindowShape& shape) {
  const std::optional best = ChooseAlgorithm(shape, FilterPacking::kOnce);
  const bool is_at_hand = best && data_[static_cast<int>(*best)].load() != nullptr;
  if (is_at_hand || IsWinograd(best) || shape.groups != 1 || shape.planes ||
      OutputPixels(shape) == 0 || InputPixelsPerImage(shape) == 0 || shape.in_channels == 0) {
    return best;
  }
  for (const ConvolutionAlgorithm form : kWinogradForms) {
    const int tile = form == ConvolutionAlgorithm::kWinograd2 ? 2 : 4;
    if (WinogradConvolution::Applies(shape, tile) && Find(form) && !HasExactForm()) return form;
  }
  return best;
}

StatusOr<const float*> PackedFilter::For(ConvolutionAlgorithm algorithm, const WindowShape& shape) {
  const auto index = static_cast<int>(algorithm);
  if (const float* const data = data_[index].load(std::memory_order_acquire)) return data;
  const std::lock_guard lock(packing_);
  if (forms_[index] == nullptr) {
    const auto pack = [&] { return Pack(algorithm, shape); };
    TF_ASSIGN_OR_RETURN(forms_[index], cache_->FindOrCreate(id_.With(index), pack));
    data_[index].store(forms_[index]->data<float>(), std::memory_order_release);
    weights_.Discard();
  }
  return forms_[index]->data<float>();
}

StatusOr<Tensor> PackedFilter::UnpackFirstOf(absl::Span<const ConvolutionAlgorithm> algorithms,
                                             const WindowShape& shape) const {
  WindowShape one_group = shape;
  one_group.in_channels /= std::exchange(one_group.groups, 1);
  for (const ConvolutionAlgorithm algorithm : algorithms) {
    const SharedTensor packed = Find(algorithm);
    if (packed == nullptr) continue;
    TF_ASSIGN_OR_RETURN(Tensor filter, Tensor::Allocate(DT_FLOAT, {weights_.size()}));
    UnpackFilter(algorithm, one_group, packed->data<float>(), filter.data<float>());
    return filter;
  }
  return Tensor();
}

StatusOr<Tensor> PackedFilter::UnpackExactForm(const WindowShape& shape) const {
  TF_ASSIGN_OR_RETURN(Tensor filter, UnpackFirstOf(kExactForms, shape));
  const SharedTensor packed = cache_->Find(id_.With("library"));
  if (filter.IsInitialized() || packed == nullptr) return filter;
  TF_ASSIGN_OR_RETURN(filter, Tensor::Allocate(DT_FLOAT, {weights_.size()}));
  const LibraryHeader& header = LibraryHeader::Of(*packed);
  onednn::Convolution(header.shape, onednn::Result::kOutput)
      .UnpackFilter(&header + 1, filter.data<float>());
  return filter;
}

// Where Winograd's form is the only one, the weights are better if they can still be read.
StatusOr<Tensor> PackedFilter::Unpacked(const WindowShape& shape) const {
  TF_ASSIGN_OR_RETURN(Tensor filter, UnpackExactForm(shape));
  if (filter.IsInitialized()) return filter;
  const StatusOr<Tensor> plain = weights_.LoadInOrder();
  if (!plain.ok()) {
    TF_ASSIGN_OR_RETURN(filter, UnpackFirstOf(kWinogradForms, shape));
    return filter.IsInitialized() ? filter : plain;
  }
  TF_ASSIGN_OR_RETURN(filter, Tensor::Allocate(DT_FLOAT, {weights_.size()}));
  for (int64_t done = 0; done < weights_.size(); done += shape.out_channels) {
    vector_math::Mul({plain->data<float>() + done}, {scale_.floats().data()},
                     filter.data<float>() + done, shape.out_channels);
  }
  return filter;
}

StatusOr<Tensor> PackedFilter::Pack(ConvolutionAlgorithm algorithm,
                                    const WindowShape& shape) const {
  const bool has_winograd = Find(kWinogradForms[0]) || Find(kWinogradForms[1]);
  Tensor filter;
  if (HasExactForm() || (has_winograd && !IsWinograd(algorithm))) {
    TF_ASSIGN_OR_RETURN(filter, Unpacked(shape));
  } else if (has_winograd) {
    TF_ASSIGN_OR_RETURN(filter, UnpackFirstOf(kWinogradForms, shape));
  }
  const bool is_first = !filter.IsInitialized();
  const bool is_transposed = is_first && weights_.is_transposed_matrix();
  if (is_first) {
    TF_ASSIGN_OR_RETURN(filter, is_transposed ? weights_.LoadAsStored() : weights_.LoadInOrder());
  }
  FilterView view = FilterView::OutputsLast(filter.data<float>(), shape);
  if (is_transposed) view = {view.data, 0, 1, shape.in_channels};
  if (is_first) view.scale = scale_.floats().data();
  TF_ASSIGN_OR_RETURN(Tensor packed, Tensor::Allocate(DT_FLOAT, {PackedFloats(algorithm, shape)}));
  PackFilter(algorithm, shape, view, packed.data<float>());
  return packed;
}

StatusOr<Tensor> PackedFilter::PackForLibrary(const LibraryConvolution& convolution,
                                              const WindowShape& shape) const {
  TF_ASSIGN_OR_RETURN(const Tensor filter, Unpacked(shape));
  const int64_t bytes = int64_t{sizeof(LibraryHeader)} + convolution.PackedBytes();
  TF_ASSIGN_OR_RETURN(Tensor packed, Tensor::Allocate(DT_UINT8, {bytes}));
  auto* const header =
      new (packed.data()) LibraryHeader{convolution.PackedLayout(), convolution.FirstPart()};
  convolution.Pack(filter.data<float>(), header + 1);
  return packed;
}

StatusOr<PackedFilter::ForLibrary> PackedFilter::PrepareLibrary(const WindowShape& shape) {
  ForLibrary prepared{LibraryConvolution(shape, LibraryConvolution::Direction::kForward)};
  const auto pack = [&] { return PackForLibrary(prepared.convolution, shape); };
  const std::lock_guard lock(packing_);
  TF_ASSIGN_OR_RETURN(first_for_library_, cache_->FindOrCreate(id_.With("library"), pack));
  weights_.Discard();
  prepared.packed = first_for_library_;
  const Fingerprint layout = prepared.convolution.PackedLayout();
  if (LibraryHeader::Of(*first_for_library_).layout == layout) return prepared;
  TF_ASSIGN_OR_RETURN(prepared.packed, cache_->FindOrCreate(id_.With(layout), pack));
  return prepared;
}

}  // namespace graphrun
