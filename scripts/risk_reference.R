# The reference values of tests/stats/test_risks.py. Run from the project's root.
library(rms)
for (name in c("calibrated", "rare", "coarse", "small")) {
  cases <- read.csv(file.path("tests/data/reference", paste0(name, ".csv")))
  y <- cases[[1]]
  p <- cases[[2]]
  if (min(p) <= 0 || max(p) >= 1) next
  found <- val.prob(p, y, pl = FALSE)
  line <- glm(y ~ qlogis(p), family = binomial)
  smooth <- lowess(p, y, iter = 0)
  cat(name, "\n")
  print(c(found[c("Eavg", "Intercept", "Slope")], oe = sum(y) / sum(p)), digits = 10)
  exact <- lowess(p, y, iter = 0, delta = 0)
  print(mean(abs(pmin(pmax(exact$y, 0), 1) - exact$x)), digits = 10)
  print(confint.default(line)[1, ], digits = 10)
  print(approx(smooth, xout = c(0.05, 0.2, 0.5), ties = mean)$y, digits = 6)
}
cat(R.version.string, "rms", format(packageVersion("rms")), "\n")
