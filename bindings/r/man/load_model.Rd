\name{load_model}
\alias{load_model}
\alias{run_model}
\title{Load a Model and Run It}
\description{
  \code{load_model} restores and initialises a model, and \code{run_model} runs it on arrays.
}
\usage{
load_model(path, signature = "", threads = 0L, precision = "")
run_model(model, inputs = list(), outputs = NULL)
}
\arguments{
  \item{path}{A GraphDef, MetaGraph, checkpoint or SavedModel.}
  \item{signature}{The signature to call. Empty for the default.}
  \item{threads}{The threads of one run. Zero for one on each core.}
  \item{precision}{\code{"float32"}, or \code{"bfloat16"} or \code{"int8"} to multiply faster and less
    exactly. Empty for the value of \code{GRAPHRUN_PRECISION}, or else float32.}
  \item{model}{What \code{load_model} gave.}
  \item{inputs}{A list of arrays, named by key or by tensor. For a model with one input, just that
    array will do.}
  \item{outputs}{Keys, or names of tensors. By default those of \code{model$outputs}.}
}
\details{
  An array keeps its indices: \code{x[i, j]} is the element \code{[i - 1, j - 1]} of the tensor.
  Numbers are converted to the type that the model wants; for an integer type they must be whole and
  in range. Integers come back as such where R's can hold them, and otherwise as doubles, unless that
  would round them.
}
\value{
  \code{load_model} gives a model, whose \code{inputs} and \code{outputs} are named lists of shapes,
  with \code{NA} for an unknown size. \code{run_model} gives a named list of arrays.
}
