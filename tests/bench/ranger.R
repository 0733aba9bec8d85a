# Times the tool beside ranger's own predict, each on one core, and checks that they agree.
#
#   Rscript tests/bench/ranger.R target/release/scoredata [ROWS [TREES]]
#
# ranger gets a data frame that is already in memory. The tool's time is that of its whole process,
# which also loads the .rds file, parses the rows from text and prints the scores.

arguments <- commandArgs(TRUE)
tool <- normalizePath(arguments[1])
count <- if (is.na(arguments[2])) 200000 else as.numeric(arguments[2])
trees <- if (is.na(arguments[3])) 500 else as.numeric(arguments[3])
TRAINED <- 5000
PASSES <- 2

table_of <- function(count) {
  rows <- as.data.frame(matrix(round(rnorm(count * 18), 3), count))
  rows$plan <- factor(sample(letters[1:4], count, TRUE), letters[1:4])
  rows$region <- factor(sample(LETTERS[1:12], count, TRUE), LETTERS[1:12])
  rows
}

# The least CPU time of a few passes, with that of child processes.
seconds <- function(work) {
  min(replicate(PASSES, sum(system.time(work())[c(1, 2, 4, 5)])))
}

set.seed(1)
training <- table_of(TRAINED)
signal <- with(training, V1 + V2 * V3 + sin(2 * V4) + (plan == "b") + as.integer(region) %% 3 + rnorm(TRAINED))
rows <- table_of(count)
files <- file.path(tempdir(), c("model.rds", "rows.tsv", "scores.tsv", "one.tsv"))
write.table(rows, files[2], sep = "\t", quote = FALSE, row.names = FALSE)
write.table(rows[1, ], files[4], sep = "\t", quote = FALSE, row.names = FALSE)

score <- function(input) {
  command <- c("score", shQuote(c(files[1], input)), "--keep", "none", "--threads", "1")
  stopifnot(system2(tool, command, stdout = files[3], stderr = FALSE) == 0)
}

compare <- function(name, y, ...) {
  model <- ranger::ranger(x = training, y = y, num.trees = trees, verbose = FALSE, ...)
  saveRDS(model, files[1])
  expected <- NULL
  theirs <- seconds(function() expected <<- predict(model, rows, num.threads = 1, verbose = FALSE)$predictions)
  loading <- seconds(function() score(files[4]))
  ours <- seconds(function() score(files[2]))
  if (is.matrix(expected)) expected <- expected[, 2]
  stopifnot(max(abs(read.delim(files[3])$score - expected)) < 1e-9)
  cat(sprintf(
    "| %s | %.2f | %.2f | %.2f | **%.1fx** | %.1fx |\n",
    name, theirs, ours, loading, theirs / ours, theirs / (ours - loading)
  ))
}

cat(sprintf("ranger %s: %d trees of %d rows, scoring %d rows\n\n", packageVersion("ranger"), trees, TRAINED, count))
cat("| Forest | ranger, s | `scoredata score`, s | Of which loading, s | Ratio | Ratio without loading |\n")
cat("|---|---:|---:|---:|---:|---:|\n")
compare("Probability", factor(signal > 1.2), probability = TRUE)
compare("Regression", signal)
compare("Probability, depth 8", factor(signal > 1.2), probability = TRUE, max.depth = 8)
