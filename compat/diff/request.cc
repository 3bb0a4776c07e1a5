#include "compat/diff/request.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "runtime/core/parallel.h"
#include "runtime/releases/as_of.h"

namespace graphrun::compat {

Status DiffSide::Set(std::string_view name, const std::string& value) {
  const auto expected = [&](std::string_view what) {
    return errors::InvalidArgument("the setting '", name, "' takes ", what, ", not '", value, "'");
  };
  if (name == "device") {
    TF_RETURN_IF_ERROR(ChooseDevice(value, &session));
  } else if (name == "precision") {
    TF_ASSIGN_OR_RETURN(session.precision, PrecisionNamed(value));
  } else if (name == "as-of") {
    TF_RETURN_IF_ERROR(CheckAsOf(value));
    session.as_of = value;
  } else if (name == "optimize" || name == "allow-tf32") {
    bool& flag = name == "optimize" ? session.optimize : session.allow_tf32;
    if (!absl::SimpleAtob(value, &flag)) return expected("true or false");
  } else if (name == "threads") {
    if (!absl::SimpleAtoi(value, &session.threads) || session.threads < 0 ||
        session.threads > kMaxThreadCount) {
      return expected(StrCat("a whole number up to ", kMaxThreadCount));
    }
  } else if (name == "plugin") {
    plugins.push_back(value);
  } else if (name == "signature") {
    signature = value;
  } else if (name == "tags") {
    load.tags = std::vector<std::string>(absl::StrSplit(value, ',', absl::SkipEmpty()));
  } else if (name == "checkpoint") {
    load.checkpoint = value;
  } else {
    return errors::InvalidArgument(
        "there is no setting '", name,
        "'; there are device, precision, as-of, optimize, allow-tf32, threads, plugin, signature, "
        "tags and checkpoint");
  }
  settings.push_back(StrCat(name, "=", value));
  return OkStatus();
}

}  // namespace graphrun::compat
