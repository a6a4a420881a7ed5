# Fit synthetic sets of studies with lme4, as the reference for --study --intervals classic:
#   Rscript scripts/glmer_reference.R > tests/data/reference/glmer.json
suppressMessages(library(lme4))

studies <- function(seed, k, positives, negatives, mu, tau, rho) {
  set.seed(seed)
  z <- matrix(rnorm(2 * k), k)
  recall <- plogis(mu[1] + tau[1] * z[, 1])
  specificity <- plogis(mu[2] + tau[2] * (rho * z[, 1] + sqrt(1 - rho^2) * z[, 2]))
  ill <- round(positives * runif(k, 0.3, 1.7))
  well <- round(negatives * runif(k, 0.3, 1.7))
  tp <- rbinom(k, ill, recall)
  tn <- rbinom(k, well, specificity)
  data.frame(tp = tp, fp = well - tn, fn = ill - tp, tn = tn)
}

one_class <- studies(6, 14, 50, 120, c(1.2, 1.8), c(0.7, 0.8), -0.4)
one_class[1:2, c("tp", "fn")] <- 0
one_class[3, c("fp", "tn")] <- 0
sets <- list(
  usual = studies(1, 13, 60, 150, c(1.5, 1), c(0.7, 0.9), -0.5),
  five = studies(2, 5, 80, 200, c(1, 2), c(0.8, 0.6), 0),
  zero_cells = studies(3, 20, 12, 60, c(2.8, 3.2), c(1, 1), -0.3),
  no_spread = studies(4, 8, 50, 100, c(1.5, 2), c(0, 0), 0),
  large = studies(5, 10, 20000, 500000, c(1.5, 3), c(0.4, 0.5), 0.3),
  one_class = one_class,
  hundred = studies(7, 100, 40, 120, c(2, 1.5), c(0.6, 1.2), -0.6)
)

numbers <- function(x) paste0("[", paste(format(x, digits = 8, trim = TRUE), collapse = ", "), "]")

described <- function(name) {
  set <- sets[[name]]
  long <- data.frame(
    study = factor(rep(seq_len(nrow(set)), 2)),
    rate = factor(rep(c("recall", "specificity"), each = nrow(set))),
    hits = c(set$tp, set$tn),
    misses = c(set$fn, set$fp)
  )
  fit <- suppressMessages(glmer(
    cbind(hits, misses) ~ 0 + rate + (0 + rate | study),
    long[long$hits + long$misses > 0, ],
    binomial,
    control = glmerControl(check.nobs.vs.nRE = "ignore")
  ))
  between <- VarCorr(fit)$study
  limits <- plogis(cbind(fixef(fit), confint(fit, parm = "beta_", method = "Wald")))
  fields <- c(
    lapply(set, as.integer),
    list(recall = limits[1, ], specificity = limits[2, ], tau = sqrt(diag(between))),
    list(covariance = between[1, 2], error = as.vector(as.matrix(vcov(fit))))
  )
  lines <- paste0('   "', names(fields), '": ', sapply(fields, numbers), collapse = ",\n")
  paste0('  "', name, '": {\n', lines, "\n  }")
}

cat(
  '{\n "source": "lme4 ', format(packageVersion("lme4")), ", R ", format(getRversion()), '",\n',
  ' "sets": {\n', paste(sapply(names(sets), described), collapse = ",\n"), "\n }\n}\n",
  sep = ""
)
