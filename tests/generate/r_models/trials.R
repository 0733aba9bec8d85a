# Draws models of each kind. A trial has the model, and the rows that it is to score.

pick <- function(...) sample(list(...), 1)[[1]]
chance <- function(share = 0.5) runif(1) < share
some <- function(all, least = 1) all[sort(sample(length(all), max(least, sample(length(all), 1))))]
trial <- function(model, rows, tolerance = 1e-9) list(model = model, rows = rows, tolerance = tolerance)
TRAINED <- 600
SCORED <- 1000

TERMS <- c(
  "age", "log(income)", "sqrt(visits)", "I(balance^2 / 1000)", "poly(age, 3)", "scale(balance)",
  "poly(visits, 2, raw = TRUE)", "plan", "region", "size", "member", "factor(tier)", "age:plan", "age:region",
  "plan:member", "size:log1p(visits)", "region * member", "I(age > 40 & visits < 4)", "plan/visits",
  "ifelse(balance < 0, -balance, 0)", "pmin(age, 60)", "I(region == 'east')", "log(income, 3)",
  "I(tier / 1e5)", "I(2 * age)", "as.factor(visits > 3)", "poly(balance, 1):factor(tier)",
  "I(!member | age >= 70)", "relevel(plan, 'trial')", "I(plan != 'basic'):abs(balance)"
)

draw_linear <- function() {
  text <- chance()
  rows <- customers(TRAINED, text = text)
  terms <- c(sample(TERMS, sample(6, 1)), if (chance(0.2)) "0", if (chance(0.3)) "offset(log(age) / 4)")
  family <- pick(
    list("spend", NULL), list("churn", binomial(pick("logit", "probit", "cloglog"))),
    list("claims", poisson()), list("spend", Gamma("log")), list("I(claims > 1)", quasibinomial())
  )
  named <- intersect(c("plan", "size"), terms)
  contrasts <- list("contr.sum", "contr.helmert", "contr.SAS", contr.treatment(4, 2), contr.poly)
  settings <- list(reformulate(terms, family[[1]]), data = quote(rows))
  if (length(named) && chance()) settings$contrasts <- setNames(sample(contrasts, length(named)), named)
  if (chance(0.2)) settings$offset <- quote(visits / 50)
  settings$family <- family[[2]]
  trial(do.call(if (is.null(family[[2]])) "lm" else "glm", settings), customers(SCORED, 0.02, text))
}

draw_glmnet <- function() {
  rows <- customers(TRAINED)
  family <- pick(
    list("spend", "gaussian"), list("churn", "binomial"), list("claims", "poisson"),
    list("grade", "multinomial"), list("spend", Gamma("log"))
  )
  settings <- list(matrix_of(rows, some(c(NUMBERS, "member", "tier"), 3)), rows[[family[[1]]]])
  settings <- c(settings, family = family[2], alpha = runif(1))
  model <- if (chance()) {
    do.call(glmnet::cv.glmnet, c(settings, nfolds = 3, nlambda = 12))
  } else {
    do.call(glmnet::glmnet, c(settings, lambda = 0.01))
  }
  trial(model, customers(SCORED, 0.02))
}

draw_rpart <- function() {
  text <- chance()
  response <- pick("spend", "churn", "grade", "claims")
  terms <- c(some(PREDICTORS, 2), if (chance(0.3)) "log(income)", if (chance(0.3)) "factor(tier)")
  settings <- list(
    reformulate(terms, response), customers(TRAINED, pick(0, 0.1), text),
    cp = pick(0.01, 0.001, 0.5), usesurrogate = pick(0, 1, 2, 2), maxsurrogate = pick(0, 2, 5, 5),
    minsplit = pick(4, 20), maxcompete = pick(0, 4), xval = 0
  )
  if (response == "claims") settings$method <- "poisson"
  if (response == "churn" && chance()) settings$parms <- list(loss = matrix(c(0, 3, 1, 0), 2))
  model <- do.call(rpart::rpart, settings)
  trial(if (chance(0.3)) rpart::prune(model, 0.02) else model, customers(SCORED, 0.2, text))
}

