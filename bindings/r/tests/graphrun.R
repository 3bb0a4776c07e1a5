library(graphrun)

fails_with <- function(words, code) {
  grepl(words, tryCatch({ code; "" }, error = conditionMessage), fixed = TRUE)
}

# A model that flattens its input "x" to "flat", and passes it on as "y".
flattening <- function(dtype) {
  type <- function(attr, dtype) sprintf("attr { key: '%s' value { type: %s } }", attr, dtype)
  path <- tempfile()
  writeLines(c(
    sprintf("node { name: 'x' op: 'Placeholder' %s }", type("dtype", dtype)),
    sprintf("node { name: 'y' op: 'Identity' input: 'x' %s }", type("T", dtype)),
    sprintf("node { name: 'all' op: 'Const' %s attr { key: 'value' value { tensor {", type("dtype", "DT_INT32")),
    "dtype: DT_INT32 tensor_shape { dim { size: 1 } } int_val: -1 } } } }",
    sprintf("node { name: 'flat' op: 'Reshape' input: 'x' input: 'all' %s }", type("T", dtype))
  ), path)
  model <- load_model(path)
  function(x) run_model(model, list(x = x), c("y", "flat"))
}

stopifnot(fails_with("bfloat16 or int8", load_model(tempfile(), precision = "int4")))

cube <- array(1:24, c(2, 3, 4))
int32 <- flattening("DT_INT32")
int64 <- flattening("DT_INT64")
stopifnot(
  identical(int32(cube), list(y = cube, flat = as.vector(aperm(cube)))),
  identical(int32(-2^31)$y, -2^31),
  identical(dim(int32(matrix(0, 0, 3))$y), c(0L, 3L)),
  fails_with("whole numbers", int32(2^31)),
  fails_with("whole numbers", int32(1.5)),
  fails_with("whole numbers", int32(NA)),
  fails_with("needs numbers", int32("a")),
  identical(int64(c(1, 2^40))$y, c(1, 2^40)),
  fails_with("too large", int64(2^60)),
  identical(flattening("DT_FLOAT")(1:2)$y, c(1, 2)),
  identical(flattening("DT_BOOL")(c(TRUE, FALSE))$y, c(TRUE, FALSE)),
  identical(flattening("DT_STRING")(matrix(c("a", "b", "\u00e9", ""), 2))$flat, c("a", "\u00e9", "b", "")),
  fails_with("absent", load_model("absent"))
)

# A model of the given nodes, in a folder of its own.
model_of <- function(...) {
  folder <- tempfile()
  dir.create(folder)
  writeLines(c(...), file.path(folder, "graph.pbtxt"))
  load_model(file.path(folder, "graph.pbtxt"))
}
placeholder <- "node { name: '%s' op: 'Placeholder' attr { key: 'dtype' value { type: %s } } }"

difference <- model_of(
  sprintf(placeholder, c("query", "doc"), "DT_FLOAT"),
  "node { name: 'y' op: 'Sub' input: 'query' input: 'doc' attr { key: 'T' value { type: DT_FLOAT } } }"
)
stopifnot(
  run_model(difference, list(doc = 2, query = 5), "y")$y == 3,
  fails_with("name each of them", run_model(difference, list(5, 2))),
  fails_with("name each of them", run_model(difference, list(5, query = 2)))
)

note <- tempfile()
cat("hello", file = note)
read_note <- function() {
  run_model(model_of(
    "node { name: 'path' op: 'Const' attr { key: 'dtype' value { type: DT_STRING } }",
    sprintf("attr { key: 'value' value { tensor { dtype: DT_STRING string_val: '%s' } } } }", note),
    "node { name: 'text' op: 'ReadFile' input: 'path' }"
  ), outputs = "text")$text
}
stopifnot(fails_with("GRAPHRUN_ALLOW_READ", read_note()))
Sys.setenv(GRAPHRUN_ALLOW_READ = note)
stopifnot(read_note() == "hello")

# These need graphrun's checkout and its test plugins.
source_folder <- Sys.getenv("GRAPHRUN_TEST_SOURCE")
if (nzchar(source_folder)) {
  saved <- load_model(file.path(source_folder, "testdata/models/tf2"))
  stopifnot(
    identical(saved$inputs, list(x = c(NA, 3))),
    run_model(saved, rbind(0, c(1, 1, 2)))$y[2, 3] == 6,
    fails_with("not valid", run_model(unserialize(serialize(saved, NULL)), diag(3)))
  )

  plugins <- Sys.getenv("GRAPHRUN_TEST_PLUGINS")
  ops <- c(
    load_plugin(file.path(plugins, "tensor_pair/tensor_pair.so")),
    load_plugin(file.path(plugins, "functions.so"))
  )
  pair <- ops$sparse_relabel(idx = 9, col = c(7, 9, 7))
  model <- load_model(file.path(source_folder, "examples/tensor_pair/graph.pbtxt"))
  stopifnot(
    identical(unclass(pair), list(labels = c(1L, 0L, 1L), nodes = c(9L, 7L))),
    identical(ops$restore_labels(pair), c(7L, 9L, 7L)),
    identical(ops$restore_labels(list(0, 5)), 5L),
    identical(ops$restore_labels(list(nodes = 5, labels = 0)), 5L),
    fails_with("no part named 'labels'", ops$restore_labels(list(nodes = 5, label = 0))),
    identical(run_model(model, list(pair = pair), "restored")$restored, c(7L, 9L, 7L)),
    fails_with("expected a TensorPair, found a Counted", ops$restore_labels(ops$wrap_in_counted(1))),
    fails_with("idx repeats 1", ops$sparse_relabel(1, c(1, 1))),
    identical(ops$head_and_greeting(c(4, 5), 1, "R"), list(head = 4, greeting = "hello R")),
    ops$count_living(FALSE) == 0
  )
}
