# Reference values for tests/designs/test_readers.py and the plans for an AUC, on synthetic data.
# Run from the project's root: Rscript scripts/reader_reference.R
suppressMessages(library(pROC))
options(digits = 10)
study <- read.csv("examples/reader_study.csv")

# Obuchowski and Rockette's analysis of variance, from 2 x r figures and their covariance matrix.
analysis <- function(theta, covariance) {
  r <- length(theta) / 2
  table <- data.frame(theta, test = gl(2, r), reader = gl(r, 1, 2 * r))
  same_test <- outer(table$test, table$test, "==")
  other_reader <- outer(table$reader, table$reader, "!=")
  cov2 <- mean(covariance[same_test & other_reader])
  cov3 <- mean(covariance[!same_test & other_reader])
  interval <- function(value, square, covariance, times) {
    denominator <- square + r * max(covariance, 0)
    freedom <- denominator^2 / (square^2 / (r - 1))
    error <- sqrt(times * denominator / r)
    c(value + c(0, -1, 1) * qt(0.975, freedom) * error, p = 2 * pt(-abs(value) / error, freedom))
  }
  interaction <- anova(lm(theta ~ test + reader, table))["Residuals", "Mean Sq"]
  first <- 1:r
  own <- mean(covariance[first, first][other_reader[first, first]])
  print(interval(mean(theta[first]) - mean(theta[-first]), interaction, cov2 - cov3, 2))
  print(interval(mean(theta[first]), var(theta[first]), own, 1)[1:3])
}

each <- function(data, f) {
  by_reader <- split(data, data$reader)
  c(lapply(by_reader, f, "aided"), lapply(by_reader, f, "unaided"))
}

areas <- function(data, block = rep(1, 2 * length(unique(data$reader)))) {
  curves <- each(data, function(d, test) roc(d$cancer, d[[test]], direction = "<", quiet = TRUE))
  pair <- function(i, j) if (i != j && block[i] == block[j]) cov(curves[[i]], curves[[j]]) else 0
  analysis(sapply(curves, auc), outer(seq_along(curves), seq_along(curves), Vectorize(pair)))
}

cat("pROC", format(packageVersion("pROC")), "\nAUC\n")
suppressWarnings(areas(study))
cat("Recall from a rating of 3\n")
hits <- sapply(each(study[study$cancer == 1, ], function(d, test) d[[test]] >= 3), as.numeric)
analysis(colMeans(hits), stats::cov(hits) / nrow(hits))
cat("AUC when each reader has their own cases\n")
suppressWarnings(areas(study[study$case %% 5 + 1 == match(study$reader, LETTERS), ], rep(1:5, 2)))
cat("Positives to show an AUC of 0.75 above chance\n")
print(power.roc.test(auc = 0.75, power = 0.8, kappa = 1)$ncases)
print(power.roc.test(auc = 0.65, power = 0.9, kappa = 3)$ncases)