draw_random_forest <- function() {
  rows <- customers(TRAINED)
  response <- pick("spend", "churn", "grade")
  settings <- list(ntree = sample(12, 1), nodesize = pick(1, 20))
  if (response == "spend") settings$corr.bias <- settings$ntree > 10
  if (response == "churn" && chance()) settings$cutoff <- c(0.7, 0.3)
  # A formula forgets the levels of an ordered factor.
  has_formula <- chance()
  names <- some(setdiff(PREDICTORS, if (has_formula) "size"), 2)
  data <- if (has_formula) list(reformulate(names, response), rows) else list(rows[names], rows[[response]])
  model <- do.call(randomForest::randomForest, c(data, settings))
  trial(model, customers(SCORED, if (has_formula) 0.02 else 0))
}

draw_ranger <- function() {
  text <- chance()
  response <- pick("spend", "churn", "grade")
  factors <- pick("ignore", "order", "partition")
  gaps <- if (factors == "partition") c(0, 0) else pick(c(0, 0), c(0, 0.1), c(0.1, 0.1))
  model <- ranger::ranger(
    reformulate(some(PREDICTORS, 2), response), customers(TRAINED, gaps[1], text),
    num.trees = sample(12, 1), probability = response != "spend" && chance(0.7), num.threads = 1,
    respect.unordered.factors = factors, splitrule = if (gaps[1] == 0 && chance(0.3)) "extratrees"
  )
  trial(model, customers(SCORED, gaps[2], text))
}

draw_gbm <- function() {
  rows <- customers(TRAINED, pick(0, 0.1))
  task <- pick(
    c("spend", "gaussian"), c("spend", "laplace"), c("claims", "poisson"), c("grade", "multinomial"),
    c("as.numeric(churn == 'yes')", pick("bernoulli", "adaboost"))
  )
  terms <- c(some(setdiff(PREDICTORS, "member"), 2), if (chance(0.3)) "log(income)")
  model <- gbm::gbm(
    reformulate(terms, task[1]), task[2], rows,
    n.trees = sample(5:25, 1), interaction.depth = sample(6, 1), shrinkage = pick(0.1, 0.9),
    train.fraction = pick(1, 0.7), n.minobsinnode = pick(3, 10), n.cores = 1
  )
  trial(model, customers(SCORED, 0.1))
}

boosted <- function() {
  rows <- customers(TRAINED, 0.05)
  response <- pick("spend", "churn", "grade")
  y <- rows[[response]]
  x <- matrix_of(rows, some(c(NUMBERS, "member", "tier"), 2))
  task <- match(response, c("spend", "churn", "grade"))
  list(x = x, y = y, task = task, label = if (is.factor(y)) as.integer(y) - 1 else y)
}

draw_xgboost <- function() {
  data <- boosted()
  settings <- list(objective = c("reg:squarederror", "binary:logistic", "multi:softprob")[data$task])
  settings <- c(settings, nthread = 1, eta = 0.7, max_depth = 4, num_class = if (data$task == 3) 3)
  part <- function(at) xgboost::xgb.DMatrix(data$x[at, ], label = data$label[at], nthread = 1)
  model <- if (packageVersion("xgboost") >= "2" && chance()) {
    xgboost::xgboost(data$x, data$y, nrounds = 6, nthreads = 1)
  } else {
    stopping <- if (chance()) 3
    held <- list(held = part(1:100))
    xgboost::xgb.train(settings, part(-(1:100)), 15, held, early_stopping_rounds = stopping, verbose = 0)
  }
  trial(model, customers(SCORED, 0.1), 1e-5)
}

