# Trains random models, and checks that the tool gives R's own values under its default options.
#
#   Rscript tests/generate/r_models/differential.R target/release/scoredata [SEEDS [KIND...]]
#
# SEEDS is a count, or a range such as 7:9. A model that R cannot fit or predict with is only counted.

here <- dirname(sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE)))
for (name in c("customers.R", "answers.R", "trials.R")) source(file.path(here, name))
arguments <- commandArgs(TRUE)
tool <- normalizePath(arguments[1])
ends <- as.integer(strsplit(if (is.na(arguments[2])) "20" else arguments[2], ":")[[1]])
seeds <- if (length(ends) == 1) seq_len(ends) else ends[1]:ends[2]
kinds <- if (length(arguments) > 2) arguments[-(1:2)] else names(DRAWS)
MOST_WITHOUT_ANSWER <- 0.25

# What is amiss with the tool's answer, or NULL.
fault_of <- function(trial, expected) {
  files <- file.path(tempdir(), c("model.rds", "rows.tsv", "scores.tsv", "errors"))
  # Version 2 of the format leaves out an XGBoost booster, which alone computes in float32.
  version <- if (trial$tolerance < 1e-6 && chance(0.3)) 2 else 3
  saveRDS(trial$model, files[1], compress = chance(), version = version)
  write_rows(trial$rows[sample(names(trial$rows))], files[2])
  command <- c("score", shQuote(files[1:2]), "--keep", "none", "--probabilities")
  if (system2(tool, command, stdout = files[3], stderr = files[4])) {
    return(paste(readLines(files[4]), collapse = " "))
  }
  ours <- read.delim(files[3], na.strings = "\\N", check.names = FALSE, blank.lines.skip = FALSE)
  theirs <- expected$values
  columns <- if (ncol(theirs) == 1) "score" else paste0("p_", colnames(theirs))
  if (!all(columns %in% names(ours))) return(paste("the columns are", toString(names(ours))))
  values <- as.matrix(ours[columns])
  is_close <- abs(values - theirs) <= trial$tolerance * pmax(1, abs(theirs))
  is_right <- apply(ifelse(is.na(is_close), is.na(values) & is.na(theirs), is_close), 1, all)
  if (!is.null(expected$label)) {
    is_right <- is_right & (is.na(expected$label) | (ours$label == expected$label) %in% TRUE)
  }
  if (all(is_right)) return(NULL)
  row <- which(!is_right)[1]
  sprintf(
    "%d wrong rows; row %d gives %s, not %s", sum(!is_right), row, toString(ours[row, ]),
    toString(c(expected$label[row], theirs[row, ]))
  )
}

outcome_of <- function(kind, seed) {
  set.seed(1000 * match(kind, names(DRAWS)) + seed)
  quietly <- function(work) try(suppressMessages(suppressWarnings(work)), silent = TRUE)
  trial <- quietly(DRAWS[[kind]]())
  expected <- quietly(answers(trial$model, trial$rows))
  failed <- Find(function(it) inherits(it, "try-error"), list(trial, expected))
  fault <- if (is.null(failed)) fault_of(trial, expected) else paste("R fails:", trimws(failed))
  if (!is.null(fault)) cat(sprintf("%d:%d %s: %s\n", seed, seed, kind, strtrim(fault, 400)))
  if (!is.null(failed)) "without an answer from R" else if (is.null(fault)) "right" else "faults"
}

has_failed <- FALSE
for (kind in kinds) {
  outcomes <- vapply(seeds, outcome_of, "", kind = kind)
  counts <- table(outcomes)
  cat(sprintf("%s: %s\n", kind, toString(paste(counts, names(counts)))))
  has_failed <- has_failed || "faults" %in% outcomes || mean(outcomes != "right") > MOST_WITHOUT_ANSWER
}
quit(status = has_failed)
