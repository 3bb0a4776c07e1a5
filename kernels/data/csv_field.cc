#include "kernels/data/csv_field.h"

#include "kernels/elements.h"
#include "kernels/text/parse_number.h"
#include "kernels/type_dispatch.h"

namespace graphrun {

Status StoreCsvField(const std::string& field, const std::string& missing, const Tensor& fallback,
                     Tensor* column, int64_t position) {
  if (field.empty() || field == missing) {
    if (fallback.NumElements() == 0) return errors::InvalidArgument("it is required but missing");
    CopyRun(fallback, 0, column, position);
    return OkStatus();
  }
  if (column->dtype() == DT_STRING) {
    column->data<tstring>()[position] = field;
    return OkStatus();
  }
  return DispatchType<TypeList<float, double, int32, int64>>(
      column->dtype(), [&]<typename T>() -> Status {
        TF_ASSIGN_OR_RETURN(column->data<T>()[position], ParseNumber<T>(field));
        return OkStatus();
      });
}

}  // namespace graphrun