draw_lightgbm <- function() {
  data <- boosted()
  settings <- list(objective = c("regression", "binary", "multiclass")[data$task], num_threads = 1)
  settings <- c(settings, learning_rate = 0.7, num_class = if (data$task == 3) 3)
  part <- function(at) lightgbm::lgb.Dataset(data$x[at, ], label = data$label[at])
  model <- if (chance()) {
    lightgbm::lightgbm(data$x, data$y, nrounds = 6, num_threads = 1, verbose = -1)
  } else {
    lightgbm::lgb.train(settings, part(-(1:100)), 15, list(held = part(1:100)), verbose = -1)
  }
  trial(model, customers(SCORED, 0.1))
}

draw_caret <- function() {
  # caret's xgbTree does not work with XGBoost 2 or later.
  has_booster <- requireNamespace("xgboost", quietly = TRUE) && packageVersion("xgboost") < "2"
  methods <- c("glm", "rf", "ranger", "rpart", "rpart2", "gbm", "glmnet", "lm")
  method <- sample(c(methods, if (has_booster) rep("xgbTree", 3)), 1)
  response <- switch(method, lm = "spend", glm = pick("spend", "churn"), pick("spend", "churn", "grade"))
  settings <- switch(method,
    rf = list(ntree = 5, tuneGrid = data.frame(mtry = 2)),
    ranger = list(num.trees = 5, num.threads = 1, tuneGrid = data.frame(
      mtry = 2, splitrule = if (response == "spend") "variance" else "gini", min.node.size = 5
    )),
    rpart = list(tuneGrid = data.frame(cp = 0.005)),
    rpart2 = list(tuneGrid = data.frame(maxdepth = 4)),
    gbm = list(verbose = FALSE, tuneGrid = data.frame(
      n.trees = 9, interaction.depth = 3, shrinkage = 0.3, n.minobsinnode = 5
    )),
    glmnet = list(tuneGrid = data.frame(alpha = 0.5, lambda = runif(1, 0, 0.05))),
    xgbTree = list(nthread = 1, tuneGrid = data.frame(
      nrounds = 5, max_depth = 3, eta = 0.3, gamma = 0, colsample_bytree = 1, min_child_weight = 1, subsample = 1
    ))
  )
  settings$method <- method
  settings$preProcess <- pick(
    NULL, c("center", "scale"), "range", c("nzv", "corr", "YeoJohnson"), c("BoxCox", "center"),
    c("zv", "pca"), c("medianImpute", "scale")
  )
  settings$trControl <- caret::trainControl(
    "none", classProbs = response != "spend",
    predictionBounds = pick(c(FALSE, FALSE), c(TRUE, FALSE), c(NA, 130))
  )
  rows <- customers(TRAINED)
  takes_factors <- method %in% c("rf", "ranger", "rpart", "gbm", "glm")
  if (chance()) {
    terms <- c(NUMBERS, some(c("plan", "region", "member", "factor(tier)", "age:member", "sqrt(age)")))
    model <- do.call(caret::train, c(list(reformulate(terms, response), rows), settings))
    return(trial(model, customers(SCORED, 0.02), if (method == "xgbTree") 1e-5 else 1e-9))
  }
  names <- c(NUMBERS, if (takes_factors) some(c("plan", "region")))
  scored <- customers(SCORED)
  if ("medianImpute" %in% settings$preProcess) scored$income[runif(SCORED) < 0.1] <- NA
  model <- do.call(caret::train, c(list(rows[names], rows[[response]]), settings))
  trial(model, scored[names], if (method == "xgbTree") 1e-5 else 1e-9)
}

draw_spec <- function(response) {
  library(parsnip)
  mode <- if (response == "spend") "regression" else "classification"
  linear <- switch(response, spend = linear_reg, churn = logistic_reg, multinom_reg)
  event <- if (response == "churn") pick("first", "second") else "first"
  switch(sample(if (response == "grade") 2:6 else 1:6, 1),
    linear(),
    linear(penalty = !!runif(1, 0, 0.05), mixture = 0.5, engine = "glmnet"),
    decision_tree(mode, cost_complexity = 0.004),
    rand_forest(mode, "randomForest", trees = 5),
    rand_forest(mode, "ranger", trees = 5),
    set_engine(boost_tree(mode, trees = 5), "xgboost", nthread = 1, event_level = !!event)
  )
}

