#include "ops/linalg/einsum_shapes.h"

#include "absl/algorithm/container.h"

namespace graphrun {

SymbolicShape EinsumAxes::ShapeOf(const EinsumLabels& labels) const {
  Dims shape;
  for (const EinsumLabel label : labels) shape.push_back(sizes.at(label));
  return shape;
}

StatusOr<EinsumEquation::Term> EinsumEquation::Term::Parse(std::string_view text) {
  Term term;
  for (size_t i = 0; i < text.size(); ++i) {
    if (term.ellipsis < 0 && text.substr(i).starts_with("...")) {
      term.ellipsis = static_cast<int>(term.letters.size());
      i += 2;
    } else if (text[i] == '.' || text[i] == ',' || text[i] == '>') {
      return errors::InvalidArgument("misplaced '", text.substr(i, 1), "' in the term '", text,
                                     "'");
    } else {
      term.letters.push_back(static_cast<unsigned char>(text[i]));
    }
  }
  return term;
}

EinsumLabels EinsumEquation::Term::Expand(int ellipsis_rank) const {
  EinsumLabels labels = letters;
  for (int i = 1; i <= ellipsis_rank; ++i) labels.insert(labels.begin() + ellipsis, -i);
  return labels;
}

StatusOr<EinsumEquation> EinsumEquation::Parse(std::string_view text, int num_inputs) {
  const size_t arrow = text.find("->");
  if (arrow == std::string_view::npos)
    return errors::InvalidArgument("the equation '", text, "' has no '->'");
  const std::string_view left = text.substr(0, arrow);
  const size_t comma = left.find(',');
  std::vector<std::string_view> terms = {left.substr(0, comma)};
  if (comma != std::string_view::npos) terms.push_back(left.substr(comma + 1));
  if (std::ssize(terms) != num_inputs) {
    return errors::InvalidArgument("the equation '", text, "' does not fit ", num_inputs,
                                   " inputs; there may be one or two");
  }
  EinsumEquation equation;
  for (const std::string_view term : terms) {
    TF_ASSIGN_OR_RETURN(equation.inputs_.emplace_back(), Term::Parse(term));
  }
  TF_ASSIGN_OR_RETURN(equation.output_, Term::Parse(text.substr(arrow + 2)));
  for (const EinsumLabel letter : equation.output_.letters) {
    if (left.find(static_cast<char>(letter)) == std::string_view::npos) {
      return errors::InvalidArgument("the output of '", text, "' has a label that no input has");
    }
  }
  return equation;
}

StatusOr<EinsumAxes> EinsumEquation::Resolve(const SymbolicShapes& inputs) const {
  EinsumAxes axes;
  SymbolicShape broadcast = SymbolicShape::OfRank(0);
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Term& term = inputs_[i];
    const SymbolicShape& shape = inputs[i];
    const int letters = static_cast<int>(term.letters.size());
    const int extra = shape.has_rank() ? shape.rank() - letters : 0;
    if (extra < 0 || (extra > 0 && term.ellipsis < 0)) {
      return errors::InvalidArgument("input ", i, " has shape ", shape, ", but its term has ",
                                     letters, " labels");
    }
    const EinsumLabels& labels = axes.inputs.emplace_back(term.Expand(extra));
    Dims ellipsis;
    for (int axis = 0; axis < std::ssize(labels); ++axis) {
      int64_t& size = axes.sizes.try_emplace(labels[axis], kUnknownDim).first->second;
      if (labels[axis] < 0) {
        ellipsis.push_back(shape[axis]);
      } else if (!MergeSize(shape[axis], &size)) {
        return errors::InvalidArgument("label '", std::string(1, static_cast<char>(labels[axis])),
                                       "' has sizes ", size, " and ", shape[axis]);
      }
    }
    TF_ASSIGN_OR_RETURN(broadcast, BroadcastShapes(broadcast, ellipsis));
  }
  for (int i = 1; i <= broadcast.rank(); ++i) axes.sizes[-i] = SizeFromEnd(broadcast, i);
  if (broadcast.rank() > 0 && output_.ellipsis < 0) {
    return errors::InvalidArgument("the output has no '...' for the sizes ", broadcast);
  }
  axes.output = output_.Expand(broadcast.rank());
  return axes;
}

StatusOr<SymbolicShape> EinsumEquation::OutputShape(const SymbolicShapes& inputs) const {
  TF_ASSIGN_OR_RETURN(const EinsumAxes axes, Resolve(inputs));
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!inputs[i].has_rank() && inputs_[i].ellipsis >= 0 && output_.ellipsis >= 0)
      return SymbolicShape();
  }
  return axes.ShapeOf(axes.output);
}

std::optional<ContractionAxes> EinsumEquation::AsContraction(int first_rank,
                                                             int second_rank) const {
  if (inputs_.size() != 2) return std::nullopt;
  const StatusOr<EinsumAxes> resolved =
      Resolve({SymbolicShape::OfRank(first_rank), SymbolicShape::OfRank(second_rank)});
  if (!resolved.ok() || (second_rank == kUnknownRank && inputs_[1].ellipsis >= 0)) {
    return std::nullopt;
  }
  const auto as_dims = [](const EinsumLabels& labels) {
    return Dims(labels.begin(), labels.end());
  };
  const ContractionAxes axes{as_dims(resolved->inputs[0]), as_dims(resolved->inputs[1]),
                             as_dims(resolved->output),
                             /*is_open=*/first_rank == kUnknownRank && inputs_[0].ellipsis >= 0};
  if (axes.is_open && (inputs_[0].ellipsis != 0 || output_.ellipsis != 0 ||
                       axes.second.size() > inputs_[1].letters.size())) {
    return std::nullopt;
  }
  for (const auto& [label, size] : resolved->sizes) {
    const auto counts = {absl::c_count(axes.first, label), absl::c_count(axes.second, label),
                         absl::c_count(axes.output, label)};
    if (std::max(counts) > 1 || absl::c_count(counts, 1) < 2) return std::nullopt;
  }
  return axes;
}

}  // namespace graphrun
