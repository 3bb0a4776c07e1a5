#include "cli/arguments.h"

#include <unistd.h>

#include <set>

#include "cli/console.h"
#include "runtime/inspect/inputs.h"
#include "runtime/inspect/pixel_range.h"
#include "runtime/io/feed_source.h"
#include "runtime/io/file_system.h"
#include "runtime/io/format_tensor.h"
#include "runtime/io/tensor_literal.h"

namespace graphrun::cli {
namespace {

struct Assignment {
  NamedTensor named;
  std::optional<std::string> value;  // What follows '=', if there is one.
};

StatusOr<Assignment> Split(const TensorNames& names, Role role, const std::string& argument) {
  constexpr size_t kNone = std::string::npos;
  const size_t first = argument.find('=');
  for (size_t equals = first; equals != kNone; equals = argument.find('=', equals + 1)) {
    const StatusOr<NamedTensor> named = names.Find(argument.substr(0, equals), role);
    if (named.ok()) return Assignment{*named, argument.substr(equals + 1)};
  }
  const StatusOr<NamedTensor> whole = names.Find(argument, role);
  if (whole.ok()) return Assignment{*whole};
  return names.Find(argument.substr(0, first), role).status();
}

Status AddArchive(const TensorNames& names, const std::string& path, Feeds& feeds) {
  TF_ASSIGN_OR_RETURN(const auto arrays, ReadFeedArchive(path));
  for (const auto& [name, array] : arrays) {
    const StatusOr<NamedTensor> named = names.Find(name, Role::kInput);
    StatusOr<Tensor> value =
        named.ok() ? FitToTarget(array, names.TargetOf(*named), ReportNote) : named.status();
    TF_RETURN_IF_ERROR(errors::WithContext(value.status(), "array '", name, "' of '", path, "'"));
    feeds.emplace_back(named->tensor, *std::move(value));
  }
  return OkStatus();
}

Status AddFeed(const TensorNames& names, const std::string& argument, int64_t examples,
               Feeds& feeds, FileAccess& files) {
  const StatusOr<Assignment> feed = Split(names, Role::kInput, argument);
  if (feed.ok() && feed->value) {
    FeedTarget target = names.TargetOf(feed->named);
    target.examples = examples;
    StatusOr<Tensor> value = ReadFeed(*feed->value, target, ReportNote);
    TF_RETURN_IF_ERROR(errors::WithContext(value.status(), "feed '", feed->named.name, "'"));
    if (value->dtype() == DT_STRING && !IsFile(*feed->value) &&
        LooksLikeTensorLiteral(*feed->value)) {
      std::ranges::copy_if(value->values<tstring>(), std::back_inserter(files.readable), IsFile);
    }
    feeds.emplace_back(feed->named.tensor, *std::move(value));
    return OkStatus();
  }
  const bool has_equals = argument.find('=') != std::string::npos;
  const bool is_file = access(argument.c_str(), F_OK) == 0;
  if (has_equals && !is_file) return feed.status();
  if (argument.ends_with(".npz") || (is_file && !argument.ends_with(".npy"))) {
    return AddArchive(names, argument, feeds);
  }
  return errors::InvalidArgument("--feed ", argument, ": expected TENSOR=SOURCE or a .npz file");
}

// A pipe cannot be.
bool CanBeReadAgain(const TensorNames& names, const std::string& argument) {
  const StatusOr<Assignment> feed = Split(names, Role::kInput, argument);
  return feed.ok() && feed->value && IsFile(*feed->value);
}

// The first size of the feeds whose inputs leave that open, or -1 unless they agree on one.
int64_t ExamplesOf(const TensorNames& names, const Feeds& feeds) {
  std::set<int64_t> sizes;
  for (const auto& [tensor, value] : feeds) {
    const PartialTensorShape shape = names.TargetOf(names.NameInput(tensor)).shape;
    if (value.dims() > 0 && (shape.dims() <= 0 || shape.dim_size(0) == kUnknownDim))
      sizes.insert(value.dim_size(0));
  }
  return sizes.size() == 1 ? *sizes.begin() : -1;
}

std::vector<InputInfo> OpenInputs(const GraphView& view, Endpoints& endpoints, const Feeds& feeds) {
  endpoints.feeds.clear();
  for (const auto& [tensor, value] : feeds) endpoints.feeds.push_back(tensor);
  return FindInputs(view, endpoints);
}

StatusOr<NamedTensor> OnlyDataInput(const TensorNames& names, std::vector<InputInfo> inputs) {
  std::erase_if(inputs, [](const InputInfo& input) {
    return input.is_training_switch() || (!input.is_required && input.contents == nullptr);
  });
  std::vector<NamedTensor> candidates;
  for (const InputInfo& input : inputs) candidates.push_back(names.NameInput(input.tensor));
  if (candidates.size() == 1) return candidates.front();
  std::string message = "say which input takes the image, as in --image TENSOR=FILE";
  for (const NamedTensor& named : candidates) {
    StrAppend(&message, &named == candidates.data() ? "; there are " : ", ", named.name);
  }
  return errors::InvalidArgument(message);
}

}  // namespace

StatusOr<Feeds> ResolveFeeds(const TensorNames& names, const std::vector<std::string>& arguments,
                             FileAccess& files) {
  Feeds feeds;
  // A file that fails gets a second reading, since the number of examples in the other feeds may
  // settle whether it has a header.
  std::vector<std::string> in_doubt;
  for (const std::string& argument : arguments) {
    const Status status = AddFeed(names, argument, /*examples=*/-1, feeds, files);
    if (status.ok()) continue;
    if (!CanBeReadAgain(names, argument)) return status;
    in_doubt.push_back(argument);
  }
  const int64_t examples = ExamplesOf(names, feeds);
  for (const std::string& argument : in_doubt) {
    TF_RETURN_IF_ERROR(AddFeed(names, argument, examples, feeds, files));
  }
  return feeds;
}

void AddFedFiles(const TensorNames& names, const Flags& flags, CommandFiles& files) {
  for (const std::string& argument : flags.call.feeds) {
    const StatusOr<Assignment> feed = Split(names, Role::kInput, argument);
    if (!feed.ok() || !feed->value) {
      files.AddInput(argument, "a feed");
    } else if (const auto path = FileOfFeed(*feed->value, names.TargetOf(feed->named).dtype)) {
      files.AddInput(*path, "a feed");
    }
  }
  for (const std::string& argument : flags.run.images) {
    const StatusOr<Assignment> image = Split(names, Role::kInput, argument);
    files.AddInput(image.ok() ? image->value.value_or(argument) : argument, "an image");
  }
  if (flags.run.labels) files.AddInput(*flags.run.labels, "the list of labels");
}

void ReportMadeUp(const Feeds& made_up) {
  for (const auto& [tensor, value] : made_up) {
    ReportNote(StrCat("made up '", tensor.name(), "': ", FormatType(value.dtype(), value.shape())));
  }
}

Status AddImages(const TensorNames& names, const GraphView& view, const Session& session,
                 Endpoints endpoints, const RunFlags& flags, Feeds& feeds) {
  for (const std::string& argument : flags.images) {
    StatusOr<Assignment> image = Split(names, Role::kInput, argument);
    const bool is_path = argument.find('=') == std::string::npos || IsFile(argument);
    if (is_path && !(image.ok() && image->value)) {
      TF_ASSIGN_OR_RETURN(const NamedTensor input,
                          OnlyDataInput(names, OpenInputs(view, endpoints, feeds)));
      image = Assignment{input, argument};
    }
    TF_RETURN_IF_ERROR(image.status());
    FeedTarget target = names.TargetOf(image->named);
    if (target.shape.unknown_rank()) target.shape = view.Shape(image->named.tensor);
    ImageFeedOptions options = flags.image_options;
    if (options.mean.empty() && options.scale.empty() && DataTypeIsFloating(target.dtype)) {
      options.range = FindPixelRange(view.graph(), session, image->named.tensor, endpoints);
    }
    StatusOr<Tensor> value =
        ReadImageFeed(image->value.value_or(argument), target, options, ReportNote);
    TF_RETURN_IF_ERROR(errors::WithContext(value.status(), "image for '", target.name, "'"));
    feeds.emplace_back(image->named.tensor, *std::move(value));
  }
  for (const InputInfo& input : OpenInputs(view, endpoints, feeds)) {
    if (!input.is_training_switch() || !input.is_required) continue;
    TF_ASSIGN_OR_RETURN(Tensor value, ParseTensorLiteral(input.inference_value, input.dtype));
    ReportNote(StrCat("fed '", input.tensor.name(), "' ", input.inference_value, " for inference"));
    feeds.emplace_back(input.tensor, std::move(value));
  }
  return OkStatus();
}

StatusOr<std::vector<Fetch>> ResolveFetches(const TensorNames& names,
                                            const std::vector<std::string>& arguments) {
  std::vector<Fetch> fetches;
  for (const std::string& argument : arguments) {
    TF_ASSIGN_OR_RETURN(Assignment fetch, Split(names, Role::kOutput, argument));
    fetches.push_back({fetch.named.tensor, fetch.named.name, std::move(fetch.value)});
  }
  return fetches;
}

StatusOr<ShapeOverrides> ResolveShapes(const TensorNames& names,
                                       const std::vector<std::string>& arguments) {
  ShapeOverrides shapes;
  for (const std::string& argument : arguments) {
    const size_t equals = argument.rfind('=');
    TF_ASSIGN_OR_RETURN(const NamedTensor named,
                        names.Find(argument.substr(0, equals), Role::kInput));
    TF_ASSIGN_OR_RETURN(PartialTensorShape shape, ParseShapeLiteral(argument.substr(equals + 1)));
    shapes.emplace_back(named.tensor, std::move(shape));
  }
  return shapes;
}

}  // namespace graphrun::cli