# Only those engines get rows with gaps that have an answer for them.
of_spec <- function(model, spec, text, gaps = spec$engine %in% c("lm", "glm", "rpart", "xgboost")) {
  trial(model, customers(SCORED, 0.05 * gaps, text), if (spec$engine == "xgboost") 1e-5 else 1e-9)
}

draw_parsnip <- function() {
  response <- pick("spend", "churn", "grade")
  spec <- draw_spec(response)
  text <- spec$engine != "randomForest" && chance()
  terms <- c("age", some(c("log(income)", "visits", "plan", "region", "member", "balance"), 2))
  formula <- reformulate(terms, response)
  rows <- customers(TRAINED, text = text)
  flow <- workflows::add_model(workflows::workflow(), spec)
  model <- switch(sample(4, 1),
    fit(spec, formula, rows),
    fit_xy(spec, rows[NUMBERS], rows[[response]]),
    fit(workflows::add_formula(flow, formula), rows),
    fit(workflows::add_variables(flow, !!response, !!NUMBERS), rows)
  )
  of_spec(model, spec, text)
}

draw_recipe <- function(rows, response, needs_dummies) {
  library(recipes)
  maybe <- function(recipe, step, ..., share = 0.4) if (chance(share)) step(recipe, ...) else recipe
  recipe(rows[c(setdiff(PREDICTORS, "size"), response)], reformulate(".", response)) |>
    maybe(update_role, tier, new_role = "id") |>
    step_mutate(member = as.numeric(member), yearly = income / (age - 17) + 2 * visits) |>
    maybe(step_novel, all_nominal_predictors()) |>
    pick(step_unknown, step_impute_mode)(all_nominal_predictors()) |>
    maybe(step_other, region, threshold = 0.1) |>
    pick(step_impute_mean, step_impute_median)(all_numeric_predictors()) |>
    maybe(step_log, income, base = pick(exp(1), 10, 2, 5), offset = 1) |>
    maybe(step_log, balance, signed = TRUE, share = 0.2) |>
    maybe(step_sqrt, visits, share = 0.2) |>
    maybe(pick(step_YeoJohnson, step_BoxCox), yearly, share = 0.2) |>
    maybe(step_dummy, all_nominal_predictors(), one_hot = chance(), share = max(0.5, needs_dummies)) |>
    maybe(step_interact, ~ age:visits + income:member) |>
    step_zv(all_predictors()) |>
    maybe(step_corr, all_numeric_predictors(), threshold = 0.7) |>
    maybe(pick(step_normalize, step_center, step_scale, step_range), all_numeric_predictors(), share = 0.7) |>
    maybe(step_pca, all_numeric_predictors(), num_comp = 3, share = 0.1) |>
    maybe(step_naomit, all_outcomes())
}

draw_workflow <- function() {
  response <- pick("spend", "churn", "grade")
  spec <- draw_spec(response)
  text <- chance()
  rows <- customers(TRAINED, 0.05, text)
  recipe <- draw_recipe(rows, response, spec$engine %in% c("glmnet", "xgboost"))
  found <- of_spec(fit(workflows::workflow(recipe, spec), rows), spec, text, gaps = TRUE)
  has_rule <- inherits(recipe$steps[[2]], "step_novel") && !spec$engine %in% c("lm", "glm")
  if (text && has_rule) found$rows$region[1:20] <- "overseas"
  found
}

DRAWS <- list(
  linear = draw_linear, glmnet = draw_glmnet, rpart = draw_rpart, randomForest = draw_random_forest,
  ranger = draw_ranger, gbm = draw_gbm, xgboost = draw_xgboost, lightgbm = draw_lightgbm,
  caret = draw_caret, parsnip = draw_parsnip, workflow = draw_workflow
)
