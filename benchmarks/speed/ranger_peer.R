# A balanced forest with permutation importance. Prints the seconds, then the importances.
given <- commandArgs(trailingOnly = TRUE)
number <- as.integer(given[-1])
samples <- number[1]
cells <- matrix(readBin(given[1], "double", samples * (number[2] + 1)), samples)
labels <- factor(cells[, 1])
values <- cells[, -1]
colnames(values) <- paste0("g", seq_len(ncol(values)))
share <- rep(min(table(labels)) / samples, nlevels(labels))
library(ranger)
seconds <- system.time(forest <- ranger(
  x = values, y = labels, num.trees = number[3], mtry = number[4], num.threads = number[5],
  importance = "permutation", sample.fraction = share, replace = TRUE, seed = 1
))[["elapsed"]]
confusion <- forest$confusion.matrix
cat(seconds, mean(diag(confusion) / rowSums(confusion)), forest$variable.importance)
