// A model's state as plain Python values, which pickles store.
//
// The state is a dict from (kind, container, name), as bytes, to a list of tensors. A tensor is
// (dtype, shape, elements). The elements are the bytes of numbers, a list of bytes for strings, and
// for variants a list of (kind, list of tensors).
#include "bindings/python/native/module.h"
#include "runtime/core/machine.h"
#include "runtime/core/memory_space.h"
#include "runtime/registry/variant_parts.h"

namespace graphrun::python {
namespace {

nb::bytes ToBytes(std::string_view text) { return nb::bytes(text.data(), text.size()); }

std::string FromBytes(nb::handle value) {
  const auto bytes = nb::cast<nb::bytes>(value);
  return {bytes.c_str(), bytes.size()};
}

nb::list EncodeAll(const std::vector<Tensor>& tensors);

nb::object EncodeElements(const Tensor& tensor) {
  if (DataTypeCanUseMemcpy(tensor.dtype())) {
    return ToBytes(OrThrow(MovedTo(nullptr, tensor)).tensor_data());
  }
  nb::list elements;
  if (tensor.dtype() == DT_STRING) {
    for (const tstring& text : tensor.values<tstring>()) elements.append(ToBytes(text));
    return elements;
  }
  if (tensor.dtype() != DT_VARIANT) {
    throw StatusError(errors::Unimplemented("it holds the handle of a resource"));
  }
  for (const Variant& variant : tensor.values<Variant>()) {
    const VariantParts parts = OrThrow(SplitVariant(variant));
    elements.append(nb::make_tuple(parts.kind, EncodeAll(parts.tensors)));
  }
  return elements;
}

nb::list EncodeAll(const std::vector<Tensor>& tensors) {
  OrThrow(CheckStackSpace());
  nb::list encoded;
  for (const Tensor& tensor : tensors) {
    encoded.append(nb::make_tuple(DataTypePythonName(tensor.dtype()), ToPython(tensor.shape()),
                                  EncodeElements(tensor)));
  }
  return encoded;
}

std::vector<Tensor> DecodeAll(nb::handle encoded);

Tensor Decode(nb::handle encoded) {
  const DataType dtype = ParseDtype(nb::cast<std::string>(encoded[0]));
  const TensorShape shape(nb::cast<std::vector<int64_t>>(encoded[1]));
  Tensor tensor = OrThrow(Tensor::Allocate(dtype, shape));
  const nb::object elements = encoded[2];
  const bool has_bytes = DataTypeCanUseMemcpy(dtype);
  const size_t length = has_bytes ? tensor.TotalBytes() : shape.num_elements();
  if (nb::len(elements) != length) {
    throw StatusError(errors::DataLoss("the pickled elements do not fit a tensor ", tensor));
  }
  if (has_bytes) {
    std::copy_n(nb::cast<nb::bytes>(elements).c_str(), length, static_cast<char*>(tensor.data()));
    return tensor;
  }
  for (size_t i = 0; i < length; ++i) {
    const nb::object element = elements[i];
    if (dtype == DT_STRING) {
      tensor.data<tstring>()[i] = FromBytes(element);
    } else {
      tensor.data<Variant>()[i] =
          OrThrow(JoinVariant({nb::cast<std::string>(element[0]), DecodeAll(element[1])}));
    }
  }
  return tensor;
}

std::vector<Tensor> DecodeAll(nb::handle encoded) {
  OrThrow(CheckStackSpace());
  std::vector<Tensor> tensors;
  for (const nb::handle tensor : encoded) tensors.push_back(Decode(tensor));
  return tensors;
}

}  // namespace

nb::dict EncodeState(SavedState state) {
  nb::dict encoded;
  for (auto& [key, tensors] : state) {
    const auto& [kind, container, name] = key;
    try {
      encoded[nb::make_tuple(ToBytes(kind), ToBytes(container), ToBytes(name))] =
          EncodeAll(std::exchange(tensors, {}));
    } catch (const StatusError& error) {
      throw StatusError(errors::WithContext(error.status, "cannot pickle ", kind, " '", name, "'"));
    }
  }
  return encoded;
}

SavedState DecodeState(const nb::dict& encoded) {
  SavedState state;
  for (const auto& [key, tensors] : encoded) {
    state[{FromBytes(key[0]), FromBytes(key[1]), FromBytes(key[2])}] = DecodeAll(tensors);
  }
  return state;
}

}  // namespace graphrun::python
