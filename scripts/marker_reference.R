# epiR's and pROC's figures for a score at several cut-offs, as the reference for --cutoff:
#   Rscript scripts/marker_reference.R > tests/data/reference/marker.json
suppressMessages({library(epiR); library(pROC)})

cases <- read.csv("tests/data/reference/calibrated.csv")
truth <- cases[[1]] == 1
score <- cases[[2]]
cutoffs <- c(0.1, 0.3, 0.6)
listed <- function(x) paste0("[", paste(x, collapse = ", "), "]")
numbers <- function(x) listed(sprintf("%.10g", unlist(x)))

# Each statistic's value and limits, for alerting on these cases.
tested <- function(alert, statistics) {
  cells <- c(sum(alert & truth), sum(alert & !truth), sum(!alert & truth), sum(!alert & !truth))
  found <- epi.tests(cells, method = "exact")$detail
  listed(sapply(statistics, function(name) numbers(found[found$statistic == name, 2:4])))
}
at <- sapply(cutoffs, function(cutoff) {
  tested(score >= cutoff, c("se", "sp", "pv.pos", "pv.neg", "lr.pos", "lr.neg"))
})
bands <- sapply(0:3, function(band) {
  tested(findInterval(score, cutoffs) == band, c("ap", "lr.pos", "pv.pos"))
})

curve <- roc(truth, score, direction = "<", quiet = TRUE)
rates <- c(0.1, 0.2, 0.5)
set.seed(1)
band <- ci.se(curve, specificities = 1 - rates, boot.n = 2000)
every <- coords(curve, "all", ret = c("sensitivity", "specificity"))
zones <- c(
  max(every$specificity[every$sensitivity >= 0.95]),
  max(every$sensitivity[every$specificity >= 0.95])
)

cat(sprintf(
  '{\n"sources": "epiR %s, pROC %s",\n"cutoffs": %s,\n"at": %s,\n"bands": %s,\n"rates": %s,\n"low": %s,\n"high": %s,\n"zones": %s\n}\n',
  packageVersion("epiR"), packageVersion("pROC"), numbers(cutoffs), listed(at), listed(bands),
  numbers(rates), numbers(band[, 1]), numbers(band[, 3]), numbers(zones)
))
