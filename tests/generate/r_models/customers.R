# Synthetic customers, with each type of column that R's models take.

PREDICTORS <- c("age", "income", "visits", "balance", "plan", "region", "size", "member", "tier")
NUMBERS <- c("age", "income", "visits", "balance")
PLANS <- c("basic", "pro plus", "2 years", "trial")
REGIONS <- c("Z\u00fcrich", "east", "north", "south-west", "west", "isles")

# `gaps` is the share of NA in each predictor. `text` makes `region` text, instead of a factor.
customers <- function(count, gaps = 0, text = FALSE) {
  rows <- data.frame(
    age = sample(18:80, count, TRUE),
    income = round(rlnorm(count, 10, 0.6), -1),
    visits = rpois(count, 3),
    balance = round(rnorm(count, 50, 400), 2),
    plan = factor(sample(PLANS, count, TRUE, c(4, 3, 2, 1)), PLANS),
    region = factor(sample(REGIONS, count, TRUE, c(6, 6, 5, 5, 2, 1))),
    size = ordered(sample(c("S", "M", "L", "XL"), count, TRUE), c("S", "M", "L", "XL")),
    member = runif(count) < 0.4,
    tier = sample(c(0, 5, 100000), count, TRUE)
  )
  # Columns that agree give rpart its surrogates.
  rows$age <- as.integer(pmax(18, pmin(90, rows$age + 9 * (as.integer(rows$plan) - 2))))
  rows$visits <- rows$visits + (rows$income > 30000) * 2L
  signal <- with(rows, {
    (age - 50) / 25 + log(income / 22000) + visits / 6 - abs(balance) / 500 + member +
      c(0, 1, -1, 0.5)[plan] + c(1, -1, 0, 0.7, -0.5, 2)[region] + as.integer(size) / 4 - (tier == 5)
  })
  noisy <- function() signal - mean(signal) + rnorm(count, 0, 0.8)
  rows$spend <- round(100 * exp(noisy() / 4), 2)
  rows$churn <- factor(ifelse(noisy() > 0.3, "yes", "no"))
  rows$grade <- cut(noisy(), c(-Inf, -0.8, 0.7, Inf), c("low", "mid", "high"))
  rows$claims <- rpois(count, exp(noisy() / 3))
  for (name in PREDICTORS) rows[runif(count) < gaps, name] <- NA
  if (text) rows$region <- as.character(rows$region)
  rows
}

# Writes tab-separated text in which NA is \N, and every number keeps its bits.
write_rows <- function(rows, path) {
  spell <- function(column) {
    text <- if (is.double(column)) {
      short <- sprintf("%.15g", column)
      ifelse(suppressWarnings(as.numeric(short)) == column, short, sprintf("%.17g", column))
    } else if (is.logical(column)) {
      ifelse(column, "True", "False")
    } else {
      as.character(column)
    }
    ifelse(is.na(column), "\\N", enc2utf8(text))
  }
  lines <- do.call(paste, c(unname(lapply(rows, spell)), sep = "\t"))
  writeLines(c(paste(names(rows), collapse = "\t"), lines), path, useBytes = TRUE)
}
