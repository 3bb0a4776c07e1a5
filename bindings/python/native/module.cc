// The module, its errors and its tensors.
#include "bindings/python/native/module.h"

#include "runtime/registry/custom_type.h"

namespace graphrun::python {
namespace {

void RaiseStatus(const std::exception_ptr& exception, void* /*payload*/) {
  try {
    std::rethrow_exception(exception);
  } catch (const StatusError& error) {
    const nb::object raised = nb::module_::import_("graphrun.errors")
                                  .attr("from_status")(static_cast<int>(error.status.code()),
                                                       Text(error.status.message()));
    PyErr_SetObject(raised.type().ptr(), raised.ptr());
  }
}

// `owner` holds the memory. A plugin's kernel may keep the tensor, and let go of it on any thread.
Tensor Lend(const std::string& dtype, const std::vector<int64_t>& sizes, uintptr_t address,
            nb::handle owner) {
  const std::shared_ptr<PyObject> hold(owner.inc_ref().ptr(), [](PyObject* object) {
    const nb::gil_scoped_acquire acquired;
    Py_DECREF(object);
  });
  return Tensor::Borrow(ParseDtype(dtype), TensorShape(sizes),
                        reinterpret_cast<const void*>(address), hold);
}

Tensor Strings(const std::vector<int64_t>& sizes, const nb::list& elements) {
  Tensor tensor(DT_STRING, TensorShape(sizes));
  size_t index = 0;
  for (tstring& text : tensor.values<tstring>()) {
    const auto bytes = nb::cast<nb::bytes>(elements[index++]);
    text.assign(bytes.c_str(), bytes.size());
  }
  return tensor;
}

nb::list StringsOf(const Tensor& tensor) {
  nb::list elements;
  for (const tstring& text : tensor.values<tstring>())
    elements.append(nb::bytes(text.data(), text.size()));
  return elements;
}

// Of elements that nothing else sees.
uintptr_t WritableAddress(Tensor& tensor) {
  if (!tensor.IsSoleOwner()) tensor = OrThrow(tensor.DeepCopy());
  return reinterpret_cast<uintptr_t>(tensor.data());
}

nb::tuple SplitValue(const Tensor& tensor) {
  const CustomValue value = OrThrow(CustomValue::FromTensor(tensor));
  return nb::make_tuple(value.type().name, OrThrow(value.Split()));
}

nb::dict PartsOfType(const std::string& name) {
  nb::dict parts;
  for (const auto& [part, dtype] : OrThrow(FindCustomType(name))->parts) {
    parts[Text(part)] = dtype == DT_INVALID ? nb::none() : nb::cast(DataTypePythonName(dtype));
  }
  return parts;
}

void DefineTensors(nb::module_& module) {
  nb::class_<Tensor>(module, "Tensor")
      .def_prop_ro("dtype", [](const Tensor& tensor) { return DataTypePythonName(tensor.dtype()); })
      .def_prop_ro("shape", [](const Tensor& tensor) { return ToPython(tensor.shape()); })
      .def("writable_address", WritableAddress)
      .def("strings", StringsOf)
      .def("split", SplitValue);
  module.def("lend", Lend);
  module.def("strings", Strings);
  module.def("parts_of_type", PartsOfType);
  module.def("join", [](const std::string& type, std::vector<Tensor> parts) {
    return OrThrow(CustomValue::FromParts(type, std::move(parts))).ToTensor();
  });
}

}  // namespace

nb::str Text(std::string_view bytes) {
  return nb::steal<nb::str>(
      PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "backslashreplace"));
}

nb::list Texts(const Names& names) {
  nb::list texts;
  for (const std::string& name : names) texts.append(Text(name));
  return texts;
}

DataType ParseDtype(const std::string& name) {
  if (const std::optional<DataType> dtype = DataTypeFromString(name)) return *dtype;
  throw StatusError(errors::InvalidArgument("there is no dtype '", name, "'"));
}

nb::object ToPython(const PartialTensorShape& shape) {
  if (shape.dims() < 0) return nb::none();
  nb::list sizes;
  for (const int64_t size : shape.dim_sizes()) sizes.append(size < 0 ? nb::none() : nb::cast(size));
  return nb::tuple(sizes);
}

NB_MODULE(_native, module) {
  nb::set_leak_warnings(false);  // Gradient functions, and what they refer to, stay until the end.
  nb::register_exception_translator(RaiseStatus);
  DefineTensors(module);
  DefineOps(module);
  DefineGraphs(module);
  DefineModels(module);
  DefineContents(module);
  DefineDiff(module);
  module.attr("version") = GRAPHRUN_VERSION;
}

}  // namespace graphrun::python
