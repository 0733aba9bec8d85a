# What R itself predicts. An answer has `values`, which is a matrix with one column or with one for
# each class, and for a classifier `label`. That is NA where R draws it among tied classes.

answer <- function(values, label = NULL) {
  list(values = as.matrix(values), label = if (!is.null(label)) as.character(label))
}

of_classes <- function(values, labels = colnames(values), label = NULL) {
  values <- if (NCOL(values) == 1) cbind(1 - c(values), c(values)) else as.matrix(values)
  colnames(values) <- labels
  answer(values, if (is.null(label)) labels[max.col(values, "first")] else label)
}

without_ties <- function(found, weights = 1) {
  is_tied <- function(row) anyNA(row) || sum(row / weights > max(row / weights) - 1e-9) > 1
  found$label[apply(found$values, 1, is_tied)] <- NA
  found
}

matrix_of <- function(rows, names) data.matrix(rows[names])

answers <- function(model, rows) UseMethod("answers")

answers.lm <- function(model, rows) answer(predict(model, rows))

answers.glm <- function(model, rows) {
  values <- predict(model, rows, type = "response")
  if (!grepl("binomial", model$family$family)) return(answer(values))
  response <- model$model[[1]]
  of_classes(values, if (is.factor(response) || is.logical(response)) levels(factor(response)) else 0:1)
}

answers.glmnet <- function(model, rows, s = NULL) {
  names <- rownames(if (is.list(model$beta)) model$beta[[1]] else model$beta)
  values <- drop(predict(model, matrix_of(rows, names), s = s, type = "response"))
  if (is.null(model$classnames)) answer(values) else of_classes(values, model$classnames)
}

answers.cv.glmnet <- function(model, rows) answers.glmnet(model$glmnet.fit, rows, model$lambda.1se)

answers.rpart <- function(model, rows) {
  if (model$method != "class") return(answer(predict(model, rows)))
  of_classes(predict(model, rows, type = "prob"), label = predict(model, rows, type = "class"))
}

answers.randomForest <- function(model, rows) {
  if (model$type == "regression") return(answer(predict(model, rows)))
  found <- of_classes(unclass(predict(model, rows, type = "prob")), label = predict(model, rows))
  without_ties(found, model$forest$cutoff)
}

answers.ranger <- function(model, rows) {
  values <- predict(model, rows, num.threads = 1)$predictions
  if (model$treetype == "Regression") return(answer(values))
  if (is.matrix(values)) return(of_classes(values))
  votes <- predict(model, rows, predict.all = TRUE, num.threads = 1)$predictions
  shares <- sapply(seq_along(model$forest$levels), function(class) rowMeans(votes == class))
  without_ties(of_classes(shares, model$forest$levels, values))
}

answers.gbm <- function(model, rows) {
  values <- drop(suppressMessages(predict(model, rows, type = "response")))
  switch(model$distribution$name,
    bernoulli = ,
    adaboost = of_classes(values, 0:1),
    multinomial = of_classes(values),
    answer(values)
  )
}

of_booster <- function(values, objective, labels) {
  if (grepl("^binary", objective)) return(of_classes(values, if (is.null(labels)) 0:1 else labels))
  if (!grepl("^multi", objective)) return(answer(values))
  of_classes(values, if (is.null(labels)) seq_len(ncol(values)) - 1 else labels)
}

answers.xgb.Booster <- function(model, rows) {
  facts <- if (packageVersion("xgboost") >= "2") attributes(model) else model
  names <- if (packageVersion("xgboost") >= "2") variable.names(model) else model$feature_names
  values <- predict(model, matrix_of(rows, names))
  if (!is.matrix(values)) values <- drop(matrix(values, nrow(rows), byrow = TRUE))
  of_booster(values, facts$params$objective, facts$metadata$y_levels)
}

answers.lgb.Booster <- function(model, rows) {
  names <- jsonlite::fromJSON(model$dump_model())$feature_names
  values <- predict(model, matrix_of(rows, names))
  of_booster(values, model$params$objective, model$data_processor$factor_levels)
}

# caret leaves out the rows that its formula drops, so their answer is NA.
answers.train <- function(model, rows) {
  is_kept <- !inherits(model, "train.formula") | complete.cases(rows[all.vars(model$terms[[3]])])
  place <- match(seq_len(nrow(rows)), which(rep_len(is_kept, nrow(rows))))
  if (model$modelType == "Regression") return(answer(predict(model, rows)[place]))
  values <- as.matrix(predict(model, rows, type = "prob"))[place, ]
  without_ties(of_classes(values, label = predict(model, rows)[place]))
}

answers.model_fit <- answers.workflow <- function(model, rows) {
  first <- predict(model, rows)
  if (names(first) == ".pred") return(answer(first$.pred))
  values <- predict(model, rows, type = "prob")
  without_ties(of_classes(values, levels(first$.pred_class), first$.pred_class))
}

# The score of a classifier is the probability of the second of two classes, or else the position of
# the predicted one.
score_of <- function(found) {
  values <- found$values
  if (ncol(values) > 2) match(found$label, colnames(values)) - 1 else values[, ncol(values)]
}
