# Writes the fixtures r_* with R's own answers. Each recipe runs only with the release that it names.
#
#   Rscript tests/generate/r_models/fixtures.R [PATTERN]

here <- dirname(sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE)))
for (name in c("customers.R", "answers.R")) source(file.path(here, name))
pattern <- c(commandArgs(TRUE), "")[1]
ROWS <- 80

# `model` is fitted here, and `columns` are those that it reads. `release` is a package with the
# range of its releases. `failing` changes a row into one on which R raises an error.
fixture <- function(name, release, columns, model, gaps = 0.1, scored = identity, failing = NULL,
                    write = saveRDS, file = "model.rds", facts = list(), answer_of = answers) {
  version <- tryCatch(packageVersion(release[1]), error = function(error) NULL)
  is_installed <- !is.null(version) && version >= release[2] && version < c(release, "99")[3]
  if (!grepl(pattern, name) || !is_installed) return(invisible())
  folder <- file.path(here, "..", "..", "fixtures", name)
  unlink(folder, recursive = TRUE)
  dir.create(folder)
  set.seed(sum(utf8ToInt(name)))
  suppressWarnings(write(model, file.path(folder, file)))
  described <- list(trainer = "r", package = release[1], version = format(version), format = "r", model_file = file)
  if (is.null(facts$message)) {
    rows <- scored(customers(ROWS, gaps))
    described <- c(described, write_answers(folder, model, rows, columns, answer_of))
    if (!is.null(failing)) {
      row <- failing(rows[complete.cases(rows), ][1, ])
      stopifnot(inherits(try(answer_of(model, row), silent = TRUE), "try-error"))
      write_rows(row[columns], file.path(folder, "failing.tsv"))
    }
  }
  expect <- if (is.null(facts$message)) "score" else "refuse"
  described <- c(described, expect = expect, by_default = TRUE, facts)
  jsonlite::write_json(described, file.path(folder, "case.json"), auto_unbox = TRUE, pretty = TRUE, digits = NA)
}

# The rows for which R gives NA go to null.tsv, and those with tied classes nowhere. Returns what
# case.json says of them.
write_answers <- function(folder, model, rows, columns, answer_of) {
  found <- suppressWarnings(answer_of(model, rows))
  classes <- if (ncol(found$values) > 1) colnames(found$values)
  expected <- data.frame(score = as.double(score_of(found)))
  if (length(classes)) {
    expected$label <- found$label
    expected[paste0("p", seq_along(classes) - 1)] <- as.data.frame(found$values)
  }
  is_kept <- complete.cases(expected)
  is_null <- is.na(found$values[, 1])
  if (any(is_null)) write_rows(rows[is_null, columns], file.path(folder, "null.tsv"))
  write_rows(rows[is_kept, columns], file.path(folder, "rows.tsv"))
  write_rows(expected[is_kept, , drop = FALSE], file.path(folder, "expected.tsv"))
  type <- function(name) list(name = name, type = if (is.numeric(rows[[name]])) "numeric" else "categorical")
  task <- c("regression", "binary", "multiclass")[min(ncol(found$values), 3)]
  list(task = task, class_labels = as.list(classes), features = lapply(columns, type))
}

packed <- function(compress, ...) function(model, path) saveRDS(model, path, compress = compress, ...)
plain <- packed(FALSE)
workspace <- function(compress, others) {
  function(model, path) {
    objects <- list2env(c(others, list(fit = model)))
    save(list = ls(objects), envir = objects, file = path, compress = compress)
  }
}
changed <- function(...) function(rows) replace(rows, names(list(...)), list(...))

source(file.path(here, "plain_models.R"))
source(file.path(here, "wrapped_models.R"))
