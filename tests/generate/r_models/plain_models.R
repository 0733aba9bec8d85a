# The fixtures of models that stand alone.

R <- c("stats", "4.5")
MATRIX <- c(NUMBERS, "member")

fixture("r_lm_formula", R, PREDICTORS, gaps = 0.02, failing = changed(plan = "gold"), write = plain, {
  lm(
    spend ~ poly(age, 3) + log(income, 3) + sqrt(visits) + scale(balance) + plan * member + region +
      size + factor(tier) + I(tier / 1e5):age + poly(visits, 2, raw = TRUE) + I(age > 40 & visits < 4) +
      ifelse(balance < 0, -balance, 0) + pmin(age, 60) + I(!member | region == "east") + offset(age / 9),
    customers(150),
    contrasts = list(plan = "contr.sum", region = "contr.helmert", `factor(tier)` = contr.treatment(3, 2))
  )
}, facts = list(tolerance = 1e-10))

fixture("r_lm_no_intercept", R, c("plan", "age", "region"), write = packed("bzip2", version = 2), {
  rows <- customers(150)
  levels(rows$region) <- iconv(levels(rows$region), "UTF-8", "latin1")
  lm(spend ~ 0 + plan:age + region:age + I(2 * age):plan, rows)
})

fixture(
  "r_glm_workspace", R, c("age", "plan", "tier"),
  glm(churn ~ age + plan + factor(tier), binomial, customers(150)),
  failing = changed(tier = 7), file = "model.RData", write = workspace("xz", list(rows = customers(5), n = 3))
)

fixture(
  "r_glm_offset", R, c("plan", "visits", "age"),
  glm(claims ~ plan + visits, poisson, customers(150), offset = log(age), contrasts = list(plan = "contr.SAS")),
  write = packed("zstd")
)

fixture("r_glmnet_validated", c("glmnet", "5"), MATRIX, gaps = 0.03, write = plain, {
  rows <- customers(300)
  glmnet::cv.glmnet(matrix_of(rows, MATRIX), rows$grade, family = "multinomial", nlambda = 8, nfolds = 3)
})

fixture("r_glmnet_path", c("glmnet", "5"), MATRIX, gaps = 0, facts = list(options = "target=s2"), {
  rows <- customers(300)
  glmnet::glmnet(matrix_of(rows, MATRIX), rows$claims, "poisson", nlambda = 5)
}, answer_of = function(model, rows) answers.glmnet(model, rows, model$lambda[3]))

fixture("r_rpart_surrogates", c("rpart", "4.1.27"), PREDICTORS, gaps = 0.3, write = plain, {
  losses <- matrix(c(0, 1, 4, 1, 0, 1, 2, 1, 0), 3)
  rows <- customers(300, 0.1, text = TRUE)[c(PREDICTORS, "grade")]
  rpart::rpart(grade ~ ., rows, parms = list(loss = losses), cp = 0.004, xval = 0, y = FALSE)
})

fixture("r_rpart_stops", c("rpart", "4.1.27"), c("income", "plan", "size"), gaps = 0.3, {
  rpart::rpart(spend ~ log(income) + plan + size, customers(300), usesurrogate = 1, cp = 0.003)
})

fixture("r_random_forest_votes", c("randomForest", "4.7"), PREDICTORS, gaps = 0, write = plain, {
  rows <- customers(100)
  randomForest::randomForest(rows[PREDICTORS], rows$grade, ntree = 5, cutoff = c(0.5, 0.2, 0.3))
}, failing = changed(age = NA_integer_))

fixture(
  "r_random_forest_formula", c("randomForest", "4.7"), c("age", "region", "size"),
  randomForest::randomForest(spend ~ age + region + size, customers(100), ntree = 12, corr.bias = TRUE),
  facts = list(category_names_in_model = "absent", categories = list(size = c("S", "M", "L", "XL")))
)

fixture("r_ranger_gaps", c("ranger", "0.18"), PREDICTORS, write = plain, {
  rows <- customers(120, 0.1, text = TRUE)[c(PREDICTORS, "grade")]
  ranger::ranger(grade ~ ., rows, num.trees = 4, probability = TRUE, respect.unordered.factors = "order")
})

fixture("r_ranger_partition", c("ranger", "0.18"), c("age", "plan", "region"), gaps = 0, {
  ranger::ranger(churn ~ age + plan + region, customers(120), num.trees = 5, respect.unordered.factors = "partition")
})

# This release saves no levels, so its rows hold the positions of `tier`.
fixture("r_ranger014_codes", c("ranger", "0.14", "0.15"), c("income", "tier"), gaps = 0, {
  ranger::ranger(spend ~ income + tier, transform(customers(120), tier = factor(tier)), num.trees = 4)
}, scored = function(rows) transform(rows, tier = as.integer(factor(tier)) - 1L), failing = changed(income = NA),
facts = list(options = "levels=codes"), answer_of = function(model, rows) answers(model, transform(rows, tier = tier + 1L)))

fixture("r_gbm_held_out", c("gbm", "2.2.3"), c("income", "age", "region", "size"), gaps = 0.2, write = plain, {
  rows <- transform(customers(300), age = replace(age, 1:40, NA))
  gbm::gbm(
    as.numeric(churn == "yes") ~ log(income) + age + region + size, "bernoulli", rows,
    n.trees = 14, interaction.depth = 4, shrinkage = 0.5, train.fraction = 0.7, keep.data = FALSE
  )
})

fixture("r_xgb_stopped", c("xgboost", "3"), MATRIX, {
  rows <- customers(300, 0.1)
  xgboost::xgboost(
    matrix_of(rows, MATRIX), rows$grade,
    nrounds = 20, max_depth = 3, learning_rate = 0.8, eval_set = 0.3, early_stopping_rounds = 2,
    nthreads = 1, verbosity = 0
  )
})

fixture("r_lgb_labels", c("lightgbm", "4"), MATRIX, write = packed("xz"), {
  rows <- customers(300, 0.1)
  lightgbm::lightgbm(matrix_of(rows, MATRIX), rows$churn, nrounds = 4, num_threads = 1, verbose = -1)
})
