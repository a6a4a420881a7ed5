# The reference values of the tests of weighted kappa, McNemar's test and two tests.
options(digits = 12)
for (name in c("base", "irr", "vcd", "epiR")) cat(name, format(packageVersion(name)), "\n")

grades <- matrix(c(44, 9, 2, 1, 8, 31, 10, 2, 1, 7, 28, 9, 0, 3, 6, 39), 4, byrow = TRUE)
rows <- cbind(rep(row(grades), grades), rep(col(grades), grades))
for (weight in c("equal", "squared")) print(irr::kappa2(rows, weight)$value)
for (weight in c("Equal-Spacing", "Fleiss-Cohen")) print(confint(vcd::Kappa(grades, weight))[2, ])

agreement <- matrix(c(80, 4, 18, 98), 2)
print(c(mcnemar.test(agreement, correct = FALSE)$p.value, binom.test(18, 22)$p.value))

# In series, then in parallel: tp, fp, fn and tn.
for (cells in list(c(60, 5, 40, 195), c(95, 45, 5, 155))) {
  found <- epiR::epi.tests(cells, method = "wilson")$detail
  print(found[found$statistic %in% c("se", "sp", "pv.pos"), ])
}

print(prop.test(c(138, 80), c(150, 100), correct = FALSE)$p.value)
