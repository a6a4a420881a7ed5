# Sample the bivariate model's posterior with JAGS, as the reference for the default of --study:
#   Rscript scripts/jags_reference.R > tests/data/reference/jags.json
suppressMessages(library(rjags))

model <- "model {
  for (j in 1:2) {
    rate[j] ~ dbeta(0.5, 0.5) T(1e-12, 1 - 1e-12)
    tau[j] ~ dexp(0.5) T(0, 6)
  }
  angle ~ dunif(0, 3.14159265)
  correlation <- cos(angle)
  for (i in 1:(k + 1)) {
    a[i] ~ dnorm(logit(rate[1]), pow(tau[1], -2))
    b[i] ~ dnorm(
      logit(rate[2]) + correlation * tau[2] / tau[1] * (a[i] - logit(rate[1])),
      pow(tau[2] * sin(angle), -2)
    )
  }
  for (i in 1:k) {
    tp[i] ~ dbin(ilogit(a[i]), tp_fn[i])
    tn[i] ~ dbin(ilogit(b[i]), tn_fp[i])
  }
  found <- c(
    logit(rate[1]), logit(rate[2]), logit(rate[1]) + logit(rate[2]), tau, correlation,
    a[k + 1], b[k + 1], a[k + 1] + b[k + 1]
  )
}"
figures <- c(
  "recall", "specificity", "odds_ratio", "recall_tau", "specificity_tau", "correlation",
  "new_recall", "new_specificity", "new_odds_ratio"
)

# All synthetic. The last has so few positives that Laplace's approximation alone is biased.
glmer <- jsonlite::fromJSON("tests/data/reference/glmer.json")$sets
set.seed(1)
cut <- rnorm(12)
hits <- function(size, logits) rbinom(length(logits), size, plogis(logits))
traded <- list(tp = hits(60, 2 + 1.2 * cut), tn = hits(200, 1.5 - 0.7 * cut + rnorm(12, 0, 0.3)))
sparse <- list(tp = hits(2, rnorm(40, 1.5, 1.5)), tn = hits(80, rnorm(40, 2, 0.8)))
sets <- list(
  traded = c(traded, list(fn = 60 - traded$tp, fp = 200 - traded$tn)),
  two = list(tp = c(21, 52), fp = c(3, 14), fn = c(9, 8), tn = c(67, 36)),
  three = list(tp = c(30, 44, 12), fp = c(20, 6, 0), fn = c(0, 9, 7), tn = c(80, 120, 55)),
  five = glmer$five,
  one_class = glmer$one_class,
  sparse = c(sparse, list(fn = 2 - sparse$tp, fp = 80 - sparse$tn))
)

sampled <- function(set) {
  data <- with(set, list(k = length(tp), tp = tp, tn = tn, tp_fn = tp + fn, tn_fp = tn + fp))
  start <- list(.RNG.name = "base::Mersenne-Twister", .RNG.seed = 1)
  fit <- jags.model(textConnection(model), data, start, n.adapt = 5000, quiet = TRUE)
  draws <- coda.samples(fit, "found", 4e6 %/% data$k, thin = 4, progress.bar = "none")[[1]]
  quantiles <- lapply(seq_along(figures), function(at) quantile(draws[, at], c(0.5, 0.025, 0.975)))
  c(set[c("tp", "fp", "fn", "tn")], setNames(quantiles, figures))
}

cat(jsonlite::toJSON(
  list(source = paste("JAGS", jags.version()), sets = lapply(sets, sampled)),
  auto_unbox = TRUE, digits = 3, pretty = 1
), "\n", sep = "")
