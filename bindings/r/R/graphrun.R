load_model <- function(path, signature = "", threads = 0L, precision = "") {
  model <- .Call(gr_load_model, path.expand(path), signature, threads, precision)
  structure(model, class = "graphrun_model")
}

run_model <- function(model, inputs = list(), outputs = NULL) {
  if (!inherits(model, "graphrun_model")) stop("`model` must come from load_model()")
  if (!is.list(inputs) || inherits(inputs, "graphrun_value")) inputs <- list(inputs)
  has_name <- if (is.null(names(inputs))) rep(FALSE, length(inputs)) else nzchar(names(inputs))
  if (!all(has_name)) {
    if (length(model$inputs) > 1) {
      stop("the model's inputs have no order; name each of them: ", toString(names(model$inputs)))
    }
    if (length(inputs) > length(model$inputs)) stop("there are more values than inputs")
    names(inputs) <- names(model$inputs)[seq_along(inputs)]
  }
  if (is.null(outputs)) outputs <- names(model$outputs)
  results <- .Call(gr_run_model, model$handle, as.character(names(inputs)), inputs, as.character(outputs))
  names(results) <- outputs
  results
}

snake_case <- function(op) {
  words <- gsub("(?<=[a-z])(?=[A-Z])|(?<=[A-Z0-9])(?=[A-Z][a-z])", "_", op, perl = TRUE)
  tolower(gsub(">", "_", words, fixed = TRUE))
}

# A function whose formal arguments are the op's inputs.
function_for <- function(op, inputs) {
  call_op <- function(...) {
    results <- .Call(gr_call_op, op, list(...))
    if (length(results) == 1) results[[1]] else results
  }
  arguments <- rep(list(quote(expr = )), length(inputs))
  names(arguments) <- inputs
  as.function(c(arguments, as.call(c(call_op, lapply(inputs, as.name)))))
}

load_plugin <- function(path) {
  inputs <- .Call(gr_load_plugin, path.expand(path))
  functions <- Map(function_for, names(inputs), inputs)
  names(functions) <- snake_case(names(inputs))
  functions
}
