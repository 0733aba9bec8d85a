# The fixtures of caret and tidymodels.

once <- function(...) caret::trainControl("none", returnData = FALSE, ...)

fixture("r_caret_gbm", c("caret", "7"), c(NUMBERS, "plan", "member"), gaps = 0.03, {
  caret::train(
    churn ~ age + income + visits + balance + plan * member, customers(200),
    method = "gbm", preProcess = c("nzv", "YeoJohnson", "range"), verbose = FALSE, keep.data = FALSE,
    trControl = once(classProbs = TRUE),
    tuneGrid = data.frame(n.trees = 6, interaction.depth = 3, shrinkage = 0.3, n.minobsinnode = 5)
  )
})

fixture("r_caret_glmnet", c("caret", "7"), NUMBERS, {
  rows <- customers(200)
  caret::train(
    rows[NUMBERS], rows$spend,
    method = "glmnet", preProcess = c("BoxCox", "medianImpute", "pca"),
    trControl = once(predictionBounds = c(NA, 120)), tuneGrid = data.frame(alpha = 0.5, lambda = 1.5)
  )
}, scored = function(rows) rows[NUMBERS])

fixture("r_caret_xgb17", c("xgboost", "1.7", "2"), c("age", "income", "region"), gaps = 0, {
  grid <- data.frame(nrounds = 4, max_depth = 3, eta = 0.3, gamma = 0, colsample_bytree = 1)
  caret::train(
    churn ~ age + log(income) + region, customers(200),
    method = "xgbTree", nthread = 1, trControl = once(classProbs = TRUE),
    tuneGrid = cbind(grid, min_child_weight = 1, subsample = 1)
  )
})

fixture("r_steps_apart", c("caret", "7"), NUMBERS, gaps = 0.03, file = "model.rda", {
  rows <- customers(100)
  scaler <- caret::preProcess(rows[NUMBERS])
  list(scaler = scaler, fit = lm(rows$spend ~ ., predict(scaler, rows[NUMBERS])))
},
write = function(model, path) workspace("gzip", model["scaler"])(model$fit, path),
answer_of = function(model, rows) answers(model$fit, predict(model$scaler, rows[NUMBERS])),
facts = list(options = "steps=scaler,fit")
)

tidy <- function() lapply(c("recipes", "parsnip", "workflows"), library, character.only = TRUE)
boosted_trees <- function(mode) set_engine(boost_tree(mode, trees = 4, tree_depth = 4), "xgboost", nthread = 1)

# A pin of vetiver, in the form that bundle gives a workflow with XGBoost.
pinned <- function(flow, path) {
  bundled <- function(object, class) structure(list(object = object), class = c(paste0("bundled_", class), "bundle"))
  fit <- flow$fit$fit
  fit$fit <- bundled(xgboost::xgb.save.raw(fit$fit, raw_format = "ubj"), "xgb.Booster")
  flow$fit$fit <- bundled(fit, "model_fit")
  flow$pre$mold$blueprint$recipe <- bundled(flow$pre$mold$blueprint$recipe, "recipe")
  saveRDS(list(model = bundled(flow, "workflow"), prototype = flow$pre$mold$blueprint$ptypes$predictors), path)
}

fixture("r_parsnip_xgb", c("parsnip", "1.4"), c("age", "plan", "member"), {
  tidy()
  fit(boosted_trees("classification"), churn ~ age + plan + member, customers(200))
})

fixture("r_workflow_recipe", c("recipes", "1.4"), PREDICTORS, facts = list(tolerance = 1e-10), {
  tidy()
  rows <- customers(150, 0.05, text = TRUE)[c(PREDICTORS, "spend")]
  steps <- recipe(spend ~ ., rows) |>
    step_log(spend, skip = TRUE) |>
    step_mutate(member = as.numeric(member), yearly = income / (age - 17), tier = factor(tier)) |>
    step_novel(region) |>
    step_unknown(region, tier) |>
    step_other(region, threshold = 0.1) |>
    step_impute_mode(plan, size) |>
    step_impute_mean(age, income, member) |>
    step_impute_median(all_numeric_predictors()) |>
    step_log(income, base = 10, offset = 1) |>
    step_log(balance, signed = TRUE) |>
    step_sqrt(visits) |>
    step_YeoJohnson(yearly) |>
    step_dummy(plan, one_hot = TRUE) |>
    step_dummy(all_nominal_predictors()) |>
    step_interact(~ age:starts_with("plan")) |>
    step_range(age, min = -1) |>
    step_center(visits) |>
    step_scale(balance) |>
    step_lincomb(all_predictors()) |>
    step_normalize(income) |>
    step_pca(income, yearly, visits, num_comp = 2)
  fit(workflow(steps, linear_reg()), rows)
}, scored = function(rows) transform(rows, region = replace(as.character(region), 1:5, "overseas")))

fixture("r_vetiver_xgb_sparse", c("recipes", "1.4"), c("visits", "plan", "region"), write = pinned, {
  tidy()
  rows <- customers(300, 0.1)[c("visits", "plan", "region", "spend")]
  steps <- recipe(spend ~ ., rows) |> step_dummy(plan, region, sparse = "yes")
  fit(workflow(steps, boosted_trees("regression")), rows)
})

fixture("r_workflow_formula", c("workflows", "1.3"), c("income", "plan", "member"), gaps = 0, {
  tidy()
  flow <- workflow(grade ~ log(income) + plan + member, rand_forest("classification", trees = 3))
  fit(flow, customers(100))
})

fixture("r_refused_spline", R, NULL, lm(spend ~ splines::ns(age, 2), customers(20)), facts = list(
  message = "the function splines::ns()"
))
